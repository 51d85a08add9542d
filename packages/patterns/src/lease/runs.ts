import { type Job, type JobId, thingsOf } from '@teamgraph/core';

/** Jobs on the same objects that one crew can do back to back: only the first waits for other work. */
export interface Run {
  readonly jobs: [Job, ...Job[]];
  /** The runs that must be handed out before this one. */
  readonly after: Set<Run>;
  /** The run before it on the same objects, whose crew it keeps. */
  readonly continues: Run | undefined;
}

export function hasSameRoles(a: Job, b: Job): boolean {
  return (
    a.roles.length === b.roles.length &&
    a.roles.every(({ robotTypes }, index) => String(robotTypes) === String(b.roles[index]?.robotTypes))
  );
}

/**
 * Groups the jobs that nobody has leased into runs, predecessors first. A job on an object that a leased job uses is
 * left for later, with all that follows it, so that two crews never chase one object.
 */
export function formRuns(jobs: readonly Job[], isLeased: (job: JobId) => boolean, maxJobs: number): Run[] {
  const leased = new Set(jobs.filter(({ id }) => isLeased(id)));
  const takenThings = new Set([...leased].flatMap(thingsOf));
  const deferred = new Set<JobId>();
  const runs: Run[] = [];
  const runByJob = new Map<JobId, Run>();
  const runByThing = new Map<string, Run>();
  for (const job of jobs) {
    if (leased.has(job)) continue;
    const things = thingsOf(job);
    const [earlier, ...rivals] = new Set(things.flatMap((thing) => runByThing.get(thing) ?? []));
    if (
      rivals.length > 0 ||
      things.some((thing) => takenThings.has(thing)) ||
      job.after.some((id) => deferred.has(id))
    ) {
      deferred.add(job.id);
      continue;
    }
    let run = earlier;
    const isNext = run && job.after.every((id) => runByJob.get(id) === run) && hasSameRoles(job, run.jobs[0]);
    if (run && isNext && run.jobs.length < maxJobs) run.jobs.push(job);
    else {
      const after = new Set(job.after.flatMap((id) => runByJob.get(id) ?? []));
      if (earlier) after.add(earlier);
      run = { jobs: [job], after, continues: earlier };
      runs.push(run);
    }
    runByJob.set(job.id, run);
    for (const thing of things) runByThing.set(thing, run);
  }
  return runs;
}
