# Five routes of light cargo.
scene: beechwood
objects:
  cargo_1: { weight: light, at: [2.4, 3.4] }
  cargo_2: { weight: light, at: [7.6, 0.8] }
  cargo_3: { weight: light, at: [9.4, 3.0] }
  cargo_4: { weight: light, at: [10.4, 6.6] }
  cargo_5: { weight: light, at: [2.8, 6.4] }
nodes:
  - { id: a1, goal: (ontop cargo_1 coffee_table) }
  - { id: a2, goal: (ontop cargo_1 footstool), after: [a1] }
  - { id: b1, goal: (ontop cargo_2 footstool) }
  - { id: b2, goal: (ontop cargo_2 first_desk), after: [b1] }
  - { id: c1, goal: (ontop cargo_3 first_desk) }
  - { id: c2, goal: (ontop cargo_3 bookcase), after: [c1] }
  - { id: d1, goal: (ontop cargo_4 countertop) }
  - { id: d2, goal: (ontop cargo_4 sink), after: [d1] }
  - { id: e1, goal: (ontop cargo_5 sink) }
  - { id: e2, goal: (ontop cargo_5 dining_chair), after: [e1] }
