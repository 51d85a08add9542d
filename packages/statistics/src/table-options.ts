import type { Json, MetricStyle } from '@teamgraph/core';
import { defaultMetrics, type MetricStyles, metricStyle } from './metric-styles.ts';
import { distinct } from './samples.ts';

/** The `table` of an experiment file. */
export interface TableOptions {
  /** The columns. When left out, the usual metrics and `extraMetrics`, as far as they have values. */
  readonly metrics?: readonly string[];
  readonly extraMetrics?: readonly string[];
  /** The dimension whose values are the rows. `pattern`, or with only one pattern the first swept key. */
  readonly compare?: string;
  /** The row that others are divided by. */
  readonly baseline?: string;
  /** What stands beside a mean: its interval, or the standard deviation. */
  readonly spread?: 'interval' | 'sd';
  /** One table per task, in place of means over all. The default for up to three tasks. */
  readonly byTask?: boolean;
  /** Rows that are shown for scale, and never ranked. */
  readonly references?: readonly string[];
  /** A metric by which the patterns are ranked over all grids. */
  readonly rankBy?: string;
  /** Which way is better for metrics of your own. Without it they have no winner. */
  readonly better?: Readonly<Record<string, 'lower' | 'higher'>>;
  /** Settings that replaced the experiment's own. Every title names them. */
  readonly overrides?: Readonly<Record<string, Json>>;
}

/** What every table reads, whichever columns it has. */
const ALWAYS_READ = ['decisions', 'invalidDecisions'];

/** The metrics that a table with these options may show. */
export function candidateMetrics(
  { metrics, extraMetrics = [] }: TableOptions,
  styles?: MetricStyles,
): readonly string[] {
  return metrics ?? distinct([...defaultMetrics(styles), ...extraMetrics]);
}

/** The metrics that samples must hold for tables with these options, beside those that declare a style. */
export function metricsToLoad(options: readonly TableOptions[]): string[] {
  const named = options.flatMap((one) => [...candidateMetrics(one), ...(one.rankBy ? [one.rankBy] : [])]);
  return distinct([...named, ...defaultMetrics(), ...ALWAYS_READ]);
}

export function betterFor({ better }: TableOptions, metric: string, styles: MetricStyles): MetricStyle['better'] {
  return better?.[metric] ?? metricStyle(metric, styles).better;
}

/** `oracle` stands for `oracle moves=100` too. */
export function isReference({ references = [] }: TableOptions, name: string): boolean {
  const pattern = name.replace(/ \S+=.*$/, '').toLowerCase();
  return references.some((reference) => [pattern, name.toLowerCase()].includes(reference.toLowerCase()));
}
