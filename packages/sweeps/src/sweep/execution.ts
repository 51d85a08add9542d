import { setMaxListeners } from 'node:events';
import type { FinishedRow, Job } from './cell.ts';
import { admitCall, BudgetReached, type ModelLimits, memoryLedger, type Spending } from './gate.ts';
import { EpisodePool } from './pool.ts';

/** A sweep as whatever runs its episodes sees it. */
export interface Execution {
  /** Makes the jobs that are still to do, in sizes that suit the number of workers. */
  jobs(workers: () => number): Iterator<Job>;
  onRows(rows: readonly FinishedRow[]): void;
  onNotice(notice: string): void;
  readonly hangSeconds: number | undefined;
  readonly limits: ModelLimits;
  /** What earlier runs into the same folder spent. */
  readonly spentBefore: Spending;
  onSpent(total: Spending): void;
  readonly signal: AbortSignal | undefined;
}

/** Runs the sweep on this machine's threads. The first error stops them all. */
export async function executeLocally(execution: Execution, threads: number): Promise<void> {
  const { hangSeconds, limits, onNotice, onRows } = execution;
  const jobs = execution.jobs(() => threads);
  const ledger = memoryLedger(execution.spentBefore, execution.onSpent);
  const failure = new AbortController();
  const signal = execution.signal ? AbortSignal.any([execution.signal, failure.signal]) : failure.signal;
  setMaxListeners(0, signal);
  const options = { hangSeconds, onNotice, signal, admit: admitCall.bind(null, ledger, limits) };
  const pool = await EpisodePool.start(threads);
  let budgetReached: unknown;
  const lane = async (): Promise<void> => {
    for (let next = jobs.next(); !next.done && !budgetReached; next = jobs.next())
      await pool.run(next.value, onRows, options);
  };
  // Calls that are under way when the budget runs out have been paid for, so their threads are left to finish.
  const onError = (error: unknown): void => {
    if (error instanceof BudgetReached) budgetReached = error;
    else failure.abort(error);
  };
  await Promise.all(Array.from({ length: threads }, () => lane().catch(onError)));
  await pool.close();
  signal.throwIfAborted();
  if (budgetReached) throw budgetReached;
}
