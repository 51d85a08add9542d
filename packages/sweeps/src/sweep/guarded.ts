import { InputError } from '@teamgraph/core';
import type { LoadedEpisode, Result } from '@teamgraph/episodes';
import { identityOf, portablePath, recordOf } from '@teamgraph/episodes';
import { BAD_INPUT } from './cell.ts';
import { EpisodePool, type RunOptions } from './pool.ts';

export interface GuardOptions extends Omit<RunOptions, 'admit'> {
  readonly seed?: number;
  /** Where a sweep recorded the episode's model calls. */
  readonly callsFolder?: string;
}

/** Runs one episode in a thread of its own, so that a plug-in that hangs or crashes gives an `error` result. */
export async function playGuarded(
  loaded: LoadedEpisode,
  { seed = 1, callsFolder, ...options }: GuardOptions,
): Promise<Result> {
  const record = recordOf(loaded);
  const cell = { id: '', identity: identityOf(record), record };
  const job = {
    folder: portablePath('.', loaded.folder),
    callsFolder,
    portions: [{ cell, seeds: [seed] }],
  };
  const pool = await EpisodePool.start(1);
  const lines: string[] = [];
  try {
    await pool.run(job, (rows) => lines.push(...rows.map(({ line }) => line)), options);
  } finally {
    await pool.close();
  }
  const { id: _, ...result } = JSON.parse(lines.join());
  if (result.stop?.code === BAD_INPUT) throw new InputError(result.stop.message);
  return result;
}
