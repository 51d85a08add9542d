import { statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError, requireName } from '@teamgraph/core';
import { metricsToLoad, type Sample } from '@teamgraph/statistics';
import { type Exports, loadResults, readManifest, resultExports, writeExports } from '@teamgraph/sweeps';
import { parseHTML } from 'linkedom';
import { light } from './page/palette.ts';
import { Page } from './pages.ts';
import { figuresOf, fileName } from './results/figures.ts';
import { publishedTables } from './results/published.ts';
import { distinct, type ReportData, studiesOf } from './results/studies.ts';

export interface ReportOptions {
  /** The folder to write to. The results' own when left out. */
  readonly out?: string;
  /** Draws the SVG files for this task alone, not for the mean of all. */
  readonly task?: string;
}

export interface ReportFiles {
  readonly page: string;
  /** CSV, Markdown and LaTeX. */
  readonly tables: readonly string[];
  readonly figures: readonly string[];
}

function withTotalTokens(sample: Sample): Sample {
  const { inputTokens, outputTokens } = sample.metrics;
  if (typeof inputTokens !== 'number' || typeof outputTokens !== 'number') return sample;
  return { ...sample, metrics: { ...sample.metrics, totalTokens: inputTokens + outputTokens } };
}

export function loadReportData(path: string): ReportData {
  const { table = {}, gridTables = {} } = readManifest(path) ?? {};
  const metrics = metricsToLoad([table, ...Object.values(gridTables)]);
  const { manifest, samples } = loadResults(path, { metrics });
  if (samples.length === 0) throw new InputError('holds no finished episode yet', { file: path });
  return {
    name: manifest?.name ?? basename(resolve(path)),
    manifest,
    samples: samples.map(withTotalTokens),
    published: publishedTables().filter(({ preset }) => preset === manifest?.name),
  };
}

function figureFiles(data: ReportData, task: string | undefined): Exports {
  const medium = { document: parseHTML('<html></html>').document, palette: light };
  const studies = studiesOf(data, task);
  const entries = studies.flatMap((study, index) => {
    // The number keeps apart conditions whose names differ only in signs that a file name cannot hold.
    const folder = studies.length > 1 ? fileName(`${index + 1} ${study.name}`) : '';
    return figuresOf(study).map((figure) => [
      join(folder, `${figure.name}.svg`),
      () => [`${figure.draw(medium).outerHTML}\n`],
    ]);
  });
  return Object.fromEntries(entries);
}

export function writeReportFiles(path: string, options: ReportOptions): ReportFiles {
  const data = loadReportData(path);
  const task = options.task && requireName('task', options.task, distinct(data.samples.map((sample) => sample.task)));
  const out = options.out ?? (statSync(path).isDirectory() ? path : dirname(path));
  const [page = ''] = writeExports({ 'report.html': () => [new Page('report').html(data)] }, out);
  return {
    page,
    tables: writeExports(resultExports(path), out),
    figures: writeExports(figureFiles(data, task), join(out, 'figures', task ? fileName(task) : '')),
  };
}
