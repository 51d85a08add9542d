# npx teamgraph bench experiment.yaml --out results
env: household
tasks: [merom/lh, merom/hh]
robots: [3, 9, 15]
patterns: [shape, ./pattern.py]
# A list makes any option of the pattern, the loop or the planner an axis of the grid.
interrupt: [true, false]
seeds: 10
planner: rules
table:
  baseline: shape
