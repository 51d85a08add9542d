import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { InputError } from '@teamgraph/core';
import { makeFolder, WriteError } from '@teamgraph/episodes';
import { SweepError } from '../sweep/cell.ts';

const LOCK_NAME = 'bench.lock';
/** A lock is renewed this often. One that has not been for `STALE_MS` was left by a process that was killed. */
const RENEW_MS = 1000;
const STALE_MS = 5000;
const RETRY_MS = 100;

/** Does the work as the folder's only writer. The work's signal also fires if the lock is lost, as in a long pause. */
export async function withLock<Value>(
  folder: string,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  // Loaded late, since it listens for signals from then on, and Ctrl-C can then no longer end a plug-in that hangs.
  const { lock } = (await import('proper-lockfile')).default;
  const lockfilePath = join(folder, LOCK_NAME);
  const lost = new AbortController();
  const onCompromised = (): void => lost.abort(new SweepError(`another bench has taken over ${folder}`));
  const renewals = new Set<number>();
  let unlock: (() => Promise<void>) | undefined;
  while (!unlock) {
    try {
      makeFolder(folder);
      unlock = await lock(lockfilePath, {
        lockfilePath,
        realpath: false,
        stale: STALE_MS,
        update: RENEW_MS,
        onCompromised,
      });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ELOCKED')
        throw new InputError(new WriteError(folder, error).message);
      const renewedAtMs = statSync(lockfilePath, { throwIfNoEntry: false })?.mtimeMs;
      if (renewedAtMs !== undefined && renewals.add(renewedAtMs).size > 1) {
        throw new InputError('another bench is writing here; wait for it, or choose another folder', { file: folder });
      }
      await setTimeout(RETRY_MS, undefined, { signal });
    }
  }
  try {
    return await work(signal ? AbortSignal.any([signal, lost.signal]) : lost.signal);
  } finally {
    if (!lost.signal.aborted) await unlock();
  }
}
