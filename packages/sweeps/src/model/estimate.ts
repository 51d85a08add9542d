import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createRandom } from '@teamgraph/core';
import { choiceFrom, type EpisodeSource, loadEpisode, modelsOf, type Result } from '@teamgraph/episodes';
import { costOf, modelOnlyKeys } from '@teamgraph/planners';
import { mean, sum } from 'simple-statistics';
import { CALLS_FOLDER } from '../results/folder.ts';
import { CALL_WITHHELD, type Cell, type Portion, usesModel } from '../sweep/cell.ts';
import { type GuardOptions, playIn } from '../sweep/guarded.ts';
import { episodesIn } from '../sweep/jobs.ts';
import { without } from '../sweep/overrides.ts';
import { EpisodePool } from '../sweep/pool.ts';
import { recordedService } from './account.ts';
import { modelOptionsOf } from './destinations.ts';
import { NOTHING_SPENT, type Spending } from './gate.ts';

/** What is still to be paid for, if the model behaves like the rule-based planner. Recorded calls are left out. */
export interface Estimate {
  readonly episodes: number;
  readonly calls: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** `null` unless every model has prices. */
  readonly cost: number | null;
}

type Use = Record<'calls' | 'inputTokens' | 'outputTokens' | 'cost', number>;

const MAX_TRIED_CELLS = 100;
/** Seeds are run in order, so after this many with no recorded call the rest are taken to have none. */
const MAX_UNRECORDED_SEEDS = 3;

export interface EstimateOptions extends Pick<GuardOptions, 'hangSeconds'> {
  /** The experiment's folder. */
  readonly folder: string;
  /** The results folder, if calls that are recorded are to be left out. */
  readonly out?: string;
}

type Play = (source: EpisodeSource, options: GuardOptions) => Promise<Result>;

async function useByRules({ record }: Cell, seed: number | undefined, play: Play): Promise<Use> {
  const { source, plannerSettings } = record;
  const kept = without(
    source.settings,
    modelOnlyKeys.map((key) => `planner.${key}`),
  );
  // The rules cannot read a mission in words.
  const readable = record.settings.knowledge === 'described' && { 'loop.knowledge': 'local' };
  const settings = { ...kept, ...readable, 'planner.countTokens': true };
  const { metrics } = await play({ ...source, planner: 'rules', settings }, { seed });
  const tokens = { inputTokens: metrics.inputTokens ?? 0, outputTokens: metrics.outputTokens ?? 0 };
  const cost = mean(modelsOf(plannerSettings).map((model) => costOf(tokens, model) ?? Number.NaN));
  return { calls: metrics.plannerCalls ?? 0, ...tokens, cost };
}

/** How many whole episodes' worth of calls the seeds still need, found by playing each from its recorded calls. */
async function unpaidEpisodes(
  { cell, seeds }: Portion,
  use: Use,
  { folder, out }: EstimateOptions,
  play: Play,
): Promise<number> {
  const { source } = cell.record;
  const { cache } = modelOptionsOf(source.settings);
  if (out === undefined || !existsSync(cache ? resolve(folder, cache) : join(out, CALLS_FOLDER))) return seeds.length;
  const untraced = { ...source, settings: without(source.settings, ['planner.langsmith']) };
  let [unpaid, unrecorded] = [seeds.length, 0];
  for (const seed of seeds) {
    const { stop, metrics } = await play(untraced, { seed, recording: 'play', model: recordedService(out) });
    const recorded = metrics.plannerCalls ?? 0;
    // An episode that is not over needs at least one more call.
    unpaid -= stop?.code === CALL_WITHHELD ? Math.max(0, Math.min(recorded, use.calls - 1)) / (use.calls || 1) : 1;
    unrecorded = recorded > 0 ? 0 : unrecorded + 1;
    if (unrecorded >= MAX_UNRECORDED_SEEDS) break;
  }
  return unpaid;
}

/** Runs one seed of each cell, or of a sample of many, with rules in place of the model. `undefined` if none uses one. */
export async function estimateModelUse(
  pending: readonly Portion[],
  options: EstimateOptions,
): Promise<Estimate | undefined> {
  const portions = pending.filter(({ cell, seeds }) => usesModel(cell) && seeds.length > 0);
  if (portions.length === 0) return undefined;
  const tried = createRandom(0, 'estimate').shuffle(portions).slice(0, MAX_TRIED_CELLS);
  const pool = new EpisodePool(1);
  const play: Play = async (source, own) => {
    const loaded = await loadEpisode(choiceFrom(source, options.folder), { needsKey: false });
    return playIn(pool, loaded, { ...own, hangSeconds: options.hangSeconds });
  };
  const uses: { use: Use; episodes: number }[] = [];
  try {
    for (const portion of tried) {
      const use = await useByRules(portion.cell, portion.seeds[0], play);
      uses.push({ use, episodes: await unpaidEpisodes(portion, use, options, play) });
    }
  } finally {
    await pool.close();
  }
  const total = (measure: keyof Use): number => sum(uses.map(({ use, episodes }) => use[measure] * episodes));
  const cost = Number.isNaN(total('cost')) ? null : total('cost');
  const tokens = { inputTokens: total('inputTokens'), outputTokens: total('outputTokens') };
  return scaleEstimate({ episodes: episodesIn(tried), calls: total('calls'), ...tokens, cost }, episodesIn(portions));
}

/** The same for another number of episodes. */
export function scaleEstimate(estimate: Estimate, episodes: number): Estimate {
  const scale = episodes / estimate.episodes;
  return {
    episodes,
    calls: Math.round(scale * estimate.calls),
    inputTokens: Math.round(scale * estimate.inputTokens),
    outputTokens: Math.round(scale * estimate.outputTokens),
    cost: estimate.cost === null ? null : scale * estimate.cost,
  };
}

export function usePerEpisode(estimate: Estimate | undefined): Spending {
  if (!estimate) return NOTHING_SPENT;
  const { episodes, calls, inputTokens, outputTokens, cost } = estimate;
  return { calls: calls / episodes, tokens: (inputTokens + outputTokens) / episodes, cost: (cost ?? 0) / episodes };
}
