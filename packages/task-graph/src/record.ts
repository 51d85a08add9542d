import type { Evidence, TaskId, TaskStatus, TaskVersion, TaskView } from './types.ts';

export interface Lease {
  readonly holder: string;
  /** The author of the lease call, who may release it as the holder may. */
  readonly grantor: string;
  readonly steps: number;
  readonly expiresAtStep: number;
}

export type Origin = Pick<TaskView, 'splitFrom' | 'joinedFrom' | 'forkedFrom'>;

/** The mutable bookkeeping of one identity. It never leaves the package. */
export class TaskRecord<S = unknown, T = unknown> {
  readonly id: TaskId;
  readonly serial: number;
  /** Current while the task is open. */
  latest: TaskVersion<S, T>;
  status: TaskStatus = 'open';
  key: string | undefined;
  origin: Origin | undefined;
  lease: Lease | undefined;
  /** One string for each piece of evidence, to tell a repeat in constant time. */
  evidenceKeys: Set<string> | undefined;
  evidence: Evidence[] = [];
  /** Open tasks form a linked list: a Map's iterator would have to skip the holes that closed ones leave. */
  older: TaskRecord<S, T> | undefined;
  newer: TaskRecord<S, T> | undefined;
  cachedView: TaskView<S, T> | undefined;

  constructor(serial: number, first: TaskVersion<S, T>) {
    this.id = first.task;
    this.serial = serial;
    this.latest = first;
  }
}

export function oldestFirst<S, T>(records: TaskRecord<S, T>[]): TaskRecord<S, T>[] {
  return records.sort((a, b) => a.serial - b.serial);
}
