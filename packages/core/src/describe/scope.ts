import type { JobId } from '../contracts/json.ts';
import type { Job } from '../contracts/observation.ts';
import type { Request } from '../contracts/planner.ts';

const MIN_SHOWN_JOBS = 12;
const SHOWN_JOBS_PER_ROBOT = 1.5;
const OWN_JOBS_HEAD_START = 2;

/** The jobs that a request's text is about. */
export interface Scope {
  readonly jobs: readonly Job[];
  /** Their ids, for `Observation.describe` and `choices`, unless they are all the jobs that there are. */
  readonly focus: readonly JobId[] | undefined;
  readonly omittedJobs: number;
}

/** The jobs with the shortest chains of predecessors, in their given order. */
function nearest(jobs: readonly Job[], count: number, { agent, robots, intents }: Request): Job[] {
  const own = new Set([
    ...robots.flatMap((robot) => robot.jobs),
    ...intents.filter((intent) => intent.agent === agent).map(({ job }) => job),
  ]);
  const depths = new Map<JobId, number>();
  for (const { id, after } of jobs) depths.set(id, Math.max(0, ...after.map((other) => (depths.get(other) ?? 0) + 1)));
  // Its own jobs get a head start, but not so much that a long route crowds out other work that is ready.
  const rank = ({ id, background }: Job): number =>
    (depths.get(id) ?? 0) + (own.has(id) ? -OWN_JOBS_HEAD_START : Number(background ?? false));
  const chosen = new Set(jobs.toSorted((a, b) => rank(a) - rank(b)).slice(0, count));
  return jobs.filter((job) => chosen.has(job));
}

const scopes = new WeakMap<Request, Scope>();

/** The request's focus, or else all its jobs, cut to a number that grows with the fleet but not with the mission. */
export function scopeOf(request: Request): Scope {
  let scope = scopes.get(request);
  if (!scope) {
    const { focus, observation, roster } = request;
    const all = focus ? focus.flatMap((id) => observation.job(id) ?? []) : observation.jobs;
    const robots = roster.teams.reduce((sum, team) => sum + team.robots.length, 0);
    const limit = Math.max(MIN_SHOWN_JOBS, Math.ceil(SHOWN_JOBS_PER_ROBOT * robots));
    const jobs = all.length <= limit ? all : focus ? all.slice(0, limit) : nearest(all, limit, request);
    scope = { jobs, focus: jobs === all ? focus : jobs.map(({ id }) => id), omittedJobs: all.length - jobs.length };
    scopes.set(request, scope);
  }
  return scope;
}

/** Those of the ids that the request's text lists as jobs. */
export function shownOf(ids: readonly JobId[], request: Request): JobId[] {
  const { jobs } = scopeOf(request);
  return ids.filter((id) => jobs.some((job) => job.id === id));
}
