import type { Sample, TableOptions } from '@teamgraph/statistics';
import type { StoredResult } from '../sweep/cell.ts';
import { type Manifest, readManifest, readResults } from './folder.ts';
import { RELEASED_STYLES } from './released-styles.ts';

/** What rows of one cell share. */
type Conditions = Omit<Sample, 'id' | 'seed' | 'end' | 'metrics'>;

function conditionsOf(row: StoredResult): Conditions {
  const { env, task, robots, pattern, planner, model, surrogate, grid, axes, patternAxes } = row;
  const { source, patternOptions, digests, versions, metricStyles = RELEASED_STYLES[env] } = row;
  return {
    env,
    task,
    robots,
    pattern,
    planner,
    model,
    surrogate,
    grid,
    axes,
    patternAxes,
    source,
    patternOptions,
    digests,
    versions,
    metricStyles,
  };
}

/**
 * Gives a function that takes from a row what statistics need, with only the styled metrics and these if any are
 * named. The samples of one cell share its objects, so that a million of them fit in memory.
 */
export function sampler(metricNames?: readonly string[]): (row: StoredResult) => Sample {
  const cells = new Map<string, Conditions>();
  return (row) => {
    const { id, seed, end } = row;
    const own = conditionsOf(row);
    const key = JSON.stringify(own);
    const conditions = cells.get(key) ?? own;
    cells.set(key, conditions);
    const names = metricNames && [...metricNames, ...Object.keys(own.metricStyles ?? {})];
    const metrics = names ? Object.fromEntries(names.map((name) => [name, row.metrics[name]])) : row.metrics;
    return { id, seed, end, metrics, ...conditions };
  };
}

/** The options of a folder's tables, and of each named grid's, with what the command line changed. */
export function tableOptionsOf(manifest: Manifest | undefined): [TableOptions, Manifest['gridTables']] {
  const { table, gridTables = {}, overrides } = manifest ?? {};
  return [{ ...table, overrides }, gridTables];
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
    samples: Array.from(readResults(path), sampler(options.metrics)),
  };
}
