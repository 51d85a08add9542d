import { type Contest, contestsOf } from './contests.ts';
import { cutShortAmong } from './cut-short.ts';
import type { MetricStyles } from './metric-styles.ts';
import { type Ratio, ratioOfSums, rememberingMatches } from './pairing.ts';
import { type Ranking, rankWith } from './ranking.ts';
import { metricOf, type Sample, stylesOf } from './samples.ts';
import { type Counts, countEnds, type Summary, summarize } from './summary.ts';
import { betterFor, candidateMetrics, isReference, type TableOptions } from './table-options.ts';

export interface TableRow extends Counts {
  readonly name: string;
  /** Shown for scale, and never ranked. */
  readonly isReference: boolean;
  readonly summaries: Readonly<Record<string, Summary>>;
  /** The metrics on which it may look good only because it did less than another row. */
  readonly cutShortIn: readonly string[];
  /** Against the baseline, for the other rows of a table that has one. */
  readonly ratios?: Readonly<Record<string, Ratio | null>>;
}

/** Rows that ran under the same conditions, and so can be compared. */
export interface ResultTable extends Pick<Contest, 'title' | 'key' | 'compare'> {
  /** In a ranking over all grids, the metric that orders the rows. */
  readonly rankBy?: string;
  readonly baseline?: string;
  readonly spread: 'interval' | 'sd';
  readonly metrics: readonly string[];
  /** Of the environment's and the user's own metrics. */
  readonly styles: MetricStyles;
  readonly rows: readonly TableRow[];
  readonly rankings: Readonly<Record<string, Ranking | null>>;
}

/** Most patterns keep no graph and no board, and a column of zeros would say nothing. */
export const isUnused = (metric: string, value: unknown): boolean =>
  value === 0 && ['graphCalls', 'posts'].includes(metric);

/** Of these metrics, those that have something to show. */
export function metricsWithValues(samples: readonly Sample[], metrics: readonly string[]): string[] {
  return metrics.filter((metric) =>
    samples.some((sample) => {
      const value = metricOf(sample, metric);
      return value !== null && !isUnused(metric, value);
    }),
  );
}

export function tableOf({ title, key, compare, options, contestants }: Contest): ResultTable {
  const samples = contestants.flatMap((contestant) => contestant.samples);
  const styles = stylesOf(samples);
  const metrics = options.metrics ?? metricsWithValues(samples, candidateMetrics(options, styles));
  const perMetric = <Value>(compute: (metric: string) => Value): Record<string, Value> =>
    Object.fromEntries(metrics.map((metric) => [metric, compute(metric)]));
  const rivals = contestants.filter(({ name }) => !isReference(options, name));
  const baseline = contestants.find(({ name }) => name.toLowerCase() === options.baseline?.toLowerCase());
  const match = rememberingMatches();
  const rankings = perMetric((metric) => {
    const better = betterFor(options, metric, styles);
    return better ? rankWith(match, rivals, metric, better) : null;
  });
  const cutShort = perMetric(
    (metric) => rankings[metric]?.cutShort ?? cutShortAmong(rivals, metric, betterFor(options, metric, styles)),
  );
  return {
    title,
    key,
    compare,
    baseline: baseline?.name,
    spread: options.spread ?? 'interval',
    metrics,
    styles,
    rows: contestants.map(({ name, samples: own }) => ({
      name,
      isReference: isReference(options, name),
      ...countEnds(own),
      summaries: perMetric((metric) => summarize(own, metric)),
      cutShortIn: metrics.filter((metric) => cutShort[metric]?.includes(name)),
      ratios:
        baseline && baseline.name !== name
          ? perMetric((metric) => ratioOfSums(own, baseline.samples, metric))
          : undefined,
    })),
    rankings,
  };
}

/** One table for each set of conditions. `gridOptions` replaces `options`, key by key, for a named grid. */
export function buildTables(
  samples: readonly Sample[],
  options: TableOptions = {},
  gridOptions: Readonly<Record<string, TableOptions>> = {},
): ResultTable[] {
  return contestsOf(samples, options, gridOptions).map(tableOf);
}
