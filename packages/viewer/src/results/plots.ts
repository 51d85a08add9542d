import * as Plot from '@observablehq/plot';
import { formatNumber, metricStyle } from '@teamgraph/statistics';
import { range } from 'd3-array';
import type { Palette } from '../page/palette.ts';
import { capitalised } from '../wording.ts';
import { type SeriesStyle, textWidth } from './sheet.ts';
import { distinct, type Point } from './studies.ts';

export interface Look {
  readonly palette: Palette;
  styleOf(series: string): SeriesStyle;
}

/** A mean of one measure against a mean of another. */
export interface Pair {
  readonly x: Point;
  readonly y: Point;
}

export interface Difference extends Point {
  readonly isSupported: boolean;
}

/** Team sizes that span more than this factor go on a logarithmic axis, and so do values that span its square. */
const WIDE_SPAN = 10;
const MAX_LABEL_WIDTH = 190;
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const tickFormat = (value: number): string => (Math.abs(value) >= 10_000 ? compact.format(value) : formatNumber(value));
const frame = { marginTop: 24, marginRight: 16, marginBottom: 36, marginLeft: 44 };

function valueScale(metric: string, points: readonly Point[], mayBeLog = false): Plot.ScaleOptions {
  const label = capitalised(metricStyle(metric).description);
  const ends = points.flatMap(({ mean, low = mean, high = mean }) => [low, high]);
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const common = { label, labelArrow: 'none', grid: true, tickSize: 0, ticks: 5 } as const;
  if (metric === 'completionRate') return { ...common, domain: [0, 1], clamp: true, tickFormat };
  const leastPositive = Math.min(...ends.filter((end) => end > 0));
  if (mayBeLog && least >= 0 && most / Math.max(1, leastPositive) > WIDE_SPAN ** 2) {
    // A symmetric log has a place for 0, which some patterns reach.
    const powers = range(Math.max(0, Math.floor(Math.log10(leastPositive))), Math.log10(most) + 1).map(
      (power) => 10 ** power,
    );
    const ticks = least < 1 ? [0, ...powers.filter((power) => power > 1)] : powers;
    return {
      ...common,
      label: `${label}, log scale`,
      type: 'symlog',
      domain: [ticks[0], ticks.at(-1)],
      ticks,
      tickFormat,
    };
  }
  return { ...common, domain: [Math.min(0, least), Math.max(0, most) || (least < 0 ? 0 : 1)], nice: 5, tickFormat };
}

function tooltip({ series, robots, mean, low, high }: Point): string {
  const interval = low === undefined ? '' : ` [${formatNumber(low)}, ${formatNumber(high)}]`;
  return `${series}${robots === null ? '' : `, ${robots} robots`}: ${formatNumber(mean)}${interval}`;
}

function bySeries<Item>(
  items: readonly Item[],
  seriesOf: (item: Item) => string,
  look: Look,
  draw: (own: Item[], style: SeriesStyle, offset: number) => Plot.Markish[],
): Plot.Markish[] {
  const names = distinct(items.map(seriesOf));
  return names.flatMap((name, index) =>
    draw(
      items.filter((item) => seriesOf(item) === name),
      look.styleOf(name),
      index - (names.length - 1) / 2,
    ),
  );
}

/** Hollow where `isHollow` says so. */
function dotOptions<Item>(
  { colour, symbol }: SeriesStyle,
  { palette }: Look,
  isHollow: (item: Item) => boolean | undefined,
): Plot.DotOptions {
  return {
    symbol,
    r: 3.6,
    stroke: colour,
    strokeWidth: 1.4,
    fill: (item: Item) => (isHollow(item) ? palette.panel : colour),
  };
}

const isLimited = (point: Point): boolean | undefined => point.isLimited;
const seriesOf = ({ series }: Point): string => series;
const hasInterval = ({ low }: Point): boolean => low !== undefined;

export function againstTeamSize(
  metric: string,
  points: readonly Point[],
  sizes: readonly number[],
  look: Look,
): Plot.PlotOptions {
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
  const isLog = most / least > WIDE_SPAN;
  return {
    ...frame,
    x: {
      label: `Robots${isLog ? ', log scale' : ''}`,
      labelAnchor: 'center',
      labelArrow: 'none',
      // As good as `log`, on which Plot leaves sizes such as 9 and 90 unlabelled.
      type: isLog ? 'symlog' : 'linear',
      constant: 0.001,
      domain: [least, most],
      ticks: sizes,
      tickFormat: 'd',
      inset: 18,
    },
    y: valueScale(metric, points, isLog),
    marks: bySeries(points, seriesOf, look, (own, style, offset) => {
      // Side by side by a few pixels, so that equal means all show.
      const shared = { x: 'robots', dx: offset * 3.5, stroke: style.colour };
      return [
        Plot.line(own, { ...shared, y: 'mean', strokeWidth: 1.8 }),
        Plot.ruleX(own.filter(hasInterval), { ...shared, y1: 'low', y2: 'high', strokeWidth: 1.3 }),
        Plot.dot(own, { ...shared, y: 'mean', title: tooltip, ...dotOptions(style, look, isLimited) }),
      ];
    }),
  };
}

function rowAxis(names: readonly string[]): Plot.PlotOptions {
  const marginLeft = Math.min(MAX_LABEL_WIDTH, Math.max(...names.map((name) => textWidth(name))) + 16);
  const most = Math.floor((MAX_LABEL_WIDTH - 16) / textWidth(' '));
  const shortened = (name: string): string => (name.length > most ? `…${name.slice(1 - most)}` : name);
  return {
    ...frame,
    marginTop: 4,
    marginLeft,
    y: { domain: names, label: null, tickSize: 0, padding: 0.6, type: 'point', tickFormat: shortened },
  };
}

function rowMarks<Item extends Point>(
  points: readonly Item[],
  look: Look,
  isHollow: (item: Item) => boolean | undefined,
  fx?: string,
): Plot.Markish[] {
  return bySeries(points, seriesOf, look, (own, style) => [
    Plot.ruleY(own.filter(hasInterval), {
      y: 'series',
      x1: 'low',
      x2: 'high',
      fx,
      stroke: style.colour,
      strokeWidth: 1.8,
    }),
    Plot.dot(own, {
      y: 'series',
      x: 'mean',
      fx,
      title: tooltip,
      ...dotOptions({ ...style, symbol: 'circle' }, look, isHollow),
    }),
    Plot.text(own, {
      y: 'series',
      x: 'mean',
      fx,
      dy: -10,
      fontSize: 10,
      fill: look.palette.muted,
      stroke: look.palette.panel,
      strokeWidth: 3,
      text: ({ mean }: Point) => tickFormat(mean),
    }),
  ]);
}

/** For a single team size: a row for each name. A plot to the right of another shares that one's labels. */
export function inRows(
  metric: string,
  points: readonly Point[],
  names: readonly string[],
  isFirst: boolean,
  look: Look,
): Plot.PlotOptions {
  const rows = rowAxis(names);
  return {
    ...rows,
    ...(!isFirst && { marginLeft: 30, y: { ...rows.y, axis: null } }),
    x: { ...valueScale(metric, points), labelAnchor: 'center' },
    marks: rowMarks(points, look, isLimited),
  };
}

export function differences(label: string, points: readonly Difference[], look: Look): Plot.PlotOptions {
  return {
    ...rowAxis(distinct(points.map(seriesOf))),
    marginTop: 24,
    x: { ...valueScale('', points), label, labelAnchor: 'center', ticks: 3, inset: 18 },
    fx: { label: null, tickFormat: (robots: number) => `${robots} robots`, padding: 0.06, axis: 'top' },
    marks: [
      Plot.frame({ stroke: look.palette.line }),
      Plot.ruleX([0], { stroke: look.palette.ink }),
      ...rowMarks(points, look, ({ isSupported }) => !isSupported, 'robots'),
    ],
  };
}

export function scatter(xMetric: string, yMetric: string, pairs: readonly Pair[], look: Look): Plot.PlotOptions {
  const sizes = distinct(pairs.map(({ x }) => x.robots));
  const radiusOf = ({ x }: Pair): number =>
    sizes.length > 1 ? 2.6 + (3 * sizes.indexOf(x.robots)) / (sizes.length - 1) : 4;
  const at = { x: ({ x }: Pair) => x.mean, y: ({ y }: Pair) => y.mean };
  const ys = pairs.map(({ y }) => y);
  // Completion rates crowd near the top, and here the axis need not start at zero.
  const floor = Math.max(0, Math.floor(Math.min(...ys.map(({ mean, low = mean }) => low)) * 10 - 0.5) / 10);
  return {
    ...frame,
    x: {
      ...valueScale(
        xMetric,
        pairs.map(({ x }) => x),
        true,
      ),
      labelAnchor: 'center',
    },
    y: { ...valueScale(yMetric, ys), domain: [floor, 1], insetTop: 8 },
    r: { type: 'identity' },
    marks: bySeries(
      pairs,
      ({ x }) => x.series,
      look,
      (own, style) => {
        const whisker = { stroke: style.colour, strokeOpacity: 0.45 };
        return [
          Plot.line(own, { ...at, stroke: style.colour, strokeWidth: 1.2, strokeDasharray: '3 3' }),
          Plot.ruleX(own, { ...whisker, x: at.x, y1: ({ y }: Pair) => y.low, y2: ({ y }: Pair) => y.high }),
          Plot.ruleY(own, { ...whisker, y: at.y, x1: ({ x }: Pair) => x.low, x2: ({ x }: Pair) => x.high }),
          Plot.dot(own, {
            ...at,
            title: ({ x, y }: Pair) => `${tooltip(y)}\n${tooltip(x)}`,
            ...dotOptions(style, look, ({ y }: Pair) => y.isLimited),
            r: radiusOf,
          }),
        ];
      },
    ),
  };
}
