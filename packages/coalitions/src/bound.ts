import type { JobSite, Problem, Site } from './problem.ts';

type Distance = (from: Site, to: Site) => number;

/** A file's travel times may make a detour quicker than the direct trip, and a robot may take it. */
function shortestTrips({ tripSteps }: Problem): Distance {
  const steps = tripSteps.map((row) => Float64Array.from(row));
  for (const [via, onward] of steps.entries()) {
    for (const row of steps) {
      const toVia = row[via] as number;
      for (let to = 0; to < row.length; to++) row[to] = Math.min(row[to] as number, toVia + (onward[to] as number));
    }
  }
  return (from, to) => steps[from.index]?.[to.index] as number;
}

/** For each job, the earliest step at which it can start, and the least that is left of the mission when it ends. */
function slackOf({ start, end, jobs }: Problem, trip: Distance): Map<string, { headSteps: number; tailSteps: number }> {
  const slack = new Map(jobs.map((job) => [job.id, { job, headSteps: trip(start, job), tailSteps: trip(job, end) }]));
  const links = [...slack.values()].flatMap((later) =>
    later.job.after.flatMap((id) => ({ earlier: slack.get(id) as typeof later, later })),
  );
  for (const { earlier, later } of links) {
    later.headSteps = Math.max(later.headSteps, earlier.headSteps + earlier.job.workSteps);
  }
  for (const { earlier, later } of links.toReversed()) {
    earlier.tailSteps = Math.max(earlier.tailSteps, later.job.workSteps + later.tailSteps);
  }
  return slack;
}

/** Larger crews are rare, and finding that one is needed costs much. */
const MAX_CREW_COUNTED = 3;

/** The fewest robots of these types that have all the skills, up to `most`. */
function fewestFor([skill, ...rest]: readonly string[], types: readonly string[], most = MAX_CREW_COUNTED): number {
  if (skill === undefined || most === 0) return 0;
  const after = (type: string): number =>
    fewestFor(
      rest.filter((other) => !type.includes(other)),
      types,
      most - 1,
    );
  return 1 + Math.min(...types.filter((type) => type.includes(skill)).map(after));
}

/**
 * The work that only this group of robots can do, shared evenly. Each of their routes runs from the start through jobs
 * to the end, and every job on it is charged half of its two shortest trips.
 */
function workBound(problem: Problem, fleet: readonly string[], group: readonly string[], trip: Distance): number {
  const { start, end } = problem;
  const types = [...new Set(group)];
  const outsiders = fleet.filter((type) => !types.includes(type)).join('');
  const needed = ({ skills }: JobSite): number =>
    fewestFor(
      skills.filter((skill) => !outsiders.includes(skill)),
      types,
    );
  const jobs = problem.jobs.filter((job) => needed(job) > 0);
  if (jobs.length === 0) return 0;
  const leaving = Math.min(...jobs.map((job) => trip(start, job)));
  const arriving = Math.min(...jobs.map((job) => trip(job, end)));
  let steps = group.length * Math.min((leaving + arriving) / 2, trip(start, end));
  for (const job of jobs) {
    const between = jobs.filter((other) => other !== job).map((other) => Math.min(trip(other, job), trip(job, other)));
    const [nearest = 0, next = 0] = [trip(start, job), trip(job, end), ...between].sort((a, b) => a - b);
    steps += needed(job) * (job.workSteps + (nearest + next) / 2);
  }
  return steps / group.length;
}

/** A lower bound on the mission's steps: the critical path with travel, and the work for each kind of robot. */
export function lowerBoundSteps(problem: Problem, fleet: readonly string[]): number {
  const trip = shortestTrips(problem);
  const slack = slackOf(problem, trip);
  const paths = problem.jobs.map(({ id, workSteps }) => {
    const { headSteps = 0, tailSteps = 0 } = slack.get(id) ?? {};
    return headSteps + workSteps + tailSteps;
  });
  const skills = [...new Set(problem.jobs.flatMap((job) => job.skills))];
  const having = (...some: string[]): string[] => fleet.filter((type) => some.some((skill) => type.includes(skill)));
  const groups = [having(...skills), ...skills.flatMap((a, index) => skills.slice(index).map((b) => having(a, b)))];
  const distinct = new Map(groups.map((group) => [group.join(), group]));
  return Math.ceil(
    Math.max(...paths, ...[...distinct.values()].map((group) => workBound(problem, fleet, group, trip))),
  );
}
