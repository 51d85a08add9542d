# Five routes of light cargo.
scene: merom
objects:
  cargo_1: { weight: light, at: [-0.1, 0.4] }
  cargo_2: { weight: light, at: [-1.0, 3.0] }
  cargo_3: { weight: light, at: [-0.2, 6.4] }
  cargo_4: { weight: light, at: [2.0, 6.2] }
  cargo_5: { weight: light, at: [4.3, 0.6] }
nodes:
  - { id: a1, goal: (ontop cargo_1 childs_cabinet) }
  - { id: a2, goal: (ontop cargo_1 bookcase), after: [a1] }
  - { id: b1, goal: (ontop cargo_2 bookcase) }
  - { id: b2, goal: (ontop cargo_2 armchair), after: [b1] }
  - { id: c1, goal: (ontop cargo_3 armchair) }
  - { id: c2, goal: (ontop cargo_3 coffee_table), after: [c1] }
  - { id: d1, goal: (ontop cargo_4 living_cabinet) }
  - { id: d2, goal: (ontop cargo_4 bedroom_bed), after: [d1] }
  - { id: e1, goal: (ontop cargo_5 bedroom_cabinet) }
  - { id: e2, goal: (ontop cargo_5 childs_bed), after: [e1] }
