import { InputError } from '@teamgraph/core';
import { identityOf, type LoadedEpisode, portablePath, type Result, recordOf } from '@teamgraph/episodes';
import { BAD_INPUT, type Job } from './cell.ts';
import { EpisodePool } from './pool.ts';
import type { RunOptions } from './thread.ts';

export interface GuardOptions extends RunOptions, Pick<Job, 'recording'> {
  readonly seed?: number;
  readonly signal?: AbortSignal;
}

/** Runs one episode in a thread of this pool. */
export async function playIn(pool: EpisodePool, loaded: LoadedEpisode, options: GuardOptions): Promise<Result> {
  const { seed = 1, recording } = options;
  const record = recordOf(loaded);
  const cell = { id: '', identity: identityOf(record), record };
  const job = { folder: portablePath('.', loaded.folder), recording, portions: [{ cell, seeds: [seed] }] };
  const lines: string[] = [];
  await pool.run(job, (rows) => lines.push(...rows.map(({ line }) => line)), options);
  const { id: _, ...result } = JSON.parse(lines.join());
  return result;
}

/**
 * Runs one episode in a thread of its own, so that a plug-in that hangs or crashes gives an `error` result, and
 * `signal` is heard whatever the episode is doing.
 */
export async function playGuarded(loaded: LoadedEpisode, options: GuardOptions): Promise<Result> {
  const { signal } = options;
  signal?.throwIfAborted();
  const pool = new EpisodePool(1);
  const stop = (): Promise<void> => pool.close();
  signal?.addEventListener('abort', stop);
  const result = await playIn(pool, loaded, options).finally(async () => {
    signal?.removeEventListener('abort', stop);
    await stop();
    signal?.throwIfAborted();
  });
  if (result.stop?.code === BAD_INPUT) throw new InputError(result.stop.message);
  return result;
}
