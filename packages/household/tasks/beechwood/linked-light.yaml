# Four routes of light cargo that wait for one another.
scene: beechwood
objects:
  cargo_1: { weight: light, at: [2.4, 3.4] }
  cargo_2: { weight: light, at: [9.4, 3.0] }
  cargo_3: { weight: light, at: [10.4, 6.6] }
  cargo_4: { weight: light, at: [7.6, 0.8] }
nodes:
  - { id: a1, goal: (ontop cargo_1 coffee_table) }
  - { id: a2, goal: (ontop cargo_1 footstool), after: [a1, b1] }
  - { id: a3, goal: (ontop cargo_1 first_desk), after: [a2, d2] }
  - { id: b1, goal: (ontop cargo_2 second_desk) }
  - { id: b2, goal: (ontop cargo_2 bookcase), after: [b1, c1] }
  - { id: b3, goal: (ontop cargo_2 washer), after: [b2] }
  - { id: c1, goal: (ontop cargo_3 countertop) }
  - { id: c2, goal: (ontop cargo_3 sink), after: [c1, a1] }
  - { id: c3, goal: (ontop cargo_3 dining_chair), after: [c2, b2] }
  - { id: d1, goal: (ontop cargo_4 breakfast_table) }
  - { id: d2, goal: (ontop cargo_4 coffee_table), after: [d1] }
  - { id: d3, goal: (ontop cargo_4 sink), after: [d2, a2, c2] }
