import { buildTables, candidateMetrics, isFailed, type ResultTable, type Sample } from '@teamgraph/statistics';
import type { StoredResult } from '../sweep/cell.ts';
import { type Manifest, readManifest, readResults } from './folder.ts';
import { sampleOf } from './samples.ts';

const MAX_FAILURE_KINDS = 10;

/** Failed episodes with one cause. */
export interface FailureKind {
  readonly count: number;
  readonly first: Pick<StoredResult, 'id' | 'task' | 'robots' | 'pattern' | 'seed' | 'end' | 'stop' | 'place'>;
}

export interface LoadedTables {
  readonly manifest?: Manifest;
  readonly tables: readonly ResultTable[];
  readonly rows: number;
  readonly failed: number;
  /** The first few causes. */
  readonly failures: readonly FailureKind[];
}

/** The tables of a results folder, as its experiment asks for them. Only the figures that they show are held. */
export function loadTables(path: string): LoadedTables {
  const manifest = readManifest(path);
  const { table = {}, gridTables = {} } = manifest ?? {};
  const shown = [table, ...Object.values(gridTables)].flatMap(candidateMetrics);
  const metrics = [...new Set(shown)];
  const samples: Sample[] = [];
  const failures = new Map<string, FailureKind>();
  for (const row of readResults(path)) {
    samples.push(sampleOf(row, metrics));
    if (!isFailed(row)) continue;
    const { id, task, robots, pattern, seed, end, stop, place } = row;
    const kind = JSON.stringify([pattern, end, stop?.code, place]);
    const { count = 0, first = { id, task, robots, pattern, seed, end, stop, place } } = failures.get(kind) ?? {};
    if (count > 0 || failures.size < MAX_FAILURE_KINDS) failures.set(kind, { count: count + 1, first });
  }
  const tables = buildTables(samples, table, gridTables);
  return {
    manifest,
    tables,
    rows: samples.length,
    failed: samples.filter(isFailed).length,
    failures: [...failures.values()],
  };
}
