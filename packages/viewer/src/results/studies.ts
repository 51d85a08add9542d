import {
  buildTables,
  candidateMetrics,
  dimensionOf,
  formatSetting,
  groupSamples,
  plannerLabel,
  type ResultTable,
  type Sample,
} from '@teamgraph/statistics';
import type { Manifest } from '@teamgraph/sweeps';
import { mean } from 'simple-statistics';
import { amount } from '../wording.ts';
import type { PublishedRow, PublishedTable } from './published.ts';

/** All that a report is made from. */
export interface ReportData {
  readonly name: string;
  readonly manifest?: Manifest;
  readonly samples: readonly Sample[];
  readonly published: readonly PublishedTable[];
}

/** The tables of one set of conditions, one for each team size. */
export interface Study {
  /** The same whichever task is chosen. */
  readonly id: string;
  /** What tells it from the report's other studies. Empty if there are none. */
  readonly name: string;
  /** The tasks and seeds, in words. */
  readonly scope: string;
  readonly planner: string;
  readonly tasks: readonly string[];
  /** The rows' names: patterns, or the values of a swept setting. */
  readonly series: readonly string[];
  /** Those that the experiment names for its table come first. */
  readonly metrics: readonly string[];
  readonly hasNamedMetrics: boolean;
  /** The smallest team first. */
  readonly tables: readonly ResultTable[];
  readonly published?: PublishedTable;
}

/** One mean in a figure. */
export interface Point {
  readonly series: string;
  readonly robots: number | null;
  readonly mean: number;
  readonly low?: number;
  readonly high?: number;
  /** Some of its episodes were ended by a limit. */
  readonly isLimited?: boolean;
}

export const distinct = <Value>(values: readonly Value[]): Value[] => [...new Set(values)];
export const robotsOf = ({ key }: ResultTable): number => Number(key.robots);

function scopeOf(tasks: readonly string[], samples: readonly Sample[]): string {
  const seeds = amount(distinct(samples.map(({ seed }) => seed)).length, 'seed');
  if (tasks.length === 1) return `${tasks[0]}, ${seeds}`;
  const isShared = groupSamples(samples, ['robots']).every(
    (team) => distinct(team.samples.map(({ task }) => task)).length === tasks.length,
  );
  return `${isShared ? `mean of ${tasks.length} tasks` : 'tasks that differ by team size'}, ${seeds}`;
}

/** Every mean is over all the tasks, or of the one that is named. */
export function studiesOf({ manifest, samples: all, published }: ReportData, task?: string): Study[] {
  const samples = task === undefined ? all : all.filter((sample) => sample.task === task);
  const { table = {}, gridTables = {} } = manifest ?? {};
  // A report has room for every measure, whichever columns the terminal's table was cut down to.
  const extraMetrics = distinct([
    'totalTokens',
    ...[table, ...Object.values(gridTables)].flatMap((one) => candidateMetrics(one)),
  ]);
  const metricsOf = <Options>(options: Options): Options => ({
    ...options,
    metrics: undefined,
    extraMetrics: extraMetrics.filter((metric) => !candidateMetrics({}).includes(metric)),
    byTask: false,
  });
  const grids = Object.fromEntries(Object.entries(gridTables).map(([grid, options]) => [grid, metricsOf(options)]));
  const groups = new Map<string, ResultTable[]>();
  for (const one of buildTables(samples, metricsOf(table), grids)) {
    const id = JSON.stringify({ ...one.key, robots: undefined });
    groups.set(id, [...(groups.get(id) ?? []), one]);
  }
  const keys = [...groups.keys()].map((id): ResultTable['key'] => JSON.parse(id));
  const isTelling = (dimension: string): boolean =>
    distinct(keys.map((key) => JSON.stringify(key[dimension] ?? null))).length > 1;

  return [...groups.values()].map((tables, index) => {
    const key = keys[index] ?? {};
    const conditions = Object.entries(key);
    const own = samples.filter((sample) =>
      conditions.every(
        ([dimension, value]) => JSON.stringify(dimensionOf(sample, dimension)) === JSON.stringify(value),
      ),
    );
    const tasks = distinct(own.map((sample) => sample.task));
    const bySize = tables.toSorted((a, b) => robotsOf(a) - robotsOf(b));
    const measured = bySize.toReversed().flatMap(({ metrics }) => metrics);
    const named = gridTables[String(key.grid)]?.metrics ?? table.metrics ?? [];
    const paper = published.find(({ grid }) => grid === null || grid === key.grid);
    return {
      id: JSON.stringify(key),
      name: conditions
        .filter(
          ([dimension, value]) => value !== null && isTelling(dimension) && (dimension !== 'env' || key.grid === null),
        )
        .map(([dimension, value]) =>
          ['grid', 'env', 'planner', 'pattern'].includes(dimension) ? value : formatSetting(dimension, value),
        )
        .join(', '),
      scope: scopeOf(tasks, own),
      planner: distinct(own.map(plannerLabel)).join(' and '),
      tasks,
      series: distinct(tables.flatMap(({ rows }) => rows.map(({ name }) => name))),
      metrics: distinct([...named.filter((metric) => measured.includes(metric)), ...measured]),
      hasNamedMetrics: named.length > 0,
      tables: bySize,
      // Figures with no team size have no place on an axis of team sizes.
      published: tables.length > 1 && paper?.rows[0]?.robots === null ? undefined : paper,
    };
  });
}

export function ownPoints({ tables }: Study, metric: string): Point[] {
  return tables.flatMap((table) =>
    table.rows.flatMap(({ name, summaries, limited }) => {
      const { mean: value = null, interval } = summaries[metric] ?? {};
      return value === null
        ? []
        : [{ series: name, robots: robotsOf(table), mean: value, ...interval, isLimited: limited > 0 }];
    }),
  );
}

/** The paper's means over the same tasks. One that lacks any of the tasks is left out. */
export function publishedPoints({ published, tasks, series, tables }: Study, metric: string): Point[] {
  const sizes = tables.map(robotsOf);
  const placeOf = ({ pattern }: PublishedRow): number =>
    series.includes(pattern) ? series.indexOf(pattern) : series.length;
  const rows = (published?.rows ?? [])
    .toSorted((a, b) => placeOf(a) - placeOf(b))
    .filter(
      ({ task, robots, means }) =>
        metric in means && (robots === null || sizes.includes(robots)) && (task === null || tasks.includes(task)),
    );
  return distinct(rows.map(({ pattern, robots }) => JSON.stringify([pattern, robots]))).flatMap((id) => {
    const alike = rows.filter(({ pattern, robots }) => JSON.stringify([pattern, robots]) === id);
    const [first] = alike;
    if (!first || (first.task !== null && alike.length < tasks.length)) return [];
    const value = mean(alike.map(({ means }) => means[metric] as number));
    const deviation = alike.length === 1 ? first.standardDeviations[metric] : undefined;
    const spread = deviation !== undefined && { low: value - deviation, high: value + deviation };
    return [{ series: first.pattern, robots: first.robots, mean: value, ...spread }];
  });
}
