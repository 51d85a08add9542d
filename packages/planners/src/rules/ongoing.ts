import { type JobId, mapped, type Request, type RobotId, type RobotState } from '@teamgraph/core';
import type { Claims } from './claims.ts';
import { addNew, overlap } from './lists.ts';
import type { Work } from './schedule.ts';

/** Robots that are in the middle of the same jobs. */
export interface Ongoing {
  readonly robots: readonly RobotId[];
  readonly works: readonly Work[];
}

function hasFailed({ id, broken, actions }: RobotState, { failures }: Request): boolean {
  return broken || (actions.length === 0 && failures.some(({ robot }) => robot === id));
}

function isStillOurs({ job, robots }: Work, { focus, agent }: Request, claims: Claims): boolean {
  if (focus) return focus.includes(job.id);
  return job.roles.every(
    (role) => (claims.owner(job, role)?.agent ?? agent) === agent || !claims.firstFit(robots, role),
  );
}

/** The robot's crew and its jobs, unless somebody has failed at them or has a better right to them. */
function crewOf(robot: RobotState, request: Request, claims: Claims): Ongoing | undefined {
  const mates = request.robots.filter((mate) => overlap(mate.jobs, robot.jobs));
  if (mates.some((mate) => hasFailed(mate, request))) return undefined;
  const jobs: JobId[] = [];
  for (const mate of mates) addNew(jobs, mate.jobs);
  const works: Work[] = [];
  for (const id of jobs) {
    const job = request.observation.job(id);
    const crew = mates.filter(({ jobs }) => jobs.includes(id)).map((mate) => mate.id);
    if (job) works.push({ job, crew, robots: crew });
  }
  const isWorthResuming = works.length > 0 && works.every((work) => isStillOurs(work, request, claims));
  return isWorthResuming ? { robots: mapped(mates, ({ id }) => id), works } : undefined;
}

export function ongoingOf(robot: RobotId, ongoing: readonly Ongoing[]): Ongoing | undefined {
  return ongoing.find(({ robots }) => robots.includes(robot));
}

/** The work under way that is still worth resuming. */
export function ongoingWork(request: Request, claims: Claims): Ongoing[] {
  const ongoing: Ongoing[] = [];
  for (const robot of request.robots) {
    const crew = robot.actions.length > 0 && !ongoingOf(robot.id, ongoing) && crewOf(robot, request, claims);
    if (crew) ongoing.push(crew);
  }
  return ongoing;
}
