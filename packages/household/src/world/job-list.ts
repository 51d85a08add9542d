import type { JobStatus } from '@teamgraph/core';
import type { JobSpec } from '../goals/goals.ts';

/** A job is `unknown` until it has arrived, and to a team until it has heard of it. */
export type ListedStatus = JobStatus | 'unknown';

/** How every job stands, in truth or as a team knows it. */
export class JobList {
  readonly #jobs: readonly JobSpec[];
  readonly #statuses: ListedStatus[];
  #unfinished: JobSpec[] | undefined;

  /** `statuses` has one entry for each job. */
  constructor(jobs: readonly JobSpec[], statuses: ListedStatus[]) {
    this.#jobs = jobs;
    this.#statuses = statuses;
  }

  /** The open jobs, predecessors first. */
  get unfinished(): readonly JobSpec[] {
    this.#unfinished ??= this.#jobs.filter((job) => this.isOpen(job));
    return this.#unfinished;
  }

  statusOf(job: JobSpec): ListedStatus {
    return this.#statuses[job.index] as ListedStatus;
  }

  isOpen(job: JobSpec): boolean {
    return this.statusOf(job) === 'open';
  }

  /** Whether it is done or lost, so that no job waits for it. */
  isOver(job: JobSpec): boolean {
    const status = this.statusOf(job);
    return status === 'done' || status === 'lost';
  }

  isReady(job: JobSpec): boolean {
    return this.isOpen(job) && job.after.every((earlier) => this.isOver(earlier));
  }

  /** The unfinished jobs that must come before this one. */
  awaitedIds(job: JobSpec): string[] {
    const ids: string[] = [];
    for (const earlier of job.after) if (!this.isOver(earlier)) ids.push(earlier.id);
    return ids;
  }

  set(job: JobSpec, status: ListedStatus): void {
    this.#statuses[job.index] = status;
    this.#unfinished = undefined;
  }

  snapshot(): JobList {
    return new JobList(this.#jobs, this.#statuses.slice());
  }
}
