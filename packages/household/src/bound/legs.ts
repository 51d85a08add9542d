import type { Entity } from '../model/state.ts';
import type { Zone } from './zones.ts';

/** Keeps a sum of floating-point numbers from being rounded up past a whole number that it equals. */
const ROUNDING_STEPS = 1e-6;

/** Actions begin and end on whole steps, so a bound on when one does may be rounded up. */
export function wholeSteps(steps: number): number {
  return Math.max(0, Math.ceil(steps - ROUNDING_STEPS));
}

/** One carry, as the robot that lifts it must travel. */
export interface Leg {
  /** Legs of one object keep the order of the list that they are in. */
  readonly object: Entity;
  readonly from: Zone;
  readonly to: Zone;
  /** The least that its hand actions and its travel take. */
  readonly handSteps: number;
  readonly travelSteps: number;
  /** The earliest that it can begin, and the least that the mission lasts after it. */
  readonly headSteps: number;
  readonly tailSteps: number;
}

/** Robots that are taken to be alike, each as good as the best of them. */
export interface Lifters {
  readonly starts: readonly Zone[];
  readonly stepsPerCm: number;
}
