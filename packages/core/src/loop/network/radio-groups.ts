import type { Position } from '../../contracts/network.ts';

export interface Radio {
  readonly id: string;
  readonly position: Position;
  /** Radios on different sides of an outage cannot hear each other. */
  readonly side: string;
}

const ROW = 4099;
const AROUND = [-ROW, 0, ROW].flatMap((row) => [row - 1, row, row + 1]);

function areLinked(a: Radio, b: Radio, rangeMetres: number): boolean {
  return (
    a.side === b.side && (a.position[0] - b.position[0]) ** 2 + (a.position[1] - b.position[1]) ** 2 <= rangeMetres ** 2
  );
}

/**
 * Numbers each radio by the group that it can reach, directly or through relays. Radios are sorted into squares as wide
 * as the range, so that the work follows their number and not that of their pairs.
 */
export function radioGroups(radios: readonly Radio[], rangeMetres: number): Map<string, number> {
  // Squares that are far apart may share a number, which costs only a look at their distance.
  const squareOf = ({ position: [x, y] }: Radio): number =>
    Math.floor(x / rangeMetres) * ROW + Math.floor(y / rangeMetres);
  const unreached = new Map<number, Set<Radio>>();
  for (const radio of radios) unreached.set(squareOf(radio), (unreached.get(squareOf(radio)) ?? new Set()).add(radio));

  const groups = new Map<string, number>();
  let count = 0;
  for (const first of radios) {
    if (!unreached.get(squareOf(first))?.delete(first)) continue;
    const reached = [first];
    for (const relay of reached) {
      groups.set(relay.id, count);
      for (const offset of AROUND) {
        const near = unreached.get(squareOf(relay) + offset);
        if (!near?.size) continue;
        for (const other of near) if (areLinked(relay, other, rangeMetres) && near.delete(other)) reached.push(other);
      }
    }
    count++;
  }
  return groups;
}
