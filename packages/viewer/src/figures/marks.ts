import * as Plot from '@observablehq/plot';
import { distinct, formatNumber } from '@teamgraph/statistics';
import type { Point } from '../results/points.ts';
import type { SeriesStyle } from './series-styles.ts';
import type { Medium } from './sheet.ts';

export interface Look extends Medium {
  styleOf(series: string): SeriesStyle;
  /** It is shown for scale, and is no rival. */
  isReference(series: string): boolean;
}

export const hasInterval = ({ low }: Point): boolean => low !== undefined;

export function tooltip({ series, where, mean, low, high }: Point): string {
  const interval = low === high ? '' : ` [${formatNumber(low)}, ${formatNumber(high)}]`;
  return `${series}${where && `, ${where}`}: ${formatNumber(mean)}${interval}`;
}

/** Draws each series in its style. `offset` counts from the middle one. */
export function bySeries<Item extends Point>(
  points: readonly Item[],
  look: Look,
  draw: (own: Item[], style: SeriesStyle, offset: number) => Plot.Markish,
): Plot.Markish[] {
  const names = distinct(points.map(({ series }) => series));
  return names.map((name, index) =>
    draw(
      points.filter(({ series }) => series === name),
      look.styleOf(name),
      index - (names.length - 1) / 2,
    ),
  );
}

/** Has each element of a mark of these points lead to its episodes. */
export function linked(points: readonly Point[], { link }: Look): Plot.RenderFunction {
  return (index, scales, values, dimensions, context, next) => {
    const group = next?.(index, scales, values, dimensions, context) ?? null;
    for (const [place, mark] of [...(group?.children ?? [])].entries()) {
      const evidence = points[index[place] ?? -1]?.evidence;
      if (evidence) link?.(mark, evidence);
    }
    return group;
  };
}

export function dots(points: readonly Point[], style: SeriesStyle, look: Look, options: Plot.DotOptions): Plot.Markish {
  return Plot.dot(points, {
    ...{ symbol: style.symbol, r: 3.6, stroke: style.colour, strokeWidth: 1.4, title: tooltip },
    fill: ({ isHollow }: Point) => (isHollow ? look.palette.panel : style.colour),
    render: linked(points, look),
    ...options,
  });
}

export function line(
  points: readonly Point[],
  style: SeriesStyle,
  look: Look,
  options: Plot.LineOptions,
): Plot.Markish {
  const strokeDasharray = look.isReference(style.name) ? '5 3' : undefined;
  return Plot.line(points, { stroke: style.colour, strokeWidth: 1.8, strokeDasharray, ...options });
}
