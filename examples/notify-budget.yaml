# What does a notification buy? With a budget of 0, agents still share the graph or board but cannot interrupt.
#   npx teamgraph bench examples/notify-budget.yaml --out results/notify-budget
env: household
tasks: [merom/hl, merom/hh]
robots: 15
patterns: [shape, shared-channel]
notifyBudget: [0, 1, 2, 4]
seeds: 20
