import type { Action, ActionError } from '../contracts/action.ts';
import type { StepReport, World, WorldContext } from '../contracts/environment.ts';
import type { JobId, RobotId } from '../contracts/json.ts';
import { type TrackedRules, TrackedWorld } from './tracked-world.ts';

export type { JobTerms } from './job-tracker.ts';
export type { SearchRules } from './search.ts';

/** What an action brought about. */
export interface ActionEffect extends Pick<StepReport, 'changes' | 'events'> {
  readonly error?: ActionError;
  readonly jobsDone?: readonly JobId[];
}

export interface TimedRules extends TrackedRules, Omit<World, 'start' | 'abort' | 'step' | 'observe'> {
  /** Applies the action when its time is up. It is never called for one that was aborted. */
  finish(robot: RobotId, action: Action): ActionEffect | undefined;
}

/**
 * A world in which an action takes a known number of steps and has its whole effect at the end. It skips the steps in
 * between, and actions that end together are applied in a seeded order that favours no agent. It also keeps each
 * job's terms, and under `knowledge: local` what each team knows of the jobs.
 */
export function timedWorld(context: WorldContext, rules: TimedRules): World {
  const { duration, finish, observe, jobTerms, search: _search, ...rest } = rules;
  const isLocal = context.knowledge === 'local' || context.knowledge === 'described';
  const tracked = jobTerms || isLocal ? new TrackedWorld(context, rules, isLocal) : undefined;
  const hasDeadlines = Object.values(jobTerms ?? {}).some(({ deadlineStep }) => deadlineStep !== undefined);
  const running = new Map<RobotId, { action: Action; endStep: number }>();
  const ties = context.random('ties');
  let now = 0;
  return {
    ...(tracked && { unfinishedJobs: () => tracked.jobs.unfinished }),
    ...rest,
    ...(tracked && { learn: (team, facts) => tracked.learn(team, facts) }),
    ...(tracked && hasDeadlines && { progress: () => tracked.jobs.progress }),
    observe(team) {
      return tracked ? tracked.observe(team) : observe.call(this, team, () => true);
    },
    start(robot, action) {
      const steps = duration(robot, action);
      if (!Number.isFinite(steps)) throw new Error(`duration() gave ${steps} for ${JSON.stringify(action)}`);
      running.set(robot, { action, endStep: now + Math.max(1, Math.ceil(steps)) });
    },
    abort(robot) {
      running.delete(robot);
    },
    step(maxSteps) {
      let steps = Math.min(maxSteps, (tracked?.jobs.nextStep ?? Infinity) - now);
      for (const { endStep } of running.values()) steps = Math.min(steps, endStep - now);
      now += steps;
      const due = ties.shuffle([...running].filter(([, { endStep }]) => endStep === now));
      const effects = due.map(([robot, { action }]) => {
        running.delete(robot);
        return { robot, action, ...finish(robot, action) };
      });
      const ended = effects.map(({ robot, action, error, jobsDone = [] }) => ({
        robot,
        action,
        hasFailed: !!error,
        jobsDone,
      }));
      const tracking = tracked?.advance(now, ended);
      const jobsDone = ended.flatMap(({ robot, jobsDone }) => jobsDone.map((job) => ({ job, by: robot })));
      return {
        steps,
        ended: effects.map(({ robot, error }) => ({ robot, error })),
        jobsDone: jobsDone.filter(({ job }) => !tracked?.jobs.isLost(job)),
        jobsLost: tracking?.jobsLost,
        changes: [...effects.flatMap(({ changes = [] }) => changes), ...(tracking?.changes ?? [])],
        events: effects.flatMap(({ events = [] }) => events),
      };
    },
  };
}
