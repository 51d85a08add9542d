import type { Position } from '../../contracts/network.ts';

export interface Radio {
  readonly id: string;
  readonly position: Position;
  /** Radios on different sides of an outage cannot hear each other. */
  readonly side: string;
}

/**
 * Numbers each radio by the group that it can reach, directly or through relays. Radios are sorted into squares as wide
 * as the range, so that the work follows their number and not that of their pairs.
 */
export function radioGroups(radios: readonly Radio[], rangeMetres: number): Map<string, number> {
  const squareOf = ({ position: [x, y], side }: Radio, right = 0, up = 0): string =>
    `${side} ${Math.floor(x / rangeMetres) + right} ${Math.floor(y / rangeMetres) + up}`;
  const unreached = new Map<string, Set<Radio>>();
  for (const radio of radios) unreached.set(squareOf(radio), (unreached.get(squareOf(radio)) ?? new Set()).add(radio));

  const groups = new Map<string, number>();
  let count = 0;
  for (const first of radios) {
    if (!unreached.get(squareOf(first))?.delete(first)) continue;
    const reached = [first];
    for (const relay of reached) {
      groups.set(relay.id, count);
      const [x, y] = relay.position;
      for (const square of [-1, 0, 1].flatMap((right) => [-1, 0, 1].map((up) => squareOf(relay, right, up)))) {
        for (const other of unreached.get(square) ?? []) {
          if (Math.hypot(other.position[0] - x, other.position[1] - y) > rangeMetres) continue;
          unreached.get(square)?.delete(other);
          reached.push(other);
        }
      }
    }
    count++;
  }
  return groups;
}
