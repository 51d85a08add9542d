import { formatAction, WAIT, wait } from '../contracts/action.ts';
import type { Job, RobotReport } from '../contracts/observation.ts';
import type { Failure, Request, RobotState } from '../contracts/planner.ts';
import { isAtJobLevel, offersOf } from '../jobs/offers.ts';
import { isDescribed, namesOf } from './described.ts';
import { describeDuration } from './offers.ts';
import { shownOf } from './scope.ts';
import { describeWhereabouts, joinParts, labelled } from './text.ts';

const MAX_FINISHED_ACTIONS = 6;
const MAX_OTHER_ROBOTS = 45;

function describeNeeds({ roles, sharedRoles, background }: Job): string {
  const crew = sharedRoles
    ? `${roles.map(({ name }) => name).join(' and ')} (one robot may bring several)`
    : roles.map(({ robotTypes }) => `one ${robotTypes.join(' or ')}`).join(' and ');
  return `For ${roles.length > 0 ? crew : 'no robot'}${background ? ', if there is nothing better to do' : ''}:`;
}

/** A line for each job, under a line that says which robots it needs whenever that changes. */
export function describeJobs(jobs: readonly Job[], request: Request): string[] {
  const offers = isAtJobLevel(request) && request.wants.plans ? offersOf(request) : [];
  const durations = new Map(offers.map((offer) => [offer.job.id, describeDuration(offer)]));
  const reports = otherRobots(request);
  let lastNeeds: string | undefined;
  return jobs.flatMap((job) => {
    const { id, goal, after, heldBy, deadlineStep } = job;
    const needs = describeNeeds(job);
    const heading = needs === lastNeeds ? [] : [needs];
    lastNeeds = needs;
    const line = joinParts('; ', [
      `${id}: ${goal}`,
      labelled('after', after),
      deadlineStep !== undefined && `lost after step ${deadlineStep}`,
      labelled(
        'begun by',
        heldBy?.filter((holder) => !reports.some(({ id, holding }) => id === holder && !holding?.length)),
      ),
      durations.get(id),
    ]);
    return [...heading, line];
  });
}

/** What is left of the plan. A wait shows the steps that it still has, and another action how long it has run. */
function describeRemainder({ actions, runningSinceStep }: RobotState, step: number): string[] {
  const ranSteps = step - (runningSinceStep ?? step);
  return actions.map((action, index) => {
    if (index > 0 || ranSteps === 0) return formatAction(action);
    if (action.do === WAIT) return formatAction(wait(Number(action.steps) - ranSteps));
    return `${formatAction(action)} (for ${ranSteps} steps so far)`;
  });
}

export function describeRobot(robot: RobotState, request: Request): string {
  const { observation, step } = request;
  const report = observation.robot(robot.id);
  const hasPlan = robot.actions.length > 0;
  const showsActions = !isAtJobLevel(request);
  const finished = (robot.finished ?? []).slice(-MAX_FINISHED_ACTIONS);
  const closed = robot.jobs.filter((job) => !observation.job(job));
  const jobsLabel = hasPlan ? 'working on' : 'last worked on';
  return joinParts('; ', [
    joinParts(' ', [robot.id, report && describeWhereabouts(report, showsActions)]),
    robot.broken && 'broken down for good',
    robot.outOfContact && 'out of contact, so as last heard, and it can get no plan',
    showsActions && labelled('has done:', finished.map(formatAction)),
    showsActions && labelled('still to do:', describeRemainder(robot, step)),
    robot.protocol && `delegated to ${robot.protocol}`,
    !hasPlan && !robot.protocol && !robot.broken && 'idle',
    !isDescribed(request) && labelled('no longer open:', closed),
    labelled(jobsLabel, namesOf(shownOf(robot.jobs, request), request)),
  ]);
}

/**
 * The robots that others have reported, and all those that the agent may give work to, each as last known. A report
 * loses whatever has since been seen, or reported, to be otherwise.
 */
export function otherRobots({ reports, observation, wants, roster, agent }: Request): RobotReport[] {
  const seenStep = (id: string): number => observation.seenStep?.(id) ?? -1;
  const isNews = (report: RobotReport): boolean => report.broken === true || (report.step ?? 0) > seenStep(report.id);
  const known = new Map(reports.filter(isNews).map((report) => [report.id, report]));
  const led = (wants.assign ?? []).flatMap((other) => (other === agent ? [] : (roster.team(other)?.robots ?? [])));
  for (const { id } of led) {
    const seen = known.has(id) ? undefined : observation.robot(id);
    if (seen) known.set(id, { ...seen, step: observation.seenStep?.(id) });
  }
  const holders = new Map<string, string>();
  for (const report of [...known.values()].sort((a, b) => (a.step ?? 0) - (b.step ?? 0))) {
    for (const thing of report.holding ?? []) {
      const isAsSeen = observation.robot(report.id)?.holding?.includes(thing);
      if (isAsSeen || (report.step ?? 0) > seenStep(thing)) holders.set(thing, report.id);
    }
  }
  return [...known.values()].map((report) => ({
    ...report,
    holding: report.holding?.filter((thing) => holders.get(thing) === report.id),
  }));
}

export function describeOtherRobots(request: Request): string[] {
  const lines = otherRobots(request).map((report) => {
    const age = report.step === request.step ? ', now' : `, at step ${report.step}`;
    return `${report.id} ${describeWhereabouts(report, !isAtJobLevel(request))}${report.step === undefined ? '' : age}`;
  });
  const omitted = lines.length - MAX_OTHER_ROBOTS;
  return omitted > 0 ? [...lines.slice(0, MAX_OTHER_ROBOTS), `and ${omitted} more`] : lines;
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
