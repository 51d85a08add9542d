import { runsOf, type Sample, type TableOptions } from '@teamgraph/statistics';
import type { Manifest } from '@teamgraph/sweeps';
import type { PublishedTable } from './published.ts';

export interface Episode extends Sample {
  /** What `rerun` and `view --row` take: its id, or its line in a file of results. */
  readonly id: string;
  /** Why it did not complete, a line for each cause. */
  readonly problems?: readonly string[];
}

/** All that a report is made from. */
export interface ReportData {
  readonly name: string;
  /** The results, from the folder in which the report was made. */
  readonly path: string;
  /** Whether a server stands behind the page, to open replays. */
  readonly isServed: boolean;
  readonly manifest?: Manifest;
  readonly table: TableOptions;
  readonly gridTables: Readonly<Record<string, TableOptions>>;
  readonly episodes: readonly Episode[];
  readonly published: readonly PublishedTable[];
}

type Own = Pick<Episode, 'id' | 'seed' | 'end' | 'problems'>;
type Shared = Omit<Episode, keyof Own | 'metrics'>;

/** An episode's own fields, and those that may hold paths or servers, which a page that is mailed should not. */
const NOT_SHARED = ['id', 'seed', 'end', 'problems', 'metrics', 'source', 'patternOptions', 'digests', 'versions'];

/** In the page, what the episodes of a cell share is stored once, and their metrics without names. */
export interface PackedReport extends Omit<ReportData, 'episodes'> {
  readonly cells: readonly {
    readonly shared: Shared;
    readonly metrics: readonly string[];
    readonly rows: readonly (readonly [Own, ...unknown[]])[];
  }[];
}

export function pack({ episodes, ...rest }: ReportData): PackedReport {
  const cells = runsOf(episodes).map((run) => {
    const shared = Object.entries(run[0]).filter(([field]) => !NOT_SHARED.includes(field));
    const metrics = Object.keys(run[0].metrics).filter((name) =>
      run.some((one) => (one.metrics[name] ?? null) !== null),
    );
    return {
      shared: Object.fromEntries(shared) as Shared,
      metrics,
      rows: run.map(
        ({ id, seed, end, problems, metrics: own }) =>
          [{ id, seed, end, problems }, ...metrics.map((name) => own[name])] as const,
      ),
    };
  });
  return { ...rest, cells };
}

export function unpack({ cells, ...rest }: PackedReport): ReportData {
  const episodes = cells.flatMap(({ shared, metrics: names, rows }) =>
    rows.map(([{ id, seed, end, problems }, ...values]) => {
      const metrics: Record<string, unknown> = {};
      for (const [index, name] of names.entries()) metrics[name] = values[index];
      return { id, seed, end, problems, metrics, ...shared };
    }),
  );
  return { ...rest, episodes };
}
