export type Point = readonly [x: number, y: number];

/** A street between two nodes, as a file gives it. */
export interface Street {
  readonly from: string;
  readonly to: string;
  /** Its shape in the file's coordinates, in either direction, where the file has one. */
  readonly shape?: readonly Point[];
  /** As the file states it, which is usually in metres. */
  readonly length?: number;
}

/** What a map file holds, whatever its format. */
export interface Network {
  readonly nodes: ReadonlyMap<string, Point>;
  readonly streets: readonly Street[];
  /** The lines whose length the file states. They show the unit of its coordinates. */
  readonly samples: readonly { readonly shape: readonly Point[]; readonly length: number }[];
  /** The coordinate reference system that the file names: an EPSG code, a PROJ string or WKT. */
  readonly crs: string | undefined;
  readonly notes: readonly string[];
}

export function fitsLonLat(points: Iterable<Point>): boolean {
  for (const [x, y] of points) if (Math.abs(x) > 180 || Math.abs(y) > 90) return false;
  return true;
}
