// What passes between a worker thread and its pool.
import type { GateReport, ReplyStore } from '@teamgraph/planners';
import type { FinishedRow, Job } from './cell.ts';

/**
 * The cells of a thread's pulse, which is in shared memory so that it can be read while the thread is stuck: the
 * assignment that last ran, its episode's place in the job from 1 (0 while it loads), and a count that moves while
 * anything happens.
 */
export const ASSIGNMENT = 0;
export const EPISODE = 1;
export const TICKS = 2;
export const PULSE_CELLS = 3;

/** How many of a sweep's cells a thread keeps ready to play. */
export const MAX_LOADED_CELLS = 256;

/** What an episode with a model needs from whoever runs its sweep. */
export interface ModelService extends ReplyStore {
  /** Resolves when the call may start, or with the reason that it may not. */
  acquire(call: string): Promise<string | undefined>;
  /** There is no report of a call that was cut off. */
  release(call: string, report?: GateReport): Promise<void>;
}

export interface Assignment {
  readonly id: number;
  readonly job: Job;
  /** For a job of one episode: where its trace goes. */
  readonly trace?: string;
}

/** The rows of the job's first episodes, or why there are none. */
export type Answer =
  | { readonly type: 'rows'; readonly rows: FinishedRow[] }
  | { readonly type: 'refusal' | 'withheld' | 'failure'; readonly text: string };

export interface ThreadFunctions {
  run(assignment: Assignment): Promise<Answer>;
  /** Ends every episode, and resolves once their files are closed. */
  cancel(): Promise<void>;
}

export interface PoolFunctions {
  model(assignment: number, method: keyof ModelService, ...parameters: unknown[]): Promise<unknown>;
  notice(assignment: number, text: string): void;
}

/** A `ModelService` whose work is done elsewhere. */
export function remoteService(ask: (method: keyof ModelService, ...parameters: unknown[]) => unknown): ModelService {
  const methods = ['acquire', 'release', 'read', 'write'] as const;
  return Object.fromEntries(methods.map((method) => [method, ask.bind(null, method)])) as unknown as ModelService;
}
