description: The lease pattern against its rivals on equal terms, and against shape with each one's own defaults
env: household
tasks: [merom/ll, merom/lh, merom/hl, merom/hh, beechwood/ll, beechwood/lh, beechwood/hl, beechwood/hh]
robots: [9, 15]
seeds: 30
countTokens: true
patterns: [shape, lease]
table:
  baseline: shape
  metrics:
    [
      completionRate,
      steps,
      missionSeconds,
      overheadSeconds,
      messages,
      graphCalls,
      plannerCalls,
      inputTokens,
      outputTokens,
    ]
grids:
  - name: equal terms
    patterns: [individual, centralized, chain, shape, orchestrator, lease]
    planLength: unlimited
    replan: job
    waits: until
    precheck: true
    latency: tokens
    worldStops: false
    table: { baseline: lease }
  - name: equal terms, naming jobs
    patterns: [individual, centralized, chain, shape, orchestrator, lease]
    planLevel: jobs
    planLength: unlimited
    replan: job
    waits: until
    precheck: true
    latency: tokens
    worldStops: false
    table: { baseline: lease }
  - name: eight tasks
  - name: same loop options
    planLength: unlimited
    replan: job
    waits: until
    precheck: true
  - name: linked routes
    tasks: [merom/linked-light, merom/linked-heavy, beechwood/linked-light, beechwood/linked-heavy]
  - name: one agent silent
    countTokens: false
    silentAgent: random
    silentStep: [0, 30]
    table: { metrics: [completionRate, steps, missionSeconds, plannerCalls] }
