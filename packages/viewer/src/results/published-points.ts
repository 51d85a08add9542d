import { distinct, formatNumber } from '@teamgraph/statistics';
import { mean } from 'simple-statistics';
import { type Chart, conditionText } from './chart.ts';
import type { Point } from './points.ts';
import type { PublishedRow } from './published.ts';

/** A paper's figures vary with nothing but the team's size, so only such a chart can have them beside it. */
function rowsFor({ study: { published }, samples, x, panels }: Chart, metric: string): PublishedRow[] {
  if (!published || panels.length > 1 || (x && x.name !== 'robots')) return [];
  const [tasks, sizes] = [distinct(samples.map(({ task }) => task)), distinct(samples.map(({ robots }) => robots))];
  const rows = published.rows.filter(
    ({ task, robots, means }) =>
      metric in means && (robots === null ? !x : sizes.includes(robots)) && (task === null || tasks.includes(task)),
  );
  return rows.filter((row) => row.task === null || rows.filter((other) => isAlike(row, other)).length === tasks.length);
}

const isAlike = (row: PublishedRow, other: PublishedRow): boolean =>
  row.pattern === other.pattern && row.robots === other.robots;

/** The paper's means over the same tasks, with its main model. One that lacks any of the tasks is left out. */
export function publishedPoints(chart: Chart, metric: string): Point[] {
  const rows = rowsFor(chart, metric).filter(({ model }) => model === undefined);
  const placeOf = ({ pattern }: PublishedRow): number =>
    chart.series.includes(pattern) ? chart.series.indexOf(pattern) : chart.series.length;
  return rows
    .filter((row) => rows.find((other) => isAlike(row, other)) === row)
    .sort((a, b) => placeOf(a) - placeOf(b))
    .map((row) => {
      const value = mean(rows.filter((other) => isAlike(row, other)).map(({ means }) => means[metric] as number));
      const deviation = row.task === null ? row.standardDeviations[metric] : undefined;
      const spread = deviation !== undefined && { low: value - deviation, high: value + deviation };
      const where = row.robots === null ? '' : conditionText('robots', row.robots);
      return { series: row.pattern, x: row.robots, where, mean: value, ...spread };
    });
}

/** All that a reader must know of the published panel. */
export function publishedNote(chart: Chart, metric: string): string {
  const { published, options } = chart.study;
  const rows = rowsFor(chart, metric);
  if (!published || rows.length === 0) return '';
  const others = rows.flatMap(({ model, means }) => (model ? `${formatNumber(means[metric])} with ${model}` : []));
  return [
    `Right panel: ${published.paper}, ${published.part}, ${published.runs} runs each.`,
    rows.some(({ standardDeviations }) => metric in standardDeviations) && 'Its bars are one standard deviation.',
    metric === 'waitingSeconds' && 'Its sum over robots is divided by 3, to be a sum over agents.',
    others.length > 0 && `Its own method gave ${others.join(' and ')}.`,
    'It has its own planner, simulator and scale, so compare the order and not the sizes; a likeness is not a replication.',
    Object.keys(options.overrides ?? {}).length > 0 && 'The changed settings apply to this run alone.',
  ]
    .filter(Boolean)
    .join(' ');
}
