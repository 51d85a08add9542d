import { type Agent, type Crew, canStaff, crewAmong, type Job, membersOf, type Robot } from '@teamgraph/core';
import { anneal } from './anneal.ts';
import { Forecast, type Outlook, type Schedule, type Verdict, verdictOf } from './forecast.ts';
import { type Booking, Layout } from './layout.ts';
import { type Leg, legsOf } from './legs.ts';
import { type Members, Staffing } from './staffing.ts';
import { timingsOf, type Workload } from './timings.ts';

/** The tables grow with the square of the legs. The rest are scheduled as these get done. */
const MIN_LEGS_AT_ONCE = 64;
const MAX_LEGS_AT_ONCE = 400;
const LEGS_WEIGHED_OF_MANY = 8;
/** The moves of a search grow with the legs, until moves times legs reaches a limit. */
const MOVES_PER_PAIR_OF_LEGS = 300;
const MAX_LEGS_PLAYED = 4e7;
/** Tables that only approximate the drafts deserve less search, and so does a schedule that has had one. */
const INEXACT_SHARE = 0.25;
const REPEAT_SHARE = 0.05;
/** Then the search goes on with true drafts, for at most this many jobs laid. */
const JOBS_DRAFTED = 2500;
/** As shares of a leg's time over the robots, which is about what one leg adds to a mission. */
const START_TEMPERATURE = 0.8;
const END_TEMPERATURE = 0.08;
/** As a share of a leg's time. The search on drafts is too short to recover from heat. */
const DRAFT_TEMPERATURE = 0.07;

export interface SearchOrder {
  /** What is under way, and stays as it is. */
  readonly fixed: readonly Booking[];
  /** The other jobs, predecessors first. */
  readonly jobs: readonly Job[];
  /** The last schedule, from which the search starts. */
  readonly earlier: readonly Booking[];
  readonly expectsMore: boolean;
  readonly effort: number;
}

/** Without the jobs that the fleet has no crew for, and those that wait for them. */
function feasible(jobs: readonly Job[], fleet: readonly Robot[]): Job[] {
  const dropped = new Set<string>();
  return jobs.filter((job) => {
    if (job.roles.length === 0 || !canStaff(fleet, job) || job.after.some((id) => dropped.has(id))) dropped.add(job.id);
    return !dropped.has(job.id);
  });
}

function indicesIn(fleet: readonly Robot[], crew: Crew): number[] {
  return membersOf(crew)
    .map((id) => fleet.findIndex((robot) => robot.id === id))
    .filter((robot) => robot >= 0);
}

/** The earlier order and crews where there are any. A new leg comes last, with the robots that would end it soonest. */
function firstSchedule(
  { legs, staffings, fleet }: Workload,
  forecast: Forecast,
  earlier: readonly Booking[],
): Schedule {
  const known = new Map(earlier.map(({ job, crew }, place) => [job.id, { crew, place }]));
  const places: number[] = [];
  for (const { jobs, after } of legs) {
    places.push(Math.max(known.get(jobs[0].id)?.place ?? earlier.length, ...after.map((leg) => places[leg] as number)));
  }
  const order = [...legs.keys()].sort((a, b) => (places[a] as number) - (places[b] as number));
  const crews: Members[] = [];
  forecast.restart();
  for (const leg of order) {
    const kept = indicesIn(fleet, known.get((legs[leg] as Leg).jobs[0].id)?.crew ?? []);
    const soonest = [...fleet.keys()].sort((a, b) => forecast.endWith(a, leg) - forecast.endWith(b, leg));
    const staffing = staffings[leg] as Staffing;
    crews[leg] = staffing.from([...kept, ...soonest]) ?? (staffing.from([]) as Members);
    forecast.play(leg, crews[leg]);
  }
  return { order, crews };
}

function bookingsOf({ legs, staffings }: Workload, { order, crews }: Schedule): Booking[] {
  return order.flatMap((leg) => {
    const crew = (staffings[leg] as Staffing).crewOf(crews[leg] as Members);
    return (legs[leg] as Leg).jobs.map((job) => ({ job, crew }));
  });
}

/** Each time the leg whose first job a true draft says can end soonest. It serves where the tables mislead. */
function soonestFirst({ legs, staffings, fleet }: Workload, layout: Layout, fallback: Schedule): Schedule {
  const order = new Set<number>();
  const crews = [...fallback.crews];
  for (;;) {
    const [next] = [...legs.entries()]
      .filter(([leg, { after }]) => !order.has(leg) && after.every((earlier) => order.has(earlier)))
      .slice(0, legs.length > MIN_LEGS_AT_ONCE ? LEGS_WEIGHED_OF_MANY : undefined)
      .flatMap(([leg, { jobs }]) => {
        const found = crewAmong(layout.draft, jobs[0], fleet, []);
        return found ? { ...found, leg, jobs } : [];
      })
      .sort((a, b) => a.cost - b.cost);
    if (!next) return { order: [...new Set([...order, ...fallback.order])], crews };
    order.add(next.leg);
    crews[next.leg] = staffings[next.leg]?.from(indicesIn(fleet, next.crew)) ?? (crews[next.leg] as Members);
    for (const job of next.jobs) layout.add({ job, crew: next.crew });
  }
}

/**
 * The same bookings in the order in which they would end. A draft lets a job allow only for those laid before it, as
 * for the room that their robots take up, so it foresees best in this order.
 */
function inOrderOfTime(agent: Agent, fixed: readonly Booking[], bookings: readonly Booking[]): Booking[] {
  const { laid } = new Layout(agent, [...fixed, ...bookings]);
  const latest = new Map<string, number>();
  const timed = bookings.map((booking) => {
    const { job, crew } = booking;
    const robots = membersOf(crew).map((robot) => `robot ${robot}`);
    const step = Math.max(
      laid.get(job.id)?.endStep ?? 0,
      ...[...job.after, ...robots].map((key) => latest.get(key) ?? 0),
    );
    for (const key of [job.id, ...robots]) latest.set(key, step);
    return { booking, step };
  });
  return timed.sort((a, b) => a.step - b.step).map(({ booking }) => booking);
}

/** A job that cannot be laid yet, as after a search, counts as ending one leg's time after all the others. */
function judgeOnDraft(layout: Layout, workload: Workload, outlook: Outlook, legSteps: number): Verdict {
  const { legs, fleet } = workload;
  const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
  layout.close();
  const robotEnds = fleet.map(({ id }) => layout.routes.get(id)?.endStep ?? 0);
  const unlaid = legs.filter(({ jobs: [{ id }] }) => !layout.laid.has(id) && !layout.late.has(id)).length;
  const lastEnd = Math.max(...robotEnds) + unlaid * legSteps;
  const legEnds = legs.map(({ jobs }) => layout.laid.get((jobs.at(-1) as Job).id)?.endStep ?? lastEnd);
  return verdictOf(outlook, layout.late.size, lastEnd, mean(robotEnds), mean(legEnds));
}

/** The best order and crews that a fixed count of moves finds for the jobs. */
export function searchSchedule(agent: Agent, { fixed, jobs, earlier, expectsMore, effort }: SearchOrder): Booking[] {
  const fleet = agent.robots.filter(({ broken, outOfContact }) => !broken && !outOfContact);
  const { routes, draft } = new Layout(agent, fixed);
  // Types are not all: an arm may be fixed where it cannot reach a job, and a robot may be busy with a search.
  const isAble = (job: Job, { id }: Robot, role: number): boolean =>
    draft.cost(
      job,
      job.roles.map((_, at) => (at === role ? id : null)),
    ) < Infinity;
  const suitsSameRobots = (a: Job, b: Job): boolean =>
    fleet.slice(0, MIN_LEGS_AT_ONCE).every((robot) => isAble(a, robot, 0) === isAble(b, robot, 0));
  const maxLegs = Math.max(MIN_LEGS_AT_ONCE, Math.min(2 * fleet.length, MAX_LEGS_AT_ONCE));
  const legs = legsOf(feasible(jobs, fleet), maxLegs, suitsSameRobots);
  if (legs.length === 0) return [];
  const staffings = legs.map(({ jobs: [job] }) => {
    const narrowed = new Staffing(job, fleet, (robot, role) => isAble(job, robot, role));
    return narrowed.from([]) ? narrowed : new Staffing(job, fleet);
  });
  const workload = { legs, staffings, fleet, newDraft: () => new Layout(agent, fixed).draft };
  const outlook = { step: agent.step, expectsMore };
  const share = effort * (earlier.length > 0 ? REPEAT_SHARE : 1);
  const timings = timingsOf(
    workload,
    fleet.map(({ id }) => routes.get(id)?.endStep ?? 0),
    legs.length ** 2 * 4 <= JOBS_DRAFTED * share,
  );
  const forecast = new Forecast(legs, timings, outlook);
  const legSteps = Math.max(1, forecast.meanLegSteps);
  const onTables = (schedule: Schedule): Verdict => forecast.judge(schedule);
  const inTime = (schedule: Schedule): Booking[] => inOrderOfTime(agent, fixed, bookingsOf(workload, schedule));
  const drafted = new Map<string, Verdict>();
  const onDraft = (schedule: Schedule): Verdict => {
    // Orders that give each robot the same legs in the same order are one schedule.
    const key = fleet.map((_, robot) => schedule.order.filter((leg) => schedule.crews[leg]?.includes(robot))).join(';');
    const verdict =
      drafted.get(key) ?? judgeOnDraft(new Layout(agent, [...fixed, ...inTime(schedule)]), workload, outlook, legSteps);
    drafted.set(key, verdict);
    return verdict;
  };

  const start = firstSchedule(workload, forecast, earlier);
  const isExact = onTables(start).steps === onDraft(start).steps;
  const moves =
    Math.min(MOVES_PER_PAIR_OF_LEGS * legs.length ** 2, MAX_LEGS_PLAYED / (legs.length + fleet.length / 4)) *
    share *
    (isExact ? 1 : INEXACT_SHARE);
  const startTemperature = (START_TEMPERATURE * legSteps) / fleet.length;
  const endTemperature = (END_TEMPERATURE * legSteps) / fleet.length;
  const found = anneal(workload, start, onTables, { moves, startTemperature, endTemperature }, agent.random);
  if (isExact) return bookingsOf(workload, found);

  const starts = [start, found, soonestFirst(workload, new Layout(agent, fixed), start)];
  const scores = starts.map((schedule) => onDraft(schedule).score);
  const better = starts[scores.indexOf(Math.min(...scores))] as Schedule;
  const draftMoves = Math.min(
    moves,
    (JOBS_DRAFTED * share) / 2 / (fixed.length + legs.flatMap((leg) => leg.jobs).length),
  );
  const polishing = {
    moves: draftMoves,
    startTemperature: DRAFT_TEMPERATURE * legSteps,
    endTemperature: (DRAFT_TEMPERATURE * legSteps) / 10,
  };
  return inTime(anneal(workload, better, onDraft, polishing, agent.random));
}
