import { metricsWithValues, RANKING_COSTS, standingOf } from '@teamgraph/statistics';
import { type Choice, chartOf } from '../results/chart.ts';
import { publishedPoints } from '../results/published-points.ts';
import { contestsIn, type Study } from '../results/studies.ts';
import type { Figure } from './figure.ts';
import { measureFigure, pairedChart, pairedFigure } from './measures.ts';
import { costFigure, gridFigure, timeFigure } from './trade-offs.ts';

/** One figure for each measure. Those with published figures beside them come first. */
export function measureFigures(study: Study, choice: Choice): Figure[] {
  const chart = chartOf(study, choice);
  const isPublished = (metric: string): number => Number(publishedPoints(chart, metric).length > 0);
  return study.metrics
    .toSorted((a, b) => isPublished(b) - isPublished(a))
    .map((metric) => measureFigure(chart, metric));
}

/** The ranking's measure by grid, by team size, and against traffic and tokens. */
export function rankingFigures(study: Study): Figure[] {
  const [metric = ''] = study.metrics;
  const overall = contestsIn(study, undefined).at(-1);
  const order = overall ? standingOf(overall).rows.map(({ name }) => name) : [];
  const ranked = {
    ...study,
    samples: order.flatMap((name) => overall?.contestants.find((one) => one.name === name)?.samples ?? []),
  };
  const bySize = chartOf(ranked);
  return [
    gridFigure(chartOf(ranked, { against: 'robots' }), metric, order),
    measureFigure(bySize, metric),
    ...metricsWithValues(study.samples, RANKING_COSTS).flatMap((cost) => costFigure(bySize, cost, metric) ?? []),
  ];
}

/** Every figure of a study, with the defaults for what `choice` leaves open. */
export function figuresOf(study: Study, choice: Choice): Figure[] {
  if (study.isRanking) return rankingFigures(study);
  const paired = pairedChart(study, choice);
  return [
    ...measureFigures(study, choice),
    ...study.metrics.map((metric) => pairedFigure(paired, metric)),
    costFigure(chartOf(study, choice)),
    timeFigure(chartOf(study, { ...choice, against: undefined })),
  ].filter((figure) => figure !== undefined);
}
