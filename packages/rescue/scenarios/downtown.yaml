# The first test case of Mendoza et al. (arXiv 2610.15224). docs/rescue.md says which values are the paper's.
mission: Fire is spreading through the town, and people keep leaving their homes. Find them and walk them to the safe zone.
objectives:
  - Save as many people as you can.
  - Keep the time from a group's appearance to its rescue short.
rules:
  - The mission does not end when the map has been seen once.

map:
  regionMetres: 250
  streetsKnown: false
  grid: |
    ..........
    .##.##.##.
    .##.##.##.
    ..........
    .##.##.##.
    .##.##.##.
    ..........
    .##.##.##.
    .##.##.##.
    ..........
safeZone: r0_c0
stepSeconds: 100
maxSteps: 500
watch: [people]

team: { aerial: 3, ground: 5 }
stepsPerRegion: { aerial: 1, ground: 3, escort: 5 }
sensing: { surveyRegions: 1, missChance: 0.1, countError: 1 }

people:
  groupsPerStep: 0.035
  untilStep: 400
  exactCount: true
  minSize: 1
  maxSize: 4
  stepsPerMove: 20
  deadlineSteps: 300

fire:
  ignitions:
    - { at: r5_c7, step: 20 }
    - { at: r7_c5, step: 60 }
  spreadSteps: 120
  sameInEverySeed: true

congestion: { regions: 3, extraSteps: 3, redrawSteps: 50 }
