import type { Json } from '@teamgraph/core';
import {
  type Contestant,
  countEnds,
  dimensionOf,
  distinct,
  formatSetting,
  formatValue,
  groupSamples,
  invalidText,
  provenanceOf,
  runsOf,
  type Sample,
} from '@teamgraph/statistics';
import { amount, someOf } from '../wording.ts';
import { type Dimension, dimensionIn, type Study } from './studies.ts';

/** What the reader has chosen. */
export interface Choice {
  /** The mean of all tasks when left out. */
  readonly task?: string;
  /** The x axis. */
  readonly against?: string;
  /** The values of the dimensions for which the panels have no room. */
  readonly at?: Readonly<Record<string, Json>>;
}

/** Episodes that can be compared, at one place on the x axis of one panel. */
export interface Cell {
  readonly x: Json;
  /** In words. */
  readonly where: string;
  readonly contestants: readonly Contestant[];
}

export interface Panel {
  readonly title: string;
  readonly cells: readonly Cell[];
}

/** A study's episodes, sorted into the panels, places and series of a figure. */
export interface Chart {
  readonly study: Study;
  readonly samples: readonly Sample[];
  readonly x?: Dimension;
  readonly series: readonly string[];
  readonly panels: readonly Panel[];
  /** Where the panels span several dimensions, how many values the last has. */
  readonly panelsPerRow?: number;
  /** Every condition that the panels, the x axis and the series leave unsaid. */
  readonly subtitle: string;
  readonly caveats: readonly string[];
  /** What a saved figure's name says of the choice. */
  readonly slug: string;
}

const MAX_PANELS = 12;
const SELF_EXPLAINING = ['pattern', 'planner', 'variant', 'task'];

/** `9 robots`, `messageLoss=0.2`, `shape`. */
export function conditionText(dimension: string, value: Json | undefined): string {
  if (dimension === 'robots') return amount(Number(value), 'robot');
  return SELF_EXPLAINING.includes(dimension) ? formatValue(value) : formatSetting(dimension, value);
}

/** What can be on the x axis, the default first: a swept number, another swept setting, or the team's size. */
export function axesOf({ dimensions, options, samples, tasks, isRanking }: Study, task?: string): Dimension[] {
  const orderOf = ({ name, isNumeric, isOption }: Dimension): number =>
    name === 'robots' ? 2 : isNumeric ? 0 : name === options.compare || isOption ? 3 : 1;
  const byTask = tasks.length > 1 && task === undefined && !isRanking ? [dimensionIn(samples, 'task')] : [];
  return [...dimensions.toSorted((a, b) => orderOf(a) - orderOf(b)), ...byTask];
}

/** Names, which have no order, are easier to read as rows than along an axis. */
export function defaultAxis(study: Study): string | undefined {
  const [first] = axesOf(study).filter(({ name }) => name !== 'task');
  return first && (first.isNumeric || (first.name !== study.options.compare && !first.isOption))
    ? first.name
    : undefined;
}

/** Turns a pattern's option into an axis. A pattern without it stands at every value, and so makes a level line. */
function withOptionAsAxis(samples: readonly Sample[], { name, values }: Dimension): Sample[] {
  const runs = runsOf(samples);
  const swept = runs.flatMap(([{ pattern, patternAxes = {} }]) => (name in patternAxes ? pattern : []));
  return runs.flatMap((run) => {
    const [head] = run;
    const { [name]: own, ...patternAxes } = head.patternAxes ?? {};
    const pattern = own === undefined && swept.includes(head.pattern) ? `${head.pattern} (default)` : head.pattern;
    return (own === undefined ? values : [own]).flatMap((value) => {
      const shelves = { pattern, patternAxes, axes: { ...head.axes, [name]: value } };
      return run.map((sample) => ({ ...sample, ...shelves }));
    });
  });
}

function scopeOf(samples: readonly Sample[], { isRanking }: Study): string {
  if (isRanking) return `mean over ${amount(groupSamples(samples, ['grid']).length, 'grid')}`;
  const tasks = distinct(samples.map(({ task }) => task));
  if (tasks.length === 1) return String(tasks[0]);
  const isShared =
    groupSamples(samples, ['robots', 'task']).length === tasks.length * groupSamples(samples, ['robots']).length;
  return isShared ? `mean of ${tasks.length} tasks` : 'tasks that differ by team size';
}

function caveatsOf(samples: readonly Sample[], seriesBy: string): string[] {
  const { failed } = countEnds(samples);
  const invalid = groupSamples(samples, [seriesBy]).flatMap(({ key, samples: own }) => {
    const text = invalidText(countEnds(own));
    return text ? `${conditionText(seriesBy, key[seriesBy])} ${text}` : [];
  });
  return [
    failed > 0 && `${amount(failed, 'failed episode')} left out.`,
    invalid.length > 0 && `Decisions: ${someOf(invalid, 12)}.`,
  ].filter((caveat) => caveat !== false);
}

/** The dimensions that become panels, and the value at which each of the others is held. */
function fitPanels(dimensions: readonly Dimension[], at: Choice['at'] = {}): [Dimension[], [string, Json][]] {
  const shown: Dimension[] = [];
  const held: [string, Json][] = [];
  for (const dimension of dimensions) {
    const { name, values } = dimension;
    if (shown.reduce((count, one) => count * one.values.length, values.length) <= MAX_PANELS) shown.push(dimension);
    else held.push([name, at[name] ?? (name === 'robots' ? values.at(-1) : values[0]) ?? null]);
  }
  return [shown, held];
}

export function chartOf(study: Study, { task, against, at }: Choice = {}): Chart {
  const { compare } = study.options;
  const x = axesOf(study, task).find(({ name }) => name === against);
  const ofTask = task === undefined ? study.samples : study.samples.filter((sample) => sample.task === task);
  const all = x?.isOption ? withOptionAsAxis(ofTask, x) : ofTask;
  const seriesBy = compare === x?.name ? 'pattern' : compare;
  const conditions = distinct([
    ...study.dimensions.flatMap(({ name, isOption }) => (isOption ? [] : name)),
    'robots',
    'pattern',
  ])
    .filter((name) => name !== x?.name && name !== seriesBy)
    .map((name) => dimensionIn(all, name));
  const [shown, held] = fitPanels(
    conditions.filter(({ values }) => values.length > 1),
    at,
  );
  const isHeld = ([head]: readonly [Sample, ...Sample[]]): boolean =>
    held.every(([name, value]) => formatValue(dimensionOf(head, name)) === formatValue(value));
  const samples = held.length === 0 ? all : runsOf(all).filter(isHeld).flat();
  const placeOf = ({ name, values }: Dimension, key: Readonly<Record<string, Json>>): number =>
    values.map(formatValue).indexOf(formatValue(key[name]));
  const inOrder = (own: readonly Sample[], dimensions: readonly Dimension[]): ReturnType<typeof groupSamples> =>
    groupSamples(
      own,
      dimensions.map(({ name }) => name),
    ).sort((a, b) => dimensions.map((one) => placeOf(one, a.key) - placeOf(one, b.key)).find(Boolean) ?? 0);
  const textsOf = (key: object): string[] => Object.entries(key).map(([name, value]) => conditionText(name, value));
  const contestantsIn = (own: readonly Sample[]): Contestant[] =>
    groupSamples(own, [seriesBy]).map((one) => ({
      name: conditionText(seriesBy, one.key[seriesBy]),
      samples: one.samples,
    }));
  const constant = conditions.flatMap(({ name, values }) =>
    values.length === 1 ? conditionText(name, values[0]) : [],
  );
  const heldTexts = textsOf(Object.fromEntries(held));
  return {
    study,
    samples,
    x,
    series: contestantsIn(samples).map(({ name }) => name),
    panels: inOrder(samples, shown).map((panel) => ({
      title: textsOf(panel.key).join(', '),
      cells: inOrder(panel.samples, x ? [x] : []).map((cell) => ({
        x: x ? (cell.key[x.name] ?? null) : null,
        where: textsOf({ ...panel.key, ...cell.key }).join(', '),
        contestants: contestantsIn(cell.samples),
      })),
    })),
    panelsPerRow: shown.length > 1 ? shown.at(-1)?.values.length : undefined,
    subtitle: [
      study.name,
      ...constant,
      ...heldTexts,
      x?.name !== 'task' && scopeOf(samples, study),
      provenanceOf(samples, study.options),
    ]
      .filter(Boolean)
      .join(', '),
    caveats: [...study.caveats, ...caveatsOf(samples, seriesBy)],
    slug: [study.name, task, ...heldTexts].filter(Boolean).join(' '),
  };
}
