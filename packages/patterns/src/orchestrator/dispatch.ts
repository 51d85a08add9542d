import { canFill, crewAmong, type Draft, isInTime, type RobotId, type RobotState, type Role } from '@teamgraph/core';
import { pairByCost } from '../blocks/assignment.ts';
import { isHeld, type Subtask, type Subtasks } from './subtasks.ts';

function setCrew(subtask: Subtask, crew: readonly RobotId[] | undefined): void {
  if (crew?.join() !== subtask.crew?.join()) subtask.isStarted = false;
  subtask.crew = crew;
}

/** The subtasks that may be worked on now. Of those that use up the same thing, one that is under way comes first. */
function readySubtasks(subtasks: Subtasks): Subtask[] {
  const all = subtasks.unblocked;
  const used = new Set(all.flatMap(({ crew, job }) => (crew ? job.uses : [])));
  const isAnyUnderWay = all.some(({ crew }) => crew);
  return all.filter((subtask) => {
    const { crew, job, isStale } = subtask;
    if (crew) return true;
    if (isStale || job.after.length > 0 || job.uses.some((thing) => used.has(thing))) return false;
    if (isAnyUnderWay && subtasks.keepsFailing(subtask)) return false;
    for (const thing of job.uses) used.add(thing);
    return true;
  });
}

/** A job that cannot meet its deadline is left, unless a robot has to put down what it holds for it. */
function isWorthStarting({ job }: Subtask, step: number, steps: number): boolean {
  return job.heldBy !== undefined || isInTime(job, step, steps);
}

export interface Resources {
  /** Those that work and can be reached. */
  readonly robots: readonly RobotState[];
  readonly step: number;
  /** Whether the robot takes subtasks that do not name it. */
  isOnCall(robot: RobotId): boolean;
  readonly draft: Draft;
  readonly switchPenaltySteps: number;
}

/** Whether the planner's terms let the robot work on the subtask. A named type fills every role that it can. */
function isAllowed({ by, job }: Subtask, robot: RobotState, { robots, isOnCall }: Resources): boolean {
  if (by === robot.id) return true;
  if (!isOnCall(robot.id)) return false;
  if (by === undefined || by === robot.type) return true;
  const isType = robots.some(({ type }) => type === by);
  return (
    job.roles.length > 1 && job.roles.some((role) => canFill(robot, role) && !(isType && canFill({ type: by }, role)))
  );
}

/** Assigns subtasks of one priority to the robots that are not `taken`, and adds their crews to it. */
function assignEquals(movable: readonly Subtask[], taken: Set<RobotId>, resources: Resources): void {
  const { draft, step, switchPenaltySteps } = resources;
  const free = (): RobotState[] => resources.robots.filter(({ id }) => !taken.has(id));

  const working = new Set(movable.flatMap(({ crew, job }) => (job.background ? [] : (crew ?? []))));
  for (const subtask of movable.filter(({ job }) => job.roles.length > 1)) {
    const idle = free().filter((robot) => !working.has(robot.id) && isAllowed(subtask, robot, resources));
    const holders = subtask.job.heldBy?.filter((holder) => idle.some(({ id }) => id === holder)) ?? [];
    const named = resources.robots.filter(({ id }) => id === subtask.by).map(({ id }) => id);
    const found = crewAmong(draft, subtask.job, idle, [...holders, ...named]);
    setCrew(subtask, found && isWorthStarting(subtask, step, found.cost) ? (found.crew as RobotId[]) : undefined);
    for (const id of subtask.crew ?? []) taken.add(id);
  }

  const solve = (candidates: readonly Subtask[]): void => {
    if (candidates.length === 0) return;
    const pairs = pairByCost(candidates, free(), (subtask, robot) => {
      const { job, crew } = subtask;
      if (!canFill(robot, job.roles[0] as Role) || !isAllowed(subtask, robot, resources)) return undefined;
      const steps = draft.cost(job, [robot.id]);
      if (crew?.[0] === robot.id) return steps;
      return isWorthStarting(subtask, step, steps) ? steps + switchPenaltySteps : undefined;
    });
    const chosen = new Map(pairs);
    for (const subtask of candidates) {
      const robot = chosen.get(subtask);
      setCrew(subtask, robot && [robot.id]);
      if (robot) taken.add(robot.id);
    }
  };
  const single = movable.filter(({ job }) => job.roles.length === 1);
  solve(single.filter(({ job }) => !job.background));
  // A route that changes hands starts again, so it stays with its robot unless other work has taken that.
  const stillFree = new Map(free().map((robot) => [robot.id, robot]));
  const background = single.filter(({ job }) => job.background);
  const keeps = (subtask: Subtask): boolean => {
    const robot = stillFree.get(subtask.crew?.[0] ?? '');
    return robot !== undefined && isAllowed(subtask, robot, resources);
  };
  for (const { crew = [] } of background.filter(keeps)) for (const id of crew) taken.add(id);
  solve(background.filter((subtask) => !keeps(subtask)));
}

/**
 * Gives ready subtasks to robots, the highest priority first, and may move those that are under way. Subtasks for
 * several robots are crewed first, by a heuristic; those for one are then assigned optimally; background ones get who
 * is left.
 */
export function assignSubtasks(subtasks: Subtasks, resources: Resources): void {
  const ready = readySubtasks(subtasks);
  // A crew that is out of contact, or that has ended during a planner call, has yet to say how it went.
  const busy = new Set(resources.robots.filter(({ actions }) => actions.length > 0).map(({ id }) => id));
  const isFixed = (subtask: Subtask): boolean =>
    subtask.crew !== undefined &&
    (subtask.isStale ||
      subtask.crew.length > 1 ||
      isHeld(subtask) ||
      (subtask.isStarted && !subtask.crew.some((id) => busy.has(id))));
  const taken = new Set(ready.filter(isFixed).flatMap(({ crew }) => crew ?? []));
  const deadlineOf = ({ job }: Subtask): number => job.deadlineStep ?? Number.MAX_SAFE_INTEGER;
  const movable = ready.filter((subtask) => !isFixed(subtask)).sort((a, b) => deadlineOf(a) - deadlineOf(b));
  for (const level of [...new Set(movable.map(({ priority }) => priority))].sort((a, b) => b - a)) {
    assignEquals(
      movable.filter(({ priority }) => priority === level),
      taken,
      resources,
    );
  }
}
