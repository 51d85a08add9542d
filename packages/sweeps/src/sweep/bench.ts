import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { InputError } from '@teamgraph/core';
import { readDataFile, readTextFile } from '@teamgraph/core/files';
import { modelsOf, portablePath } from '@teamgraph/episodes';
import { defaultConcurrency } from '@teamgraph/planners';
import { z } from 'zod';
import { CALLS_FOLDER, MANIFEST_FILE, type Manifest, SPENDING_FILE } from '../results/folder.ts';
import { lockFolder } from '../results/lock.ts';
import { ResultStore, replaceFile } from '../results/store.ts';
import { type FinishedRow, SweepError, splitRowId, usesModel } from './cell.ts';
import { type Estimate, estimateModelUse } from './estimate.ts';
import { type Execution, executeLocally } from './execution.ts';
import { readExperiment } from './experiment-file.ts';
import { BudgetReached, type ModelLimits, type Spending } from './gate.ts';
import type { LeftOut } from './grid.ts';
import { pendingJobs } from './jobs.ts';
import { planSweep, type SweepPlan } from './plan.ts';
import { Refusal } from './pool.ts';

/** A sweep with a model stops after this many errors in a row, which are more likely an outage than chance. */
const MAX_MODEL_ERRORS_IN_A_ROW = 10;

/** What a sweep is about to do. */
export interface BenchPreview {
  readonly name: string;
  readonly episodes: number;
  /** Stored already, and not run again. */
  readonly reused: number;
  /** Stored rows of other settings, files or seeds, which move to `set-aside.jsonl`. */
  readonly setAside: number;
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
  /** Only if a model is to be called. */
  readonly estimate?: Estimate;
}

export interface BenchReport extends BenchPreview {
  /** Episodes run this time. */
  readonly ran: number;
  /** Why some are still to run, if any are. */
  readonly stopped?: string;
  /** What all runs into this folder have spent on models, if anything. */
  readonly spent?: Spending;
}

export interface BenchOptions {
  /** A preset's name, a file, or the same as an object. */
  readonly experiment: string | object;
  /** The results folder. */
  readonly out: string;
  /** Keys of an experiment file, such as `seeds` or `model`, that replace those of every grid. */
  readonly overrides?: object;
  /** Limits for the whole sweep, over those of the file. */
  readonly budget?: Partial<Spending>;
  /** Threads; one per core when left out. */
  readonly workers?: number;
  /** A `redis://` URL. Workers attached to it run the episodes. */
  readonly queue?: string;
  /** How long to wait for a queue's server or a first worker. */
  readonly waitSeconds?: number;
  /** How long an episode may go without any event. */
  readonly hangSeconds?: number;
  /** Checks, counts and estimates, and changes nothing. It needs no key. */
  readonly dryRun?: boolean;
  /** Called before anything is run or changed. `false` calls it off. */
  readonly onPreview?: (preview: BenchPreview) => boolean | undefined | Promise<boolean | undefined>;
  readonly onProgress?: (stored: number, episodes: number) => void;
  readonly onNotice?: (notice: string) => void;
  /** Stops the sweep, which keeps what is finished and rejects. */
  readonly signal?: AbortSignal;
}

function limitsOf({ portions, experiment }: SweepPlan, budget: BenchOptions['budget'] = {}): ModelLimits {
  const records = portions.filter(({ cell }) => usesModel(cell)).map(({ cell }) => cell.record);
  const given = Object.entries(budget).filter(([, limit]) => limit !== undefined);
  const concurrencies = records.flatMap(({ source, plannerSettings }) =>
    modelsOf(plannerSettings).map(({ baseUrl }) => Number(source.settings.concurrency ?? defaultConcurrency(baseUrl))),
  );
  const limits = {
    ...experiment.budget,
    ...Object.fromEntries(given),
    concurrency: Math.min(1e6, ...new Set(concurrencies)),
  };
  const unpriced = records
    .flatMap((record) => modelsOf(record.plannerSettings))
    .find((model) => model.inputPrice === undefined);
  if (limits.cost !== undefined && unpriced) {
    throw new InputError(`a budget for cost needs prices: set inputPrice and outputPrice for ${unpriced.model}`);
  }
  return limits;
}

const spendingSchema = z.object({ calls: z.number(), tokens: z.number(), cost: z.number() });
const writeJson = (file: string, value: unknown): void =>
  replaceFile(file, (writer) => writer.write(`${JSON.stringify(value, null, 2)}\n`));

/** Other programs keep a `manifest.json` too, and `--out .` must not replace theirs. */
function refuseForeignManifest(out: string): void {
  const file = join(out, MANIFEST_FILE);
  if (existsSync(file) && !readTextFile(file).includes('"gridTables"')) {
    throw new InputError('bench did not write this file, and would replace it; give --out another folder', { file });
  }
}

function writeManifest(out: string, { experiment, episodes, leftOut, table, gridTables }: SweepPlan): void {
  const { name, description } = experiment;
  const folder = portablePath(out, experiment.folder);
  writeJson(join(out, MANIFEST_FILE), {
    name,
    description,
    folder,
    episodes,
    leftOut,
    table,
    gridTables,
  } satisfies Manifest);
}

/** Stores rows, reports progress, and notices an outage. */
function rowSink(plan: SweepPlan, store: ResultStore, { onProgress }: BenchOptions): Execution['onRows'] {
  const modelCells = new Set(plan.portions.filter(({ cell }) => usesModel(cell)).map(({ cell }) => cell.id));
  let errorsInARow = 0;
  return (rows: readonly FinishedRow[]) => {
    store.add(rows);
    onProgress?.(store.stored, plan.episodes);
    for (const { id, line, isError } of rows) {
      if (!modelCells.has(splitRowId(id).cellId)) continue;
      errorsInARow = isError ? errorsInARow + 1 : 0;
      if (errorsInARow < MAX_MODEL_ERRORS_IN_A_ROW) continue;
      throw new SweepError(`${errorsInARow} episodes in a row failed. The last: ${JSON.parse(line).stop?.message}`);
    }
  };
}

async function execute(
  plan: SweepPlan,
  store: ResultStore,
  limits: ModelLimits,
  options: BenchOptions,
): Promise<Pick<BenchReport, 'stopped' | 'spent'>> {
  const { out, queue, workers = availableParallelism(), hangSeconds, signal, onNotice = console.warn } = options;
  const spendingFile = join(out, SPENDING_FILE);
  let spent = existsSync(spendingFile) ? readDataFile(spendingFile, spendingSchema).value : undefined;
  const folders = {
    folder: portablePath('.', plan.experiment.folder),
    callsFolder: portablePath('.', join(out, CALLS_FOLDER)),
  };
  const execution: Execution = {
    jobs: (count) => pendingJobs(plan, store, folders, count),
    onRows: rowSink(plan, store, options),
    onNotice,
    hangSeconds,
    limits,
    spentBefore: spent ?? { calls: 0, tokens: 0, cost: 0 },
    onSpent(total) {
      spent = total;
      writeJson(spendingFile, total);
    },
    signal,
  };
  const pending = plan.episodes - store.stored;
  try {
    if (pending === 0) return { spent };
    if (queue === undefined) await executeLocally(execution, Math.min(workers, pending));
    else await (await import('../queue/dispatch.ts')).executeOnQueue(execution, queue, options.waitSeconds);
    return { spent };
  } catch (error) {
    if (error instanceof BudgetReached) return { stopped: error.message, spent };
    if (error instanceof Refusal) throw new SweepError(`something changed after the sweep began: ${error.message}`);
    throw error;
  }
}

/** Runs the episodes of an experiment that `out` does not hold yet. */
export async function runBench(options: BenchOptions): Promise<BenchReport> {
  const { out, onPreview, dryRun = false } = options;
  const needsKey = !dryRun && options.queue === undefined;
  const plan = await planSweep(readExperiment(options.experiment, options.overrides), { needsKey });
  const limits = limitsOf(plan, options.budget);
  refuseForeignManifest(out);
  const unlock = dryRun ? undefined : await lockFolder(out);
  try {
    const store = new ResultStore(out, plan);
    store.survey();
    const { experiment, episodes, leftOut, notes, portions } = plan;
    const pending = portions
      .filter(({ cell }) => usesModel(cell))
      .map((one) => ({ ...one, seeds: store.missing(one) }));
    const estimate = await estimateModelUse(pending, experiment.folder);
    const { reused, setAside } = store;
    const preview = { name: experiment.name, episodes, reused, setAside, leftOut, notes, estimate };
    if ((await onPreview?.(preview)) === false || dryRun) return { ...preview, ran: 0, stopped: 'it was called off' };
    store.open();
    try {
      writeManifest(out, plan);
      const ending = await execute(plan, store, limits, options);
      return { ...preview, ran: store.stored - reused, ...ending };
    } finally {
      store.close();
    }
  } finally {
    unlock?.();
  }
}
