import * as Plot from '@observablehq/plot';
import type { Json } from '@teamgraph/core';
import { distinct, formatValue } from '@teamgraph/statistics';
import { max } from 'd3-array';
import type { Crossing, Meeting } from '../results/crossings.ts';
import type { Point } from '../results/points.ts';
import { bySeries, dots, hasInterval, type Look, line, linked, tooltip } from './marks.ts';
import { plotScale, type Scale, tickText, unwarped, warped } from './scales.ts';
import type { Facet } from './sheet.ts';
import { FONT_SIZE, linesOf, textWidth } from './text-width.ts';

/** A facet, but for its heading. */
export type Drawing = Omit<Facet, 'title'>;

const PLOT_HEIGHT = 170;
const INSET = 16;
const MARGINS = { marginTop: 10, marginRight: 10, marginBottom: 23 };
const LINE_HEIGHT = FONT_SIZE + 1;
const MAX_LABEL_WIDTH = 170;
/** With more series than this, bands would hide each other. */
const MAX_BANDS = 6;

const yMargin = ({ ticks }: Scale): number => (max(ticks, (tick) => textWidth(tickText(tick))) ?? 0) + 14;

/** A plot with two scales of numbers. */
function framed(x: Scale, y: Scale, marks: Plot.Markish[]): Drawing {
  return {
    marginLeft: yMargin(y),
    height: PLOT_HEIGHT + MARGINS.marginTop + MARGINS.marginBottom,
    plot: (width) => ({
      ...MARGINS,
      x: { ...plotScale(x, width - MARGINS.marginRight - 2 * INSET, 'x'), inset: INSET },
      y: plotScale(y, PLOT_HEIGHT, 'y'),
      r: { type: 'identity' },
      marks,
    }),
  };
}

function bands(points: readonly Point[], look: Look): Plot.Markish {
  return bySeries(points.filter(hasInterval), look, (own, { colour }) =>
    Plot.areaY(own, { x: 'x', y1: 'low', y2: 'high', fill: colour, fillOpacity: 0.13 }),
  );
}

/** Lines through points, side by side by a few pixels so that equal means all show. */
function linesAndDots(
  points: readonly Point[],
  look: Look,
  x: (point: Point) => unknown,
  hasBars: boolean,
): Plot.Markish {
  const step = Math.min(3.5, 22 / distinct(points.map(({ series }) => series)).length);
  return bySeries(points, look, (own, style, offset) => {
    const place = { x, dx: offset * step };
    return [
      line(own, style, look, { ...place, y: 'mean' }),
      hasBars ? Plot.ruleX(own.filter(hasInterval), { ...place, y1: 'low', y2: 'high', stroke: style.colour }) : null,
      dots(own, style, look, { ...place, y: 'mean' }),
    ];
  });
}

export const hasBands = (points: readonly Point[]): boolean =>
  distinct(points.map(({ series }) => series)).length <= MAX_BANDS;

/** Where the two lines meet as they are drawn. */
function meetingX({ before, after }: Crossing, x: Scale, y: Scale): number {
  const gapAt = ([first, second]: Meeting): number => warped(y, first.mean) - warped(y, second.mean);
  const placeOf = ([first]: Meeting): number => warped(x, Number(first.x));
  const share = gapAt(before) / (gapAt(before) - gapAt(after));
  return unwarped(x, placeOf(before) + share * (placeOf(after) - placeOf(before)));
}

/** A line and a band for each series, with a dashed rule at each crossing. */
export function curves(
  points: readonly Point[],
  x: Scale,
  y: Scale,
  crossings: readonly Crossing[],
  look: Look,
): Drawing {
  const { ink, faint } = look.palette;
  const isBanded = hasBands(points) && points.every(({ evidence }) => evidence);
  return framed(x, y, [
    isBanded ? bands(points, look) : null,
    y.domain[0] < 0 ? Plot.ruleY([0], { stroke: ink }) : null,
    Plot.ruleX(crossings, {
      x: (crossing: Crossing) => meetingX(crossing, x, y),
      stroke: ({ isSupported }: Crossing) => (isSupported ? ink : faint),
      strokeDasharray: '2 3',
    }),
    linesAndDots(points, look, (point) => point.x, !isBanded),
  ]);
}

/** The same along an axis of names. `width` is about what the plot will get. */
export function curvesOverNames(
  points: readonly Point[],
  values: readonly Json[],
  y: Scale,
  width: number,
  look: Look,
): Drawing {
  const names = values.map(formatValue);
  const labelWidth = (width - yMargin(y) - MARGINS.marginRight) / names.length - 4;
  const isUpright = labelWidth < 40;
  const labels = new Map(names.map((name) => [name, linesOf(name, isUpright ? MAX_LABEL_WIDTH : labelWidth)]));
  const extent = max(labels.values(), (lines) =>
    isUpright ? max(lines, (one) => textWidth(one)) : lines.length * LINE_HEIGHT,
  );
  const marginBottom = (extent ?? 0) + 10;
  return {
    marginLeft: yMargin(y),
    height: PLOT_HEIGHT + MARGINS.marginTop + marginBottom,
    plot: () => ({
      ...MARGINS,
      marginBottom,
      x: {
        ...{ type: 'point', domain: names, label: null, tickSize: 0, tickPadding: 6, tickRotate: isUpright ? -90 : 0 },
        tickFormat: (name: string) => labels.get(name)?.join('\n'),
      },
      y: plotScale(y, PLOT_HEIGHT, 'y'),
      marks: [linesAndDots(points, look, (point) => formatValue(point.x), true)],
    }),
  };
}

/** Rows with their whole names at the left. A plot to the right of another shares that one's. */
function inRows(names: readonly string[], isFirst: boolean, look: Look, plot: Drawing['plot']): Drawing {
  const labels = new Map(names.map((name) => [name, linesOf(legendName(name, look), MAX_LABEL_WIDTH)]));
  const rowHeight = (max(labels.values(), ({ length }) => length) ?? 1) * LINE_HEIGHT + 8;
  return {
    marginLeft: isFirst ? (max([...labels.values()].flat(), (one) => textWidth(one)) ?? 0) + 14 : 6,
    height: names.length * rowHeight + 4 + MARGINS.marginBottom,
    plot(width) {
      const options = plot(width);
      const tickFormat = (name: string): string | undefined => labels.get(name)?.join('\n');
      const axis = isFirst ? { label: null, tickSize: 0, tickPadding: 6, tickFormat } : { axis: null };
      return { ...MARGINS, marginTop: 4, ...options, y: { type: 'point', domain: names, ...axis, ...options.y } };
    },
  };
}

export const legendName = (name: string, look: Look): string => (look.isReference(name) ? `${name} (reference)` : name);

const valueText = ({ mean, isCutShort }: Point): string => `${tickText(mean)}${isCutShort ? '†' : ''}`;

/** A row for each name, with its value written in a column of its own, where nothing can cover it. */
export function rows(
  points: readonly Point[],
  names: readonly string[],
  x: Scale,
  isFirst: boolean,
  look: Look,
): Drawing {
  const marginRight = (max(points, (point) => textWidth(valueText(point), 10)) ?? 0) + 20;
  const { ink, muted, line: border } = look.palette;
  return inRows(names, isFirst, look, (width) => ({
    marginRight,
    x: { ...plotScale(x, width - marginRight - 2 * INSET, 'x'), inset: INSET },
    marks: [
      Plot.frame({ stroke: border }),
      x.domain[0] < 0 ? Plot.ruleX([0], { stroke: ink }) : null,
      bySeries(points, look, (own, style) => [
        Plot.ruleY(own.filter(hasInterval), {
          y: 'series',
          x1: 'low',
          x2: 'high',
          stroke: style.colour,
          strokeWidth: 1.8,
        }),
        dots(own, style, look, { y: 'series', x: 'mean' }),
      ]),
      Plot.text(points, {
        y: 'series',
        text: valueText,
        frameAnchor: 'right',
        textAnchor: 'start',
        dx: 4,
        fontSize: 10,
        fill: muted,
      }),
    ],
  }));
}

/** A row for each name and a column for each x, the darker the nearer to `most`. */
export function heatMap(
  points: readonly Point[],
  names: readonly string[],
  most: number,
  isFirst: boolean,
  look: Look,
): Drawing {
  const place = { x: ({ x }: Point) => formatValue(x), y: 'series' };
  const text = ({ mean, isCutShort }: Point): string =>
    `${most <= 1 ? mean.toFixed(2).replace(/^0/, '') : tickText(mean)}${isCutShort ? '†' : ''}`;
  return inRows(names, isFirst, look, () => ({
    marginRight: 0,
    x: { type: 'band', domain: distinct(points.map(place.x)), label: null, tickSize: 0, padding: 0.04 },
    y: { type: 'band', padding: 0.06 },
    opacity: { type: 'identity' },
    marks: [
      Plot.cell(points, {
        ...place,
        fill: look.palette.R,
        fillOpacity: ({ mean }: Point) => 0.04 + (0.6 * mean) / most,
        title: tooltip,
        render: linked(points, look),
      }),
      Plot.text(points, { ...place, text, fontSize: 10, pointerEvents: 'none' }),
    ],
  }));
}

/** A mean of one measure against a mean of another, which is its `cost`. */
export interface PricedPoint extends Point {
  readonly cost: Point;
  readonly radius: number;
}

export function scatter(points: readonly PricedPoint[], x: Scale, y: Scale, look: Look): Drawing {
  const at = { x: ({ cost }: PricedPoint) => cost.mean, y: 'mean' };
  const marks = bySeries(points, look, (own, style) => {
    const whisker = { stroke: style.colour, strokeOpacity: 0.45 };
    return [
      line(own, style, look, { ...at, strokeWidth: 1 }),
      Plot.ruleX(own.filter(hasInterval), { ...whisker, x: at.x, y1: 'low', y2: 'high' }),
      Plot.ruleY(
        own.filter(({ cost }) => hasInterval(cost)),
        { ...whisker, y: 'mean', x1: ({ cost }: PricedPoint) => cost.low, x2: ({ cost }: PricedPoint) => cost.high },
      ),
      dots(own, style, look, {
        ...at,
        r: 'radius',
        title: (point: PricedPoint) => `${tooltip(point)}\n${tooltip(point.cost)}`,
      }),
    ];
  });
  return framed(x, y, marks);
}

/** Lines through many moments, each with its symbol at its end. */
export function timeLines(points: readonly Point[], x: Scale, y: Scale, look: Look): Drawing {
  const marks = bySeries(points, look, (own, style) => [
    line(own, style, look, { x: 'x', y: 'mean' }),
    dots(own.slice(-1), style, look, { x: 'x', y: 'mean' }),
  ]);
  return framed(x, y, [hasBands(points) ? bands(points, look) : null, marks]);
}
