import type { JobId, Json } from './json.ts';

/** Something that a team has seen or been told, as plain data that a message, a post or a task can carry. */
export interface Fact {
  /** `job` in every world. The others are the world's own, such as `object` or `place`. */
  readonly kind: string;
  /** The id of what it is about. Of two facts of one kind and subject, the newer one holds. */
  readonly subject: string;
  /** When it was seen to be so, however much later it is told. */
  readonly step: number;
  /** For a job, its `JobStatus`. Any other value is for its world to read. */
  readonly value: Json;
  /** The same in a few words, for a model. */
  readonly text: string;
}

export type JobStatus = 'open' | 'done' | 'lost';

export const JOB_FACT = 'job';

/** That a job has arrived, has been done, or can no longer be done. */
export function jobFact(job: JobId, status: JobStatus, step: number): Fact {
  return { kind: JOB_FACT, subject: job, step, value: status, text: `${job} is ${status}` };
}

export function factKey({ kind, subject }: Pick<Fact, 'kind' | 'subject'>): string {
  return `${kind} ${subject}`;
}

/** Whether the fact replaces what is known of its subject. A job can arrive and end in one step, and the end holds. */
export function isNewerFact(fact: Fact, known: Fact | undefined): boolean {
  if (!known) return true;
  if (fact.step !== known.step) return fact.step > known.step;
  return fact.kind === JOB_FACT && known.value === 'open' && fact.value !== 'open';
}
