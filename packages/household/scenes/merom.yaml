# An approximation of BEHAVIOR's Merom_1_int, in metres.
rooms:
  childs_room: { x: [-3.2, 1.6], y: [-2.2, 2.4] }
  bedroom: { x: [1.6, 6.0], y: [-2.2, 2.4] }
  kitchen: { x: [-3.2, 1.2], y: [2.4, 5.6] }
  corridor: { x: [1.2, 3.0], y: [2.4, 5.6] }
  bathroom: { x: [3.0, 6.0], y: [2.4, 5.6] }
  dining_room: { x: [-3.2, 0.8], y: [5.6, 9.8] }
  living_room: { x: [0.8, 6.0], y: [5.6, 9.8] }
furniture:
  childs_cabinet: { at: [-2.95, 1.5], size: [0.5, 0.8] }
  childs_bed: { at: [-1.6, -1.0], size: [1.8, 0.9] }
  bookcase: { at: [-0.2, 4.9], size: [0.9, 0.4] }
  fridge: { at: [-2.3, 3.9], size: [0.7, 0.7] }
  armchair: { at: [-2.2, 6.8], size: [0.8, 0.8] }
  breakfast_table: { at: [-1.0, 8.2], size: [1.0, 0.8] }
  coffee_table: { at: [4.6, 9.1], size: [1.0, 0.6] }
  living_cabinet: { at: [4.8, 5.85], size: [1.2, 0.5] }
  bedroom_cabinet: { at: [2.5, 2.15], size: [1.0, 0.5] }
  bedroom_bed: { at: [5.0, -1.2], size: [2.0, 1.6] }
starts:
  - [2.4, 8.0]
