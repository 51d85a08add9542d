import type { QueueWorkerOptions } from './queue/worker.ts';

export * from './catalogue.ts';
export { type EpisodeChoice, type LoadedEpisode, loadEpisode } from './episode/load.ts';
export { loadBuiltInEnvironments } from './episode/registry.ts';
export { type EpisodeOptions, type PlayOptions, playEpisode, type Result, runEpisode } from './episode/run-episode.ts';
export type { FlatSettings } from './episode/settings.ts';
export * from './export-files.ts';
export { VERSION } from './locations.ts';
export { csvLines, toLatex, toMarkdown } from './results/export.ts';
export {
  type LoadedResults,
  loadResults,
  type Manifest,
  RESULTS_FILE,
  readManifest,
  readResults,
  SET_ASIDE_FILE,
} from './results/folder.ts';
export * from './results/load-tables.ts';
export * from './results/rerun.ts';
export * from './statistics/index.ts';
export * from './sweep/bench.ts';
export type { StoredResult } from './sweep/cell.ts';
export type { Estimate } from './sweep/estimate.ts';
export { readExperiment } from './sweep/experiment-file.ts';
export { playGuarded } from './sweep/guarded.ts';
export * from './trace/read.ts';
export * from './trace/replay.ts';
export { type RecordedHeader, traceHeader } from './trace/write.ts';
export * from './wording.ts';

/** Runs episodes for any `bench` on the same Redis server until `signal` fires. */
export async function runQueueWorker(options: QueueWorkerOptions): Promise<void> {
  return (await import('./queue/worker.ts')).serveQueue(options);
}
