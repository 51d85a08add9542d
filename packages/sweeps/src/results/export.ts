import type { ResultTable } from '@teamgraph/statistics';
import { type TextCell, tableNotes, tableText } from '@teamgraph/statistics';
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
    rows.flatMap(({ name, episodes, failed, limited, summaries, ratios }) =>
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
          ...summary,
          ...bounds,
          isWinner,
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
      (ranking?.comparisons ?? []).map(({ first, second, seeds, difference, interval, p, adjustedP }) => ({
        ...{ table: title, ...key, metric, first, second, seeds, difference },
        ...{ low: interval?.low, high: interval?.high, p, adjustedP },
      })),
    ),
  );
}

function cellText(
  { text, detail, isWinner }: TextCell,
  escaped: (text: string) => string,
  bold: (text: string) => string,
): string {
  const figure = isWinner ? bold(escaped(`${text}*`)) : escaped(text);
  return detail ? `${figure} ${escaped(detail)}` : figure;
}

const oneLine = (text: string): string => text.replace(/[\p{Cc}\s]+/gu, ' ');
const escapeMarkdown = (text: string): string => oneLine(text).replace(/[\\`*_[\]<>|#&~$]/g, '\\$&');

export function toMarkdown(tables: readonly ResultTable[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
  const blocks = tables
    .map(tableText)
    .map(({ title, head, sections }) =>
      [
        `**${escapeMarkdown(title)}**\n`,
        line(head.map(escapeMarkdown)),
        line(head.map((_, column) => (column === 0 ? '---' : '---:'))),
        ...sections
          .flat()
          .map((row) => line(row.map((cell) => cellText(cell, escapeMarkdown, (text) => `**${text}**`)))),
      ].join('\n'),
    );
  return `${[...blocks, ...tableNotes(tables).map(escapeMarkdown)].join('\n\n')}\n`;
}

const LATEX_FORMS: Readonly<Record<string, string>> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '[': '{[}',
  ']': '{]}',
  '*': '{*}',
  '–': '--',
  '−': '$-$',
  '±': '$\\pm$',
  '×': '$\\times$',
  '÷': '$\\div$',
  '†': '\\dag{}',
};
const escapeLatex = (text: string): string =>
  oneLine(text).replace(/./gu, (character) => LATEX_FORMS[character] ?? character.replace(/[&%$#_{}]/, '\\$&'));

/** `table` environments that need the packages booktabs and graphicx. */
export function toLatex(tables: readonly ResultTable[]): string {
  const line = (cells: readonly string[]): string => `${cells.join(' & ')} \\\\`;
  const blocks = tables.map((table) => {
    const { title, head, sections } = tableText(table);
    return [
      '\\begin{table}',
      `\\caption{${escapeLatex([`${title}.`, ...tableNotes([table])].join(' '))}}`,
      '\\resizebox{\\linewidth}{!}{%',
      `\\begin{tabular}{l${'r'.repeat(head.length - 1)}}`,
      '\\toprule',
      line(head.map(escapeLatex)),
      ...sections.flatMap((rows) => [
        '\\midrule',
        ...rows.map((row) => line(row.map((cell) => cellText(cell, escapeLatex, (text) => `\\textbf{${text}}`)))),
      ]),
      '\\bottomrule',
      '\\end{tabular}}',
      '\\end{table}',
    ].join('\n');
  });
  return `% Needs \\usepackage{booktabs,graphicx}\n${blocks.join('\n\n')}\n`;
}
