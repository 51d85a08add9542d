import { announceCode } from '@teamgraph/episodes';
import { limitsOf, readSpending } from '../model/account.ts';
import { type Destination, describeDestination, destinationsOfCell } from '../model/destinations.ts';
import { type Estimate, type EstimateOptions, estimateModelUse } from '../model/estimate.ts';
import type { Spending } from '../model/gate.ts';
import { type OutputModes, readOutputModes, withOutputModes } from '../model/output-modes.ts';
import { withLock } from '../results/lock.ts';
import { ResultStore } from '../results/store.ts';
import { type Portion, usesModel } from './cell.ts';
import { Execution, type ExecutionOptions } from './execution.ts';
import { type Experiment, type ExperimentChanges, readExperiment } from './experiment-file.ts';
import type { LeftOut } from './grid.ts';
import { planSweep, type SweepPlan } from './plan.ts';

/** What the episodes still to run will ask of models. */
export interface ModelPreview {
  /** Only if a model is to be called. */
  readonly estimate?: Estimate;
  /** The servers that will be called, and with which keys. */
  readonly destinations: readonly Destination[];
}

/** What a sweep is about to do. */
export interface BenchPreview extends ModelPreview {
  readonly name: string;
  readonly episodes: number;
  /** Stored already, and not run again. */
  readonly reused: number;
  /** Stored rows of other settings, files or seeds, which move to `set-aside.jsonl`. */
  readonly setAside: number;
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
}

export interface BenchReport extends BenchPreview {
  /** Episodes run this time. */
  readonly ran: number;
  /** Why some are still to run, if any are. */
  readonly stopped?: string;
  /** What all runs into this folder have spent on models, if anything. */
  readonly spent?: Spending;
}

export interface SweepOptions<Preview> extends ExecutionOptions, ExperimentChanges {
  /** A preset's name, a file, or the same as an object. */
  readonly experiment: string | object;
  /** Keys of an experiment file, such as `seeds` or `model`, that replace those of every grid, variant and pattern. */
  readonly overrides?: object;
  /** Checks, counts and estimates, and changes nothing. It needs no key. */
  readonly dryRun?: boolean;
  /** Called before anything is run or changed. `false` calls it off. */
  readonly onPreview?: (preview: Preview) => boolean | undefined | Promise<boolean | undefined>;
}

export type BenchOptions = SweepOptions<BenchPreview>;

export const CALLED_OFF = 'it was called off';

/** Reads the experiment, and says which code it names before any is loaded. */
export function openExperiment(options: SweepOptions<never>): Experiment {
  const { experiment: reference, overrides, onNotice = console.warn } = options;
  const experiment = readExperiment(reference, overrides, options);
  // Another program's file of that name is refused before anything has changed.
  readSpending(options.out);
  const grids = experiment.grids.map(({ data }) => data);
  const parts = {
    env: grids.flatMap(({ env }) => env),
    pattern: grids.flatMap(({ patterns = [] }) => patterns.map(({ pattern }) => pattern)),
    planner: grids.flatMap(({ planner = [], variants = [] }) => [...planner, ...variants.map((one) => one.planner)]),
    metrics: grids.flatMap(({ metrics }) => metrics),
  };
  if (typeof reference === 'string') announceCode(parts, reference, onNotice);
  return experiment;
}

export function planWithin(
  experiment: Experiment,
  outputModes: OutputModes,
  options: SweepOptions<never>,
): Promise<SweepPlan> {
  const grids = experiment.grids.map((grid) => ({ ...grid, outputModes }));
  return planSweep({ ...experiment, grids }, { needsKey: !options.dryRun && options.queue === undefined });
}

export async function previewModels(
  pending: readonly Portion[],
  { folder, budget }: Experiment,
  options: Omit<EstimateOptions, 'folder'>,
): Promise<ModelPreview> {
  const cells = pending.map(({ cell }) => cell).filter(usesModel);
  // Limits that cannot be kept are refused before anything has changed.
  limitsOf(cells, budget);
  const destinations = new Map(cells.flatMap(destinationsOfCell).map((one) => [describeDestination(one), one]));
  const estimate = await estimateModelUse(pending, { ...options, folder });
  return { estimate, destinations: [...destinations.values()] };
}

/** Whether to go on. With nobody to show the preview to, it still says where a file sends keys. */
export async function isApproved<Preview extends ModelPreview>(
  preview: Preview,
  options: SweepOptions<Preview>,
): Promise<boolean> {
  const { experiment, onPreview, onNotice = console.warn, dryRun } = options;
  if (!onPreview && typeof experiment === 'string') {
    for (const destination of preview.destinations) onNotice(describeDestination(destination));
  }
  return (await onPreview?.(preview)) !== false && !dryRun;
}

/** Runs the episodes of an experiment that `out` does not hold yet. */
export async function runBench(options: BenchOptions): Promise<BenchReport> {
  const { out, onNotice = console.warn } = options;
  const experiment = openExperiment(options);
  const outputModes = readOutputModes(out, experiment.overrides);
  const plan = await planWithin(experiment, outputModes, options);
  const surveyed = new ResultStore(out, plan);
  const { episodes, leftOut, notes } = plan;
  const { reused, setAside } = surveyed;
  const models = await previewModels(surveyed.pending(), experiment, options);
  const preview = { name: experiment.name, episodes, reused, setAside, leftOut, notes, ...models };
  if (!(await isApproved(preview, options))) return { ...preview, ran: 0, stopped: CALLED_OFF };

  return withLock(out, options.signal, (signal) =>
    withOutputModes(out, outputModes, onNotice, async (modes) => {
      const current = modes === outputModes ? plan : await planWithin(experiment, modes, options);
      const store = current === plan && surveyed.isUpToDate() ? surveyed : new ResultStore(out, current);
      const execution = new Execution({ ...options, signal }, models.estimate);
      const stopped = await execution.fill(store).finally(() => execution.close());
      return { ...preview, ran: store.stored - store.reused, stopped, spent: readSpending(out) };
    }),
  );
}
