description: Belief patrol against the paper's method, with each of its mechanisms taken away in turn
env: rescue
tasks: [downtown, downtown-narrow]
seeds: 100
maxSteps: 700
patterns:
  - orchestrator
  - orchestrator-belief
  - { pattern: orchestrator-belief, label: no aerial escorts, aerialEscorts: false }
  - { pattern: orchestrator-belief, label: ergodic patrol, protocols: ergodic }
  - { pattern: orchestrator-belief, label: no patrol, protocols: none }
table:
  metrics: [completionRate, timeToRescue, timeToPickup, plannerCalls]
  baseline: orchestrator
  byTask: true
