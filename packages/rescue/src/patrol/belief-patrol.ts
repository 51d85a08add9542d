import { defineProtocol, type Protocol, type RobotId } from '@teamgraph/core';
import type { RescueObservation } from '../belief/observation.ts';
import { toAction } from '../belief/orders.ts';
import { PathPlanner } from './path-planner.ts';
import { type PatrolPrior, Undetected } from './undetected.ts';

/** Sends each robot where the most undetected people are expected. It reads only the observation and its prior. */
export function beliefPatrol(prior: PatrolPrior): Protocol {
  return defineProtocol({
    name: 'belief-patrol',
    description: 'Robots of any type keep searching where undetected people are most likely.',
    start() {
      let undetected: Undetected | undefined;
      let planner: PathPlanner | undefined;
      let lastMembers: readonly RobotId[] | undefined;
      return ({ robot, members, observation }) => {
        const { map } = observation as RescueObservation;
        undetected ??= new Undetected(map, prior);
        planner ??= new PathPlanner(map);
        if (members !== lastMembers) planner.keepOnly(new Set(members));
        lastMembers = members;
        undetected.update();
        const pose = map.robots.get(robot);
        const regions = pose ? planner.plan(pose, undetected.expected) : [];
        return regions.length > 0 ? toAction({ do: 'explore', regions }) : undefined;
      };
    },
  });
}
