import { formatAction } from '../contracts/action.ts';
import type { Job } from '../contracts/observation.ts';
import type { Failure, Request, RobotState } from '../contracts/planner.ts';
import { shownOf } from './scope.ts';
import { describeWhereabouts, joinParts, labelled } from './text.ts';

/** A line for each job, under a line that says which robots it needs whenever that changes. */
export function describeJobs(jobs: readonly Job[]): string[] {
  let lastNeeds: string | undefined;
  return jobs.flatMap(({ id, goal, roles, after, heldBy, background }) => {
    const crew = roles.map(({ robotTypes }) => `one ${robotTypes.join(' or ')}`).join(' and ');
    const needs = `For ${crew || 'no robot'}${background ? ', if there is nothing better to do' : ''}:`;
    const heading = needs === lastNeeds ? [] : [needs];
    lastNeeds = needs;
    return [...heading, joinParts('; ', [`${id}: ${goal}`, labelled('after', after), labelled('held by', heldBy)])];
  });
}

export function describeRobot(robot: RobotState, request: Request): string {
  const report = request.observation.robot(robot.id);
  const hasPlan = robot.actions.length > 0;
  return joinParts('; ', [
    joinParts(' ', [robot.id, report && describeWhereabouts(report)]),
    robot.broken && 'broken down for good',
    labelled('still to do:', robot.actions.map(formatAction)),
    robot.protocol && `delegated to ${robot.protocol}`,
    !hasPlan && !robot.protocol && !robot.broken && 'idle',
    labelled(hasPlan ? 'for' : 'last worked on', shownOf(robot.jobs, request)),
  ]);
}

/** The new failures, and the earlier ones at jobs that are still open. Repeats share a line. */
export function describeFailures({ robots, failures, observation }: Request): string[] {
  const stillMatters = ({ jobs }: Failure): boolean => jobs.some((job) => observation.job(job));
  const earlier = robots.flatMap((robot) => robot.failures.filter(stillMatters));
  const stepsByFailure = new Map<string, Set<number>>();
  for (const { robot, action, code, message, step } of [...earlier, ...failures]) {
    const failure = `${robot} ${formatAction(action)}: ${code}, ${message}`;
    stepsByFailure.set(failure, (stepsByFailure.get(failure) ?? new Set<number>()).add(step));
  }
  return [...stepsByFailure].map(([failure, steps]) => `step ${[...steps].join(', ')} ${failure}`);
}
