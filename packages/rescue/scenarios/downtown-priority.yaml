# A priority area. There are too few robots for everybody, so the order matters.
extends: downtown
rules:
  - The care homes are in the south-eastern quarter of the town. Whoever is reported there is fetched before anybody elsewhere, even if a robot has to turn round.
team: { aerial: 2, ground: 2 }
people: { groupsPerStep: 0.07 }
checks:
  - { rule: priority, area: [r5_c5, r9_c9] }
