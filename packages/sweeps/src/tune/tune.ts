import { join } from 'node:path';
import { InputError, isInputError, type Json, type Place, validate } from '@teamgraph/core';
import { distinct, formatSettings, type Sample, stylesOf } from '@teamgraph/statistics';
import { readSpending } from '../model/account.ts';
import { scaleEstimate } from '../model/estimate.ts';
import type { Spending } from '../model/gate.ts';
import { type OutputModes, readOutputModes, withOutputModes } from '../model/output-modes.ts';
import { withLock } from '../results/lock.ts';
import { ResultStore } from '../results/store.ts';
import {
  CALLED_OFF,
  isApproved,
  type ModelPreview,
  openExperiment,
  planWithin,
  previewModels,
  type SweepOptions,
} from '../sweep/bench.ts';
import { Execution } from '../sweep/execution.ts';
import { type Experiment, type TuneSection, tuneSchema } from '../sweep/experiment-file.ts';
import type { SweepPlan } from '../sweep/plan.ts';
import { averagedAxes, type Candidate, candidatesOf, spaceOf, withDefaults } from './candidates.ts';
import { type Confirmation, confirm, confirmationPlan } from './confirm.ts';
import { brokenLimits, type Goal, goalOf } from './goal.ts';
import { search } from './search.ts';
import { affordableTrials, StoredTrials, type TrialTerms, TuningStopped } from './stored-trials.ts';
import { tunedFileIn, writeTunedFile } from './tuned-file.ts';

const SEARCH_FOLDER = 'search';
const SHARE_OF_FULL_GRID = 0.1;
/** A tenth of a small grid would find nothing. */
const LEAST_TRIALS = 150;
const LEAST_CONFIRMATION_SEEDS = 20;

export interface TunePreview extends ModelPreview {
  readonly name: string;
  readonly goal: Goal;
  /** How many settings there are, and the episodes that `bench` would run for them. */
  readonly settings: number;
  readonly gridEpisodes: number;
  /** The most that the search and the confirmation will take together. */
  readonly mostEpisodes: number;
}

export interface TuneReport extends TunePreview {
  /** Why there is no result yet, if there is none. */
  readonly stopped?: string;
  readonly spent?: Spending;
  readonly result?: {
    /** The winner's pattern, planner and value on each searched axis. */
    readonly winner: Readonly<Record<string, Json>>;
    /** The same for what it was compared with. An axis that is not named is at its default. */
    readonly defaults: Readonly<Record<string, Json>>;
    readonly confirmation: Confirmation;
    readonly settingsTried: number;
    /** Of the search and the confirmation, those of earlier runs included. */
    readonly episodes: number;
    /** An experiment file with the winning settings. */
    readonly file: string;
  };
}

export interface TuneOptions extends SweepOptions<TunePreview> {
  /** Keys that replace those under `tune` in the experiment. */
  readonly tune?: TuneSection;
}

/** All that is known before an episode is run. */
interface Tuning extends TrialTerms {
  readonly plan: SweepPlan;
  readonly averaged: readonly string[];
  readonly defaults: Candidate;
  readonly freshSeeds: readonly number[];
}

/** An option of the user's own may have no default, and then the first setting stands in. */
async function defaultsOf(
  plan: (experiment: Experiment) => Promise<SweepPlan>,
  experiment: Experiment,
  candidates: readonly Candidate[],
  averaged: readonly string[],
): Promise<Candidate> {
  const searched = distinct(candidates.flatMap(({ choices }) => Object.keys(choices)));
  try {
    return candidatesOf(await plan(withDefaults(experiment, searched)), averaged)[0] as Candidate;
  } catch (error) {
    if (isInputError(error)) return candidates[0] as Candidate;
    throw error;
  }
}

async function prepare(experiment: Experiment, modes: OutputModes, options: TuneOptions): Promise<Tuning> {
  const given = validate(tuneSchema, options.tune ?? {});
  const section = { ...experiment.tune, ...given, limits: { ...experiment.tune?.limits, ...given.limits } };
  if (given.objective !== undefined) section.better = given.better;
  const placeOf = (...path: string[]): Place => (String(path[0]) in given ? {} : experiment.placeOf(['tune', ...path]));
  const plan = await planWithin(experiment, modes, options);
  const styles = stylesOf(plan.portions.map(({ cell }) => cell.record as unknown as Sample));
  const goal = goalOf(section, plan.metricNames, styles, placeOf);
  const averaged = averagedAxes(plan, section.averageOver, placeOf('averageOver'));
  const candidates = candidatesOf(plan, averaged);
  if (candidates.length < 2)
    throw new InputError('there is nothing to search; give a setting a list or a range of values');
  const [seeds = [], ...others] = experiment.grids.map((grid) => grid.seeds);
  if (others.some((other) => other.join() !== seeds.join()))
    throw new InputError('for tune, every grid needs the same seeds');

  const lastSeed = seeds.reduce((most, seed) => Math.max(most, seed));
  const length = section.confirmSeeds ?? Math.max(LEAST_CONFIRMATION_SEEDS, seeds.length);
  const freshSeeds = Array.from({ length }, (_, index) => lastSeed + 1 + index);
  const confirmationTrials = 2 * length;
  const gridTrials = candidates.length * seeds.length;
  const conditions = plan.episodes / gridTrials;
  const wantedTrials = section.searchEpisodes
    ? section.searchEpisodes / conditions
    : Math.max(LEAST_TRIALS, SHARE_OF_FULL_GRID * gridTrials - confirmationTrials);
  if (wantedTrials < 2) {
    throw new InputError(
      `searchEpisodes: two settings on one seed already take ${2 * conditions}`,
      placeOf('searchEpisodes'),
    );
  }
  const defaults = await defaultsOf((one) => planWithin(one, modes, options), experiment, candidates, averaged);
  const mostTrials = Math.min(gridTrials, wantedTrials);
  return { plan, goal, averaged, candidates, defaults, seeds, freshSeeds, mostTrials, confirmationTrials };
}

async function searchAndConfirm(tuning: Tuning, execution: Execution, out: string): Promise<TuneReport['result']> {
  const { plan, goal, candidates, defaults, averaged, freshSeeds } = tuning;
  const folder = join(out, SEARCH_FOLDER);
  const trials = new StoredTrials(tuning, new ResultStore(folder, plan), execution);
  const { ranked, trials: used } = await search(spaceOf(candidates), trials);
  const [best = 0] = ranked;
  const [tuned, samples] = [candidates[best] as Candidate, trials.samplesOf(best)];
  const broken = brokenLimits(samples, goal);
  if (broken.length > 0) {
    const nearest = formatSettings(tuned.choices).join(' ');
    throw new InputError(
      `none of the ${ranked.length} settings tried keeps the limits. With the nearest, ${nearest}, ${broken.join('; ')}`,
    );
  }

  const store = new ResultStore(out, confirmationPlan(plan, { defaults, tuned }, averaged, goal, freshSeeds));
  const stopped = await execution.fill(store);
  if (stopped !== undefined) throw new TuningStopped(stopped);
  const confirmation = confirm(store.read(store.plan.portions), goal, freshSeeds);
  const verdict = `On fresh seeds it was ${confirmation.isGain ? '' : 'not '}shown to beat the defaults in ${goal.objective}.`;
  return {
    winner: tuned.choices,
    defaults: defaults.choices,
    confirmation,
    settingsTried: ranked.length,
    episodes: used * tuned.cells.length + store.plan.episodes,
    file: writeTunedFile(out, plan.experiment, tuned, verdict),
  };
}

/**
 * Searches an experiment's axes for the best mean of a metric over all its tasks, and sets the winner beside the
 * defaults on fresh seeds. Run again, it resumes.
 */
export async function runTune(options: TuneOptions): Promise<TuneReport> {
  const { out, onNotice = console.warn } = options;
  const experiment = openExperiment(options);
  const outputModes = readOutputModes(out, experiment.overrides);
  const first = await prepare(experiment, outputModes, options);
  const { plan, goal, candidates, defaults, seeds } = first;
  const { reused } = new ResultStore(join(out, SEARCH_FOLDER), plan);
  tunedFileIn(out);
  const cells = [...plan.portions.map(({ cell }) => cell), ...defaults.cells];
  const models = await previewModels(
    cells.map((cell) => ({ cell, seeds: seeds.slice(0, 1) })),
    experiment,
    { hangSeconds: options.hangSeconds },
  );
  const terms = { estimate: models.estimate };
  const mostEpisodes =
    (affordableTrials({ ...first, ...terms }, experiment.budget) + first.confirmationTrials) * defaults.cells.length;
  const preview: TunePreview = {
    ...models,
    estimate:
      models.estimate &&
      scaleEstimate(
        models.estimate,
        Math.ceil((Math.max(0, mostEpisodes - reused) * models.estimate.episodes) / cells.length),
      ),
    name: experiment.name,
    goal,
    settings: candidates.length,
    gridEpisodes: plan.episodes,
    mostEpisodes,
  };
  if (!(await isApproved(preview, options))) return { ...preview, stopped: CALLED_OFF };

  const onProgress = (stored: number): void => options.onProgress?.(Math.min(stored, mostEpisodes), mostEpisodes);
  return withLock(out, options.signal, (signal) =>
    withOutputModes(out, outputModes, onNotice, async (modes) => {
      const tuning = modes === outputModes ? first : await prepare(experiment, modes, options);
      const execution = new Execution({ ...options, signal, onProgress }, models.estimate);
      try {
        const result = await searchAndConfirm({ ...tuning, ...terms }, execution, out);
        return { ...preview, result, spent: readSpending(out) };
      } catch (error) {
        if (error instanceof TuningStopped) return { ...preview, stopped: error.message, spent: readSpending(out) };
        throw error;
      } finally {
        await execution.close();
      }
    }),
  );
}
