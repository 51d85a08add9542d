tasks: merom/ll
robots: 6
patterns: [shape]
seeds: 1
latency: 5
maxSteps: 120
