description: Every pattern's efficiency in the household and in coalitions, with its own defaults and on equal terms
robots: [9]
seeds: 3
patterns:
  [
    individual,
    centralized,
    chain,
    shape,
    shared-channel,
    lease,
    orchestrator,
    orchestrator-belief,
    spine-ht,
    comuros,
    dmas,
    hmas-2,
    roco,
    coela,
    cbba,
    convention,
    scheduler,
  ]
table:
  baseline: convention
  references: [scheduler]
  metrics: [efficiency, completionRate, steps, missionSeconds, plannerCalls]
grids:
  - name: household
    tasks: &household [merom/ll, merom/lh, merom/hl, merom/hh, beechwood/ll, beechwood/lh, beechwood/hl, beechwood/hh]
  - name: household, field
    tasks: *household
    profile: field
  - name: coalitions
    env: coalitions
    tasks: &coalitions
      - coalitions:jobs=24,seed=1
      - coalitions:jobs=24,seed=2
      - coalitions:jobs=24,seed=3
      - coalitions:jobs=24,seed=4
      - coalitions:jobs=24,seed=5
  - name: coalitions, field
    env: coalitions
    tasks: *coalitions
    profile: field
