import type { MessagePort } from 'node:worker_threads';
import type { GateReport } from '@teamgraph/planners';
import type { FinishedRow, Job } from './cell.ts';

/** The cells of a pulse: the running episode's place in the job, from 1, and a count that moves while it lives. */
export const EPISODE = 0;
export const TICKS = 1;

/** How many cells a thread keeps ready to run. */
export const MAX_LOADED_CELLS = 256;

/** What the pool hands a worker thread. */
export interface Assignment {
  readonly job: Job;
  /** In shared memory, so that it can be read while the thread is stuck. */
  readonly pulse: Int32Array;
  /** Only for a job that calls a model. */
  readonly port?: MessagePort;
  /** For a job of one episode: where its trace goes. */
  readonly trace?: string;
}

/** The rows of the job's first episodes, or why the thread will not run it, or could not. */
export type Answer = { readonly rows: FinishedRow[] } | { readonly refusal: string } | { readonly failure: string };

/** From a thread. The pool answers `acquire` with the call's number when the call may start. */
export type PortMessage =
  | { readonly type: 'acquire'; readonly call: number }
  | { readonly type: 'release'; readonly call: number; readonly report: GateReport }
  | { readonly type: 'notice'; readonly text: string };
