import type { ResultTable } from '@teamgraph/statistics';
import { stringify } from 'csv-stringify/sync';
import type { StoredResult } from '../sweep/cell.ts';

type Fields = Readonly<Record<string, unknown>>;

/** One line of CSV. Text that a spreadsheet would run as a formula starts with an apostrophe; numbers stay numbers. */
function csvLine(cells: readonly unknown[]): string {
  const defuse = (text: string): string => (/^\s*[=+\-@＝＋－＠]|^[\t\r]/.test(text) ? `'${text}` : text);
  return stringify([cells], { cast: { string: defuse, boolean: String }, quoted_match: /[;\t\r]/ });
}

function columnsOf(rows: Iterable<Fields>): string[] {
  const columns = new Set<string>();
  for (const row of rows) for (const column in row) columns.add(column);
  return [...columns];
}

/** A table, by default with a column for every key that its rows have. The rows are never held in memory. */
export function* csvLines(
  rows: () => Iterable<Fields>,
  columns: readonly string[] = columnsOf(rows()),
): Generator<string> {
  yield csvLine(columns);
  for (const row of rows()) yield csvLine(columns.map((column) => row[column]));
}

function prefixed(prefix: string, fields: unknown): Fields {
  return Object.fromEntries(Object.entries(fields ?? {}).map(([key, value]) => [`${prefix}${key}`, value]));
}

/** A result as flat columns: what it is, its swept values, its metrics, then every setting and version. */
export function resultFields(row: StoredResult): Fields {
  const { id, grid, env, task, robots, pattern, planner, model, seed, end, stop } = row;
  return {
    ...{ id, grid, env, task, robots, pattern, planner, model, seed, end, stop: stop?.message },
    ...prefixed('axis.', { ...row.axes, ...row.patternAxes }),
    ...row.metrics,
    ...prefixed('settings.', row.settings),
    ...prefixed('pattern.', row.patternOptions),
    ...prefixed('env.', row.envOptions),
    ...prefixed('planner.', row.plannerSettings),
    ...prefixed('version.', row.versions),
  };
}

/** One row for each table, contestant and metric. */
export function summaryFields(tables: readonly ResultTable[]): Fields[] {
  return tables.flatMap(({ title, key, compare, rows, metrics, rankings }) =>
    rows.flatMap(({ name, episodes, failed, limited, invalidShare, cutShortIn, summaries, ratios }) =>
      metrics.map((metric) => {
        const { interval, ...summary } = summaries[metric] ?? {};
        const ratio = ratios?.[metric];
        const isWinner = rankings[metric]?.verdict === 'winner' && rankings[metric].leader === name;
        const against = { ratio: ratio?.ratio, ratioLow: ratio?.interval?.low, ratioHigh: ratio?.interval?.high };
        const bounds = { low: interval?.low, high: interval?.high };
        return {
          table: title,
          ...key,
          [compare]: name,
          metric,
          episodes,
          failed,
          limited,
          invalidShare,
          ...summary,
          ...bounds,
          isWinner,
          isCutShort: cutShortIn.includes(metric),
          ...against,
        };
      }),
    ),
  );
}

/** One row for each table, metric and pair of contestants. */
export function comparisonFields(tables: readonly ResultTable[]): Fields[] {
  return tables.flatMap(({ title, key, rankings }) =>
    Object.entries(rankings).flatMap(([metric, ranking]) =>
      (ranking?.comparisons ?? []).map(({ interval, acrossTasks, standardDeviation: _, ...comparison }) => ({
        ...{ table: title, ...key, metric, ...comparison, low: interval?.low, high: interval?.high },
        ...{ taskLow: acrossTasks?.interval?.low, taskHigh: acrossTasks?.interval?.high, taskP: acrossTasks?.p },
      })),
    ),
  );
}
