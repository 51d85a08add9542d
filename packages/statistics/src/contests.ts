import type { Json } from '@teamgraph/core';
import { amount } from '@teamgraph/core/wording';
import type { Contestant } from './cut-short.ts';
import { withHiddenAxes } from './hidden-axes.ts';
import {
  axisNames,
  distinct,
  formatSetting,
  formatSettings,
  formatValue,
  type Group,
  groupSamples,
  plannerLabel,
  runsOf,
  type Sample,
} from './samples.ts';
import type { TableOptions } from './table-options.ts';

/** The episodes of one table. They differ in nothing but their row, task and seed. */
export interface Contest {
  /** The conditions in words, with who planned. */
  readonly title: string;
  readonly key: Readonly<Record<string, Json>>;
  /** The dimension whose values are the rows. */
  readonly compare: string;
  readonly options: TableOptions;
  readonly contestants: readonly Contestant[];
}

const MAX_SEPARATE_TASKS = 3;
/** Axes whose very purpose is to compare planners. */
export const PLANNER_AXES = ['variant', 'model', 'surrogate'];

/** How many seeds, who planned, and what was changed: the end of every title. */
export function provenanceOf(samples: readonly Sample[], { overrides = {} }: TableOptions): string {
  const changed = formatSettings(overrides);
  const seeds = amount(distinct(samples.map(({ seed }) => seed)).length, 'seed');
  const planners = distinct(runsOf(samples).map(([head]) => plannerLabel(head))).join(' and ');
  return `${seeds}, ${planners}${changed.length > 0 ? `; changed: ${changed.join(', ')}` : ''}`;
}

function titleOf({ key, samples }: Group, named: readonly string[], options: TableOptions): string {
  const tasks = distinct(samples.map(({ task }) => task));
  return [
    key.grid,
    tasks.length === 1 ? tasks[0] : `mean of ${tasks.length} tasks`,
    typeof key.robots === 'number' && amount(key.robots, 'robot'),
    ...named.filter((axis) => (key[axis] ?? null) !== null).map((axis) => formatSetting(axis, key[axis])),
    provenanceOf(samples, options),
  ]
    .filter(Boolean)
    .join(', ');
}

/** Each planner gets a table of its own, unless each row stands for one planner. */
function splitByPlanner(group: Group, compare: string): Group[] {
  const countBy = (...dimensions: string[]): number => groupSamples(group.samples, dimensions).length;
  if (compare === 'planner' || (PLANNER_AXES.includes(compare) && countBy(compare) === countBy(compare, 'planner')))
    return [group];
  return groupSamples(group.samples, ['planner']).map(({ key, samples }) => ({
    key: { ...group.key, ...key },
    samples,
  }));
}

export function contestantsOf(samples: readonly Sample[], compare: string): Contestant[] {
  return groupSamples(samples, [compare]).map((row) => ({ name: formatValue(row.key[compare]), samples: row.samples }));
}

function contestsOfGrid(grid: readonly Sample[], options: TableOptions): Contest[] {
  const axes = axisNames(grid);
  const hasOnePattern = groupSamples(grid, ['pattern']).length === 1;
  const compare = options.compare ?? (hasOnePattern && axes[0] ? axes[0] : 'pattern');
  const byTask = options.byTask ?? groupSamples(grid, ['task']).length <= MAX_SEPARATE_TASKS;
  const conditions = ['grid', 'env', ...(byTask ? ['task'] : []), 'robots', ...axes, 'pattern'];
  return groupSamples(
    grid,
    conditions.filter((dimension) => dimension !== compare),
  )
    .flatMap((group) => splitByPlanner(group, compare))
    .map((group) => ({
      title: titleOf(group, [...axes, 'pattern'], options),
      key: group.key,
      compare,
      options,
      contestants: contestantsOf(group.samples, compare),
    }));
}

/** One contest for each set of conditions. `gridOptions` replaces `options`, key by key, for a named grid. */
export function contestsOf(
  samples: readonly Sample[],
  options: TableOptions = {},
  gridOptions: Readonly<Record<string, TableOptions>> = {},
): Contest[] {
  return groupSamples(withHiddenAxes(samples), ['grid']).flatMap((grid) =>
    contestsOfGrid(grid.samples, { ...options, ...gridOptions[String(grid.key.grid)] }),
  );
}
