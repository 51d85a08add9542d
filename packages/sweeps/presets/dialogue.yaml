description: The published methods and the SHAPE study's patterns, as a planner slips more and more
env: household
tasks: [merom/ll, merom/lh, merom/hl, merom/hh, beechwood/ll, beechwood/lh, beechwood/hl, beechwood/hh]
robots: [9]
seeds: 5
planner: surrogate
# Round rates that give each kind of slip. They are fitted to no model.
surrogate:
  name: sloppy
  overlook: 0.05
  misassign: 0.01
  falseClaim: 0.02
  wrongAction: 0.05
  padWait: 0.05
  cutWait: 0.1
  catchSlip: 0.8
slipScale: [0, 1, 2]
table:
  metrics: [completionRate, failedActions, steps, missionSeconds, plannerCalls, messages]
grids:
  - name: methods
    patterns: [individual, centralized, chain, shape, shared-channel, dmas, hmas-2, roco, coela, cbba]
    table: { baseline: individual }
  - name: checking
    patterns:
      - { pattern: hmas-2, label: hmas-2 unchecked, check: false }
      - hmas-2
    table: { baseline: hmas-2 unchecked }
