description: What each mechanism of lease is worth, and how it and shape bear mistakes, lost messages and other settings
env: household
tasks: [merom/ll, merom/lh, merom/hl, merom/hh, beechwood/ll, beechwood/lh, beechwood/hl, beechwood/hh]
robots: 9
seeds: 30
patterns: [shape, lease]
table:
  baseline: shape
  metrics: [completionRate, steps, missionSeconds, overheadSeconds, messages, plannerCalls]
grids:
  - name: mechanisms
    table: { baseline: lease }
    patterns:
      - lease
      - { pattern: lease, label: dealt in order, byCost: false }
      - { pattern: lease, label: no sleep, sleep: false }
      - { pattern: lease, label: one job a plan, jobsPerPlan: 1 }
      - { pattern: lease, label: six actions a plan, planLength: 6 }
      - { pattern: lease, label: timed waits, waits: timed }
      - { pattern: lease, label: replan per team, replan: team }
  - name: precheck
    mistakeRate: 0.2
    table: { baseline: lease }
    patterns: [lease, { pattern: lease, label: no precheck, precheck: false }]
  - name: takeover
    tasks: [merom/linked-light, merom/linked-heavy, beechwood/linked-light, beechwood/linked-heavy]
    silentAgent: random
    silentStep: 30
    mistakeRate: 0.2
    precheck: false
    table: { baseline: lease }
    patterns: [lease, { pattern: lease, label: no checks, alarmSteps: 6000 }]
  - name: mistakes
    mistakeRate: [0.05, 0.2, 0.5]
  - name: lost messages
    tasks: [merom/linked-light, merom/linked-heavy, beechwood/linked-light, beechwood/linked-heavy]
    messageLoss: [0.1, 0.5]
  - name: broken robot
    brokenRobot: random
    breakStep: 60
  - name: teams by type
    tasks: [merom/lh, merom/hh, beechwood/lh, beechwood/hh]
    teams: by-type
  - name: rescue
    env: rescue
    tasks: downtown
    table: { metrics: [completionRate, timeToRescue, overheadSeconds, messages, plannerCalls] }
