import { type CostedCrew, crewAmong, type Draft, type Job, type Robot } from '@teamgraph/core';
import { pairByCost } from '../blocks/assignment.ts';
import { type Leg, legsOf } from '../scheduler/legs.ts';
import { improve } from './improve.ts';
import type { Booking } from './memory.ts';
import { type Crew, type CrewedLeg, type Problem, Timetable } from './timetable.ts';

/** A leg is offered to this many teams, the least loaded, so that the work grows only as fast as the fleet. */
const TEAMS_ASKED = 8;
/** Past this many legs or robots, the first schedule stands. */
const MAX_SEARCHED = 64;
const MAX_BACKGROUND_WEIGHED = 32;
/** Later than any mission's end. */
const FAR_STEP = 1e9;

function cheapest(crews: readonly (CostedCrew | undefined)[]): Crew | undefined {
  return crews.filter((found) => found !== undefined).sort((a, b) => a.cost - b.cost)[0]?.crew as Crew | undefined;
}

/** A crew out of one team if there is any, since hand-overs between teams take planner calls. Skills are simply pooled. */
function crewFor(job: Job, asked: Problem['teams'], byCost: boolean, draft: Draft): Crew | undefined {
  for (let from = 0; from < asked.length; from += TEAMS_ASKED) {
    const some = asked.slice(from, from + TEAMS_ASKED);
    const bids = (job.sharedRoles ? [some.flat()] : some).map((robots) => crewAmong(draft, job, robots, []));
    const crew = byCost ? cheapest(bids) : cheapest([bids.find(Boolean)]);
    if (crew) return crew;
  }
  return cheapest([crewAmong(draft, job, asked.flat(), [])]);
}

/** The legs that had a place keep it and their crews. The others follow, the most urgent first. */
function firstSchedule(problem: Problem, legs: readonly Leg[]): CrewedLeg[] {
  const { earlier, teams, byCost } = problem;
  const available = new Set(teams.flat().map(({ id }) => id));
  const timetable = new Timetable(problem);
  const loadOf = (robots: readonly Robot[]): number =>
    robots.reduce((sum, { id }) => sum + (timetable.freeSteps.get(id) ?? 0), 0);
  /** The least loaded team first. One that gets a leg goes to the back. */
  let queue: (readonly Robot[])[] | undefined;
  const ranks: number[] = [];
  for (const {
    jobs: [head],
    after,
  } of legs) {
    const own = earlier.get(head.id)?.[2] ?? FAR_STEP + Math.min(head.deadlineStep ?? Infinity, FAR_STEP);
    ranks.push(Math.max(own, ...after.map((leg) => ranks[leg] as number)));
  }
  const order = [...legs.keys()].sort((a, b) => (ranks[a] as number) - (ranks[b] as number));
  return order.flatMap((index): CrewedLeg[] => {
    const leg = legs[index] as Leg;
    const [head] = leg.jobs;
    const kept = earlier.get(head.id)?.[1];
    const isKept = kept?.every((robot) => available.has(robot)) && timetable.draft.cost(head, kept) < Infinity;
    if (!isKept) queue ??= teams.toSorted((a, b) => loadOf(a) - loadOf(b));
    const crew = isKept ? kept : crewFor(head, queue ?? teams, byCost, timetable.draft);
    const taker = queue?.findIndex((robots) => robots.some(({ id }) => id === crew?.[0])) ?? -1;
    if (taker >= 0) queue?.push(...queue.splice(taker, 1));
    if (crew) for (const job of leg.jobs) timetable.add(job, crew);
    return crew && timetable.laid.has(head.id) ? [[leg, crew]] : [];
  });
}

/** Gives the robots that have nothing else to do background jobs for about `horizonSteps`. */
function fillIn({ teams }: Problem, timetable: Timetable, jobs: readonly Job[], horizonSteps: number): void {
  const { draft, freeSteps, laid } = timetable;
  const spare = teams.flat().filter(({ id }) => !freeSteps.has(id));
  for (let from = 0; from < spare.length; from += TEAMS_ASKED) {
    for (let takers = spare.slice(from, from + TEAMS_ASKED); takers.length > 0; ) {
      const open = jobs.filter(({ id }) => !laid.has(id)).slice(0, MAX_BACKGROUND_WEIGHED);
      const pairs = pairByCost(takers, open, (robot, job) => crewAmong(draft, job, [robot])?.cost);
      for (const [{ id }, job] of pairs)
        timetable.add(
          job,
          job.roles.map(() => id),
        );
      takers = pairs.flatMap(([robot, job]) =>
        laid.has(job.id) && (freeSteps.get(robot.id) as number) < horizonSteps ? robot : [],
      );
    }
  }
}

/** The fixed bookings, and then crews and an order for as many of the other jobs as can be foreseen. */
export function allocate(
  problem: Problem,
  background: readonly Job[],
  kept: readonly Booking[],
  horizonSteps: number,
): Booking[] {
  const { jobs, teams, byCost, effort } = problem;
  const fleet = teams.flat();
  const { draft } = new Timetable(problem);
  const sample = teams.slice(0, TEAMS_ASKED).flat();
  const isAble = (job: Job, { id }: Robot): boolean =>
    draft.cost(
      job,
      job.roles.map((_, role) => (role === 0 ? id : null)),
    ) < Infinity;
  const legs = legsOf(jobs, Math.max(MAX_SEARCHED, 2 * fleet.length), (a, b) =>
    sample.every((robot) => isAble(a, robot) === isAble(b, robot)),
  );
  const first = firstSchedule(problem, legs);
  const isSearched = byCost && effort > 0 && first.length > 0 && Math.max(first.length, fleet.length) <= MAX_SEARCHED;
  const timetable = new Timetable(problem);
  for (const [leg, crew] of isSearched ? improve(problem, legs, first) : first)
    for (const job of leg.jobs) timetable.add(job, crew);
  const busy = new Set(timetable.freeSteps.keys());
  const undisturbed = kept.filter(([, crew]) => !crew.some((robot) => busy.has(robot)));
  for (const [job, crew, endStep] of undisturbed) {
    timetable.laid.add(job);
    for (const robot of crew) timetable.freeSteps.set(robot, endStep);
  }
  fillIn(problem, timetable, background, horizonSteps);
  return [...timetable.bookings, ...undisturbed];
}
