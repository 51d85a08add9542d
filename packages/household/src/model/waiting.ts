import { isInReach } from './geometry.ts';
import type { Body, Entity, View } from './state.ts';

/** What `wait_until` can wait for in a robot. */
export const CONDITIONS = {
  near: 'it stands in reach of the waiter',
  arrived: "it stands in reach of the waiter's last navigate_to target",
  still: 'it is not on its way anywhere',
  loaded: 'it holds or carries something',
  empty: 'it holds and carries nothing',
} as const;

export interface Motion {
  /** Whether the robot has set out for another spot. */
  isUnderWay(robot: Body): boolean;
  lastTargetOf(robot: Body): Entity | undefined;
}

export function conditionHolds(view: View, motion: Motion, waiter: Body, condition: string, robot: Body): boolean {
  if (condition === 'loaded' || condition === 'empty') return !view.get(robot).load === (condition === 'empty');
  if (condition === 'still') return !motion.isUnderWay(robot);
  const place = condition === 'arrived' ? motion.lastTargetOf(waiter) : waiter;
  return place !== undefined && !motion.isUnderWay(robot) && isInReach(view, robot, place);
}
