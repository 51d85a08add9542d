import type { Job, Request, RobotId, RobotState } from '@teamgraph/core';
import type { Work } from './schedule.ts';
import type { Stakes } from './stakes.ts';

/** Robots that are in the middle of the same jobs. */
export interface Ongoing {
  readonly robots: readonly RobotId[];
  readonly works: readonly Work[];
}

function hasFailed(robot: RobotState, request: Request): boolean {
  return robot.broken || (robot.actions.length === 0 && request.failures.some((failure) => failure.robot === robot.id));
}

/** The work under way that is still worth resuming: nobody has failed at it, and nobody else has a better right to it. */
export function ongoingWork(request: Request, stakes: Stakes): Ongoing[] {
  const { robots, observation, focus, agent } = request;
  const ongoing: Ongoing[] = [];
  for (const robot of robots) {
    if (robot.actions.length === 0 || ongoing.some((crew) => crew.robots.includes(robot.id))) continue;
    const mates = robots.filter((mate) => mate.jobs.some((job) => robot.jobs.includes(job)));
    const jobs = [...new Set(mates.flatMap((mate) => mate.jobs))].flatMap((id) => observation.job(id) ?? []);
    const workOn = (job: Job): Work => {
      const crew = mates.filter((mate) => mate.jobs.includes(job.id)).map(({ id }) => id);
      return { job, crew, robots: crew };
    };
    const isStillOurs = ({ job, robots: crew }: Work): boolean =>
      focus
        ? focus.includes(job.id)
        : job.roles.every(
            (role) => !crew.some((id) => stakes.fits(id, role)) || (stakes.owner(job, role)?.agent ?? agent) === agent,
          );
    const works = jobs.map(workOn);
    if (works.length === 0 || !works.every(isStillOurs) || mates.some((mate) => hasFailed(mate, request))) continue;
    ongoing.push({ robots: mates.map(({ id }) => id), works });
  }
  return ongoing;
}
