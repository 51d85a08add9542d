description: Belief patrol against its rivals with the same robots, and with each of its mechanisms taken away
env: rescue
tasks: [downtown, downtown-narrow]
seeds: 100
maxSteps: 700
patterns:
  - orchestrator
  - { pattern: orchestrator, label: no protocols, protocols: none }
  - orchestrator-belief
  - { pattern: orchestrator-belief, label: no aerial escorts, aerialEscorts: false }
  - { pattern: orchestrator-belief, label: ergodic patrol, protocols: ergodic }
table:
  metrics: [completionRate, timeToRescue, penalisedTimeToRescue, timeToPickup, plannerCalls]
  baseline: no protocols
  byTask: true
