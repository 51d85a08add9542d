import type { Robot } from './contracts/briefing.ts';
import type { RobotId } from './contracts/json.ts';
import type { Crew, Draft, Job } from './contracts/observation.ts';
import { candidatesFor } from './eligibility.ts';

export interface CostedCrew {
  readonly crew: Crew;
  readonly cost: number;
}

function firstUnused(robots: Crew, crew: Crew): RobotId | null | undefined {
  for (const robot of robots) if (robot === null || !crew.includes(robot)) return robot;
  return undefined;
}

/** The robots of a crew, each once. */
export function membersOf(crew: Crew): RobotId[] {
  return crew.filter((robot, role): robot is RobotId => robot !== null && crew.indexOf(robot) === role);
}

/** Each robot in turn takes over every role that it can fill, if the crew gets cheaper by that, or as cheap and smaller. */
function cheapestCoalition(draft: Draft, job: Job, candidates: readonly Crew[]): CostedCrew | undefined {
  if (candidates.some((robots) => robots.length === 0)) return undefined;
  let crew: Crew = candidates.map(([first = null]) => first);
  let cost = draft.cost(job, crew);
  const robots = membersOf(candidates.flat());
  // A second pass, since a crew waits for its slowest member and may gain only once that one is replaced.
  for (const robot of [...robots, ...robots]) {
    const tried = crew.map((member, role) => (candidates[role]?.includes(robot) ? robot : member));
    const triedCost = draft.cost(job, tried);
    if (triedCost > cost || (triedCost === cost && new Set(tried).size >= new Set(crew).size)) continue;
    crew = tried;
    cost = triedCost;
  }
  return cost === Infinity ? undefined : { crew, cost };
}

/** A cheap crew out of each role's candidates. Roles are settled one by one, so the work is linear in the robots. */
export function cheapestCrew(
  draft: Draft,
  job: Job,
  candidates: readonly (readonly (RobotId | null)[])[],
): CostedCrew | undefined {
  if (job.sharedRoles) return cheapestCoalition(draft, job, candidates);
  const crew: (RobotId | null)[] = [];
  for (const robots of candidates) {
    const first = firstUnused(robots, crew);
    if (first === undefined) return undefined;
    crew.push(first);
  }
  let cost = draft.cost(job, crew);
  for (let role = 0; role < crew.length; role++) {
    for (const robot of candidates[role] as Crew) {
      if (crew.includes(robot)) continue;
      const triedCost = draft.cost(job, crew.with(role, robot));
      if (triedCost >= cost) continue;
      crew[role] = robot;
      cost = triedCost;
    }
  }
  return cost === Infinity ? undefined : { crew, cost };
}

/** A cheap crew out of these robots. One that holds what the job uses must fill its role. */
export function crewAmong(
  draft: Draft,
  job: Job,
  robots: readonly Robot[],
  holders: readonly RobotId[] = job.heldBy ?? [],
): CostedCrew | undefined {
  const candidates = job.roles.map((role) => candidatesFor(role, robots, holders));
  const found = cheapestCrew(draft, job, candidates);
  return holders.every((id) => found?.crew.includes(id)) ? found : undefined;
}

/** A cheap crew in which these robots fill the roles that they can, and unknown partners the rest. */
export function partOfCrewAmong(draft: Draft, job: Job, robots: readonly Robot[]): CostedCrew | undefined {
  const candidates = job.roles.map((role) => candidatesFor(role, robots, job.heldBy));
  if (candidates.every((ids) => ids.length === 0)) return undefined;
  const whole = cheapestCrew(
    draft,
    job,
    candidates.map((ids) => (ids.length > 0 ? ids : [null])),
  );
  if (whole || job.roles.length === 1) return whole;
  // Too few robots for all the roles that their types could fill.
  return candidates
    .map((ids, role) =>
      cheapestCrew(
        draft,
        job,
        job.roles.map((_, other) => (other === role ? ids : [null])),
      ),
    )
    .find((found) => found);
}

/** What a claim on the job covers. */
export function thingsOf(job: Job): readonly string[] {
  return job.uses.length > 0 ? job.uses : [job.id];
}
