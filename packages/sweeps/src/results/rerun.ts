import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '@teamgraph/core';
import {
  announceCode,
  choiceFrom,
  differences,
  type EpisodeSource,
  identityOf,
  type LoadedEpisode,
  loadEpisode,
  type Result,
  recordOf,
} from '@teamgraph/episodes';
import { limitsOf, openGate, recordedService, serviceFor } from '../model/account.ts';
import { describeDestination, destinationsOfCell, modelOptionsOf } from '../model/destinations.ts';
import type { Spending } from '../model/gate.ts';
import { CALL_WITHHELD, type StoredResult, SweepError, usesModel } from '../sweep/cell.ts';
import { budgetOver } from '../sweep/experiment-file.ts';
import { type GuardOptions, playGuarded } from '../sweep/guarded.ts';
import { without } from '../sweep/overrides.ts';
import { readManifest, readResults, resultsFileOf } from './folder.ts';
import { withLock } from './lock.ts';

export interface Rerun {
  readonly stored: StoredResult;
  readonly result: Result;
  /** Whether it ended as the stored row did, with the same metrics. */
  readonly matches: boolean;
  /** Versions and files that are not as they were. */
  readonly changes: readonly string[];
}

export interface RerunOptions extends Pick<GuardOptions, 'trace' | 'hangSeconds' | 'onNotice' | 'signal'> {
  /** Whether calls that are not recorded are made, and paid for. */
  readonly callModel?: boolean;
  /** Where those go, and with which key. A row may come from anyone, and so chooses neither. */
  readonly baseUrl?: string;
  readonly apiKeyVariable?: string;
  /** Limits over those of the folder's last sweep. They count all that the folder has spent. */
  readonly budget?: Partial<Spending>;
}

function findRow(path: string, wanted: string | number): StoredResult {
  let count = 0;
  for (const row of readResults(path)) if (String(++count) === String(wanted) || row.id === wanted) return row;
  throw new InputError(`has no row "${wanted}"; give a row's id, or its number from 1 to ${count}`, { file: path });
}

/** The row's source, less its say in where anything is sent. */
function trustedSource({ source }: StoredResult, { callModel, baseUrl, apiKeyVariable }: RerunOptions): EpisodeSource {
  if (source.planner?.toLowerCase() !== 'llm') return source;
  const keyless = without(source.settings, ['apiKeyVariable', 'langsmith']);
  if (!callModel) return { ...source, settings: keyless };
  const serverless = without(keyless, ['baseUrl']);
  if (baseUrl === undefined && !isDeepStrictEqual(serverless, keyless)) {
    const named = modelOptionsOf(keyless).baseUrl ?? 'servers of its own';
    throw new InputError(`the row names ${named}, but may not choose where calls go; give the server with --base-url`);
  }
  return { ...source, settings: { ...serverless, baseUrl, apiKeyVariable } };
}

async function playWithModel(
  loaded: LoadedEpisode,
  out: string,
  options: RerunOptions & GuardOptions,
): Promise<Result> {
  const { callModel, budget, onNotice = console.warn } = options;
  const cell = { record: recordOf(loaded) };
  if (!callModel) return playGuarded(loaded, { ...options, recording: 'play', model: recordedService(out) });
  for (const destination of destinationsOfCell(cell)) onNotice(describeDestination(destination));
  return withLock(out, options.signal, async (signal) => {
    const gate = openGate(out, limitsOf([cell], budget));
    const model = serviceFor(cell, gate, out);
    return playGuarded(loaded, { ...options, signal, recording: 'extend', model }).finally(() =>
      gate.close('it has ended'),
    );
  });
}

/**
 * Runs a stored row again, by its id or its number from 1. A model's replies come from the folder's recorded calls. It
 * rejects where those end, unless `callModel` is set.
 */
export async function rerunRow(path: string, row: string | number, options: RerunOptions = {}): Promise<Rerun> {
  const { callModel = false, onNotice = console.warn } = options;
  const stored = findRow(path, row);
  const out = dirname(resultsFileOf(path));
  const manifest = readManifest(path);
  const choice = choiceFrom(trustedSource(stored, options), manifest ? resolve(out, manifest.folder) : resolve());
  announceCode(choice, 'the row', onNotice);
  const loaded = await loadEpisode(choice, { needsKey: callModel });
  const record = recordOf(loaded);
  const { versions, digests, plannerSettings } = stored;
  const changes = differences(identityOf({ ...record, versions, digests, plannerSettings }), identityOf(record));
  const playing = { ...options, seed: stored.seed, budget: budgetOver(manifest?.budget, options.budget) };
  const result = await (usesModel({ record })
    ? playWithModel(loaded, resolve(out, manifest?.account ?? '.'), playing)
    : playGuarded(loaded, playing));
  if (result.stop?.code === CALL_WITHHELD) {
    const since = changes.length > 0 ? `. Since the row was stored: ${changes.join('; ')}` : '';
    throw new SweepError(
      `the episode needs a model call that is not recorded; --call-model makes it, and pays for it${since}`,
    );
  }
  return { stored, result, matches: result.end === stored.end && hasMetrics(result, stored), changes };
}

/** A later release may measure more. */
function hasMetrics({ metrics }: Result, stored: StoredResult): boolean {
  return Object.entries(stored.metrics).every(([name, value]) => isDeepStrictEqual(metrics[name], value));
}
