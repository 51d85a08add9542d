import { type Draft, type Robot, type ScheduledAction, thingsOf } from '@teamgraph/core';
import type { Leg } from './legs.ts';
import type { Staffing } from './staffing.ts';

/** What is to be scheduled. Legs and robots go by their indices here. */
export interface Workload {
  readonly legs: readonly Leg[];
  readonly staffings: readonly Staffing[];
  readonly fleet: readonly Robot[];
  /** A draft on which the work under way is laid already. */
  newDraft(): Draft;
}

/** The steps of one type of robot, from the end of one leg. */
interface TypeTimings {
  /** To the end of another leg, at `from * legs + to`. */
  readonly between: Float64Array;
  /** To where the mission wants the robot at the end. */
  readonly closing: Float64Array;
  /** How much later a leg truly ends than the cost of its first job says. */
  readonly excess: Float64Array;
}

/** Drafts, read once into tables, so that a schedule can be judged by a few additions. All steps count from now. */
export interface Timings {
  /** For each robot. Those of one type share an entry. */
  readonly ofType: readonly TypeTimings[];
  /** For each robot and leg, when the leg would end if the robot did it first. */
  readonly first: readonly Float64Array[];
  /** For each robot, when it would be free if it got no leg, and its steps from there to the end. */
  readonly busyUntil: readonly number[];
  readonly unusedClosing: readonly number[];
  /** For each leg, its last action, where that alone waits for predecessors. Otherwise the whole leg does. */
  readonly lastAction: Float64Array | undefined;
}

export function endOf(actions: readonly ScheduledAction[], otherwise = 0): number {
  return actions.reduce((step, { endStep }) => Math.max(step, endStep), otherwise);
}

function closingSteps(draft: Draft, { id }: Robot): number {
  const actions = draft.closing?.(id) ?? [];
  return endOf(actions) - (actions[0]?.startStep ?? 0);
}

/** One robot does every leg that it can, once forwards and once backwards, and after each all that follow are costed. */
function timeType(workload: Workload, robot: number, lastAction: Float64Array): TypeTimings {
  const { legs, staffings, fleet } = workload;
  const count = legs.length;
  const timings = {
    between: new Float64Array(count * count).fill(Infinity),
    closing: new Float64Array(count),
    excess: new Float64Array(count),
  };
  const own = legs.flatMap(({ jobs }, index) => {
    const staffing = staffings[index] as Staffing;
    return staffing.canHelp(robot) ? { index, jobs, staffing, alone: staffing.alone(robot) } : [];
  });
  for (const sequence of [own.toReversed(), own]) {
    let draft = workload.newDraft();
    for (const [position, { index, jobs, staffing }] of sequence.entries()) {
      const members = staffing.around(robot);
      const crew = staffing.crewOf(members);
      const joining = members.filter((member) => crew.includes((fleet[member] as Robot).id));
      const cost = Math.max(...joining.map((member) => draft.cost(jobs[0], staffing.alone(member))));
      const actions = jobs.flatMap((job) => draft.add(job, crew));
      const endStep = endOf(actions);
      const last = actions.at(-1);
      if (!last || cost === Infinity) continue;
      timings.excess[index] = endStep - cost;
      timings.closing[index] = closingSteps(draft, fleet[robot] as Robot);
      lastAction[index] = last.endStep - last.startStep;
      const later = sequence.slice(position + 1);
      const costs = later.map((next) => draft.cost(next.jobs[0], next.alone));
      for (const [at, next] of later.entries())
        timings.between[index * count + next.index] = (costs[at] as number) - endStep;
      // Nothing can be laid after a leg whose end cannot be foreseen, such as a search.
      if (later.length > 0 && costs.every((steps) => steps === Infinity)) draft = workload.newDraft();
    }
  }
  return timings;
}

/**
 * A leg that goes on with an object begins where the legs before it leave that object, which the passes above get right
 * only by chance. So those are laid first, and the leg is costed after each other leg in turn.
 */
function timeSequels(workload: Workload, robot: number, { between }: TypeTimings): void {
  const { legs, staffings } = workload;
  const own = [...legs.keys()].filter((leg) => staffings[leg]?.canHelp(robot));
  const thingsIn = (leg: number): string => String(thingsOf((legs[leg] as Leg).jobs[0]));
  for (const to of own) {
    const before = own.filter((leg) => leg < to && thingsIn(leg) === thingsIn(to));
    if (before.length === 0) continue;
    const draft = workload.newDraft();
    const alone = (staffings[to] as Staffing).alone(robot);
    for (const from of [...before, ...own.filter((leg) => thingsIn(leg) !== thingsIn(to))]) {
      const staffing = staffings[from] as Staffing;
      const crew = staffing.crewOf(staffing.around(robot));
      const actions = (legs[from] as Leg).jobs.flatMap((job) => draft.add(job, crew));
      const cost = draft.cost((legs[to] as Leg).jobs[0], alone);
      if (actions.length > 0 && cost < Infinity) between[from * legs.length + to] = cost - endOf(actions);
    }
  }
}

/** A thorough reading lays a number of jobs that grows with the square of the legs. */
export function timingsOf(workload: Workload, busyUntil: readonly number[], isThorough: boolean): Timings {
  const { legs, staffings, fleet } = workload;
  const count = legs.length;
  const draft = workload.newDraft();
  const lastAction = new Float64Array(count);
  const costs = fleet.map((_, robot) =>
    Float64Array.from(staffings, (staffing, leg) =>
      staffing.canHelp(robot) ? draft.cost((legs[leg] as Leg).jobs[0], staffing.alone(robot)) : Infinity,
    ),
  );
  const unforeseenSteps =
    2 * costs.reduce((most, row) => row.reduce((a, b) => (b < Infinity && b > a ? b : a), most), 1);
  const byType = new Map<string, TypeTimings>();
  // Robots of one type that can do the same legs take the same times.
  const kinds = fleet.map(
    ({ type }, robot) => type + staffings.map((staffing) => Number(staffing.canHelp(robot))).join(''),
  );
  for (const type of new Set(kinds)) {
    const sample = kinds.indexOf(type);
    const timings = timeType(workload, sample, lastAction);
    if (isThorough) timeSequels(workload, sample, timings);
    const { between, closing, excess } = timings;
    const whole = between.map((steps, at) =>
      Math.max(1, Math.min(steps, unforeseenSteps) + (excess[at % count] as number)),
    );
    byType.set(type, { between: whole, closing, excess });
  }
  const ofType = kinds.map((kind) => byType.get(kind) as TypeTimings);
  return {
    ofType,
    first: costs.map((row, robot) =>
      row.map((steps, leg) => Math.min(steps, unforeseenSteps) + (ofType[robot]?.excess[leg] as number)),
    ),
    busyUntil,
    unusedClosing: fleet.map((robot) => closingSteps(draft, robot)),
    lastAction: draft.waitsForPredecessors ? lastAction : undefined,
  };
}
