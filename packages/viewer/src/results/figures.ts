import { ALPHA, metricStyle } from '@teamgraph/statistics';
import { capitalised } from '../wording.ts';
import { againstTeamSize, type Difference, differences, inRows, type Look, scatter } from './plots.ts';
import { drawSheet, type Medium, type SheetContent, styleOf } from './sheet.ts';
import { distinct, ownPoints, type Point, publishedPoints, robotsOf, type Study } from './studies.ts';

export interface Figure {
  /** Its file's name, without the ending. */
  readonly name: string;
  draw(medium: Medium): SVGSVGElement;
}

const WIDTH = { narrow: 420, wide: 640 };
const PLOT_HEIGHT = 200;
const ROW_HEIGHT = 29;
/** The most telling first. */
const COST_METRICS = ['cost', 'totalTokens', 'plannerCalls'];

export const fileName = (text: string): string =>
  text
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 80);

/** `Waiting time`, with no unit. */
export const titleOf = (metric: string): string => capitalised(metricStyle(metric).description.replace(/ \(.*\)$/, ''));

const namesIn = (points: readonly Point[]): string[] => distinct(points.map(({ series }) => series));
const rowsHeight = (points: readonly Point[]): number => namesIn(points).length * ROW_HEIGHT + 52;
const ownTitle = ({ planner }: Study): string => `This run: ${planner}`;

function figureOf(
  study: Study,
  name: string,
  isWide: boolean,
  fill: (look: Look) => Omit<SheetContent, 'width' | 'subtitle'>,
): Figure {
  const sizes = study.tables.map(robotsOf);
  const subtitle = [study.name, sizes.length === 1 && `${sizes[0]} robots`, study.scope].filter(Boolean).join(', ');
  const draw = (medium: Medium): SVGSVGElement => {
    const look = {
      palette: medium.palette,
      styleOf: (series: string) => styleOf(series, study.series, medium.palette),
    };
    return drawSheet(medium, { ...fill(look), subtitle, width: isWide ? WIDTH.wide : WIDTH.narrow });
  };
  return { name: fileName(name), draw };
}

function ownNote(points: readonly Point[]): string {
  return [
    points.some(({ low }) => low !== undefined) && 'Bars: 95% interval over seeds.',
    points.some(({ isLimited }) => isLimited) && 'Hollow: a limit ended some runs.',
  ]
    .filter(Boolean)
    .join(' ');
}

function publishedNote({ published }: Study, metric: string, points: readonly Point[]): string {
  if (!published || points.length === 0) return '';
  const spread = points.some(({ low }) => low !== undefined) ? ', bars of one standard deviation' : '';
  const conversion =
    metric === 'waitingSeconds' ? '; its sum over robots is divided by 3, to be a sum over agents' : '';
  return ` Right: ${published.paper}, ${published.runs} runs each${spread}${conversion}; own simulator, own scale.`;
}

export function hasPublished(study: Study): boolean {
  return study.metrics.some((metric) => publishedPoints(study, metric).length > 0);
}

/** One measure against team size, with the paper's figures beside it if there are any. */
export function metricFigure(study: Study, metric: string): Figure {
  const [own, published] = [ownPoints(study, metric), publishedPoints(study, metric)];
  const sizes = study.tables.map(robotsOf);
  const hasSizes = sizes.length > 1;
  const names = namesIn([...own, ...published]);
  const { better } = metricStyle(metric);
  const panels = [
    { title: ownTitle(study), points: own },
    { title: `Published: LLM (${study.published?.model})`, points: published },
  ].filter(({ points }) => points.length > 0);
  return figureOf(study, metric, hasPublished(study), (look) => ({
    title: `${titleOf(metric)}${better ? ` (${better} is better)` : ''}`,
    plotHeight: hasSizes ? PLOT_HEIGHT : rowsHeight([...own, ...published]),
    facets: panels.map(({ title, points }, index) => ({
      title,
      options: hasSizes
        ? againstTeamSize(metric, points, sizes, look)
        : inRows(metric, points, names, index === 0, look),
    })),
    legend: hasSizes ? names.map(look.styleOf) : undefined,
    note: ownNote(own) + publishedNote(study, metric, published),
  }));
}

/** What others are compared with unless the reader chooses: the baseline, or the first row that has every measure. */
export function defaultReference({ tables, series }: Study): string {
  const { baseline, rows = [] } = tables.at(-1) ?? {};
  const complete = rows.find(({ summaries }) => Object.values(summaries).every(({ mean }) => mean !== null));
  return baseline ?? complete?.name ?? series[0] ?? '';
}

export function differencesFrom({ tables, series }: Study, metric: string, reference: string): Difference[] {
  const found = tables.flatMap((table) =>
    (table.rankings[metric]?.comparisons ?? []).flatMap(
      ({ first, second, difference, interval, adjustedP }): Difference[] => {
        if (first !== reference && second !== reference) return [];
        const sign = second === reference ? 1 : -1;
        const [low, high] = interval ? [sign * interval.low, sign * interval.high].sort((a, b) => a - b) : [];
        return [
          {
            series: sign > 0 ? first : second,
            robots: robotsOf(table),
            mean: sign * difference,
            low,
            high,
            isSupported: (adjustedP ?? 1) < ALPHA,
          },
        ];
      },
    ),
  );
  return found.sort((a, b) => series.indexOf(a.series) - series.indexOf(b.series));
}

export function pairedFigure(study: Study, metric: string, reference = defaultReference(study)): Figure | undefined {
  const points = differencesFrom(study, metric, reference);
  if (points.length === 0) return undefined;
  return figureOf(study, `paired ${metric}`, true, (look) => ({
    title: `${titleOf(metric)}: difference from ${reference} on the same seeds`,
    plotHeight: Math.max(PLOT_HEIGHT + 18, rowsHeight(points) + 20),
    facets: [
      {
        title: ownTitle(study),
        options: differences(`Difference in ${metricStyle(metric).description}`, points, look),
      },
    ],
    note: 'Bars: 95% t interval of the paired difference. Filled: significant at 5% after Holm’s correction over all pairs.',
  }));
}

export function costMetricsOf(study: Study): string[] {
  return [...COST_METRICS, 'missionSeconds'].filter((metric) => study.metrics.includes(metric));
}

export function costFigure(study: Study, metric = costMetricsOf(study)[0] ?? ''): Figure | undefined {
  const costs = ownPoints(study, metric);
  const pairs = ownPoints(study, 'completionRate').flatMap((y) =>
    costs.filter(({ series, robots }) => series === y.series && robots === y.robots).map((x) => ({ x, y })),
  );
  if (pairs.length === 0) return undefined;
  return figureOf(study, 'completion against cost', true, (look) => ({
    title: `Completion against ${titleOf(metric).toLowerCase()} (up and left is better)`,
    plotHeight: PLOT_HEIGHT,
    facets: [{ title: ownTitle(study), options: scatter(metric, 'completionRate', pairs, look) }],
    legend: study.series.map(look.styleOf),
    note: `${study.tables.length > 1 ? `Larger marks: larger teams (${study.tables.map(robotsOf).join(', ')} robots). ` : ''}${ownNote(costs)}`,
  }));
}

/** Every figure of a study, with the default choices. */
export function figuresOf(study: Study): Figure[] {
  const { metrics } = study;
  return [
    ...metrics.map((metric) => metricFigure(study, metric)),
    ...metrics.map((metric) => pairedFigure(study, metric)),
    costFigure(study),
  ].filter((figure) => figure !== undefined);
}
