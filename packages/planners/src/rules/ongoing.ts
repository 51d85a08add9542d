import type { JobId, Request, RobotId, RobotState } from '@teamgraph/core';
import { addNew, overlap } from './lists.ts';
import type { Work } from './schedule.ts';
import type { Stakes } from './stakes.ts';

/** Robots that are in the middle of the same jobs. */
export interface Ongoing {
  readonly robots: readonly RobotId[];
  readonly works: readonly Work[];
}

function hasFailed(robot: RobotState, request: Request): boolean {
  if (robot.broken) return true;
  if (robot.actions.length === 0) for (const failure of request.failures) if (failure.robot === robot.id) return true;
  return false;
}

function isStillOurs({ job, robots }: Work, { focus, agent }: Request, stakes: Stakes): boolean {
  if (focus) return focus.includes(job.id);
  for (const role of job.roles) {
    const owner = stakes.owner(job, role);
    if (owner && owner.agent !== agent && stakes.firstFit(robots, role) !== undefined) return false;
  }
  return true;
}

/** The robot's crew and its jobs, unless somebody has failed at them or has a better right to them. */
function crewOf(robot: RobotState, request: Request, stakes: Stakes): Ongoing | undefined {
  const mates: RobotState[] = [];
  const robots: RobotId[] = [];
  const jobs: JobId[] = [];
  for (const mate of request.robots) {
    if (!overlap(mate.jobs, robot.jobs)) continue;
    if (hasFailed(mate, request)) return undefined;
    mates.push(mate);
    robots.push(mate.id);
    addNew(jobs, mate.jobs);
  }
  const works: Work[] = [];
  for (const id of jobs) {
    const job = request.observation.job(id);
    if (!job) continue;
    const crew: RobotId[] = [];
    for (const mate of mates) if (mate.jobs.includes(id)) crew.push(mate.id);
    const work = { job, crew, robots: crew };
    if (!isStillOurs(work, request, stakes)) return undefined;
    works.push(work);
  }
  return works.length > 0 ? { robots, works } : undefined;
}

export function ongoingOf(robot: RobotId, ongoing: readonly Ongoing[]): Ongoing | undefined {
  for (const crew of ongoing) if (crew.robots.includes(robot)) return crew;
  return undefined;
}

/** The work under way that is still worth resuming. */
export function ongoingWork(request: Request, stakes: Stakes): Ongoing[] {
  const ongoing: Ongoing[] = [];
  for (const robot of request.robots) {
    const crew = robot.actions.length > 0 && !ongoingOf(robot.id, ongoing) && crewOf(robot, request, stakes);
    if (crew) ongoing.push(crew);
  }
  return ongoing;
}
