import { defineProtocol, type Protocol, type RobotId } from '@teamgraph/core';
import type { RescueObservation } from '../belief/observation.ts';
import { toAction } from '../belief/orders.ts';
import type { SemanticMap } from '../belief/semantic-map.ts';
import { PathPlanner } from './path-planner.ts';
import { type PatrolPrior, Undetected } from './undetected.ts';

interface Patrol {
  readonly undetected: Undetected;
  readonly planner: PathPlanner;
  members: readonly RobotId[];
}

/** Sends each robot where the most undetected people are expected. It reads only the observation and its prior. */
export function beliefPatrol(prior: PatrolPrior): Protocol {
  return defineProtocol({
    name: 'belief-patrol',
    description: 'Robots of any type keep searching where undetected people are most likely.',
    start() {
      // A robot that is out of contact has a map of its own, and patrols by that alone.
      const patrols = new WeakMap<SemanticMap, Patrol>();
      return ({ robot, members, observation, area }) => {
        const { map } = observation as RescueObservation;
        const patrol = patrols.get(map) ?? {
          undetected: new Undetected(map, prior),
          planner: new PathPlanner(map),
          members,
        };
        patrols.set(map, patrol);
        if (members !== patrol.members) patrol.planner.keepOnly(new Set(members));
        patrol.members = members;
        patrol.undetected.update();
        const pose = map.robots.get(robot);
        const regions = pose ? patrol.planner.plan(pose, patrol.undetected.expected, area) : [];
        return regions.length > 0 ? toAction({ do: 'explore', regions }) : undefined;
      };
    },
  });
}
