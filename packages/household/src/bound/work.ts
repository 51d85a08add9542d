import { type Leg, type Lifters, wholeSteps } from './legs.ts';
import { tourBound } from './tours.ts';

/** Up to this many legs, every way to share them out is tried. */
const MAX_SEARCHED_LEGS = 10;

/** A lower bound on the mission from the work that these robots have to share. */
export function workBound(legs: readonly Leg[], lifters: Lifters): number {
  if (legs.length === 0) return 0;
  const robots = Math.min(lifters.starts.length, legs.length);
  let bound = 0;
  // No robot can begin any of the last legs to open before the first of them opens.
  let work = 0;
  for (const { handSteps, travelSteps, headSteps } of legs.toSorted((a, b) => b.headSteps - a.headSteps)) {
    work += handSteps + travelSteps;
    bound = Math.max(bound, headSteps + wholeSteps(work / robots));
  }
  return legs.length > MAX_SEARCHED_LEGS ? bound : tourBound(legs, lifters, bound);
}
