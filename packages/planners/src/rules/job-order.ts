import type { Job, JobId } from '@teamgraph/core';
import { sharesThings } from './claims.ts';

/** Up to this many jobs, a scan is quicker than building an index. */
const MAX_JOBS_SCANNED = 32;
const successorsByList = new WeakMap<readonly Job[], Map<JobId, Job[]>>();

/** The jobs that wait for this one. */
export function successorsOf(job: Job, jobs: readonly Job[]): readonly Job[] {
  if (jobs.length <= MAX_JOBS_SCANNED) return jobs.filter(({ after }) => after.includes(job.id));
  const successors = successorsByList.get(jobs) ?? indexSuccessors(jobs);
  return successors.get(job.id) ?? [];
}

function indexSuccessors(jobs: readonly Job[]): Map<JobId, Job[]> {
  const successors = new Map<JobId, Job[]>();
  for (const later of jobs) {
    for (const id of later.after) successors.get(id)?.push(later) ?? successors.set(id, [later]);
  }
  successorsByList.set(jobs, successors);
  return successors;
}

/** The earlier deadline first, and jobs without one last. */
export function byDeadline({ deadlineStep: a = Infinity }: Job, { deadlineStep: b = Infinity }: Job): number {
  return a === b ? 0 : a - b;
}

/** No agent writes down more of a route than this at once, so that what it says stays short. */
const MAX_THREAD_JOBS = 12;

/** The job and those that follow it on the same objects, such as the rest of one cargo's route. */
export function threadFrom(first: Job, jobs: readonly Job[]): Job[] {
  const thread = [first];
  for (const job of thread) {
    const next = successorsOf(job, jobs).find((later) => sharesThings(first, later));
    if (next && thread.length < MAX_THREAD_JOBS) thread.push(next);
  }
  return thread;
}

/** The jobs that wait for no other, of the background or not. */
export function readyJobs(jobs: readonly Job[], inBackground: boolean): Job[] {
  return jobs.filter((job) => job.after.length === 0 && Boolean(job.background) === inBackground);
}
