import type { Random } from '@teamgraph/core';

/** Each skill is a letter. */
export const SKILLS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
export const MAX_JOBS = 500;

export type Point = readonly [x: number, y: number];

export interface Site {
  /** `start`, `end`, or the id of the job that is done here. */
  readonly id: string;
  /** Its row and column in `tripSteps`. */
  readonly index: number;
  readonly point: Point;
}

export interface JobSite extends Site {
  readonly skills: readonly string[];
  readonly workSteps: number;
  readonly after: readonly string[];
}

/** The places and jobs of a mission, whichever robots take it on. */
export interface Problem {
  readonly start: Site;
  readonly end: Site;
  /** Predecessors first. */
  readonly jobs: readonly JobSite[];
  readonly tripSteps: readonly (readonly number[])[];
}

export function placesOf({ start, jobs, end }: Problem): Site[] {
  return [start, ...jobs, end];
}

export function stepsBetween({ tripSteps }: Problem, from: Site, to: Site): number {
  return from === to ? 0 : (tripSteps[from.index]?.[to.index] as number);
}

const jobsByNearness = new WeakMap<Problem, Map<Site, readonly JobSite[]>>();

/** The other jobs, the nearest first. Every prompt asks this of every open job, so each answer is kept. */
export function jobsNear(problem: Problem, from: Site): readonly JobSite[] {
  const known = jobsByNearness.get(problem) ?? new Map<Site, readonly JobSite[]>();
  const steps = (to: Site): number => stepsBetween(problem, from, to);
  const jobs = known.get(from) ?? problem.jobs.filter((to) => to !== from).sort((a, b) => steps(a) - steps(b));
  jobsByNearness.set(problem, known.set(from, jobs));
  return jobs;
}

/** How long a robot waits at a job for the rest of its crew: time for a partner to finish any job and come. */
export function patienceSteps({ jobs, tripSteps }: Problem): number {
  return Math.max(...jobs.map(({ workSteps }) => workSteps)) + Math.max(...tripSteps.map((row) => Math.max(...row)));
}

/** The same jobs, with the sites dealt out anew. This keeps travel times that no geometry explains. */
export function withShuffledSites(problem: Problem, random: Random): Problem {
  const sites = random.shuffle(placesOf(problem));
  const moved = <Kind extends Site>(place: Kind): Kind => {
    const { index, point } = sites.pop() as Site;
    return { ...place, index, point };
  };
  return { ...problem, start: moved(problem.start), end: moved(problem.end), jobs: problem.jobs.map(moved) };
}
