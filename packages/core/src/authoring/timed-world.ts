import type { Action, ActionError } from '../contracts/action.ts';
import type { StepReport, World, WorldContext } from '../contracts/environment.ts';
import type { JobId, RobotId } from '../contracts/json.ts';

/** What an action brought about. */
export interface ActionEffect extends Pick<StepReport, 'changes' | 'events'> {
  readonly error?: ActionError;
  readonly jobsDone?: readonly JobId[];
}

export interface TimedRules extends Omit<World, 'start' | 'abort' | 'step'> {
  /** How many steps the action takes if it starts now. It is rounded up, to 1 at least. */
  duration(robot: RobotId, action: Action): number;
  /** Applies the action when its time is up. It is never called for one that was aborted. */
  finish(robot: RobotId, action: Action): ActionEffect | undefined;
}

/**
 * A world in which an action takes a known number of steps and has its whole effect at the end. It skips the steps in
 * between, and actions that end together are applied in a seeded order that favours no agent.
 */
export function timedWorld(context: WorldContext, { duration, finish, ...rest }: TimedRules): World {
  const running = new Map<RobotId, { action: Action; endStep: number }>();
  const ties = context.random('ties');
  let now = 0;
  return {
    ...rest,
    start(robot, action) {
      const steps = duration(robot, action);
      if (!Number.isFinite(steps)) throw new Error(`duration() gave ${steps} for ${JSON.stringify(action)}`);
      running.set(robot, { action, endStep: now + Math.max(1, Math.ceil(steps)) });
    },
    abort(robot) {
      running.delete(robot);
    },
    step(maxSteps) {
      let steps = maxSteps;
      for (const { endStep } of running.values()) steps = Math.min(steps, endStep - now);
      now += steps;
      const due = ties.shuffle([...running].filter(([, { endStep }]) => endStep === now));
      const effects = due.map(([robot, { action }]) => {
        running.delete(robot);
        return { robot, ...finish(robot, action) };
      });
      return {
        steps,
        ended: effects.map(({ robot, error }) => ({ robot, error })),
        jobsDone: effects.flatMap(({ robot, jobsDone = [] }) => jobsDone.map((job) => ({ job, by: robot }))),
        changes: effects.flatMap(({ changes = [] }) => changes),
        events: effects.flatMap(({ events = [] }) => events),
      };
    },
  };
}
