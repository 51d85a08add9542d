import {
  ACTION_FAILED,
  type Agent,
  crewAmong,
  definePattern,
  type Job,
  type JobId,
  membersOf,
  type Plan,
  type RobotId,
  type RobotState,
} from '@teamgraph/core';
import { z } from 'zod';
import { pairByCost } from '../blocks/assignment.ts';
import { type Booking, Layout } from './layout.ts';
import { inSequence } from './legs.ts';
import { searchSchedule } from './search.ts';

const JOBS_PER_RETRY = 50;

interface Memory {
  bookings: readonly Booking[];
  /** The jobs that the last search knew of, and that its robots have not done since. */
  known: Set<JobId>;
  /** How many bookings the last search made. */
  booked: number;
  readonly failures: Map<JobId, number>;
  /** When each robot's plan should end. */
  readonly dueSteps: Map<RobotId, number>;
  /** Which robots the last search could not give plans to. */
  absent: string;
}

function currentJob({ observation }: Agent, { jobs }: RobotState): JobId | undefined {
  return jobs.find((id) => observation.job(id));
}

/** The jobs of robots that are out of contact. Once such a robot is overdue, others go and see to them. */
function inAbsentHands({ robots, step, briefing }: Agent, { dueSteps }: Memory): Set<JobId> {
  const absent = robots.filter(
    ({ id, outOfContact }) => outOfContact && step < (dueSteps.get(id) ?? 0) + briefing.idleSteps / 2,
  );
  return new Set(absent.flatMap(({ jobs }) => jobs));
}

/** The jobs that a whole crew is at, or whose objects a robot holds. A search leaves them as they are. */
function underWay(agent: Agent, jobs: readonly Job[], memory: Memory): Booking[] {
  const { bookings } = memory;
  const working = agent.robots.filter(({ broken, outOfContact }) => !broken && !outOfContact);
  const crews = new Map(bookings.map(({ job, crew }) => [job.id, crew]));
  const away = inAbsentHands(agent, memory);
  const fixed = bookings.filter(({ job }) => away.has(job.id));
  const layout = new Layout(agent, fixed);
  for (const job of jobs.filter(({ id, after }) => after.length === 0 && !away.has(id))) {
    const isAtIt = (id: RobotId | null): boolean =>
      working.some((robot) => robot.id === id && robot.actions.length > 0 && currentJob(agent, robot) === job.id);
    const earlier = crews.get(job.id);
    const holders = job.heldBy?.filter((holder) => working.some(({ id }) => id === holder)) ?? [];
    const isKept =
      earlier?.every(isAtIt) || (holders.length > 0 && holders.every((holder) => earlier?.includes(holder)));
    if (earlier && isKept) layout.add({ job, crew: earlier });
    const crew =
      layout.laid.has(job.id) || holders.length === 0 ? earlier : crewAmong(layout.draft, job, working, holders)?.crew;
    if (crew && holders.length > 0 && !layout.laid.has(job.id)) layout.add({ job, crew });
    if (crew && layout.laid.has(job.id)) fixed.push({ job, crew });
  }
  return fixed;
}

/** Whether anything has happened that the schedule did not foresee. A failure by chance costs too little to count. */
function takeNews(agent: Agent, jobs: readonly Job[], memory: Memory): boolean {
  const { known, failures } = memory;
  const { news, observation, robots } = agent;
  for (const { job } of news.jobsDone) known.delete(job);
  const faults = news.failures.filter(({ code }) => code !== ACTION_FAILED.code);
  const failed = [...new Set(faults.flatMap((fault) => fault.jobs.find((id) => observation.job(id)) ?? []))];
  for (const job of failed) failures.set(job, (failures.get(job) ?? 0) + 1);
  // A large fleet always has a failure somewhere, and its search is costly, so there a crew first tries again.
  const triesPerSearch = Math.ceil(memory.booked / JOBS_PER_RETRY);
  const hasFailed = failed.some((job) => (failures.get(job) as number) % triesPerSearch === 0);
  const absent = String([
    ...robots.flatMap(({ id, broken, outOfContact }) => (broken || outOfContact ? id : [])),
    inAbsentHands(agent, memory).size > 0,
  ]);
  const hasFleetChanged = absent !== memory.absent;
  memory.absent = absent;
  const isForeseen = jobs.length === known.size && jobs.every(({ id }) => known.has(id));
  return (
    !isForeseen ||
    hasFailed ||
    hasFleetChanged ||
    news.changes.some(({ kind }) => kind !== 'job') ||
    news.causes.includes('idle')
  );
}

/** Gives the robots that are left over a background job each, unless they have one. */
function fillIn(agent: Agent, layout: Layout): Set<RobotId> {
  const { observation, robots } = agent;
  const spare = robots.filter(
    ({ id, broken, outOfContact }) => !broken && !outOfContact && layout.routes.get(id)?.actions.length === 0,
  );
  const keeping = spare.filter(
    (robot) => robot.actions.length > 0 && observation.job(currentJob(agent, robot) ?? '')?.background,
  );
  const taken = new Set(keeping.flatMap(({ jobs }) => jobs));
  const open = observation.jobs.filter(
    ({ id, background, roles }) => background && roles.length === 1 && !taken.has(id),
  );
  const idle = spare.filter((robot) => !keeping.includes(robot));
  for (const [{ id }, job] of pairByCost(idle, open, (robot, job) => crewAmong(layout.draft, job, [robot])?.cost))
    layout.add({ job, crew: [id] });
  return new Set(keeping.map(({ id }) => id));
}

/** The robots that have stopped, and all that they are booked with, since a crew's plans must be made together. */
function stalledCrews({ robots }: Agent, bookings: readonly Booking[]): Set<RobotId> {
  const stalled = new Set(robots.filter(({ actions }) => actions.length === 0).map(({ id }) => id));
  const crews = bookings.map(({ crew }) => membersOf(crew));
  for (const robot of stalled)
    for (const mate of crews.filter((crew) => crew.includes(robot)).flat()) stalled.add(mate);
  return stalled;
}

export const scheduler = definePattern({
  name: 'scheduler',
  description: 'One agent and no planner: code searches for the best schedule, and searches again on news',
  teams: 'single',
  loop: { planLength: 'unlimited', replan: 'job', waits: 'until' },
  options: z.strictObject({
    effort: z.number().min(0).max(1000).default(1).describe('A factor on the count of moves in each search'),
  }),
  triggers: () => ({ failure: true, jobDone: true, change: () => true }),
  memory: (): Memory => ({
    bookings: [],
    known: new Set(),
    booked: 0,
    failures: new Map(),
    dueSteps: new Map(),
    absent: '',
  }),
  turn(agent, { options: { effort }, memory }): Plan[] {
    const { observation, robots, briefing } = agent;
    const jobs = inSequence(observation.jobs.filter(({ background }) => !background));
    const jobsById = new Map(jobs.map((job) => [job.id, job]));
    const hasBackground = jobs.length < observation.jobs.length;
    const hasNews = takeNews(agent, jobs, memory);
    memory.bookings = memory.bookings.flatMap(({ job: { id }, crew }) =>
      jobsById.has(id) ? { job: jobsById.get(id) as Job, crew } : [],
    );
    const runsLow = memory.bookings.length < jobs.length && memory.bookings.length <= memory.booked / 2;
    if (hasNews || runsLow) {
      const fixed = underWay(agent, jobs, memory);
      const open = jobs.filter((job) => !fixed.some((booking) => booking.job === job));
      const expectsMore = hasBackground || jobs.some(({ releaseStep, deadlineStep }) => releaseStep || deadlineStep);
      memory.bookings = [
        ...fixed,
        ...searchSchedule(agent, { fixed, jobs: open, earlier: memory.bookings, expectsMore, effort }),
      ];
      memory.known = new Set(jobsById.keys());
      memory.booked = memory.bookings.length;
    }
    const changing = hasNews || runsLow ? new Set(robots.map(({ id }) => id)) : stalledCrews(agent, memory.bookings);
    if (!hasNews && !runsLow && !hasBackground && !memory.bookings.some(({ crew }) => changing.has(crew[0] as RobotId)))
      return [];

    const layout = new Layout(agent);
    for (const booking of memory.bookings) {
      // A crew whose job keeps failing holds twice as long each time, in case something is in its way.
      const failures = memory.failures.get(booking.job.id) ?? 0;
      layout.add(booking, failures < 2 ? 0 : Math.min(briefing.idleSteps, 2 ** failures));
    }
    if (layout.laid.size === jobs.length) layout.close();
    const keeping = fillIn(agent, layout);
    return robots.flatMap(({ id, broken, outOfContact, actions: left }) => {
      const { actions = [], jobs = [], endStep = 0 } = layout.routes.get(id) ?? {};
      const isChanged =
        changing.has(id) && !broken && !outOfContact && !keeping.has(id) && actions.length + left.length > 0;
      if (isChanged) memory.dueSteps.set(id, agent.step + endStep);
      return isChanged ? { robot: id, actions, jobs, keepsRunning: true } : [];
    });
  },
});
