# One route of light cargo.
scene: merom
objects:
  cargo_1: { weight: light, at: [-0.1, 0.4] }
nodes:
  - { id: a1, goal: (ontop cargo_1 childs_cabinet) }
  - { id: a2, goal: (ontop cargo_1 bookcase), after: [a1] }
  - { id: a3, goal: (ontop cargo_1 fridge), after: [a2] }
  - { id: a4, goal: (ontop cargo_1 armchair), after: [a3] }
  - { id: a5, goal: (ontop cargo_1 breakfast_table), after: [a4] }
  - { id: a6, goal: (ontop cargo_1 coffee_table), after: [a5] }
  - { id: a7, goal: (ontop cargo_1 living_cabinet), after: [a6] }
  - { id: a8, goal: (ontop cargo_1 bedroom_cabinet), after: [a7] }
  - { id: a9, goal: (ontop cargo_1 bedroom_bed), after: [a8] }
  - { id: a10, goal: (ontop cargo_1 childs_bed), after: [a9] }
