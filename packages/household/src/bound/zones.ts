import { GRID_CM, REACH_CM } from '../model/geometry.ts';
import type { Point, State } from '../model/state.ts';

/** Even a robot that squeezes in keeps its centre this far from the walls. */
const WALL_CLEARANCE_CM = 1;

/** Where a robot can stand to reach a site: the corners of a convex polygon, in turn. */
export type Zone = readonly Point[];

/** The points of a chain that runs anticlockwise, less those at which it does not turn left. */
function corners(chain: readonly Point[]): Point[] {
  const kept: Point[] = [];
  for (const point of chain) {
    while (kept.length > 1) {
      const [a, b] = [kept.at(-2) as Point, kept.at(-1) as Point];
      if ((b.x - a.x) * (point.y - a.y) > (b.y - a.y) * (point.x - a.x)) break;
      kept.pop();
    }
    kept.push(point);
  }
  return kept;
}

/** The hull of the grid points that are in the site's room and in its reach, whatever else stands there. */
export function zoneOf(site: Readonly<State>, robotRadius: number): Zone {
  const { x, y, halfWidth, halfDepth, room } = site;
  const { bounds } = room;
  const [roomWidth, roomDepth] = [bounds.halfWidth - WALL_CLEARANCE_CM, bounds.halfDepth - WALL_CLEARANCE_CM];
  const reach = REACH_CM + robotRadius + site.radius;
  const westEnds: Point[] = [];
  const eastEnds: Point[] = [];
  const south = Math.max(bounds.y - roomDepth, y - halfDepth - reach);
  const north = Math.min(bounds.y + roomDepth, y + halfDepth + reach);
  for (let row = Math.ceil(south / GRID_CM) * GRID_CM; row <= north; row += GRID_CM) {
    const halfSpan = halfWidth + Math.sqrt(reach ** 2 - Math.max(0, Math.abs(row - y) - halfDepth) ** 2);
    const west = Math.ceil(Math.max(bounds.x - roomWidth, x - halfSpan) / GRID_CM) * GRID_CM;
    const east = Math.floor(Math.min(bounds.x + roomWidth, x + halfSpan) / GRID_CM) * GRID_CM;
    if (west > east) continue;
    westEnds.push({ x: west, y: row });
    eastEnds.push({ x: east, y: row });
  }
  return eastEnds.length > 0 ? [...corners(eastEnds), ...corners(westEnds.reverse())] : [{ x, y }];
}
