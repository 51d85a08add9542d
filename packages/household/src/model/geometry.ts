import {
  type Body,
  type Entity,
  type Footprint,
  type Point,
  type RobotModel,
  type Room,
  siteOf,
  type View,
} from './state.ts';

export const REACH_CM = 70;
export const GRID_CM = 10;
/** Rooms this close count as neighbours, which allows for a wall between them. */
export const WALL_CM = 30;

function squaredDistance({ x, y }: Point, to: Footprint): number {
  const across = Math.max(0, Math.abs(x - to.x) - to.halfWidth);
  const along = Math.max(0, Math.abs(y - to.y) - to.halfDepth);
  return across * across + along * along;
}

export function distance(from: Point, to: Point): number {
  return Math.sqrt((from.x - to.x) ** 2 + (from.y - to.y) ** 2);
}

/** From the edge of a round robot to the edge of a footprint; negative when they overlap. */
export function gap(from: Point, radius: number, to: Footprint): number {
  return Math.sqrt(squaredDistance(from, to)) - radius - to.radius;
}

export function contains(footprint: Footprint, point: Point): boolean {
  return squaredDistance(point, footprint) === 0;
}

/** No robot reaches through a wall, and every robot reaches the floor of its own room. */
export function isInReach(view: View, robot: Body, target: Entity): boolean {
  const own = view.get(robot);
  const site = view.get(siteOf(view, target));
  return own.room === site.room && squaredDistance(own, site) <= (REACH_CM + own.radius + site.radius) ** 2;
}

export function travelSteps(type: RobotModel, centimetres: number): number {
  return Math.max(1, Math.ceil((centimetres * type.stepsPerMetre) / 100));
}

export interface SpotQuery {
  readonly type: RobotModel;
  readonly from: Point;
  readonly room: Room;
  /** What the spot must be in reach of. */
  readonly target: Footprint;
}

// `| 0` makes these small integers, and never -0.
const gridAbove = (centimetres: number): number => (Math.ceil(centimetres / GRID_CM) * GRID_CM) | 0;
const gridBelow = (centimetres: number): number => (Math.floor(centimetres / GRID_CM) * GRID_CM) | 0;
const gridNearest = (centimetres: number): number => (Math.round(centimetres / GRID_CM) * GRID_CM) | 0;

/** Adds the footprints that may lie within `margin` of the area. */
function addNear(area: Footprint, margin: number, footprints: readonly Footprint[], near: Footprint[]): void {
  for (const other of footprints) {
    const { x, y, halfWidth, halfDepth, radius } = other;
    const across = Math.abs(x - area.x) - halfWidth - area.halfWidth;
    const along = Math.abs(y - area.y) - halfDepth - area.halfDepth;
    if (Math.max(across, along) <= margin + radius) near.push(other);
  }
}

/** Slides along a grid row until clear of every obstacle. The result lies past `limit` if there is no such place. */
function slide(
  start: number,
  y: number,
  limit: number,
  way: 1 | -1,
  obstacles: readonly Footprint[],
  clearance: number,
): number {
  let x = start;
  for (let index = 0; index < obstacles.length && (way > 0 ? x <= limit : x >= limit); index++) {
    const obstacle = obstacles[index] as Footprint;
    const along = Math.max(0, Math.abs(y - obstacle.y) - obstacle.halfDepth);
    const squared = (clearance + obstacle.radius) ** 2 - along * along;
    if (squared <= 0) continue;
    const halfSpan = obstacle.halfWidth + Math.sqrt(squared);
    if (Math.abs(x - obstacle.x) >= halfSpan) continue;
    x = way > 0 ? gridAbove(obstacle.x + halfSpan) : gridBelow(obstacle.x - halfSpan);
    index = -1;
  }
  return x;
}

/**
 * The nearest free grid point in the room and in reach of the target. Each grid row is solved in closed form, and rows
 * are taken outward from the robot until none can be nearer, so few are looked at and nothing needs a cache.
 * `robots` are other robots and the spots that they have reserved; `clearance` is the room needed around the centre.
 */
export function findSpot(
  { type, from, room, target }: SpotQuery,
  robots: readonly Footprint[],
  clearance = type.radius,
): Footprint | undefined {
  const { bounds } = room;
  const reach = REACH_CM + type.radius + target.radius;
  const south = gridAbove(Math.max(bounds.y - bounds.halfDepth + clearance, target.y - target.halfDepth - reach));
  const north = gridBelow(Math.min(bounds.y + bounds.halfDepth - clearance, target.y + target.halfDepth + reach));
  if (south > north) return undefined;
  const westWall = gridAbove(bounds.x - bounds.halfWidth + clearance);
  const eastWall = gridBelow(bounds.x + bounds.halfWidth - clearance);
  const obstacles: Footprint[] = [];
  addNear(target, reach + clearance, robots, obstacles);
  if (!type.flies) addNear(target, reach + clearance, room.furniture, obstacles);
  const { x: fromX, y: fromY } = from;
  const { x: targetX, y: targetY, halfWidth, halfDepth } = target;
  const leastSquaredRun = Math.max(0, Math.abs(fromX - targetX) - halfWidth - reach) ** 2;
  const nearestY = Math.min(north, Math.max(south, gridNearest(fromY)));
  const nearestX = gridNearest(fromX);
  let best = Infinity;
  let bestX = 0;
  let bestY = 0;

  for (let rise = GRID_CM; rise >= -GRID_CM; rise -= 2 * GRID_CM) {
    for (let y = rise > 0 ? nearestY : nearestY + rise; y >= south && y <= north; y += rise) {
      const squaredRise = (y - fromY) ** 2;
      if (squaredRise + leastSquaredRun >= best) break;
      const along = Math.max(0, Math.abs(y - targetY) - halfDepth);
      const halfSpan = halfWidth + Math.sqrt(reach * reach - along * along);
      const west = Math.max(westWall, gridAbove(targetX - halfSpan));
      const east = Math.min(eastWall, gridBelow(targetX + halfSpan));
      const start = Math.min(east, Math.max(west, nearestX));
      if (west > east || (start - fromX) ** 2 + squaredRise >= best) {
        // Past the target's widest part, rows only get shorter and farther.
        if (rise > 0 ? y >= targetY - halfDepth : y <= targetY + halfDepth) break;
        continue;
      }
      for (let side = 0; side < 2; side++) {
        const x = slide(start, y, side ? east : west, side ? 1 : -1, obstacles, clearance);
        const squared = (x - fromX) ** 2 + squaredRise;
        if (x >= west && x <= east && squared < best) {
          best = squared;
          bestX = x;
          bestY = y;
        }
        if (x === start) break;
      }
    }
  }
  return best < Infinity ? { x: bestX, y: bestY, halfWidth: 0, halfDepth: 0, radius: type.radius } : undefined;
}
