import { basename, relative, resolve } from 'node:path';
import { InputError } from '@teamgraph/core';
import { metricsToLoad, withHiddenAxes } from '@teamgraph/statistics';
import { readManifest, readResults, type StoredResult, sampler, tableOptionsOf } from '@teamgraph/sweeps';
import { publishedTables } from '../results/published.ts';
import type { Episode, ReportData } from '../results/report-data.ts';

const MAX_JOBS = 4;

function problemsOf({ stop, diagnosis = [] }: StoredResult): string[] | undefined {
  const jobs = diagnosis.slice(0, MAX_JOBS).map(({ job, text }) => `${job}: ${text}`);
  const more = diagnosis.length > MAX_JOBS ? [`The replay page has ${diagnosis.length - MAX_JOBS} more.`] : [];
  return stop || jobs.length > 0 ? [...(stop ? [stop.message] : []), ...jobs, ...more] : undefined;
}

export function loadReportData(path: string): ReportData {
  const manifest = readManifest(path);
  const [table, gridTables] = tableOptionsOf(manifest);
  const sampleOf = sampler([...metricsToLoad([table, ...Object.values(gridTables)]), 'completionCurve']);
  const rows = Array.from(readResults(path), (row) => ({ ...sampleOf(row), problems: problemsOf(row) }));
  if (rows.length === 0) throw new InputError('holds no finished episode yet', { file: path });
  return {
    name: manifest?.name ?? basename(resolve(path)),
    path: relative('.', path) || '.',
    isServed: false,
    ...{ manifest, table, gridTables },
    episodes: withHiddenAxes(rows).map((row, index): Episode => ({ ...row, id: row.id ?? String(index + 1) })),
    published: publishedTables().filter(({ preset }) => preset === manifest?.name),
  };
}
