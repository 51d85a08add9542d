# One route of heavy cargo.
scene: beechwood
objects:
  cargo_1: { weight: heavy, at: [2.4, 3.4] }
nodes:
  - { id: a1, goal: (ontop cargo_1 coffee_table) }
  - { id: a2, goal: (ontop cargo_1 footstool), after: [a1] }
  - { id: a3, goal: (ontop cargo_1 breakfast_table), after: [a2] }
  - { id: a4, goal: (ontop cargo_1 first_desk), after: [a3] }
  - { id: a5, goal: (ontop cargo_1 second_desk), after: [a4] }
  - { id: a6, goal: (ontop cargo_1 bookcase), after: [a5] }
  - { id: a7, goal: (ontop cargo_1 countertop), after: [a6] }
  - { id: a8, goal: (ontop cargo_1 washer), after: [a7] }
  - { id: a9, goal: (ontop cargo_1 sink), after: [a8] }
  - { id: a10, goal: (ontop cargo_1 dining_chair), after: [a9] }
