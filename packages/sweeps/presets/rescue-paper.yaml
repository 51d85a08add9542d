description: The table of Mendoza et al. over both test cases, with its two baselines and four ablations
env: rescue
tasks: [downtown, downtown-b]
seeds: 10
countTokens: true
patterns:
  - orchestrator
  - spine-ht
  - comuros
  - { pattern: orchestrator, label: full history, history: full }
  - { pattern: orchestrator, label: cadence, triggers: cadence }
  - { pattern: orchestrator, label: no protocols, protocols: none }
  - { pattern: orchestrator, label: no staleness, staleness: false }
table:
  metrics: [timeToRescue, penalisedTimeToRescue, completionRate, plannerCalls, inputTokens, outputTokens]
  spread: sd
