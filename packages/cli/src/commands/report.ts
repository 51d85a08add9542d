import { once } from 'node:events';
import { dirname } from 'node:path';
import { type ReportOptions, serveReport, writeReport } from '@teamgraph/viewer';
import { type Command, Option } from 'commander';
import { openInBrowser } from '../browser.ts';
import { interruptSignal } from '../exit.ts';
import { amount, print, printJson, printNote } from '../output.ts';

async function serveUntilInterrupted(results: string): Promise<void> {
  const server = await serveReport(results, { onNotice: printNote });
  const signal = interruptSignal();
  printNote(`Open it at ${server.url} to replay its episodes with a click. Ctrl-C stops.`);
  await openInBrowser(server.url);
  if (!signal.aborted) await once(signal, 'abort');
  await server.close();
}

async function report(results: string, flags: ReportOptions & { json?: boolean; serve?: boolean }): Promise<void> {
  const files = await writeReport(results, flags);
  const { page, tables, figures } = files;
  if (flags.json) printJson(files);
  else {
    const drawn = amount(figures.filter((file) => file.endsWith('.svg')).length, 'figure');
    const formats = flags.pdf ? 'SVG and PDF' : 'SVG (--pdf adds PDF)';
    print(`Wrote ${amount(tables.length, 'table file')}, and ${drawn} as ${formats}, under ${dirname(page)}`);
    print(`The report is ${page}`);
  }
  if (flags.serve) await serveUntilInterrupted(results);
}

export function register(program: Command): void {
  program
    .command('report')
    .description('write report.html, tables and figures for a folder of results')
    .argument('<dir>', 'a folder that "bench --out" wrote, or a file of results')
    .option('--out <dir>', 'where the files go (default: the results folder)')
    .option('--task <name>', 'draw the figures for one task (default: the mean of all)')
    .option('--against <key>', 'the figures’ x axis: a swept setting, robots or task (default: the first swept number)')
    .option('--pdf', 'also write each figure as PDF, and figures.tex, which includes them')
    .option('--no-titles', 'leave the figures’ titles to a paper’s captions')
    .addOption(
      new Option('--serve', 'then serve the page on loopback, where a click replays an episode').conflicts('json'),
    )
    .option('--json', 'print the files’ paths as JSON')
    .action(report);
}
