import type { GoalNode, Goals, JobSpec } from '../goals/goals.ts';
import type { House } from '../model/house.ts';
import { listAt } from '../model/lists.ts';
import { isPlacing } from '../model/rules.ts';
import { type Entity, siteOf } from '../model/state.ts';

/** A job that cannot be avoided: its object must be carried from one known site to another. */
export interface Carry {
  readonly node: GoalNode;
  readonly job: JobSpec;
  readonly from: Entity;
  /** The carry that brings the object to `from`. */
  readonly previous: Carry | undefined;
}

function comesAfter(node: GoalNode, earlier: GoalNode): boolean {
  const ancestors = new Set(node.after);
  for (const ancestor of ancestors) {
    if (ancestor === earlier) return true;
    if (ancestor.index > earlier.index) for (const further of ancestor.after) ancestors.add(further);
  }
  return false;
}

/** The node that asks for just what the job does: its object at a piece of furniture. */
function nodeOf({ serves, object, target, literal }: JobSpec): GoalNode | undefined {
  if (target.kind !== 'furniture' || !literal.isWanted) return undefined;
  return serves.find(
    ({ condition, watched }) => condition.kind === 'atom' && watched.includes(object) && watched.includes(target),
  );
}

/**
 * The carries of every object whose whole way is fixed: it rides on nothing, and its goals name furniture in a strict
 * order. They are in the order of their nodes.
 */
export function carriesOf(house: House, { jobs }: Goals): Carry[] {
  const jobsByObject = new Map<Entity, JobSpec[]>();
  for (const job of jobs) if (isPlacing(job.verb)) listAt(jobsByObject, job.object).push(job);
  const carries = [...jobsByObject].flatMap(([object, objectJobs]) => {
    if (house.get(object).parent?.kind === 'object') return [];
    const route: Carry[] = [];
    for (const job of objectJobs) {
      const node = nodeOf(job);
      const previous = route.at(-1);
      if (!node || (previous && !comesAfter(node, previous.node))) return [];
      if (job.isNeedless || node.isFree) return route;
      route.push({ node, job, from: previous?.job.target ?? siteOf(house, object), previous });
    }
    return route;
  });
  return carries.sort((a, b) => a.node.index - b.node.index);
}
