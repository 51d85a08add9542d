description: From 3 to 300 robots, with one route of four heavy jobs for each team of three
env: household
patterns: [individual, centralized, chain, shape, orchestrator, lease]
seeds: 3
maxSeconds: 3600
table:
  metrics: [completionRate, steps, missionSeconds, overheadSeconds, messages, plannerCalls]
grids:
  - { name: scaling, robots: 3, tasks: "generated:nodes=4,P=1,C=0.667,seed=7" }
  - { name: scaling, robots: 9, tasks: "generated:nodes=12,P=3,C=0.667,seed=7" }
  - { name: scaling, robots: 30, tasks: "generated:nodes=40,P=10,C=0.667,seed=7" }
  - { name: scaling, robots: 90, tasks: "generated:nodes=120,P=30,C=0.667,seed=7" }
  - { name: scaling, robots: 300, tasks: "generated:nodes=400,P=100,C=0.667,seed=7" }
