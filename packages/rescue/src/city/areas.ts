import type { City, Region } from './city.ts';

/** A rectangle of the map, by two opposite corners. */
export type Area = readonly [corner: Region, opposite: Region];

/** Where a robot may not go. */
export interface KeepOut {
  readonly areas: readonly Area[];
  readonly regions: ReadonlySet<Region>;
}

export function regionsIn({ regions }: City, [a, b]: Area): Region[] {
  return regions.filter(({ x, y }) => (x - a.x) * (x - b.x) <= 0 && (y - a.y) * (y - b.y) <= 0);
}

export function formatArea([corner, opposite]: Area): string {
  return `${corner.id}:${opposite.id}`;
}

/** Makes keep-outs. Robots with the same areas get the same object, and so share its routes. */
export function keepOutsOf(city: City): (areas: readonly Area[]) => KeepOut {
  const made = new Map<string, KeepOut>();
  return (areas) => {
    const key = areas.map(formatArea).join();
    const keepOut = made.get(key) ?? { areas, regions: new Set(areas.flatMap((area) => regionsIn(city, area))) };
    made.set(key, keepOut);
    return keepOut;
  };
}
