import { ACTION_FAILED, type Failure, formatAction, type Job, type Request, type RobotState } from '@teamgraph/core';

/** A crew that cannot give a job up holds this long before it tries again, in case somebody is in its way. */
const BACK_OFF_STEPS = 10;

/** Whether the robot has lately failed twice at this job in the same way. */
export function keepsFailing(robot: RobotState, job: Job, { step, briefing }: Request): boolean {
  const { failures } = robot;
  if (failures.length < 2) return false;
  const last = failures.at(-1) as Failure;
  const before = failures.at(-2) as Failure;
  // A slip of chance says nothing about the next try.
  if (last.code === ACTION_FAILED.code) return false;
  if (step - before.step >= briefing.idleSteps || last.code !== before.code) return false;
  const isAtJob = last.jobs.includes(job.id) && before.jobs.includes(job.id);
  return isAtJob && formatAction(last.action) === formatAction(before.action);
}

/** How long a crew that holds the job's object lets things change before it tries a failing action again. */
export function backOffSteps(robots: readonly RobotState[], job: Job, request: Request): number {
  const failing = robots.find((robot) => keepsFailing(robot, job, request));
  return failing ? Math.min(request.briefing.idleSteps, BACK_OFF_STEPS * failing.failures.length) : 0;
}
