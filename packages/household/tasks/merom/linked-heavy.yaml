# Four routes of heavy cargo that wait for one another.
scene: merom
objects:
  cargo_1: { weight: heavy, at: [-0.1, 0.4] }
  cargo_2: { weight: heavy, at: [-1.0, 3.0] }
  cargo_3: { weight: heavy, at: [2.0, 6.2] }
  cargo_4: { weight: heavy, at: [4.3, 0.6] }
nodes:
  - { id: a1, goal: (ontop cargo_1 childs_cabinet) }
  - { id: a2, goal: (ontop cargo_1 bookcase), after: [a1, b1] }
  - { id: a3, goal: (ontop cargo_1 breakfast_table), after: [a2, d2] }
  - { id: b1, goal: (ontop cargo_2 fridge) }
  - { id: b2, goal: (ontop cargo_2 armchair), after: [b1, c1] }
  - { id: b3, goal: (ontop cargo_2 coffee_table), after: [b2] }
  - { id: c1, goal: (ontop cargo_3 living_cabinet) }
  - { id: c2, goal: (ontop cargo_3 bedroom_bed), after: [c1, a1] }
  - { id: c3, goal: (ontop cargo_3 childs_bed), after: [c2, b2] }
  - { id: d1, goal: (ontop cargo_4 bedroom_cabinet) }
  - { id: d2, goal: (ontop cargo_4 childs_bed), after: [d1] }
  - { id: d3, goal: (ontop cargo_4 fridge), after: [d2, a2, c2] }
