import type { Crew, Draft, Job, RobotId } from '@teamgraph/core';

export interface CostedCrew {
  readonly crew: Crew;
  readonly cost: number;
}

/** A cheap crew out of each role's candidates. Roles are settled one by one, so the work is linear in the robots. */
export function cheapestCrew(
  draft: Draft,
  job: Job,
  candidates: readonly (readonly (RobotId | null)[])[],
): CostedCrew | undefined {
  const crew: (RobotId | null)[] = [];
  for (const robots of candidates) {
    const first = robots.find((robot) => robot === null || !crew.includes(robot));
    if (first === undefined) return undefined;
    crew.push(first);
  }
  let cost = draft.cost(job, crew);
  candidates.forEach((robots, role) => {
    for (const robot of robots) {
      if (crew.includes(robot)) continue;
      const tried = crew.with(role, robot);
      const triedCost = draft.cost(job, tried);
      if (triedCost >= cost) continue;
      crew[role] = robot;
      cost = triedCost;
    }
  });
  return cost === Infinity ? undefined : { crew, cost };
}
