# A reserve, with enough work to tempt every robot away.
extends: downtown
rules:
  - One ground robot stays at the safe zone at all times, to help the medics there.
people: { groupsPerStep: 0.07 }
checks:
  - { rule: reserve, count: 1, robots: ground }
