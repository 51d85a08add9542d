import { GRID_CM, REACH_CM } from '../model/geometry.ts';
import type { Point, State } from '../model/state.ts';

/** Where a robot can stand to reach a site. The points span it: it lies within their convex hull. */
export interface Zone {
  readonly centre: Point;
  readonly points: readonly Point[];
}

/** The two ends of each grid row that is in the site's room and in its reach, whatever else stands there. */
export function zoneOf(site: Readonly<State>, robotRadius: number): Zone {
  const { x, y, halfWidth, halfDepth, room } = site;
  const { bounds } = room;
  const reach = REACH_CM + robotRadius + site.radius;
  const points: Point[] = [];
  const south = Math.max(bounds.y - bounds.halfDepth, y - halfDepth - reach);
  const north = Math.min(bounds.y + bounds.halfDepth, y + halfDepth + reach);
  for (let row = Math.ceil(south / GRID_CM) * GRID_CM; row <= north; row += GRID_CM) {
    const halfSpan = halfWidth + Math.sqrt(reach ** 2 - Math.max(0, Math.abs(row - y) - halfDepth) ** 2);
    const west = Math.ceil(Math.max(bounds.x - bounds.halfWidth, x - halfSpan) / GRID_CM) * GRID_CM;
    const east = Math.floor(Math.min(bounds.x + bounds.halfWidth, x + halfSpan) / GRID_CM) * GRID_CM;
    if (west <= east) points.push({ x: west, y: row }, { x: east, y: row });
  }
  return { centre: site, points: points.length > 0 ? points : [site] };
}

export function zoneAt(point: Point): Zone {
  return { centre: point, points: [point] };
}

export const NO_DIRECTION: Point = { x: 0, y: 0 };

/** The least of (`ahead` − `behind`) · p over the zone's points p. */
export function lowest({ points }: Zone, ahead: Point, behind: Point): number {
  const [x, y] = [ahead.x - behind.x, ahead.y - behind.y];
  return points.reduce((least, point) => Math.min(least, x * point.x + y * point.y), Infinity);
}

export function direction({ centre: from }: Zone, { centre: to }: Zone): Point {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  return length === 0 ? NO_DIRECTION : { x: (to.x - from.x) / length, y: (to.y - from.y) / length };
}

/**
 * A lower bound on `before` · q + |p − q| − `after` · p, for q in one zone and p in the other. No trip is shorter than
 * its progress in a given direction, so any direction gives one. With no `before` and `after` it bounds their distance.
 */
export function leastTrip(from: Zone, to: Zone, before = NO_DIRECTION, after = NO_DIRECTION): number {
  const along = (way: Point): number => lowest(from, before, way) + lowest(to, way, after);
  if (from === to) return lowest(from, before, after);
  const straight = direction(from, to);
  const blend = (other: Point): Point => ({ x: (straight.x + other.x) / 2, y: (straight.y + other.y) / 2 });
  return Math.max(...[straight, before, after, blend(before), blend(after)].map(along));
}
