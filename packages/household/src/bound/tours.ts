import type { Entity, Point } from '../model/state.ts';
import { leastTrip, lowest, NO_DIRECTION, type Zone } from './zones.ts';

/** Up to this many legs, every way to share them out is tried. */
const MAX_SEARCHED_LEGS = 10;

/** One carry, as the robot that lifts it must travel. */
export interface Leg {
  /** Legs of one object keep the order of the list that they are in. */
  readonly object: Entity;
  readonly from: Zone;
  readonly to: Zone;
  /** Its length is at least its progress in this direction. */
  readonly way: Point;
  readonly handSteps: number;
  /** The least that it takes, the earliest that it can begin, and the least that the mission lasts after it. */
  readonly steps: number;
  readonly headSteps: number;
  readonly tailSteps: number;
}

/** Robots that are taken to be alike, each as good as the best of them. */
export interface Lifters {
  readonly starts: readonly Zone[];
  readonly stepsPerCm: number;
}

/**
 * For each set of legs, as a bit mask, a lower bound on the mission if one robot does them all, in the best order.
 * Where in its zones the robot stands is left open: a tour's `progress` is its time less its last leg's progress along
 * `way`, which makes the cost of two legs in a row a function of that pair alone.
 */
function soloBounds(legs: readonly Leg[], { starts, stepsPerCm }: Lifters): Float64Array {
  const count = legs.length;
  const between = legs.map((earlier) =>
    legs.map((later) => stepsPerCm * leastTrip(earlier.to, later.from, earlier.way, later.way)),
  );
  const earliest = legs.map(({ from, way, headSteps }) => headSteps + stepsPerCm * lowest(from, NO_DIRECTION, way));
  const toEnd = legs.map(({ to, way, tailSteps }) => tailSteps + stepsPerCm * lowest(to, way, NO_DIRECTION));
  const notBefore = legs.map(({ object }, leg) =>
    legs.reduce((set, other, index) => (index >= leg && other.object === object ? set | (1 << index) : set), 0),
  );
  // Both are kept least on their own for a set and its last leg, which can only lower the bound.
  const progress = new Float64Array(count << count).fill(Infinity);
  const missions = new Float64Array(count << count).fill(Infinity);
  const extend = (set: number, last: number, arrival: number, mission: number): void => {
    const done = Math.max(arrival, earliest[last] as number) + (legs[last] as Leg).handSteps;
    const cell = (set | (1 << last)) * count + last;
    progress[cell] = Math.min(progress[cell] as number, done);
    missions[cell] = Math.min(missions[cell] as number, Math.max(mission, done + (toEnd[last] as number)));
  };
  for (const [first, { from, way }] of legs.entries()) {
    for (const start of starts) extend(0, first, stepsPerCm * leastTrip(start, from, NO_DIRECTION, way), 0);
  }
  const bounds = new Float64Array(1 << count).fill(Infinity, 1);
  for (let set = 1; set < 1 << count; set++) {
    for (let last = 0; last < count; last++) {
      const mission = missions[set * count + last] as number;
      if (mission === Infinity) continue;
      bounds[set] = Math.min(bounds[set] as number, mission);
      for (let next = 0; next < count; next++) {
        if (set & (notBefore[next] as number)) continue;
        extend(set, next, (progress[set * count + last] as number) + (between[last]?.[next] as number), mission);
      }
    }
  }
  return bounds;
}

/** The least, over all ways to share the legs among the robots, of the worst robot's bound. */
function bestShare(solo: Float64Array, robots: number): number {
  let bounds = solo;
  for (let robot = 2; robot <= robots; robot++) {
    const fewer = bounds;
    bounds = fewer.map((bound, set) => {
      let best = bound;
      // The new robot takes the set's lowest leg, which halves the search and loses nothing.
      const others = set & (set - 1);
      for (let left = others; left > 0; left = (left - 1) & others) {
        best = Math.min(best, Math.max(fewer[left] as number, solo[set ^ left] as number));
      }
      return best;
    });
  }
  return bounds.at(-1) as number;
}

/** A lower bound on the mission from the work that these robots have to share. */
export function workBound(legs: readonly Leg[], lifters: Lifters): number {
  if (legs.length === 0) return 0;
  const robots = Math.min(lifters.starts.length, legs.length);
  let bound = 0;
  // No robot can begin any of the last legs to open before the first of them opens.
  let work = 0;
  for (const { steps, headSteps } of legs.toSorted((a, b) => b.headSteps - a.headSteps)) {
    work += steps;
    bound = Math.max(bound, headSteps + work / robots);
  }
  return legs.length > MAX_SEARCHED_LEGS ? bound : Math.max(bound, bestShare(soloBounds(legs, lifters), robots));
}
