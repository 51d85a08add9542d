import { statSync } from 'node:fs';
import { join } from 'node:path';
import { openTrace, readJsonLines, TextWriter, traceTables } from '@teamgraph/episodes';
import { comparisonFields, csvLines, resultFields, summaryFields } from './results/export.ts';
import { readResults } from './results/folder.ts';
import { loadTables } from './results/load-tables.ts';
import { toLatex, toMarkdown } from './results/markup.ts';

/** Files by name, each with the function that gives its text in pieces. */
export type Exports = Readonly<Record<string, () => Iterable<string>>>;

/** `results.csv`, `summary.csv`, `comparisons.csv`, `tables.md` and `tables.tex`. */
export function resultExports(path: string): Exports {
  const { tables } = loadTables(path);
  function* rows(): Generator<ReturnType<typeof resultFields>> {
    for (const row of readResults(path)) yield resultFields(row);
  }
  return {
    'results.csv': () => csvLines(rows),
    'summary.csv': () => csvLines(() => summaryFields(tables)),
    'comparisons.csv': () => csvLines(() => comparisonFields(tables)),
    'tables.md': () => [toMarkdown(tables)],
    'tables.tex': () => [toLatex(tables)],
  };
}

/** `stages.csv`, `messages.csv`, `decisions.csv` and `actions.csv`. */
export function traceExports(file: string): Exports {
  const { events } = openTrace(file);
  return Object.fromEntries(
    Object.entries(traceTables).map(([name, { columns, rows }]) => [
      `${name}.csv`,
      () => csvLines(() => rows(events()), columns),
    ]),
  );
}

export function isTraceFile(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const [first] = readJsonLines(path);
  return (first?.value as { type?: unknown } | null | undefined)?.type === 'header';
}

/** Writes each into the folder, and gives their paths. */
export function writeExports(exports: Exports, folder: string): string[] {
  return Object.entries(exports).map(([name, pieces]) => {
    const file = join(folder, name);
    const writer = new TextWriter(file);
    try {
      for (const piece of pieces()) writer.write(piece);
    } finally {
      writer.close();
    }
    return file;
  });
}
