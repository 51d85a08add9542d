import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '@teamgraph/core';
import type { Result } from '@teamgraph/episodes';
import { choiceFrom, differences, identityOf, loadEpisode, recordOf } from '@teamgraph/episodes';
import type { StoredResult } from '../sweep/cell.ts';
import { type GuardOptions, playGuarded } from '../sweep/guarded.ts';
import { CALLS_FOLDER, readManifest, readResults, resultsFileOf } from './folder.ts';

export interface Rerun {
  readonly stored: StoredResult;
  readonly result: Result;
  /** Whether it ended as the stored row did, with the same metrics. */
  readonly matches: boolean;
  /** Versions and files that are not as they were. */
  readonly changes: readonly string[];
}

function findRow(path: string, wanted: string | number): StoredResult {
  let count = 0;
  for (const row of readResults(path)) if (String(++count) === String(wanted) || row.id === wanted) return row;
  throw new InputError(`has no row "${wanted}"; give a row's id, or its number from 1 to ${count}`, { file: path });
}

/**
 * Runs a stored row again, by its id or its number from 1. A model's replies come from the folder's recorded calls,
 * as far as it has them.
 */
export async function rerunRow(
  path: string,
  row: string | number,
  options: Pick<GuardOptions, 'trace' | 'hangSeconds' | 'onNotice'> = {},
): Promise<Rerun> {
  const stored = findRow(path, row);
  const out = dirname(resultsFileOf(path));
  const manifest = readManifest(path);
  const loaded = await loadEpisode(choiceFrom(stored.source, manifest ? resolve(out, manifest.folder) : resolve()));
  const result = await playGuarded(loaded, {
    ...options,
    seed: stored.seed,
    callsFolder: resolve(out, CALLS_FOLDER),
  });
  const now = recordOf(loaded);
  const { versions, digests, plannerSettings } = stored;
  return {
    stored,
    result,
    matches: result.end === stored.end && isDeepStrictEqual(result.metrics, stored.metrics),
    changes: differences(identityOf({ ...now, versions, digests, plannerSettings }), identityOf(now)),
  };
}
