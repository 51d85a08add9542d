description: The SHAPE study's shared-channel ablation, and its case study of teams grouped by robot type
env: household
seeds: 3
maxSeconds: 600
table: { byTask: true }
grids:
  - name: shared channel
    tasks: [merom/ll, merom/lh, merom/hl, merom/hh]
    robots: [9, 15]
    patterns: [shape, shared-channel]
  - name: teams by type
    tasks: [merom/lh, merom/hh]
    robots: 9
    teams: by-type
    patterns: [individual, centralized, chain, shape]
