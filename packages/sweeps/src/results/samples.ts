import type { Sample } from '@teamgraph/statistics';
import type { StoredResult } from '../sweep/cell.ts';
import { type Manifest, readManifest, readResults } from './folder.ts';

/** The part of a row that statistics need, with only these metrics if any are named. */
export function sampleOf(row: StoredResult, metricNames?: readonly string[]): Sample {
  const { env, task, robots, pattern, planner, model, grid, axes, patternAxes, seed, end } = row;
  const named: Record<string, unknown> = {};
  for (const name of metricNames ?? []) named[name] = row.metrics[name];
  const metrics = metricNames ? named : row.metrics;
  return { env, task, robots, pattern, planner, model, grid, axes, patternAxes, seed, end, metrics };
}

export interface LoadedResults {
  /** Left out for rows that no `bench` wrote. */
  readonly manifest?: Manifest;
  readonly samples: readonly Sample[];
}

/** A results folder as plain data, ready for `buildTables`, `summarize` and the rest. */
export function loadResults(path: string, options: { readonly metrics?: readonly string[] } = {}): LoadedResults {
  return {
    manifest: readManifest(path),
    samples: Array.from(readResults(path), (row) => sampleOf(row, options.metrics)),
  };
}
