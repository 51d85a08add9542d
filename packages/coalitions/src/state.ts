import type { RobotId } from '@teamgraph/core';
import type { Point, Site } from './problem.ts';

/** Where a robot is, or is bound for. */
export interface Whereabouts {
  readonly place: Site;
  /** When its trip or its job ends. */
  readonly freeStep: number;
  readonly trip?: { readonly from: Site; readonly startStep: number };
}

/** A job that has started. */
export interface Shift {
  readonly crew: readonly RobotId[];
  readonly endStep: number;
}

export function pointAt({ place, freeStep, trip }: Whereabouts, step: number): Point {
  if (!trip || step >= freeStep) return place.point;
  const share = (step - trip.startStep) / (freeStep - trip.startStep);
  const along = (axis: 0 | 1): number => trip.from.point[axis] + share * (place.point[axis] - trip.from.point[axis]);
  return [along(0), along(1)];
}
