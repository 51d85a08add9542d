export const MAX_REGIONS = 250_000;

/** A place that robots and people can be in: a cell of a grid, or a point on a street. */
export interface Region {
  readonly index: number;
  readonly id: string;
  /** In metres, with y pointing north. */
  readonly x: number;
  readonly y: number;
  /** Where a street may lead. On a grid, only a look tells whether the other end is a block. */
  links: Link[];
  airLinks: Link[];
  /** What a surveying aerial robot sees from here, and what any other robot does. Both include the region itself. */
  surveyView: Region[];
  closeView: Region[];
}

export interface Link {
  readonly to: Region;
  /** In units of the scenario's `regionMetres`, so 1 on a grid. */
  readonly length: number;
}

/** The geometry that everybody knows from the start. It says nothing of blocks, fire or people. */
export interface City {
  readonly kind: 'grid' | 'streets';
  readonly regions: readonly Region[];
  readonly ids: readonly string[];
  readonly byId: ReadonlyMap<string, Region>;
  /** A length that no route between the two can beat. */
  directLength(from: Region, to: Region): number;
}

/** How a scenario names a place: a region's id, or on a street map a node's id or a point of the file. */
export type Location = string | number | [x: number, y: number];

/** A city as a map file or a drawing gives it. */
export interface Layout {
  readonly city: City;
  readonly blocks: ReadonlySet<Region>;
  readonly notes?: readonly string[];
  /** The region at a location that is not a region's id, or the reason that there is none. */
  locate?(location: Location): Region | string | undefined;
}

export function createRegion(index: number, id: string, x: number, y: number): Region {
  return { index, id, x, y, links: [], airLinks: [], surveyView: [], closeView: [] };
}

export function createCity(kind: City['kind'], regions: readonly Region[], regionMetres: number): City {
  return {
    kind,
    regions,
    ids: regions.map(({ id }) => id),
    byId: new Map(regions.map((region) => [region.id, region])),
    directLength:
      kind === 'grid'
        ? (from, to) => (Math.abs(from.x - to.x) + Math.abs(from.y - to.y)) / regionMetres
        : (from, to) => Math.sqrt((from.x - to.x) ** 2 + (from.y - to.y) ** 2) / regionMetres,
  };
}

/** The origins, then the regions up to `maxLinks` links from them through regions that are open, nearest first. */
export function regionsAround(
  origins: readonly Region[],
  isOpen: (region: Region) => boolean,
  maxLinks = Number.POSITIVE_INFINITY,
): Region[] {
  const found = [...new Set(origins)];
  const met = new Set(found);
  for (let links = 0, next = 0; links < maxLinks && next < found.length; links++) {
    for (const ringEnd = found.length; next < ringEnd; next++) {
      for (const { to } of (found[next] as Region).links) {
        if (met.has(to)) continue;
        met.add(to);
        if (isOpen(to)) found.push(to);
      }
    }
  }
  return found;
}

/** The item with the lowest score, the first of equals. */
export function lowest<Item>(items: Iterable<Item>, score: (item: Item) => number): Item | undefined {
  let best: Item | undefined;
  let bestScore = Number.POSITIVE_INFINITY;
  for (const item of items) {
    const itemScore = score(item);
    if (itemScore < bestScore) {
      best = item;
      bestScore = itemScore;
    }
  }
  return best;
}
