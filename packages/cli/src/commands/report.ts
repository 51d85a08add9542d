import { dirname } from 'node:path';
import { type ReportOptions, writeReport } from '@teamgraph/viewer';
import type { Command } from 'commander';
import { amount, print, printJson } from '../output.ts';

async function report(results: string, flags: ReportOptions & { json?: boolean }): Promise<void> {
  const files = await writeReport(results, flags);
  const { page, tables, figures } = files;
  if (flags.json) printJson(files);
  else {
    print(
      `Wrote ${amount(tables.length, 'table file')} and ${amount(figures.length, 'SVG figure')} under ${dirname(page)}`,
    );
    print(`The report is ${page}`);
  }
}

export function register(program: Command): void {
  program
    .command('report')
    .description('write report.html, CSV tables and SVG figures for a folder of results')
    .argument('<dir>', 'a folder that "bench --out" wrote, or a file of results')
    .option('--out <dir>', 'where the files go (default: the results folder)')
    .option('--task <name>', 'draw the SVG figures for one task (default: the mean of all)')
    .option('--json', 'print the files’ paths as JSON')
    .action(report);
}
