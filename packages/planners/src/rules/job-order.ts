import type { Job, JobId } from '@teamgraph/core';
import { sharesThings } from './stakes.ts';

/** Up to this many jobs, a scan is quicker than building an index. */
const MAX_JOBS_SCANNED = 32;
const successorsByList = new WeakMap<readonly Job[], Map<JobId, Job[]>>();

/** The jobs that wait for this one. */
export function successorsOf(job: Job, jobs: readonly Job[]): readonly Job[] {
  if (jobs.length <= MAX_JOBS_SCANNED) return jobs.filter(({ after }) => after.includes(job.id));
  let successors = successorsByList.get(jobs);
  if (!successors) {
    successors = new Map();
    for (const later of jobs) {
      for (const id of later.after) {
        const known = successors.get(id);
        if (known) known.push(later);
        else successors.set(id, [later]);
      }
    }
    successorsByList.set(jobs, successors);
  }
  return successors.get(job.id) ?? [];
}

/** No agent writes down more of a route than this at once, so that what it says stays short. */
const MAX_THREAD_JOBS = 12;

/** The job and those that follow it on the same objects, such as the rest of one cargo's route. */
export function threadFrom(first: Job, jobs: readonly Job[]): Job[] {
  const thread = [first];
  for (let last = first; thread.length < MAX_THREAD_JOBS; ) {
    const next = successorsOf(last, jobs).find((later) => sharesThings(first, later));
    if (!next) break;
    thread.push(next);
    last = next;
  }
  return thread;
}
