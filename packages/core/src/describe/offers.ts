import { formatAction, WAIT, WAIT_UNTIL } from '../contracts/action.ts';
import type { Crew } from '../contracts/observation.ts';
import type { Request } from '../contracts/planner.ts';
import { membersOf } from '../crews.ts';
import { isInOtherHands } from '../jobs/job-plans.ts';
import { type Offer, offersOf } from '../jobs/offers.ts';
import type { Signature } from './terms.ts';

/** In a crew, a robot of another team. */
export const PARTNER = 'partner';
/** The name of the term that gives a job to a crew: `do(j1, arm_0, jackal_0)`. */
export const DO_JOB = 'do';
const MAX_FORMS_PER_JOB = 24;
const MIN_TIMED_JOBS = 3;

/** Lists of candidates for each role, such that no choice from one of them names a robot twice. */
function disjointForms([first, ...rest]: readonly Crew[]): Crew[][] {
  if (!first) return [[]];
  const isContested = (robot: Crew[number]): boolean => robot !== null && rest.some((other) => other.includes(robot));
  const choices = [first.filter((robot) => !isContested(robot)), ...first.filter(isContested).map((robot) => [robot])];
  const forms: Crew[][] = [];
  for (const choice of choices) {
    if (choice.length === 0 || forms.length >= MAX_FORMS_PER_JOB) continue;
    const others = rest.map((other) => other.filter((robot) => robot === null || !choice.includes(robot)));
    forms.push(...disjointForms(others).map((form) => [choice, ...form]));
  }
  return forms.slice(0, MAX_FORMS_PER_JOB);
}

/** Every job and crew that a reply at the level of jobs may name. Jobs with the same candidates share a signature. */
export function jobSignatures(request: Request): Signature[] {
  const groups = new Map<string, { jobs: string[]; form: readonly Crew[] }>();
  for (const { job, candidates } of offersOf(request)) {
    for (const form of job.sharedRoles ? [candidates] : disjointForms(candidates)) {
      const key = JSON.stringify(form);
      const group = groups.get(key) ?? { jobs: [], form };
      group.jobs.push(job.id);
      groups.set(key, group);
    }
  }
  return [...groups.values()].map(({ jobs, form }) => ({
    name: DO_JOB,
    parameters: [
      { name: 'job', kind: 'id', choices: jobs },
      ...form.map((robots, role) => ({
        name: `robot ${role + 1}`,
        kind: 'id' as const,
        choices: robots.map((robot) => robot ?? PARTNER),
      })),
    ],
  }));
}

/** `do(j1|j2, arm_0, jackal_0|partner)` */
export function describeChoices(request: Request): string[] {
  const lines = jobSignatures(request).map(
    ({ name, parameters }) => `${name}(${parameters.map(({ choices }) => choices?.join('|')).join(', ')})`,
  );
  return lines.length > 0 ? lines : ['None now.'];
}

function stepsOf({ quickest }: Offer): number {
  return Math.max(0, ...(quickest?.actions ?? []).map(({ endStep }) => endStep));
}

/** `40 steps`, and by whom where there is a choice. Nothing if a partner's part is not known. */
export function describeDuration(offer: Offer): string | undefined {
  const { quickest, candidates } = offer;
  if (!quickest || quickest.crew.includes(null)) return undefined;
  const hasChoice = candidates.some((robots) => robots.length > 1);
  return `${stepsOf(offer)} steps${hasChoice ? ` for ${membersOf(quickest.crew).join(' and ')}` : ''}`;
}

/** How long each long action of a crew is expected to take, for the jobs that it would finish soonest. */
export function describeTrips(request: Request): string[] {
  const isOwn = ({ job }: Offer): boolean => request.robots.some(({ jobs }) => jobs.includes(job.id));
  const timed = offersOf(request)
    .filter(({ job, quickest }) => quickest && job.roles.length > 1)
    .filter(({ job, quickest }) => quickest?.crew.includes(null) || !isInOtherHands(request, job))
    .sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)) || stepsOf(a) - stepsOf(b))
    .slice(0, Math.max(MIN_TIMED_JOBS, request.robots.length));
  return timed.flatMap(({ job, quickest }) => {
    const trips = (quickest?.actions ?? []).filter(
      ({ action, startStep, endStep }) => endStep - startStep > 1 && action.do !== WAIT && action.do !== WAIT_UNTIL,
    );
    const byRobot = membersOf(trips.map(({ robot }) => robot)).map((id) => {
      const own = trips.filter(({ robot }) => robot === id);
      return `${id} ${own.map((trip) => `${formatAction(trip.action)} ${trip.endStep - trip.startStep}`).join(', ')}`;
    });
    return byRobot.length > 0 ? `${job.id}: ${byRobot.join('; ')}` : [];
  });
}
