export type Point = readonly [x: number, y: number];

/** A street between two nodes, as a file gives it. */
export interface Street {
  readonly from: string;
  readonly to: string;
  /** Its shape in the file's coordinates, in either direction, where the file has one. */
  readonly shape?: readonly Point[];
  readonly lengthMetres?: number;
}

/** What a map file holds, whatever its format. */
export interface Network {
  readonly nodes: ReadonlyMap<string, Point>;
  readonly streets: readonly Street[];
  /** Longitude and latitude, not a projection. */
  readonly isLonLat: boolean;
  /** Of a projection's unit. 1 when left out. */
  readonly unitMetres?: number;
  readonly notes: readonly string[];
}

export function fitsLonLat(points: Iterable<Point>): boolean {
  for (const [x, y] of points) if (Math.abs(x) > 180 || Math.abs(y) > 90) return false;
  return true;
}
