# An irregular layout with dead ends and a central safe zone. Nothing was tuned on it.
extends: downtown
map:
  grid: |
    ....#.......
    .##.#.##.##.
    .#.....#..#.
    .#.###.##.#.
    ...#......#.
    ##.#.##.#...
    .....##.###.
    .###........
    ...#.###.##.
    .#.......#..
safeZone: r4_c6
