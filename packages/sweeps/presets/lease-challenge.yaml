description: What each mechanism of lease is worth on the grids of challenge, with 9 and 15 robots
env: household
profile: field
seeds: 10
patterns:
  - pattern: scheduler
    label: oracle
    knowledge: given
    robotLinks: perfect
    messageLoss: 0
    messageDelaySeconds: 0
    silentAgent: none
  - orchestrator
  - orchestrator-belief
  - spine-ht
  - comuros
  - cbba
  - shared-channel
  - shape
  - lease
  - { pattern: lease, label: no search, effort: 0 }
  - { pattern: lease, label: no common start, commonStart: false }
  - { pattern: lease, label: no looking first, searchFirst: false }
  - { pattern: lease, label: no probes, probe: false }
  - { pattern: lease, label: no asking again, askAgain: false }
  - { pattern: lease, label: no sleep, sleep: false }
  - { pattern: lease, label: dealt in order, byCost: false }
table:
  rankBy: efficiency
  references: [oracle]
  baseline: lease
  metrics: [efficiency, completionRate, plannerCalls, bytes, inputTokens, outputTokens]
grids:
  - name: hidden
    tasks:
      - generated:nodes=9,P=9,C=4/9,robots=9,rooms=18,hidden=1
      - generated:nodes=15,P=15,C=4/9,robots=15,rooms=30,hidden=1
    maxSteps: 12000
  - name: arrivals
    tasks:
      - generated:nodes=9,P=9,C=1/3,robots=9,rooms=9,arrivals=1,batch=3,arrivalSteps=4500,deadlineSteps=1400
      - generated:nodes=15,P=15,C=1/3,robots=15,rooms=15,arrivals=1,batch=5,arrivalSteps=4500,deadlineSteps=1400
  - name: range
    tasks:
      - generated:nodes=6,P=6,C=2/3,robots=9,rooms=12,columns=12,deadlineSteps=4000
      - generated:nodes=10,P=10,C=2/3,robots=15,rooms=20,columns=20,deadlineSteps=4000
    radioRangeMetres: 15
  - name: crews
    tasks:
      - generated:nodes=6,P=6,C=2/3,robots=9,rooms=9,arrivals=0.5,arrivalSteps=1500,deadlineSteps=3000
      - generated:nodes=10,P=10,C=2/3,robots=15,rooms=15,arrivals=0.5,arrivalSteps=1500,deadlineSteps=3000
    teams: by-type
  - name: faults
    tasks:
      - generated:nodes=12,P=6,C=0.51,joins=0.5,robots=9,rooms=6,deadlineSteps=2500
      - generated:nodes=20,P=10,C=0.49,joins=0.5,robots=15,rooms=10,deadlineSteps=2500
    brokenRobot: random
    breakStep: 600
    silentAgent: random-team
    silentStep: 400
    outages: [{ groups: halves, fromStep: 200, untilStep: 1400 }]
  - name: coalitions
    env: coalitions
    tasks:
      - coalitions:jobs=15,robots=9,skills=6,skillsPerRobot=2,skillsPerJob=3,dependencies=6
      - coalitions:jobs=20,robots=15,skills=6,skillsPerRobot=2,skillsPerJob=3,dependencies=8
    maxSteps: 1500
