import { distinct, metricsWithValues, RANKING_COSTS, standingOf } from '@teamgraph/statistics';
import { type Chart, type Choice, chartOf } from '../results/chart.ts';
import { publishedPoints } from '../results/published-points.ts';
import { contestsIn, type Study } from '../results/studies.ts';
import type { Figure } from './figure.ts';
import { measureFigure, pairedChart, pairedFigure } from './measures.ts';
import { costFigure, gridFigure, timeFigure } from './trade-offs.ts';

/** The measures that get a figure. Those with published figures beside them come first. */
export function measuresOf(chart: Chart): string[] {
  const published = chart.study.metrics.filter((metric) => publishedPoints(chart, metric).length > 0);
  return distinct([...published, ...chart.study.metrics]);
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
  const chart = chartOf(study, choice);
  const paired = pairedChart(study, choice);
  return [
    ...measuresOf(chart).map((metric) => measureFigure(chart, metric)),
    ...study.metrics.map((metric) => pairedFigure(paired, metric)),
    costFigure(chart),
    timeFigure(chartOf(study, { ...choice, against: undefined })),
  ].filter((figure) => figure !== undefined);
}
