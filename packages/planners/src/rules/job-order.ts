import type { Job, JobId } from '@teamgraph/core';
import { sharesThings } from './stakes.ts';

/** Up to this many jobs, a scan is quicker than building an index. */
const MAX_JOBS_SCANNED = 32;
const successorsByList = new WeakMap<readonly Job[], Map<JobId, Job[]>>();

/** The jobs that wait for this one. */
export function successorsOf(job: Job, jobs: readonly Job[]): readonly Job[] {
  if (jobs.length > MAX_JOBS_SCANNED) return successorIndex(jobs).get(job.id) ?? [];
  const successors: Job[] = [];
  for (const later of jobs) if (later.after.includes(job.id)) successors.push(later);
  return successors;
}

function successorIndex(jobs: readonly Job[]): Map<JobId, Job[]> {
  let successors = successorsByList.get(jobs);
  if (!successors) {
    successors = new Map();
    for (const later of jobs) {
      for (const id of later.after) {
        const known = successors.get(id);
        if (!known) successors.set(id, [later]);
        else if (known.at(-1) !== later) known.push(later);
      }
    }
    successorsByList.set(jobs, successors);
  }
  return successors;
}

/** No agent writes down more of a route than this at once, so that what it says stays short. */
const MAX_THREAD_JOBS = 12;

/** The job and those that follow it on the same objects, such as the rest of one cargo's route. */
export function threadFrom(first: Job, jobs: readonly Job[]): Job[] {
  const thread = [first];
  for (let index = 0; index < thread.length && thread.length < MAX_THREAD_JOBS; index++) {
    for (const later of successorsOf(thread[index] as Job, jobs)) {
      if (!sharesThings(first, later)) continue;
      thread.push(later);
      break;
    }
  }
  return thread;
}

/** The jobs that wait for no other, of the background or not. */
export function readyJobs(jobs: readonly Job[], inBackground: boolean): Job[] {
  const ready: Job[] = [];
  for (const job of jobs) if (job.after.length === 0 && Boolean(job.background) === inBackground) ready.push(job);
  return ready;
}
