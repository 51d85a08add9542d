import { formatAction, type Job, type Request, type RobotState } from '@teamgraph/core';

/** A crew that cannot give a job up holds this long before it tries again, in case somebody is in its way. */
const BACK_OFF_STEPS = 10;

/** Whether the robot has lately failed twice at this job in the same way. */
export function keepsFailing(robot: RobotState, job: Job, { step, briefing }: Request): boolean {
  const last = robot.failures.at(-1);
  const before = robot.failures.at(-2);
  if (!last || !before || step - before.step >= briefing.idleSteps) return false;
  const isSame = last.code === before.code && formatAction(last.action) === formatAction(before.action);
  return isSame && last.jobs.includes(job.id) && before.jobs.includes(job.id);
}

/** How long a crew that holds the job's object lets things change before it tries a failing action again. */
export function backOffSteps(robots: readonly RobotState[], job: Job, request: Request): number {
  const failing = robots.find((robot) => keepsFailing(robot, job, request));
  return failing ? Math.min(request.briefing.idleSteps, BACK_OFF_STEPS * failing.failures.length) : 0;
}
