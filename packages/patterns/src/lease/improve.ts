import { canStaff, type Job, membersOf, type Random, type Robot } from '@teamgraph/core';
import { anneal } from '../scheduler/anneal.ts';
import { Forecast, type Schedule, type Verdict } from '../scheduler/forecast.ts';
import type { Leg } from '../scheduler/legs.ts';
import { type Members, Staffing } from '../scheduler/staffing.ts';
import { timingsOf } from '../scheduler/timings.ts';
import { type Crew, type CrewedLeg, type Problem, Timetable } from './timetable.ts';

const MOVES_PER_PAIR_OF_LEGS = 20;
const MAX_MOVES = 20_000;
/** A schedule that has had a search needs only this share of another. */
const REPEAT_SHARE = 0.25;
/** As shares of a leg's time. */
const START_TEMPERATURE = 0.07;
const END_TEMPERATURE = 0.007;
const HAND_OVER_SHARE = 0.5;

/** Makes up a crew out of its first robot's team, or else of the robots of the same rank, so that pairs keep together. */
class TeamStaffing extends Staffing {
  readonly #mates: readonly Members[];

  constructor(job: Job, fleet: readonly Robot[], isAble?: (robot: Robot, role: number) => boolean) {
    super(job, fleet, isAble);
    const isPooled = job.sharedRoles || job.roles.length === 1;
    const matesOf = (robot: number): Members => {
      const team = [...fleet.keys()].filter((mate) => fleet[mate]?.team === fleet[robot]?.team);
      if (this.candidates.every((fitting) => fitting.some((mate) => team.includes(mate)))) return team;
      const rank = this.candidates.find((fitting) => fitting.includes(robot))?.indexOf(robot) ?? 0;
      return this.candidates.flatMap((fitting) => fitting[rank % fitting.length] ?? []);
    };
    this.#mates = fleet.map((_, robot) => (isPooled ? [] : matesOf(robot)));
  }

  override from(preferred: Members, random?: Random): Members | undefined {
    const mates = this.#mates[preferred[0] ?? -1] ?? [];
    if (mates.length === 0) return super.from(preferred, random);
    return super.from([...preferred.filter((robot) => mates.includes(robot)), ...mates, ...preferred], random);
  }
}

/** Simulated annealing over the order and the crews. Legs that would be late are left out. */
export function improve(problem: Problem, all: readonly Leg[], first: readonly CrewedLeg[]): CrewedLeg[] {
  const { teams, step, expectsMore, effort, random, earlier, changeSteps } = problem;
  const fleet = teams.flat();
  const indexOf = (leg: number): number => first.findIndex(([other]) => other === all[leg]);
  const legs = first.map(([{ jobs, after }]) => ({ jobs, after: after.map(indexOf).filter((leg) => leg >= 0) }));
  const base = new Timetable(problem);
  const staffings = legs.map(({ jobs: [job] }) => {
    const isAble = ({ id }: Robot, role: number): boolean =>
      base.draft.cost(
        job,
        job.roles.map((_, at) => (at === role ? id : null)),
      ) < Infinity;
    const narrowed = new TeamStaffing(job, fleet, isAble);
    return narrowed.from([]) ? narrowed : new TeamStaffing(job, fleet);
  });
  const workload = { legs, staffings, fleet, newDraft: () => new Timetable(problem).draft };
  const timings = timingsOf(
    workload,
    fleet.map(({ id }) => base.freeSteps.get(id) ?? 0),
    true,
  );
  const corrected = timings.first.map((row, robot) =>
    row.map((steps) => steps - (base.headStarts.get(fleet[robot]?.id ?? '') ?? 0)),
  );
  const forecast = new Forecast(legs, { ...timings, first: corrected }, { step, expectsMore, closesTogether: true });
  const legSteps = Math.max(1, forecast.meanLegSteps);
  const inOneTeam = [...legs.keys()].filter((leg) => {
    const [job] = (legs[leg] as Leg).jobs;
    return !job.sharedRoles && job.roles.length > 1 && teams.some((robots) => canStaff(robots, job));
  });
  const start: Schedule = {
    order: [...legs.keys()],
    crews: first.map(([, crew], leg) => {
      const members = membersOf(crew).map((id) => fleet.findIndex((robot) => robot.id === id));
      return staffings[leg]?.from(members) ?? members;
    }),
  };
  const wasBooked = legs.map(({ jobs: [{ id }] }) => earlier.has(id));
  const judge = (schedule: Schedule): Verdict => {
    const { steps, score } = forecast.judge(schedule);
    let penalty = 0;
    for (const leg of inOneTeam) {
      const [one, ...mates] = schedule.crews[leg] as Members;
      if (mates.some((mate) => fleet[mate]?.team !== fleet[one as number]?.team)) penalty += legSteps * HAND_OVER_SHARE;
    }
    for (const [leg, crew] of schedule.crews.entries()) {
      if (wasBooked[leg] && crew.some((robot) => !start.crews[leg]?.includes(robot))) penalty += changeSteps;
    }
    return { steps: steps + penalty, score: score + penalty };
  };
  const moves =
    effort *
    Math.min(MAX_MOVES, MOVES_PER_PAIR_OF_LEGS * (legs.length + 2) ** 2) *
    (wasBooked.includes(true) ? REPEAT_SHARE : 1);
  const cooling = { moves, startTemperature: START_TEMPERATURE * legSteps, endTemperature: END_TEMPERATURE * legSteps };
  const found = anneal(workload, start, judge, cooling, random);
  const isWorthIt = wasBooked.includes(false) || judge(found).score < judge(start).score - changeSteps;
  const { order, crews } = isWorthIt ? found : start;
  forecast.restart();
  return order
    .filter((leg) => forecast.play(leg, crews[leg] as Members) < Infinity)
    .map((leg) => [legs[leg] as Leg, staffings[leg]?.crewOf(crews[leg] as Members) as Crew]);
}
