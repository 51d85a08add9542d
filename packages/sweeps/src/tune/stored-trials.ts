import { InputError } from '@teamgraph/core';
import { isFailed, meanOf, type Sample } from '@teamgraph/statistics';
import { sum } from 'simple-statistics';
import { type Estimate, usePerEpisode } from '../model/estimate.ts';
import type { Spending } from '../model/gate.ts';
import { sampler } from '../results/samples.ts';
import type { ResultStore } from '../results/store.ts';
import { type StoredResult, SweepError, usesModel } from '../sweep/cell.ts';
import type { Execution } from '../sweep/execution.ts';
import type { Candidate } from './candidates.ts';
import { compareScores, type Goal, scoreOf } from './goal.ts';
import type { Trials } from './search.ts';

/** Episodes could not be run, as when the budget is used up. The same command goes on from here. */
export class TuningStopped extends Error {}

/** Settings differ in what they cost, so not all of a budget is planned with. */
const PLANNED_SHARE_OF_BUDGET = 0.9;

/** Episodes that all fail, or that lack a metric of the goal, are no reason to go on and pay for more. */
function requireUsable(rows: readonly StoredResult[], { objective, limits }: Goal): void {
  if (rows.every(isFailed))
    throw new SweepError(`all episodes so far have failed. The first: ${rows[0]?.stop?.message}`);
  const missing = [objective, ...limits.map(({ metric }) => metric)].find((name) => meanOf(rows, name) === null);
  const cure = /tokens/i.test(missing ?? '') ? '; without a model, set countTokens' : '';
  if (missing) throw new InputError(`no episode has a number for ${missing}${cure}`);
}

export interface TrialTerms {
  readonly candidates: readonly Candidate[];
  readonly seeds: readonly number[];
  readonly goal: Goal;
  readonly mostTrials: number;
  /** The trials that the confirmation will take, which the budget must pay for too. */
  readonly confirmationTrials: number;
  readonly estimate?: Estimate;
}

/** How many trials a search may have, if each episode uses this much of the budget. */
export function affordableTrials(
  terms: TrialTerms,
  budget: Partial<Spending> = {},
  episode = usePerEpisode(terms.estimate),
): number {
  const conditions = terms.candidates[0]?.cells.length ?? 1;
  const episodes = Object.entries(episode).map(
    ([measure, use]) => (budget[measure as keyof Spending] ?? Infinity) / use,
  );
  const affordable = (PLANNED_SHARE_OF_BUDGET * Math.min(...episodes)) / conditions - terms.confirmationTrials;
  return Math.max(1, Math.floor(Math.min(terms.mostTrials, affordable)));
}

/**
 * Trials as rows of the full grid's store. What it answers depends only on the rows that the search has asked for, so
 * a search that is run again takes the same way through those that are there.
 */
export class StoredTrials implements Trials {
  readonly seeds: number;
  readonly #terms: TrialTerms;
  readonly #store: ResultStore;
  readonly #execution: Execution;
  readonly #sampleOf: (row: StoredResult) => Sample;
  /** For each setting, the episodes of each seed that it has had. */
  readonly #played = new Map<number, Sample[][]>();
  readonly #modelUse: Spending[] = [];

  constructor(terms: TrialTerms, store: ResultStore, execution: Execution) {
    const { objective, limits } = terms.goal;
    this.seeds = terms.seeds.length;
    this.#terms = terms;
    this.#store = store;
    this.#execution = execution;
    this.#sampleOf = sampler([
      objective,
      ...limits.map(({ metric }) => metric),
      'completionRate',
      'inputTokens',
      'outputTokens',
    ]);
  }

  limit(): number {
    const used = this.#modelUse;
    const meanUse = (measure: keyof Spending): number => sum(used.map((use) => use[measure])) / used.length;
    const episode = { calls: meanUse('calls'), tokens: meanUse('tokens'), cost: meanUse('cost') };
    return affordableTrials(this.#terms, this.#store.plan.experiment.budget, used.length > 0 ? episode : undefined);
  }

  async play(settings: readonly number[], seedCount: number): Promise<void> {
    const wanted = settings.map((setting) => ({
      setting,
      cells: this.#terms.candidates[setting]?.cells ?? [],
      seeds: this.#terms.seeds.slice(this.#played.get(setting)?.length, seedCount),
    }));
    const portions = wanted.flatMap(({ cells, seeds }) => cells.map((cell) => ({ cell, seeds })));
    const stopped = await this.#execution.fill(this.#store, portions);
    if (stopped !== undefined) throw new TuningStopped(stopped);
    if (this.#played.size === 0) requireUsable(this.#store.read(portions), this.#terms.goal);
    for (const { setting, cells, seeds } of wanted) {
      const bySeed = seeds.map((seed) => this.#store.read(cells.map((cell) => ({ cell, seeds: [seed] }))));
      for (const row of bySeed.flat()) this.#noteUse(row);
      this.#played.set(setting, [
        ...(this.#played.get(setting) ?? []),
        ...bySeed.map((rows) => rows.map(this.#sampleOf)),
      ]);
    }
  }

  rank(settings: readonly number[], seeds: number): number[] {
    return settings
      .map((setting) => ({ setting, score: scoreOf(this.samplesOf(setting, seeds), this.#terms.goal) }))
      .sort((first, second) => compareScores(first.score, second.score))
      .map(({ setting }) => setting);
  }

  samplesOf(setting: number, seeds?: number): Sample[] {
    return this.#played.get(setting)?.slice(0, seeds).flat() ?? [];
  }

  #noteUse(record: StoredResult): void {
    if (!usesModel({ record }) || record.end === 'error') return;
    const { plannerCalls, inputTokens, outputTokens, cost } = record.metrics;
    this.#modelUse.push({ calls: plannerCalls, tokens: (inputTokens ?? 0) + (outputTokens ?? 0), cost: cost ?? 0 });
  }
}
