import { createRandom, simulate } from '@teamgraph/core';
import { choiceFrom, loadEpisode, modelsOf } from '@teamgraph/episodes';
import { costOf, modelOnlyKeys } from '@teamgraph/planners';
import { mean } from 'simple-statistics';
import { type Portion, usesModel } from './cell.ts';

/** What the model episodes still to run would use, if the model behaved like the rule-based planner. */
export interface Estimate {
  readonly episodes: number;
  readonly calls: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
  /** `null` unless every model has prices. */
  readonly cost: number | null;
}

const MAX_TRIED_CELLS = 100;

/** Runs one seed of each cell, or of a sample of many, with rules in place of the model. `undefined` if none uses one. */
export async function estimateModelUse(pending: readonly Portion[], folder: string): Promise<Estimate | undefined> {
  const portions = pending.filter(({ cell, seeds }) => usesModel(cell) && seeds.length > 0);
  if (portions.length === 0) return undefined;
  const episodesOf = (some: readonly Portion[]): number => some.reduce((sum, { seeds }) => sum + seeds.length, 0);
  const tried = createRandom(0, 'estimate').shuffle(portions).slice(0, MAX_TRIED_CELLS);
  const scale = episodesOf(portions) / episodesOf(tried);
  const totals = { calls: 0, inputTokens: 0, outputTokens: 0, cost: 0 };
  for (const { cell, seeds } of tried) {
    const { source, plannerSettings } = cell.record;
    const kept = Object.entries(source.settings).filter(([key]) => !modelOnlyKeys.includes(key));
    const settings = { ...Object.fromEntries(kept), countTokens: true };
    const { episode } = await loadEpisode(choiceFrom({ ...source, planner: 'rules', settings }, folder));
    const { metrics } = await simulate({
      ...episode,
      planner: { ...episode.planner, cannotRead: false },
      seed: seeds[0],
    });
    const weight = seeds.length * scale;
    totals.calls += metrics.plannerCalls * weight;
    totals.inputTokens += (metrics.inputTokens ?? 0) * weight;
    totals.outputTokens += (metrics.outputTokens ?? 0) * weight;
    const prices = modelsOf(plannerSettings).map((model) => costOf(metrics, model) ?? Number.NaN);
    totals.cost += mean(prices) * weight;
  }
  return {
    episodes: episodesOf(portions),
    calls: Math.round(totals.calls),
    inputTokens: Math.round(totals.inputTokens),
    outputTokens: Math.round(totals.outputTokens),
    cost: Number.isNaN(totals.cost) ? null : totals.cost,
  };
}
