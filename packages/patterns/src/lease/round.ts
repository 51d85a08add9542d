import {
  type Agent,
  type AgentId,
  type Crew,
  createRandom,
  crewAmong,
  type Draft,
  type Job,
  type JobId,
  type Robot,
  type RobotId,
  thingsOf,
} from '@teamgraph/core';
import { inSequence } from '../scheduler/legs.ts';
import { allocate } from './allocation.ts';
import { Estimates } from './estimates.ts';
import type { Booking, Memory } from './memory.ts';
import type { Options } from './options.ts';
import { isSearch } from './own-work.ts';
import { standingBookings, type TeamView } from './teams.ts';
import { agentOf } from './work.ts';

interface Sorted {
  readonly fixed: [Job, Booking][];
  readonly open: Job[];
}

/** Parts the jobs into those that stay as they are and those to share out. What nobody can get at now is in neither. */
function sortJobs(
  agent: Agent,
  teams: readonly TeamView[],
  standing: ReadonlyMap<JobId, Booking>,
  fleet: readonly Robot[],
  draft: Draft,
  searching: ReadonlySet<JobId>,
): Sorted {
  const available = new Set(fleet.map(({ id }) => id));
  const broken = new Set(teams.flatMap(({ status }) => status?.unavailable ?? []));
  const heads = new Map<RobotId, JobId>();
  for (const [job, crew] of standing.values()) {
    if (!agent.observation.job(job)?.background) for (const robot of crew) if (!heads.has(robot)) heads.set(robot, job);
  }
  const holders = new Map<string, RobotId>();
  for (const { id, holding = [] } of agent.robots.flatMap(({ id }) => agent.observation.robot(id) ?? []))
    for (const thing of holding) holders.set(thing, id);
  const sorted: Sorted = { fixed: [], open: [] };
  const [fixedIds, openIds] = [new Set<JobId>(), new Set<JobId>()];
  for (const job of inSequence(agent.observation.jobs.filter(({ background }) => !background))) {
    const isReady = job.after.length === 0;
    const held = isReady ? (job.heldBy ?? thingsOf(job).flatMap((thing) => holders.get(thing) ?? [])) : [];
    let booking = standing.get(job.id);
    if (booking?.[1].some((robot) => broken.has(robot)) || !held.every((robot) => booking?.[1].includes(robot)))
      booking = undefined;
    const crew = booking?.[1] ?? [];
    const mayBegin = isReady || (draft.waitsForPredecessors && job.after.every((id) => fixedIds.has(id)));
    const isBegun =
      mayBegin &&
      !searching.has(job.id) &&
      crew.every((robot) => heads.get(robot) === job.id) &&
      draft.cost(job, crew) < Infinity;
    if (!booking && held.length > 0) {
      const team = fleet.filter(({ id }) => agentOf(agent, id) === agentOf(agent, held[0] as RobotId));
      const found = crewAmong(draft, job, team, held) ?? crewAmong(draft, job, fleet, held);
      if (!found) continue;
      booking = [job.id, found.crew as readonly RobotId[], Infinity];
    }
    if (booking && (held.length > 0 || isBegun || !crew.every((robot) => available.has(robot)))) {
      sorted.fixed.push([job, booking]);
      fixedIds.add(job.id);
    } else if (job.after.every((id) => fixedIds.has(id) || openIds.has(id))) {
      sorted.open.push(job);
      openIds.add(job.id);
    }
  }
  return sorted;
}

/** Every crew that is not at work and can search does so, since a schedule is only as good as what has been found. */
function withSearchesFirst(
  { fixed, open }: Sorted,
  searches: ReadonlySet<JobId>,
  standing: ReadonlyMap<JobId, Booking>,
  pools: readonly (readonly Robot[])[],
  draft: Draft,
): Sorted {
  const taken = new Set(fixed.flatMap(([, [, crew]]) => crew));
  const searched = new Map<Job, Booking>();
  const isFree = (crew: Crew | undefined): crew is readonly RobotId[] =>
    crew?.every((robot) => robot && !taken.has(robot)) ?? false;
  const book = (job: Job, crew: Crew | undefined): void => {
    if (searched.has(job) || !isFree(crew)) return;
    searched.set(job, [job.id, crew, Infinity]);
    for (const robot of crew) taken.add(robot);
  };
  const jobs = open.filter(({ id }) => searches.has(id));
  const available = new Set(pools.flat().map(({ id }) => id));
  for (const [id, crew] of standing.values()) {
    const job = jobs.find((other) => other.id === id);
    if (job && crew.every((robot) => available.has(robot))) book(job, crew);
  }
  for (const job of jobs)
    for (const pool of pools)
      book(
        job,
        crewAmong(
          draft,
          job,
          pool.filter(({ id }) => !taken.has(id)),
        )?.crew,
      );
  return { fixed: [...fixed, ...searched], open: open.filter((job) => !searched.has(job)) };
}

export interface Round {
  /** The bookings of each team that took part. */
  readonly shares: ReadonlyMap<AgentId, readonly Booking[]>;
  /** Whether some work is left over, or queued behind other work. */
  readonly hasSpare: boolean;
}

/** Shares the work out again, with no planner call, by what this agent has seen and been told. */
export function holdRound(agent: Agent, memory: Memory, teams: readonly TeamView[], options: Options): Round {
  const { observation, roster, loop, briefing, step } = agent;
  const isStart = agent.news.causes.includes('start');
  // All know the start alike, so groups that begin apart work out the same schedule, and each keeps to its share.
  const included = teams.filter(({ isInTouch }) => isInTouch || (isStart && options.commonStart));
  const robotsOf = (id: AgentId): readonly Robot[] => roster.team(id)?.robots ?? [];
  const pools = included.map(({ id, status }) =>
    robotsOf(id).filter((robot) => !status?.unavailable?.includes(robot.id)),
  );
  const reports = teams.flatMap(({ status }) => status?.reports ?? []);
  const declined = new Set(
    teams.flatMap(
      ({ id, status }) => status?.declined?.flatMap((job) => robotsOf(id).map((robot) => `${job} ${robot.id}`)) ?? [],
    ),
  );
  const isBarred = (job: Job, crew: Crew): boolean =>
    declined.size > 0 && crew.some((robot) => declined.has(`${job.id} ${robot}`));
  const newDraft = (): Draft =>
    new Estimates(observation.draft({ waits: loop.waits, reports, costsOnly: true }), isBarred);
  const standing = standingBookings(agent, teams);
  const searches = new Set(
    observation.facts ? observation.jobs.filter((job) => isSearch(agent, job)).map(({ id }) => id) : [],
  );
  const sorted = sortJobs(agent, teams, standing, pools.flat(), newDraft(), new Set([...memory.searches, ...searches]));
  memory.searches = searches;
  const { fixed, open } = options.searchFirst
    ? withSearchesFirst(sorted, searches, standing, pools, newDraft())
    : sorted;
  const background = observation.jobs.filter((job) => job.background);
  const bookings = allocate(
    {
      step,
      teams: pools.filter((robots) => robots.length > 0),
      fixed,
      jobs: open,
      earlier: standing,
      expectsMore: background.length > 0,
      changeSteps: memory.callSeconds / briefing.stepSeconds,
      byCost: options.byCost,
      effort: options.effort,
      random: isStart ? createRandom(0, 'start') : agent.random,
      newDraft,
    },
    background,
    [...standing.values()].filter(([job]) => observation.job(job)?.background),
    briefing.idleSteps,
  );

  const byTeam = new Map(included.map(({ id }): [AgentId, Booking[]] => [id, []]));
  for (const booking of bookings)
    for (const team of new Set(booking[1].map((robot) => agentOf(agent, robot)))) byTeam.get(team)?.push(booking);
  const runs = new Set(bookings.map(([id, crew]) => `${thingsOf(observation.job(id) as Job)} ${crew}`));
  const hasSpare =
    background.length > 0 ||
    bookings.length < observation.jobs.length ||
    runs.size > new Set(bookings.map(([, crew]) => String(crew))).size;
  return { shares: byTeam, hasSpare };
}
