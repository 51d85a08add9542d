import type { Json } from '@teamgraph/core';
import { amount } from '@teamgraph/core/wording';
import { type Ranking, type Ratio, rank, ratioOfSums } from './compare.ts';
import { DEFAULT_METRICS, metricStyle } from './metric-styles.ts';
import { axisNames, formatSetting, groupSamples, metricOf, plannerLabel, type Sample } from './samples.ts';
import { type Counts, countEnds, type Summary, summarize } from './summary.ts';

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
  /** A metric by which the rows are ranked over all grids. */
  readonly rankBy?: string;
  /** Which way is better for metrics of your own. Without it they have no winner. */
  readonly better?: Readonly<Record<string, 'lower' | 'higher'>>;
}

export interface TableRow extends Counts {
  readonly name: string;
  readonly summaries: Readonly<Record<string, Summary>>;
  /** Against the baseline, for the other rows of a table that has one. */
  readonly ratios?: Readonly<Record<string, Ratio | null>>;
}

/** Rows that ran under the same conditions, and so can be compared. */
export interface ResultTable {
  /** The conditions in words, with who planned. */
  readonly title: string;
  readonly key: Readonly<Record<string, Json>>;
  readonly compare: string;
  readonly baseline?: string;
  readonly spread: 'interval' | 'sd';
  readonly metrics: readonly string[];
  readonly rows: readonly TableRow[];
  readonly rankings: Readonly<Record<string, Ranking | null>>;
}

const MAX_SEPARATE_TASKS = 3;

const distinct = <Value>(samples: readonly Sample[], pick: (sample: Sample) => Value): Value[] => [
  ...new Set(samples.map(pick)),
];

/** The metrics that a table with these options may show. */
export function candidateMetrics({ metrics, extraMetrics = [] }: TableOptions): readonly string[] {
  return metrics ?? [...DEFAULT_METRICS, ...extraMetrics];
}

function titleOf(samples: readonly Sample[], key: ResultTable['key'], axes: readonly string[]): string {
  const tasks = distinct(samples, ({ task }) => task);
  return [
    key.grid,
    tasks.length === 1 ? tasks[0] : `mean of ${tasks.length} tasks`,
    typeof key.robots === 'number' && amount(key.robots, 'robot'),
    ...axes.filter((axis) => (key[axis] ?? null) !== null).map((axis) => formatSetting(axis, key[axis])),
    amount(distinct(samples, ({ seed }) => seed).length, 'seed'),
    distinct(samples, plannerLabel).join(' and '),
  ]
    .filter(Boolean)
    .join(', ');
}

function tablesOfGrid(grid: readonly Sample[], options: TableOptions): ResultTable[] {
  const axes = axisNames(grid);
  const hasOnePattern = groupSamples(grid, ['pattern']).length === 1;
  const compare = options.compare ?? (hasOnePattern && axes[0] ? axes[0] : 'pattern');
  const byTask = options.byTask ?? distinct(grid, ({ task }) => task).length <= MAX_SEPARATE_TASKS;
  // A swept model or variant already tells planners apart, and must not split the rows that compare them.
  const planner = axes.includes(compare) ? [] : ['planner'];
  const conditions = ['grid', 'env', ...(byTask ? ['task'] : []), 'robots', ...planner, ...axes, 'pattern'].filter(
    (dimension) => dimension !== compare,
  );
  const titled = compare === 'pattern' ? axes : [...axes, 'pattern'];
  return groupSamples(grid, conditions).map(({ key, samples }) => {
    const metrics =
      options.metrics ??
      candidateMetrics(options).filter((metric) => samples.some((one) => metricOf(one, metric) !== null));
    const perMetric = <Value>(compute: (metric: string) => Value): Record<string, Value> =>
      Object.fromEntries(metrics.map((metric) => [metric, compute(metric)]));
    const contestants = groupSamples(samples, [compare]).map((group) => {
      const value = group.key[compare];
      return { name: typeof value === 'string' ? value : JSON.stringify(value), samples: group.samples };
    });
    const baseline = contestants.find(({ name }) => name.toLowerCase() === options.baseline?.toLowerCase());
    return {
      title: titleOf(samples, key, titled),
      key,
      compare,
      baseline: baseline?.name,
      spread: options.spread ?? 'interval',
      metrics,
      rows: contestants.map(({ name, samples: own }) => ({
        name,
        ...countEnds(own),
        summaries: perMetric((metric) => summarize(own, metric)),
        ratios:
          baseline && baseline.name !== name
            ? perMetric((metric) => ratioOfSums(own, baseline.samples, metric))
            : undefined,
      })),
      rankings: perMetric((metric) => {
        const better = options.better?.[metric] ?? metricStyle(metric).better;
        return better ? rank(contestants, metric, better) : null;
      }),
    };
  });
}

/** One table for each set of conditions. `gridOptions` replaces `options`, key by key, for a named grid. */
export function buildTables(
  samples: readonly Sample[],
  options: TableOptions = {},
  gridOptions: Readonly<Record<string, TableOptions>> = {},
): ResultTable[] {
  return groupSamples(samples, ['grid']).flatMap((grid) =>
    tablesOfGrid(grid.samples, { ...options, ...gridOptions[String(grid.key.grid)] }),
  );
}
