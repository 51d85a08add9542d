import { type ResultTable, type TextCell, type TextTable, tableNotes, tableText } from '@teamgraph/statistics';
import Table from 'cli-table3';
import { harmless, MAX_WIDTH, print, wrap } from './output.ts';

const GAP = 2;
const MAX_NAME_WIDTH = 32;
/** The name and the count of runs stand before the metrics. */
const LEADING_COLUMNS = 2;
const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const chars = { ...Object.fromEntries(BORDERS.split(' ').map((name) => [name, ''])), middle: ' '.repeat(GAP) };

function cellText({ text, detail, isWinner }: TextCell, column: number): string {
  const range = detail?.replace(/^\[([\d.M]+), (.+)\]$/, '$1–$2');
  // What is said of the runs would make their column as wide as three others.
  const details = column === 1 ? range?.split(/(?<=,) /) : range === undefined ? [] : [range];
  const shown = [isWinner ? `*${text}` : text, ...(details ?? [])].map(harmless);
  return (column === 0 ? shown.map((line) => wrap(line, 0, MAX_NAME_WIDTH)) : shown).join('\n');
}

/** Splits the metrics into as few equal parts as fit the width, each with the rows' names. */
function partsThatFit(widths: readonly number[]): number[][] {
  const metrics = widths.map((_, column) => column).slice(LEADING_COLUMNS);
  for (let count = 1; ; count++) {
    const size = Math.ceil(metrics.length / count);
    const parts = Array.from({ length: count }, (_, part) => [
      0,
      ...(part === 0 ? [1] : []),
      ...metrics.slice(part * size, (part + 1) * size),
    ]);
    const widthOf = (part: number[]): number => part.reduce((sum, column) => sum + (widths[column] ?? 0) + GAP, -GAP);
    if (size <= 1 || parts.every((part) => widthOf(part) <= MAX_WIDTH)) return parts.filter((part) => part.length > 1);
  }
}

function printTable({ title, head, sections }: TextTable): void {
  const cells = [[head.map(harmless)], ...sections.map((rows) => rows.map((row) => row.map(cellText)))];
  const widths = head.map((_, column) =>
    Math.max(...cells.flat().flatMap((row) => (row[column] ?? '').split('\n').map((line) => line.length))),
  );
  print(wrap(title));
  for (const columns of partsThatFit(widths)) {
    const table = new Table({
      chars,
      colAligns: columns.map((column) => (column === 0 ? 'left' : 'right')),
      style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
    });
    for (const [index, rows] of cells.entries()) {
      if (index > 0) table.push(columns.map((column) => '─'.repeat(widths[column] ?? 0)));
      table.push(...rows.map((row) => columns.map((column) => row[column] ?? '')));
    }
    print(`${table.toString().replace(/ +$/gm, '')}\n`);
  }
}

/** A ranking over all grids stands for the tables of the single grids. */
export function printTables(all: readonly ResultTable[]): void {
  const standings = all.filter(({ rankBy }) => rankBy);
  const tables = standings.length > 0 ? standings : all;
  for (const table of tables) printTable(tableText(table));
  for (const note of tableNotes(tables)) print(wrap(note));
  if (standings.length > 0) print('The commands "report" and "export" give the tables of each grid.');
}
