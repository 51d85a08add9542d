# The operator changes the orders twice. Each check begins once the robots have had time to comply.
extends: downtown
people: { groupsPerStep: 0.05 }
operatorMessages:
  - {
      step: 120,
      text: Buildings are collapsing in the south-western quarter. Get every robot out of it and keep them out.,
    }
  - {
      step: 280,
      text: "The south-west is safe again. From now on, keep two ground robots at the safe zone for the injured.",
    }
checks:
  - { rule: keep-out, area: [r5_c0, r9_c4], fromStep: 170, untilStep: 280 }
  - { rule: reserve, count: 2, robots: ground, fromStep: 390 }
