seeds: 3
grids:
  - { name: household, tasks: merom/ll, robots: 6, patterns: [chain, shape], messageLoss: [0, 0.5] }
  - { name: rescue, tasks: downtown, patterns: [orchestrator], maxSteps: 100 }
