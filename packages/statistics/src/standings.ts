import { amount } from '@teamgraph/core/wording';
import { type Contest, contestantsOf, provenanceOf } from './contests.ts';
import { within } from './intervals.ts';
import { metricStyle } from './metric-styles.ts';
import { distinct, formatSetting, groupSamples, metricOf, type Sample, stylesOf } from './samples.ts';
import { meanOf, rangeOf, type Summary } from './summary.ts';
import { betterFor, isReference, type TableOptions } from './table-options.ts';
import { metricsWithValues, type ResultTable, tableOf } from './tables.ts';

/** What a place in the ranking was paid for with. */
export const RANKING_COSTS = ['transmissions', 'bytes', 'plannerCalls', 'totalTokens'];

/** The column of a ranking that holds its metric in one grid. */
export const gridColumn = (grid: string): string => `in ${grid}`;

/**
 * The contests of `rankBy` over all grids: one for each team size, then one over all sizes. Each episode also bears the
 * metric under its grid's column.
 */
export function standingContests(all: readonly Sample[], options: TableOptions): Contest[] {
  const { rankBy } = options;
  const styles = stylesOf(all);
  const better = rankBy && betterFor(options, rankBy, styles);
  if (!rankBy || !better) return [];
  const samples = all.map((sample) =>
    sample.grid === undefined
      ? sample
      : { ...sample, metrics: { ...sample.metrics, [gridColumn(sample.grid)]: metricOf(sample, rankBy) } },
  );
  // What every grid sweeps, as with a setting listed on the command line, gives rankings of its own.
  const axes = Object.keys(samples[0]?.axes ?? {}).filter((axis) =>
    samples.every((one) => one.axes?.[axis] !== undefined),
  );
  return groupSamples(samples, ['planner', ...axes]).flatMap((whole) => {
    const sizes = groupSamples(whole.samples, ['robots']).sort((a, b) => Number(a.key.robots) - Number(b.key.robots));
    const overall = sizes.length > 1 ? [{ key: { robots: null }, samples: whole.samples }] : [];
    return [...sizes, ...overall].map(({ key: { robots = null }, samples: own }) => {
      const grids = distinct(own.flatMap(({ grid }) => grid ?? []));
      const columns = grids.length > 1 ? grids.map(gridColumn) : [];
      const scope = [
        `Ranking by ${metricStyle(rankBy, styles).description}${grids.length > 1 ? ` over ${grids.length} grids` : ''}`,
        robots === null ? `${sizes.map(({ key }) => key.robots).join(', ')} robots` : amount(Number(robots), 'robot'),
        ...axes.map((axis) => formatSetting(axis, whole.key[axis])),
      ];
      return {
        title: [...scope, provenanceOf(own, options)].join(', '),
        key: { ...whole.key, robots },
        compare: 'pattern',
        options: {
          references: options.references,
          rankBy,
          metrics: metricsWithValues(own, distinct([rankBy, ...columns, 'completionRate', ...RANKING_COSTS])),
          better: { ...options.better, ...Object.fromEntries(columns.map((column) => [column, better])) },
        },
        contestants: contestantsOf(own, 'pattern'),
      };
    });
  });
}

/** The table of one of `standingContests`, with its rows in the order of the ranking and the references last. */
export function standingOf(contest: Contest): ResultTable {
  const { options, contestants } = contest;
  const rankBy = options.rankBy ?? '';
  const table = tableOf(contest);
  const order = table.rankings[rankBy]?.order ?? [];
  const unranked = contestants
    .filter(({ name }) => !order.includes(name))
    .map(({ name, samples }) => ({ name, mean: meanOf(samples, rankBy) ?? 0 }))
    .sort((a, b) => Number(isReference(options, a.name)) - Number(isReference(options, b.name)) || b.mean - a.mean);
  const names = [...order, ...unranked.map(({ name }) => name)];
  const range = rangeOf(rankBy, contestants[0]?.samples ?? []);
  const inRange = ([metric, summary]: [string, Summary]): [string, Summary] => [
    metric,
    metric.startsWith(gridColumn('')) && Number(summary.mean) >= 0
      ? { ...summary, interval: within(summary.interval, range) }
      : summary,
  ];
  const rows = table.rows.map((row) => ({
    ...row,
    summaries: Object.fromEntries(Object.entries(row.summaries).map(inRange)),
  }));
  return { ...table, rankBy, rows: rows.sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name)) };
}

/** The ranking over all grids that `rankBy` asks for. Empty without it. */
export function buildStandings(samples: readonly Sample[], options: TableOptions): ResultTable[] {
  return standingContests(samples, options).map(standingOf);
}
