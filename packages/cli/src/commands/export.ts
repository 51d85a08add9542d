import { statSync } from 'node:fs';
import { requireName } from '@teamgraph/core';
import { openTrace } from '@teamgraph/episodes';
import { isTraceFile, resultExports, traceExports, writeExports } from '@teamgraph/sweeps';
import { type Command, Option } from 'commander';
import { harmless, print, printJson, printNote } from '../output.ts';

function isCutOff(trace: string): boolean {
  let lastType: string | undefined;
  for (const { type } of openTrace(trace).events()) lastType = type;
  return lastType !== 'end';
}

function exportFiles(path: string, flags: { out?: string; print?: string; json?: boolean }): void {
  const isTrace = isTraceFile(path);
  const exports = isTrace ? traceExports(path) : resultExports(path);
  if (isTrace && isCutOff(path)) printNote('note: the trace is cut off before the episode’s end');
  if (flags.print !== undefined) {
    const pieces = exports[requireName('file', flags.print, Object.keys(exports))]?.() ?? [];
    for (const piece of pieces) process.stdout.write(harmless(piece));
    return;
  }
  const beside = statSync(path).isDirectory() ? path : `${path.replace(/(\.jsonl)?(\.gz)?$/i, '')}-tables`;
  const files = writeExports(exports, flags.out ?? beside);
  if (flags.json) printJson({ files });
  else for (const file of files) print(file);
}

export function register(program: Command): void {
  program
    .command('export')
    .description('write results as CSV, Markdown and LaTeX, or a trace as tidy CSV tables')
    .argument('<dir|trace>', 'a results folder, or a trace')
    .option('--out <dir>', 'where the files go (default: the results folder, or TRACE-tables)')
    .addOption(
      new Option('--print <name>', 'print one of the files instead, such as tables.md').conflicts(['out', 'json']),
    )
    .option('--json', 'print the files’ paths as JSON')
    .action(exportFiles);
}
