import { listAt } from './lists.ts';
import type { Footprint, Room } from './state.ts';

const CELL_CM = 1000;

/** Finds rooms by position, so that a house of thousands of rooms loads in linear time. */
export class RoomIndex {
  readonly #cells = new Map<string, Room[]>();

  add(room: Room): void {
    for (const key of cellsOf(room.bounds, 0)) listAt(this.#cells, key).push(room);
  }

  /** The rooms no farther than `margin` centimetres from the area. A negative margin asks for a true overlap. */
  within(area: Footprint, margin: number): Room[] {
    const nearby = new Set(cellsOf(area, Math.max(0, margin)).flatMap((key) => this.#cells.get(key) ?? []));
    return [...nearby].filter(
      ({ bounds }) =>
        Math.abs(bounds.x - area.x) - bounds.halfWidth - area.halfWidth <= margin &&
        Math.abs(bounds.y - area.y) - bounds.halfDepth - area.halfDepth <= margin,
    );
  }
}

function cellsOf({ x, y, halfWidth, halfDepth }: Footprint, margin: number): string[] {
  const cell = (centimetres: number): number => Math.floor(centimetres / CELL_CM);
  const keys: string[] = [];
  for (let column = cell(x - halfWidth - margin); column <= cell(x + halfWidth + margin); column++) {
    for (let row = cell(y - halfDepth - margin); row <= cell(y + halfDepth + margin); row++) {
      keys.push(`${column},${row}`);
    }
  }
  return keys;
}
