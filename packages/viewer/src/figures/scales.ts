import type * as Plot from '@observablehq/plot';
import { formatNumber } from '@teamgraph/statistics';
import { max, min, nice, range, ticks } from 'd3-array';
import type { Point } from '../results/points.ts';
import { FONT_SIZE, textWidth } from './text-width.ts';

/** Values that span more than this factor go on a logarithmic axis. */
const WIDE_SPAN = { swept: 10, measured: 100 };
const LABEL_GAP = 8;
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

export const tickText = (value: number): string =>
  (Math.abs(value) >= 10_000 ? compact.format(value) : formatNumber(value)).replace(/^-/, '−');

export interface Scale {
  readonly domain: readonly [number, number];
  /** The most wanted first, since those that would collide are dropped. */
  readonly ticks: readonly number[];
  /** For a logarithmic axis, the size under which it turns linear, so that it has a place for 0 and for both signs. */
  readonly logConstant?: number;
}

/** A scale that holds 0 and every point with its interval. `isShare` fixes it from 0 to 1. */
export function valueScale(points: readonly Point[], isShare = false): Scale {
  if (isShare) return { domain: [0, 1], ticks: [0, 1, 0.5, 0.25, 0.75] };
  const ends = points.flatMap(({ mean, low = mean, high = mean }) => [low, high]);
  const [least, most] = [Math.min(0, min(ends) ?? 0), Math.max(0, max(ends) ?? 0)];
  const sizes = points.map(({ mean }) => Math.abs(mean)).filter((size) => size > 1e-9);
  const smallest = Math.max(1, min(sizes) ?? 1);
  if ((max(sizes) ?? 0) / smallest <= WIDE_SPAN.measured) {
    const domain = nice(least, most === least ? 1 : most, 5);
    return {
      domain,
      ticks: [0, ...ticks(...domain, 2), ...ticks(...domain, 5)].filter((tick) => ticks(...domain, 5).includes(tick)),
    };
  }
  const firstPower = Math.floor(Math.log10(smallest));
  const powersTo = (end: number): number[] =>
    end > 0 ? range(firstPower, Math.max(firstPower, Math.log10(end)) + 1).map((power) => 10 ** power) : [];
  const [below, above] = [powersTo(-least).map((power) => -power), powersTo(most)];
  return {
    domain: [below.at(-1) ?? 0, above.at(-1) ?? 0],
    ticks: [0, ...below.toReversed(), ...above.toReversed()],
    logConstant: 10 ** firstPower,
  };
}

/** A scale with a tick at each value that was swept. They are in rising order. */
export function sweptScale(values: readonly number[]): Scale {
  const [least = 0, most = 0] = [values[0], values.at(-1)];
  const smallest = values.find((value) => value > 0) ?? 1;
  const gaps = values.slice(1).map((value, index) => value - (values[index] ?? 0));
  const isLog = least >= 0 && most / smallest > WIDE_SPAN.swept && (max(gaps) ?? 0) > 4 * (min(gaps) ?? 0);
  const logConstant = isLog ? smallest / (least > 0 ? 1000 : 2) : undefined;
  return { domain: [least, most], ticks: [least, most, ...values], logConstant };
}

/** A value's place along a scale, in units that are even on the page. */
export const warped = ({ logConstant }: Scale, value: number): number =>
  logConstant ? Math.sign(value) * Math.log1p(Math.abs(value) / logConstant) : value;

export const unwarped = ({ logConstant }: Scale, place: number): number =>
  logConstant ? Math.sign(place) * Math.expm1(Math.abs(place)) * logConstant : place;

/** For shares that crowd near 1, where the axis need not start at 0. */
export function upperScale(points: readonly Point[]): Scale {
  const floor = Math.max(0, Math.floor((min(points, ({ mean, low = mean }) => low) ?? 0) * 10 - 0.5) / 10);
  return { domain: [floor, 1], ticks: ticks(floor, 1, 5) };
}

/** The scale for Plot, with as many of its ticks as can be read along this many pixels. */
export function plotScale(scale: Scale, pixels: number, axis: 'x' | 'y'): Plot.ScaleOptions {
  const { domain, ticks: wanted, logConstant } = scale;
  const warp = (value: number): number => warped(scale, value);
  const pixelsPerUnit = pixels / (warp(domain[1]) - warp(domain[0]));
  const sizeOf = (tick: number): number => (axis === 'x' ? textWidth(tickText(tick)) : FONT_SIZE) + LABEL_GAP;
  const kept: number[] = [];
  for (const tick of new Set(wanted)) {
    const isClearOf = (other: number): boolean =>
      Math.abs(warp(tick) - warp(other)) * pixelsPerUnit >= (sizeOf(tick) + sizeOf(other)) / 2;
    if (kept.every(isClearOf)) kept.push(tick);
  }
  return {
    ...(logConstant && { type: 'symlog', constant: logConstant }),
    ...{ domain, clamp: true, label: null, grid: true, tickSize: 0 },
    // Marks on the bottom line reach below it.
    tickPadding: axis === 'x' ? 9 : 6,
    ticks: kept.sort((a, b) => a - b),
    tickFormat: tickText,
  };
}

export const axisLabel = (label: string, scales: readonly Scale[]): string =>
  `${label}${scales.some(({ logConstant }) => logConstant) ? `, log scale${scales.every(({ logConstant }) => logConstant) ? '' : ' where wide'}` : ''}`;
