import {
  buildStandings,
  buildTables,
  isFailed,
  metricsToLoad,
  type ResultTable,
  type Sample,
} from '@teamgraph/statistics';
import type { StoredResult } from '../sweep/cell.ts';
import { type Manifest, readManifest, readResults } from './folder.ts';
import { sampler, tableOptionsOf } from './samples.ts';

const MAX_FAILURE_KINDS = 10;

/** Failed episodes with one cause. */
export interface FailureKind {
  readonly count: number;
  readonly first: Pick<StoredResult, 'id' | 'task' | 'robots' | 'pattern' | 'seed' | 'end' | 'stop' | 'place'>;
}

export interface LoadedTables {
  readonly manifest?: Manifest;
  /** With `rankBy`, the rankings over all grids come last. */
  readonly tables: readonly ResultTable[];
  readonly rows: number;
  readonly failed: number;
  /** The first few causes. */
  readonly failures: readonly FailureKind[];
}

/** The tables of a results folder, as its experiment asks for them. Only the figures that they show are held. */
export function loadTables(path: string): LoadedTables {
  const manifest = readManifest(path);
  const [table, gridTables] = tableOptionsOf(manifest);
  const sampleOf = sampler(metricsToLoad([table, ...Object.values(gridTables)]));
  const samples: Sample[] = [];
  const failures = new Map<string, FailureKind>();
  for (const row of readResults(path)) {
    samples.push(sampleOf(row));
    if (!isFailed(row)) continue;
    const { id, task, robots, pattern, seed, end, stop, place } = row;
    const kind = JSON.stringify([pattern, end, stop?.code, place]);
    const { count = 0, first = { id, task, robots, pattern, seed, end, stop, place } } = failures.get(kind) ?? {};
    if (count > 0 || failures.size < MAX_FAILURE_KINDS) failures.set(kind, { count: count + 1, first });
  }
  const tables = [...buildTables(samples, table, gridTables), ...buildStandings(samples, table)];
  return {
    manifest,
    tables,
    rows: samples.length,
    failed: samples.filter(isFailed).length,
    failures: [...failures.values()],
  };
}
