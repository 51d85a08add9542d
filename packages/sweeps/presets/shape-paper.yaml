description: The SHAPE study's grid, with its limit of 600 s
env: household
tasks: [merom/ll, merom/lh, merom/hl, merom/hh, beechwood/ll, beechwood/lh, beechwood/hl, beechwood/hh]
robots: [3, 9, 15]
patterns: [individual, centralized, chain, shape]
seeds: 3
maxSeconds: 600
