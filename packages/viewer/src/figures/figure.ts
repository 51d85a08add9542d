import { isReference, metricStyle } from '@teamgraph/statistics';
import type { Chart } from '../results/chart.ts';
import type { Study } from '../results/studies.ts';
import { capitalised } from '../wording.ts';
import type { Look } from './marks.ts';
import { legendName } from './plots.ts';
import { styleOf } from './series-styles.ts';
import { drawSheet, type Medium, type SheetContent } from './sheet.ts';

export interface Figure {
  /** Its file's name in a report's folder, without the ending. */
  readonly name: string;
  /** The name that it is saved under, which also says what was chosen. */
  readonly fullName: string;
  readonly title: string;
  readonly isWide: boolean;
  draw(medium: Medium): SVGSVGElement;
}

export const WIDTH = { narrow: 420, wide: 640 };

export const fileName = (text: string): string =>
  text
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .slice(0, 120)
    .replace(/^-|-$/g, '');

/** `Waiting time (s)`. */
export const labelOf = (metric: string, { styles }: Study): string => {
  const { heading, description } = metricStyle(metric, styles);
  return heading === metric ? metric : capitalised(description);
};

/** `Waiting time`, with no unit. */
export const titleOf = (metric: string, study: Study): string => labelOf(metric, study).replace(/ \(.*\)$/, '');

export const isShare = (metric: string): boolean => metric === 'completionRate' || metric === 'efficiency';

/** Over two dimensions panels form a grid, if it fits. Otherwise they stand in rows of three, or of two if that fills them. */
export function columnsFor({ panelsPerRow }: Chart, panels: number): number {
  return panelsPerRow && panelsPerRow <= 3 ? panelsPerRow : panels === 4 ? 2 : Math.min(3, panels);
}

export interface FigurePlan {
  readonly name: string;
  /** What else was chosen for it. */
  readonly variant?: string;
  readonly title: string;
  readonly isWide: boolean;
  /** The series that a legend must name. */
  readonly legend?: readonly string[];
  content(
    look: Look,
    width: number,
  ): Pick<SheetContent, 'facets' | 'columns' | 'xLabel' | 'yLabel'> & {
    readonly notes: readonly (string | false)[];
  };
}

/** Adds what every figure of a chart has: its conditions, its caveats, and the styles of its series. */
export function figureOf(chart: Chart, { name, variant = '', title, isWide, legend, content }: FigurePlan): Figure {
  const draw = (medium: Medium): SVGSVGElement => {
    const look: Look = {
      ...medium,
      styleOf: (series) => styleOf(series, [...new Set([...chart.series, series])], medium.palette),
      isReference: (series) => isReference(chart.study.options, series),
    };
    const width = isWide ? WIDTH.wide : WIDTH.narrow;
    const { notes, ...rest } = content(look, width);
    return drawSheet(medium, {
      ...{ ...rest, title, width, subtitle: chart.subtitle },
      legend: legend?.map((series) => ({ ...look.styleOf(series), name: legendName(series, look) })),
      notes: [...notes, ...chart.caveats].filter((note) => typeof note === 'string' && note !== '') as string[],
    });
  };
  return { name: fileName(name), fullName: fileName(`${name} ${variant} ${chart.slug}`), title, isWide, draw };
}
