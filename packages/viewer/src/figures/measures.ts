import { betterFor, distinct, metricStyle, plannerLabel } from '@teamgraph/statistics';
import { type Chart, type Choice, chartOf } from '../results/chart.ts';
import { type Crossing, crossingsOf, crossingText } from '../results/crossings.ts';
import { differencePoints, meanPoints, type Point } from '../results/points.ts';
import { publishedNote, publishedPoints } from '../results/published-points.ts';
import type { Study } from '../results/studies.ts';
import { columnsFor, type Figure, type FigurePlan, figureOf, isShare, labelOf, titleOf } from './figure.ts';
import { hasInterval, type Look } from './marks.ts';
import { curves, curvesOverNames, type Drawing, rows } from './plots.ts';
import { axisLabel, type Scale, sweptScale, valueScale } from './scales.ts';
import { textWidth } from './text-width.ts';

const MAX_CROSSINGS = 5;
/** Names wider than this leave a narrow figure too little room for its plot. */
const LONG_NAME_WIDTH = 130;

interface PanelPoints {
  readonly title: string;
  readonly points: readonly Point[];
  readonly scale: Scale;
  readonly crossings?: readonly Crossing[];
  readonly isShaded?: boolean;
}

const namesIn = (panels: readonly PanelPoints[]): string[] =>
  distinct(panels.flatMap(({ points }) => points.map(({ series }) => series)));

/** Curves along the chart's x axis, or without one a row for each series. */
function inPanels(
  chart: Chart,
  panels: readonly PanelPoints[],
  label: string,
  notes: readonly (string | false)[],
): Pick<FigurePlan, 'isWide' | 'legend' | 'content'> {
  const { x } = chart;
  const names = namesIn(panels);
  const hasLongNames = names.some((name) => textWidth(name) > LONG_NAME_WIDTH);
  const isCrowded = x ? !x.isNumeric && x.values.length > 3 : hasLongNames;
  const columns = Math.min(columnsFor(chart, panels.length), isCrowded ? 2 : 3);
  const swept = x?.isNumeric ? [sweptScale(x.values as number[])] : [];
  const drawingOf = (
    { points, scale, crossings = [] }: PanelPoints,
    index: number,
    look: Look,
    width: number,
  ): Drawing => {
    if (!x) return rows(points, names, scale, index % columns === 0, look);
    if (!swept[0]) return curvesOverNames(points, x.values, scale, (width - 60) / columns, look);
    return curves(points, swept[0], scale, crossings, look);
  };
  const valueLabel = axisLabel(
    label,
    panels.map(({ scale }) => scale),
  );
  return {
    isWide: panels.length > 1 || isCrowded,
    legend: x && names,
    content: (look, width) => ({
      facets: panels.map((panel, index) => ({
        title: panel.title,
        isShaded: panel.isShaded,
        ...drawingOf(panel, index, look, width),
      })),
      columns,
      xLabel: x ? axisLabel(x.name === 'robots' ? 'Robots' : x.name, swept) : valueLabel,
      yLabel: x && valueLabel,
      notes,
    }),
  };
}

export function meanNotes(points: readonly Point[]): (string | false)[] {
  return [
    points.some(hasInterval) && 'Bands and bars: 95% intervals over seeds.',
    points.some(({ isHollow }) => isHollow) && 'Hollow: some runs were cut short or are missing.',
  ];
}

const cutShortNote = ({ x }: Chart, points: readonly Point[]): string | false =>
  !x && points.some(({ isCutShort }) => isCutShort) && '†: cut short, so it may look better than it is.';

function crossingNotes({ x }: Chart, panels: readonly PanelPoints[]): string[] {
  const texts = panels.flatMap(({ title, crossings = [] }) =>
    crossings.map(
      (crossing) => `${crossingText(crossing, x?.name ?? '')}${title && panels.length > 1 ? ` (${title})` : ''}`,
    ),
  );
  const more = texts.length > MAX_CROSSINGS ? `; and ${texts.length - MAX_CROSSINGS} more` : '';
  return texts.length > 0 ? [`Dashed rules: ${texts.slice(0, MAX_CROSSINGS).join('; ')}${more}.`] : [];
}

/** One measure along the chart's x axis, on one scale for all panels, with the paper's figures beside it if it has any. */
export function measureFigure(chart: Chart, metric: string): Figure {
  const { study, x } = chart;
  const published = publishedPoints(chart, metric);
  const own = chart.panels.map((panel) => ({ title: panel.title, points: meanPoints(study, panel, metric) }));
  const all = own.flatMap(({ points }) => points);
  const scale = valueScale(all, isShare(metric));
  const panels = own.map(
    ({ title, points }): PanelPoints => ({
      title,
      points,
      scale,
      crossings: x?.isNumeric ? crossingsOf(study, points, metric) : [],
    }),
  );
  const notes = [
    ...crossingNotes(chart, panels),
    ...meanNotes(all),
    cutShortNote(chart, all),
    publishedNote(chart, metric),
  ];
  const planners = distinct(chart.samples.map(plannerLabel)).join(' and ');
  const beside = [
    ...panels.map((panel) => ({ ...panel, title: `This run: ${planners}` })),
    {
      title: `Published: LLM (${study.published?.model})`,
      points: published,
      scale: valueScale(published, isShare(metric)),
      isShaded: true,
    },
  ];
  const better = betterFor(study.options, metric, study.styles);
  const against = x && x.name !== 'robots' ? ` against ${x.name}` : '';
  return figureOf(chart, {
    name: metric,
    variant: against,
    title: `${titleOf(metric, study)}${against}${better ? ` (${better} is better)` : ''}`,
    ...inPanels(chart, published.length > 0 ? beside : panels, labelOf(metric, study), notes),
  });
}

/** Against a swept setting differences make curves. Otherwise each team size has a panel and a scale of its own. */
export function pairedChart(study: Study, choice: Choice): Chart {
  const isSwept = choice.against !== 'robots' && choice.against !== study.options.compare;
  return chartOf(study, { ...choice, against: isSwept ? choice.against : undefined });
}

/** What others are compared with unless the reader chooses: the baseline, or the first series that has the measure. */
export function defaultReference({ study, series, panels }: Chart, metric: string): string {
  const { baseline = '', compare } = study.options;
  const names = [baseline, `${compare}=${baseline}`].map((name) => name.toLowerCase());
  const measured = panels.flatMap((panel) => meanPoints(study, panel, metric).map((point) => point.series));
  return (
    series.find((name) => names.includes(name.toLowerCase())) ?? series.find((name) => measured.includes(name)) ?? ''
  );
}

export function pairedFigure(
  chart: Chart,
  metric: string,
  reference = defaultReference(chart, metric),
): Figure | undefined {
  const { study, x } = chart;
  const own = chart.panels
    .map((panel) => ({ title: panel.title, points: differencePoints(study, panel, metric, reference) }))
    .filter(({ points }) => points.length > 0);
  const all = own.flatMap(({ points }) => points);
  if (all.length === 0) return undefined;
  const panels = own.map((panel) => ({ ...panel, scale: valueScale(x ? all : panel.points) }));
  const notes = [
    'Bands and bars: 95% intervals over seeds, on the episodes that both have.',
    'Filled: significant at 5%, by the tests that give a table its stars.',
    cutShortNote(chart, all),
    !x && panels.length > 1 && 'Each panel has its own scale.',
  ];
  return figureOf(chart, {
    name: `paired ${metric}`,
    variant: `from ${reference} ${x?.name ?? ''}`,
    title: `${titleOf(metric, study)}: difference from ${reference} on the same seeds`,
    ...inPanels(
      chart,
      panels,
      `Difference from ${reference} in ${metricStyle(metric, study.styles).description}`,
      notes,
    ),
    isWide: true,
  });
}
