import type { Json } from '@teamgraph/core';
import {
  axisNames,
  type Contest,
  candidateMetrics,
  contestsOf,
  defaultMetrics,
  distinct,
  formatSettings,
  groupSamples,
  type MetricStyles,
  metricsWithValues,
  PLANNER_AXES,
  runsOf,
  type Sample,
  standingContests,
  stylesOf,
  type TableOptions,
} from '@teamgraph/statistics';
import { amount } from '../wording.ts';
import type { PublishedTable } from './published.ts';
import type { ReportData } from './report-data.ts';

/** Something that varies in a study, and so can be a figure's x axis or its panels. */
export interface Dimension {
  readonly name: string;
  /** Numbers in rising order, and anything else in the experiment's. */
  readonly values: readonly Json[];
  readonly isNumeric: boolean;
  /** An option of some patterns, which the others lack. */
  readonly isOption: boolean;
}

/** Episodes that belong in one set of figures: one grid and one planner, with all that the grid sweeps. */
export interface Study {
  /** What tells it from the report's other studies. Empty if there are none. */
  readonly name: string;
  readonly samples: readonly Sample[];
  readonly options: TableOptions & { readonly compare: string };
  /** It is the ranking over all grids that `rankBy` asks for. */
  readonly isRanking: boolean;
  /** The swept settings, then the team's size. */
  readonly dimensions: readonly Dimension[];
  readonly tasks: readonly string[];
  /** Its tables are one for each task, and a mean over tasks is shown only on request. */
  readonly isByTask: boolean;
  /** Those that the experiment names for its table come first. */
  readonly metrics: readonly string[];
  readonly styles: MetricStyles;
  /** What must be said wherever any of its figures goes. */
  readonly caveats: readonly string[];
  readonly published?: PublishedTable;
}

export const samplesOf = ({ contestants }: Pick<Contest, 'contestants'>): Sample[] =>
  contestants.flatMap(({ samples }) => samples);

function dimensionWith(name: string, found: readonly Json[], isOption = false): Dimension {
  const values = [...new Map(found.map((value) => [JSON.stringify(value), value])).values()];
  const isNumeric = values.every((value) => typeof value === 'number');
  return { name, values: isNumeric ? values.toSorted((a, b) => Number(a) - Number(b)) : values, isNumeric, isOption };
}

export function dimensionIn(samples: readonly Sample[], name: string): Dimension {
  return dimensionWith(
    name,
    groupSamples(samples, [name]).map(({ key }) => key[name] ?? null),
  );
}

function dimensionsOf(samples: readonly Sample[]): Dimension[] {
  const heads = runsOf(samples).map(([head]) => head);
  const options = distinct(heads.flatMap(({ patternAxes = {} }) => Object.keys(patternAxes))).map((name) =>
    dimensionWith(
      name,
      heads.flatMap(({ patternAxes = {} }) => (name in patternAxes ? [patternAxes[name] ?? null] : [])),
      true,
    ),
  );
  const axes = axisNames(heads).filter((name) => !options.some((option) => option.name === name));
  const all = [...axes.map((name) => dimensionIn(heads, name)), ...options, dimensionIn(heads, 'robots')];
  return all.filter(({ values }) => values.length > 1);
}

export function caveatsOf({ manifest, episodes }: ReportData): string[] {
  const { episodes: planned = 0, leftOut = [] } = manifest ?? {};
  return [
    episodes.length < planned &&
      `The sweep is not finished: ${episodes.length} of its ${amount(planned, 'episode')} are here.`,
    leftOut.length > 0 && `${amount(leftOut.length, 'task')} could not be run.`,
  ].filter((caveat) => caveat !== false);
}

/** A report has room for every measure, whichever columns the terminal's table was cut down to. */
function measuresOf(samples: readonly Sample[], options: TableOptions, styles: MetricStyles): string[] {
  const usual = [...defaultMetrics(styles), ...candidateMetrics(options, styles), 'totalTokens'];
  return metricsWithValues(samples, distinct([...(options.metrics ?? []), ...usual]));
}

function studyOf(data: ReportData, name: string, contests: readonly [Contest, ...Contest[]], isRanking = false): Study {
  const [{ key, compare, options }] = contests;
  const samples = contests.flatMap(samplesOf);
  const styles = stylesOf(samples);
  const tasks = distinct(samples.map(({ task }) => task));
  // Where each team size has a task of its own, one task would leave nothing to draw a curve through.
  const tasksBySize = groupSamples(samples, ['robots', 'task']).length / groupSamples(samples, ['robots']).length;
  return {
    name,
    samples,
    options: { ...options, compare, overrides: data.table.overrides },
    isRanking,
    dimensions: isRanking ? dimensionsOf(samples).filter((one) => one.name === 'robots') : dimensionsOf(samples),
    tasks,
    isByTask: 'task' in key && tasks.length > 1 && tasksBySize === tasks.length,
    metrics: isRanking ? [options.rankBy ?? ''] : measuresOf(samples, options, styles),
    styles,
    caveats: caveatsOf(data),
    published: data.published.find(({ grid }) => grid === null || grid === key.grid),
  };
}

type Contests = [Contest, ...Contest[]];

function grouped(contests: readonly Contest[], keyOf: (contest: Contest) => Json[]): [Json[], Contests][] {
  const groups = new Map<string, Contests>();
  for (const contest of contests) {
    const id = JSON.stringify(keyOf(contest));
    const group = groups.get(id);
    if (group) group.push(contest);
    else groups.set(id, [contest]);
  }
  return [...groups].map(([id, group]) => [JSON.parse(id), group]);
}

/** The parts of each key that tell it from the others, in words. */
function namesOf(keys: readonly Json[][]): string[] {
  const isTelling = (part: number): boolean => distinct(keys.map((key) => key[part])).length > 1;
  return keys.map((key) => key.filter((value, part) => value !== null && isTelling(part)).join(', '));
}

function rankingsOf(data: ReportData): Study[] {
  const bySize = standingContests(data.episodes, data.table).filter(({ key }) => key.robots !== null);
  const groups = grouped(bySize, ({ key: { robots: _, planner = null, ...axes } }) => [
    planner,
    formatSettings(axes).join(', '),
  ]);
  const names = namesOf(groups.map(([key]) => key));
  return groups.map(([, contests], index) =>
    studyOf(data, ['ranking', names[index]].filter(Boolean).join(', '), contests, true),
  );
}

/** Any ranking comes first. */
export function studiesOf(data: ReportData): Study[] {
  const grids = grouped(contestsOf(data.episodes, data.table, data.gridTables), ({ key }) => [
    key.grid ?? null,
    key.env ?? null,
  ]);
  const groups = grids.flatMap(([[grid = null, env = null], contests]) => {
    const samples = contests.flatMap(samplesOf);
    const countBy = (...dimensions: string[]): number => groupSamples(samples, dimensions).length;
    // An axis such as `variant` may stand for the planner, and is then not cut into pieces.
    const isNamed = PLANNER_AXES.some((axis) => countBy(axis) > 1 && countBy(axis) === countBy(axis, 'planner'));
    const isOneOfSeveral = grids.filter(([[other]]) => other === grid).length > 1;
    return grouped(contests, ({ key }) => [grid, isOneOfSeveral ? env : null, isNamed ? null : (key.planner ?? null)]);
  });
  const names = namesOf(groups.map(([key]) => key));
  return [...rankingsOf(data), ...groups.map(([, contests], index) => studyOf(data, names[index] ?? '', contests))];
}

/** The study's tables as the terminal prints them, or for one task, or for the mean of tasks that it prints apart. */
export function contestsIn({ samples, options, isRanking, isByTask }: Study, task: string | undefined): Contest[] {
  if (isRanking) return standingContests(samples, options);
  const own = task === undefined ? samples : samples.filter((sample) => sample.task === task);
  return contestsOf(own, isByTask ? { ...options, byTask: false } : options);
}
