# An approximation of BEHAVIOR's Beechwood_0_int, in metres.
rooms:
  dining_room: { x: [0, 3.6], y: [0, 4.6] }
  living_room: { x: [3.6, 8.6], y: [0, 4.6] }
  office: { x: [8.6, 12], y: [0, 4.6] }
  corridor: { x: [0, 12], y: [4.6, 5.8] }
  bathroom: { x: [0, 3.6], y: [5.8, 9.2] }
  utility_room: { x: [3.6, 6.8], y: [5.8, 9.2] }
  kitchen: { x: [6.8, 12], y: [5.8, 9.2] }
furniture:
  coffee_table: { at: [1.8, 0.6], size: [1.0, 0.6] }
  dining_chair: { at: [0.6, 3.6], size: [0.5, 0.5] }
  footstool: { at: [4.4, 0.8], size: [0.5, 0.5] }
  breakfast_table: { at: [7.9, 3.9], size: [1.0, 0.8] }
  first_desk: { at: [10.6, 0.35], size: [1.4, 0.7] }
  second_desk: { at: [10.6, 4.25], size: [1.4, 0.7] }
  bookcase: { at: [11.8, 7.4], size: [0.4, 1.0] }
  countertop: { at: [8.0, 8.9], size: [2.0, 0.6] }
  washer: { at: [5.2, 8.85], size: [0.7, 0.7] }
  sink: { at: [1.8, 8.95], size: [0.7, 0.5] }
starts:
  - [6.0, 2.4]
