import { crewAmong, type Draft, type RobotId, type RobotState, type Role } from '@teamgraph/core';
import { assignByCost } from '../blocks/assignment.ts';
import { isHeld, type Subtask, type Subtasks } from './subtasks.ts';

function canFill({ robotTypes }: Role, { type }: RobotState): boolean {
  return robotTypes.includes(type);
}

function setCrew(subtask: Subtask, crew: readonly RobotId[] | undefined): void {
  if (crew?.join() !== subtask.crew?.join()) subtask.isStarted = false;
  subtask.crew = crew;
}

/** The subtasks that may be worked on now. Of those that use up the same thing, one that is under way comes first. */
function readySubtasks(subtasks: Subtasks): Subtask[] {
  const all = [...subtasks.open.values()];
  const used = new Set(all.flatMap(({ crew, job }) => (crew ? job.uses : [])));
  const isAnyUnderWay = all.some(({ crew }) => crew);
  return all.filter((subtask) => {
    const { crew, job, isStale } = subtask;
    if (crew) return true;
    if (isStale || job.after.length > 0 || job.uses.some((thing) => used.has(thing))) return false;
    if (subtasks.after(subtask).length > 0 || (isAnyUnderWay && subtasks.keepsFailing(subtask))) return false;
    for (const thing of job.uses) used.add(thing);
    return true;
  });
}

/**
 * Gives ready subtasks to the available robots, and may move those that are under way. Subtasks for several robots
 * are crewed first, by a heuristic; those for one are then assigned optimally; background ones get who is left.
 */
export function assignSubtasks(
  subtasks: Subtasks,
  available: readonly RobotState[],
  draft: Draft,
  switchPenaltySteps: number,
): void {
  const ready = readySubtasks(subtasks);
  const isFixed = (subtask: Subtask): boolean =>
    subtask.crew !== undefined && (subtask.isStale || subtask.crew.length > 1 || isHeld(subtask));
  const taken = new Set(ready.filter(isFixed).flatMap(({ crew }) => crew ?? []));
  const movable = ready.filter((subtask) => !isFixed(subtask));
  const free = (): RobotState[] => available.filter(({ id }) => !taken.has(id));

  const working = new Set(movable.flatMap(({ crew, job }) => (job.background ? [] : (crew ?? []))));
  for (const subtask of movable.filter(({ job }) => job.roles.length > 1)) {
    const idle = free().filter(({ id }) => !working.has(id));
    const holders = subtask.job.heldBy?.filter((holder) => idle.some(({ id }) => id === holder));
    setCrew(subtask, crewAmong(draft, subtask.job, idle, holders)?.crew as RobotId[] | undefined);
    for (const id of subtask.crew ?? []) taken.add(id);
  }

  const solve = (candidates: readonly Subtask[]): void => {
    if (candidates.length === 0) return;
    const robots = free();
    const crews = robots.map(({ id }) => [id]);
    const costs = candidates.map(({ job, crew }) =>
      robots.map((robot, column) => {
        if (!canFill(job.roles[0] as Role, robot)) return Number.POSITIVE_INFINITY;
        return draft.cost(job, crews[column] as RobotId[]) + (crew?.[0] === robot.id ? 0 : switchPenaltySteps);
      }),
    );
    const chosen = new Map(assignByCost(costs));
    candidates.forEach((subtask, row) => {
      const robot = robots[chosen.get(row) ?? -1];
      setCrew(subtask, robot && [robot.id]);
      if (robot) taken.add(robot.id);
    });
  };
  const single = movable.filter(({ job }) => job.roles.length === 1);
  solve(single.filter(({ job }) => !job.background));
  // A route that changes hands starts again, so it stays with its robot unless other work has taken that.
  const stillFree = new Set(free().map(({ id }) => id));
  const background = single.filter(({ job }) => job.background);
  const keeps = ({ crew: [robot = ''] = [] }: Subtask): boolean => stillFree.has(robot);
  for (const { crew = [] } of background.filter(keeps)) for (const id of crew) taken.add(id);
  solve(background.filter((subtask) => !keeps(subtask)));
}
