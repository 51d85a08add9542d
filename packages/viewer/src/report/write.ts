import { statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { requireName } from '@teamgraph/core';
import { digestOf } from '@teamgraph/episodes';
import { distinct } from '@teamgraph/statistics';
import { escapeLatex, latexFloats, resultExports, writeExports } from '@teamgraph/sweeps';
import { parseHTML } from 'linkedom';
import { type Figure, fileName, WIDTH } from '../figures/figure.ts';
import { figuresOf } from '../figures/gallery.ts';
import { light } from '../page/palette.ts';
import { Page } from '../pages.ts';
import { axesOf, defaultAxis } from '../results/chart.ts';
import { pack, type ReportData } from '../results/report-data.ts';
import { studiesOf } from '../results/studies.ts';
import { replaceFigures } from './figure-folder.ts';
import { loadReportData } from './load.ts';

export interface ReportOptions {
  /** The folder to write to. The results' own when left out. */
  readonly out?: string;
  /** Draws the figures for this task alone, not for the mean of all. */
  readonly task?: string;
  /** The figures' x axis: a swept setting, `robots` or `task`. The first swept number when left out. */
  readonly against?: string;
  /** Also writes each figure as PDF, and `figures.tex`, which includes them all. */
  readonly pdf?: boolean;
  /** `false` leaves the titles to a paper's captions. */
  readonly titles?: boolean;
}

export interface ReportFiles {
  readonly page: string;
  /** CSV, Markdown and LaTeX. */
  readonly tables: readonly string[];
  readonly figures: readonly string[];
}

/** Each figure by its path under `figures/`, without the ending. */
function figuresByPath(data: ReportData, options: ReportOptions, task: string | undefined): Map<string, Figure> {
  const all = studiesOf(data);
  const axes = distinct(all.flatMap((study) => axesOf(study, task).map(({ name }) => name)));
  const wanted = options.against && requireName('axis', options.against, axes);
  const entries = all.flatMap((study, index) => {
    if (task !== undefined && (study.isRanking || !study.tasks.includes(task))) return [];
    const against = axesOf(study, task).find(({ name }) => name === wanted)?.name ?? defaultAxis(study);
    // The number keeps apart grids whose names differ only in signs that a file name cannot hold.
    const folder = posix.join(fileName(task ?? ''), all.length > 1 ? fileName(`${index + 1} ${study.name}`) : '');
    return figuresOf(study, { task, against }).map(
      (figure) => [posix.join(folder, figure.name || 'measure'), figure] as const,
    );
  });
  return new Map(entries);
}

function latexFigure(path: string, { title, isWide }: Figure): string {
  const share = isWide ? '' : (WIDTH.narrow / WIDTH.wide).toFixed(2);
  return [
    '\\begin{figure}[tbp]',
    '\\centering',
    `\\includegraphics[width=${share}\\linewidth,height=0.85\\textheight,keepaspectratio]{figures/${path}.pdf}`,
    `\\caption{${escapeLatex(title)}.}`,
    `\\label{fig:${path.replaceAll('/', ':').replace(/[^ -~]/gu, '')}}`,
    '\\end{figure}',
  ].join('\n');
}

async function figureFiles(
  data: ReportData,
  options: ReportOptions,
  task: string | undefined,
): Promise<Map<string, string | Uint8Array>> {
  const medium = {
    document: parseHTML('<html></html>').document,
    palette: light,
    isUntitled: options.titles === false,
  };
  const figures = figuresByPath(data, options, task);
  const files = new Map<string, string | Uint8Array>();
  for (const [path, figure] of figures) {
    const svg = figure.draw(medium);
    files.set(`${path}.svg`, `${svg.outerHTML}\n`);
    if (options.pdf) files.set(`${path}.pdf`, await (await import('./pdf.ts')).pdfOf(svg));
  }
  const floats = [...figures].map(([path, figure]) => latexFigure(path, figure));
  if (options.pdf) files.set(posix.join(fileName(task ?? ''), 'figures.tex'), latexFloats(floats, 'graphicx'));
  return files;
}

export async function writeReportFiles(path: string, options: ReportOptions): Promise<ReportFiles> {
  const data = loadReportData(path);
  const task =
    options.task && requireName('task', options.task, distinct(data.episodes.map((episode) => episode.task)));
  const out = options.out ?? (statSync(path).isDirectory() ? path : dirname(path));
  const figures = await figureFiles(data, options, task);
  const packed = pack(data);
  const [page = ''] = writeExports({ 'report.html': () => [new Page('report').html(packed)] }, out);
  return {
    page,
    tables: writeExports(resultExports(path), out),
    figures: replaceFigures(join(out, 'figures'), figures, {
      results: digestOf(JSON.stringify({ ...packed, path: '' })),
      task,
    }),
  };
}
