import type { Point } from '../model/state.ts';
import type { Zone } from './zones.ts';

/**
 * A vector w no longer than 1. A trip from p to q is at least w · q − w · p long, whatever w is. Its two ends are then
 * apart in the sum, so the best place to stand in each zone of a tour can be found on its own, at a corner.
 */
export type Way = Point;

export const NO_WAY: Way = { x: 0, y: 0 };

/** How far to the side of a zone's centre the ways aim. Any values give a bound, and more give a tighter, slower one. */
const ASIDE_CM = [0, 60, -60, 130, -130];
/** Keeps the ways between zones that overlap from all pointing sideways. */
const MIN_AHEAD_CM = 60;

export const WAYS_PER_TRIP = ASIDE_CM.length + 1;

function centreOf(zone: Zone): Point {
  let [x, y] = [0, 0];
  for (const corner of zone) {
    x += corner.x;
    y += corner.y;
  }
  return { x: x / zone.length, y: y / zone.length };
}

/** `NO_WAY`, and a fan of directions that a trip between the zones may take. */
export function waysBetween(from: Zone, to: Zone): Way[] {
  const [start, end] = [centreOf(from), centreOf(to)];
  const heading = Math.atan2(end.y - start.y, end.x - start.x);
  const aheadCm = Math.max(MIN_AHEAD_CM, Math.hypot(end.x - start.x, end.y - start.y));
  const angles = ASIDE_CM.map((asideCm) => heading + Math.atan2(asideCm, aheadCm));
  return [NO_WAY, ...angles.map((angle) => ({ x: Math.cos(angle), y: Math.sin(angle) }))];
}

/** The least of `arriving` · p − `leaving` · p over the zone's points p. */
export function turnCm(zone: Zone, arriving: Way, leaving: Way): number {
  const x = arriving.x - leaving.x;
  const y = arriving.y - leaving.y;
  let least = Infinity;
  for (const corner of zone) least = Math.min(least, x * corner.x + y * corner.y);
  return least;
}

/**
 * Lower bounds on `before` · p + |q − p| − `after` · q, for p in one zone and q in the other. The table has a row for
 * each of `befores` and a column for each of `afters`.
 */
export function linksCm(from: Zone, befores: readonly Way[], to: Zone, afters: readonly Way[]): number[] {
  if (from === to) return befores.flatMap((before) => afters.map((after) => turnCm(from, before, after)));
  const links = new Array<number>(befores.length * afters.length).fill(-Infinity);
  for (const way of waysBetween(from, to)) {
    const arrivals = afters.map((after) => turnCm(to, way, after));
    let cell = 0;
    for (const before of befores) {
      const departure = turnCm(from, before, way);
      for (const arrival of arrivals) {
        links[cell] = Math.max(links[cell] as number, departure + arrival);
        cell++;
      }
    }
  }
  return links;
}

/** A lower bound on the distance between two zones. */
export function gapCm(from: Zone, to: Zone): number {
  return linksCm(from, [NO_WAY], to, [NO_WAY])[0] as number;
}
