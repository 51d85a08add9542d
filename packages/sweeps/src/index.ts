import type { QueueWorkerOptions } from './queue/worker.ts';

export * from './export-files.ts';
export { describeDestination } from './model/destinations.ts';
export type { Estimate } from './model/estimate.ts';
export { csvLines } from './results/export.ts';
export {
  type Manifest,
  RESULTS_FILE,
  readManifest,
  readResults,
  SET_ASIDE_FILE,
} from './results/folder.ts';
export * from './results/load-tables.ts';
export { escapeLatex, latexFloats, toLatex, toMarkdown } from './results/markup.ts';
export * from './results/rerun.ts';
export { type LoadedResults, loadResults, sampler, tableOptionsOf } from './results/samples.ts';
export { type BenchOptions, type BenchPreview, type BenchReport, type ModelPreview, runBench } from './sweep/bench.ts';
export type { StoredResult } from './sweep/cell.ts';
export { experimentSchema, presetNames, readExperiment } from './sweep/experiment-file.ts';
export { playGuarded } from './sweep/guarded.ts';

/** Runs episodes for any `bench` on the same Redis server until `signal` fires. */
export async function runQueueWorker(options: QueueWorkerOptions): Promise<void> {
  return (await import('./queue/worker.ts')).serveQueue(options);
}
export { type CalibrateOptions, type CalibrationReport, calibrate } from './calibrate/calibrate.ts';
export type { Confirmation } from './tune/confirm.ts';
export { runTune, type TuneOptions, type TunePreview, type TuneReport } from './tune/tune.ts';
