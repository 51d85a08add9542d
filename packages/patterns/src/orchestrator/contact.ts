import { defineProtocol, type Protocol, type RobotId, wait } from '@teamgraph/core';

/** How long a delegated robot stays out of contact before it goes back to report, in the world's idle times. */
const CHECK_IN_IDLE_TIMES = 2;

/**
 * Brings robots back into a base station's range, where alone they can report and get orders. One with no protocol of
 * its own turns back as soon as its plan has ended.
 */
export function stayInTouch(base: string, protocol: Protocol | undefined): Protocol {
  return defineProtocol({
    name: protocol ? `${protocol.name}, reporting back` : 'return to base',
    description: 'Robots that are out of contact go back to the base station.',
    start(context) {
      const { idleSteps } = context.briefing;
      const next = protocol?.start(context);
      const contactSteps = new Map<RobotId, number>();
      return (turn) => {
        const { robot, observation, step, outOfContact } = turn;
        if (!outOfContact || !contactSteps.has(robot)) contactSteps.set(robot, step);
        const isDue = !next || step - (contactSteps.get(robot) ?? step) >= CHECK_IN_IDLE_TIMES * idleSteps;
        if (outOfContact && isDue) return observation.places?.visit(robot, base);
        return next ? next(turn) : wait(idleSteps);
      };
    },
  });
}
