import { type Job, type JobId, thingsOf } from '@teamgraph/core';

/** A longer run of jobs is split, so that a plan stays short and its crew can still be changed. */
const MAX_JOBS_PER_LEG = 12;

/** Jobs on the same objects that one crew does back to back. Only the first waits for other work, and only the last is waited for. */
export interface Leg {
  readonly jobs: [Job, ...Job[]];
  /** The legs that must end first, as indices. They all come earlier in the list. */
  readonly after: readonly number[];
}

/** The jobs, each also waiting for the one before it that uses the same thing, so that no two crews chase one object. */
export function inSequence(jobs: readonly Job[]): Job[] {
  const lastUsers = new Map<string, JobId>();
  return jobs.map((job) => {
    const things = thingsOf(job);
    const after = [...new Set([...job.after, ...things.flatMap((thing) => lastUsers.get(thing) ?? [])])];
    for (const thing of things) lastUsers.set(thing, job.id);
    return after.length === job.after.length ? job : { ...job, after };
  });
}

function continues(job: Job, earlier: Job): boolean {
  return (
    String(thingsOf(job)) === String(thingsOf(earlier)) && JSON.stringify(job.roles) === JSON.stringify(earlier.roles)
  );
}

/** At most `maxLegs` legs, the ones nearest to being ready. A predecessor that is not among the jobs is passed over. */
export function legsOf(jobs: readonly Job[], maxLegs: number, suitsSameRobots: (a: Job, b: Job) => boolean): Leg[] {
  interface Draft {
    readonly jobs: [Job, ...Job[]];
    readonly after: readonly Draft[];
    readonly depth: number;
  }
  const successorCounts = new Map<JobId, number>();
  for (const id of jobs.flatMap(({ after }) => after)) successorCounts.set(id, (successorCounts.get(id) ?? 0) + 1);
  const legByJob = new Map<JobId, Draft>();
  for (const job of jobs) {
    const after = [...new Set(job.after.flatMap((id) => legByJob.get(id) ?? []))];
    const last = job.after.length === 1 ? after[0]?.jobs.at(-1) : undefined;
    const joined =
      last && successorCounts.get(last.id) === 1 && continues(job, last) && suitsSameRobots(job, last)
        ? after[0]
        : undefined;
    if (joined && joined.jobs.length < MAX_JOBS_PER_LEG) {
      joined.jobs.push(job);
      legByJob.set(job.id, joined);
    } else legByJob.set(job.id, { jobs: [job], after, depth: Math.max(-1, ...after.map(({ depth }) => depth)) + 1 });
  }
  const legs = [...new Set(legByJob.values())].sort((a, b) => a.depth - b.depth).slice(0, maxLegs);
  return legs.map((leg) => ({ jobs: leg.jobs, after: leg.after.map((earlier) => legs.indexOf(earlier)) }));
}
