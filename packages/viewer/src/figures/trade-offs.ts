import { betterFor, distinct, formatValue, metricsWithValues } from '@teamgraph/statistics';
import { max, nice, ticks } from 'd3-array';
import type { Chart } from '../results/chart.ts';
import { completionOverTime } from '../results/completion-over-time.ts';
import { meanPoints, type Point } from '../results/points.ts';
import type { Study } from '../results/studies.ts';
import { columnsFor, type Figure, figureOf, labelOf, titleOf } from './figure.ts';
import { meanNotes } from './measures.ts';
import { hasBands, heatMap, type PricedPoint, scatter, timeLines } from './plots.ts';
import { axisLabel, type Scale, upperScale, valueScale } from './scales.ts';

/** The most telling first. */
const COSTS = ['cost', 'totalTokens', 'plannerCalls', 'missionSeconds', 'transmissions', 'bytes'];
/** Panels whose missions differ in length by more than this factor get time axes of their own. */
const SHARED_TIME_SPAN = 4;
const MAX_HEAT_MAP_COLUMNS = 6;

export const costsOf = ({ samples }: Study): string[] => metricsWithValues(samples, COSTS);

/** What was achieved against what it took. Along the chart's x axis the marks of a series grow. */
export function costFigure(
  chart: Chart,
  cost = costsOf(chart.study)[0] ?? '',
  gain = 'completionRate',
): Figure | undefined {
  const { study, x } = chart;
  const places = x?.values.map(formatValue) ?? [];
  const panels = chart.panels.map((panel) => {
    const costs = meanPoints(study, panel, cost);
    const points = meanPoints(study, panel, gain).flatMap((point): PricedPoint[] => {
      const own = costs.find(({ series, where }) => series === point.series && where === point.where);
      const radius = x ? 2.6 + (3 * places.indexOf(formatValue(point.x))) / (places.length - 1) : 4;
      return own ? [{ ...point, cost: own, radius }] : [];
    });
    return { title: panel.title, points };
  });
  const all = panels.flatMap(({ points }) => points);
  if (all.length === 0) return undefined;
  // The teams of a ranking differ too much in their costs to share an axis.
  const xScales = panels.map(({ points }) => valueScale((study.isRanking ? points : all).map((point) => point.cost)));
  const yScale = gain === 'completionRate' ? upperScale(all) : valueScale(all);
  const name = gain === 'completionRate' ? 'Completion' : titleOf(gain, study);
  const side = betterFor(study.options, gain, study.styles) === 'lower' ? 'down' : 'up';
  return figureOf(chart, {
    name: `${name} against ${study.isRanking ? cost : 'cost'}`,
    variant: study.isRanking ? '' : cost,
    title: `${name} against ${titleOf(cost, study).toLowerCase()} (${side} and left is better)`,
    isWide: true,
    legend: chart.series,
    content: (look) => ({
      facets: panels.map(({ title, points }, index) => ({
        title,
        ...scatter(points, xScales[index] as Scale, yScale, look),
      })),
      columns: columnsFor(chart, panels.length),
      xLabel: axisLabel(labelOf(cost, study), xScales),
      yLabel: axisLabel(labelOf(gain, study), [yScale]),
      notes: [x !== undefined && `Marks grow with ${x.name}: ${places.join(', ')}.`, ...meanNotes(all)],
    }),
  });
}

function timeScale(endSeconds: number): Scale {
  const domain = nice(0, endSeconds || 1, 4);
  return { domain, ticks: [0, ...ticks(...domain, 2), ...ticks(...domain, 4)] };
}

/** How much was done by each moment, so that no conclusion hangs on one limit. The chart has no x axis of its own. */
export function timeFigure(chart: Chart): Figure | undefined {
  const panels = chart.panels.map(({ title, cells }) => {
    const points = cells.flatMap(({ contestants, where }) =>
      contestants.flatMap((one) => completionOverTime(one, where)),
    );
    return { title, points, endSeconds: max(points, ({ x }) => Number(x)) ?? 0 };
  });
  const all = panels.flatMap(({ points }) => points);
  if (all.length === 0) return undefined;
  const longest = max(panels, ({ endSeconds }) => endSeconds) ?? 0;
  const isShared = panels.every(({ endSeconds }) => endSeconds * SHARED_TIME_SPAN >= longest);
  return figureOf(chart, {
    name: 'completion against time',
    title: 'Completion against time (up and left is better)',
    isWide: true,
    legend: chart.series,
    content: (look) => ({
      facets: panels.map(({ title, points, endSeconds }) => ({
        title,
        ...timeLines(points, timeScale(isShared ? longest : endSeconds), valueScale([], true), look),
      })),
      columns: columnsFor(chart, panels.length),
      xLabel: 'Mission time (s)',
      yLabel: 'Completion rate so far',
      notes: [
        'A line ends with its last episode.',
        all.some(({ isHollow }) => isHollow) && 'Hollow: it ends where a limit first stopped one.',
        hasBands(all) && all.some(({ low }) => low !== undefined) && 'Bands: 95% intervals over seeds.',
        !isShared && 'Each panel has its own time axis.',
      ],
    }),
  });
}

/** A ranking's measure in each grid and at each team size. The chart is against `robots`, if that varies. */
export function gridFigure(chart: Chart, metric: string, order: readonly string[]): Figure {
  const { study } = chart;
  const grids = distinct(chart.samples.flatMap(({ grid }) => grid ?? []));
  const panels = (grids.length > 0 ? grids : ['']).map((grid) => {
    const cells = chart.panels
      .flatMap((panel) => panel.cells)
      .map((cell) => ({
        x: cell.x ?? chart.samples[0]?.robots ?? null,
        where: [grid, cell.where].filter(Boolean).join(', '),
        contestants: cell.contestants.map(({ name, samples }) => ({
          name,
          samples: samples.filter((one) => (one.grid ?? '') === grid),
        })),
      }));
    return { title: grid, points: meanPoints(study, { title: grid, cells }, metric) };
  });
  const all: Point[] = panels.flatMap(({ points }) => points);
  const most = max(all, ({ mean }) => mean) || 1;
  const columns = Math.min(MAX_HEAT_MAP_COLUMNS, panels.length);
  return figureOf(chart, {
    name: `${metric} by grid`,
    title: `${titleOf(metric, study)} by grid and team size`,
    isWide: true,
    content: (look) => ({
      facets: panels.map(({ title, points }, index) => ({
        title,
        ...heatMap(points, order, most, index % columns === 0, look),
      })),
      columns,
      xLabel: 'Robots',
      notes: [
        'Rows are in the order of the ranking. Darker is higher.',
        all.some(({ isCutShort }) => isCutShort) && '†: some runs failed or are missing.',
      ],
    }),
  });
}
