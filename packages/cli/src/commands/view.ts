import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '@teamgraph/core';
import { writeExports } from '@teamgraph/sweeps';
import { replayPage, replayPageOfRow } from '@teamgraph/viewer';
import type { Command } from 'commander';
import { openInBrowser } from '../browser.ts';
import { print, printJson, printNote } from '../output.ts';

interface ViewFlags {
  readonly row?: string;
  readonly out?: string;
  readonly json?: boolean;
}

function defaultPage(traces: readonly [string, ...string[]], row: string | undefined): string {
  const [first] = traces;
  if (row !== undefined) return join(statSync(first).isDirectory() ? first : dirname(first), 'replays', `${row}.html`);
  const name = traces.map((file) => basename(file).replace(/(\.jsonl)?(\.gz)?$/i, '')).join('-vs-');
  return join(dirname(first), `${name}.html`);
}

async function view(trace: string, other: string | undefined, flags: ViewFlags): Promise<void> {
  const { row } = flags;
  if (row !== undefined && other !== undefined)
    throw new InputError('--row takes one folder of results, and no second file');
  if (row === undefined && statSync(trace, { throwIfNoEntry: false })?.isDirectory())
    throw new InputError('this is a folder; choose one of its episodes with --row, or use "report"', { file: trace });
  const traces: [string, ...string[]] = other === undefined ? [trace] : [trace, other];
  const { html, notes } = await (row === undefined
    ? replayPage(trace, other)
    : replayPageOfRow(trace, row, { onNotice: printNote }));
  const page = flags.out ?? defaultPage(traces, row?.replace(/[^\w-]/g, '_'));
  if (row !== undefined && !/\.html?$/i.test(page))
    throw new InputError('give --out a file that ends in .html', { file: page });
  if (existsSync(page) && traces.some((file) => realpathSync(file) === realpathSync(page))) {
    throw new InputError('the page would overwrite this trace; give --out another file', { file: page });
  }
  writeExports({ [basename(page)]: () => [html] }, dirname(page));
  for (const note of notes) printNote(`note: ${note}`);
  if (flags.json) printJson({ page, notes });
  else print(`The replay page is ${page}`);
  if (flags.out === undefined && !flags.json) await openInBrowser(pathToFileURL(page).href);
}

export function register(program: Command): void {
  program
    .command('view')
    .description('open the replay page of a trace, or of two side by side')
    .argument('<trace>', 'a trace, as "run --trace" writes; with --row, a folder of results')
    .argument('[other]', 'a second trace to compare it with, best of the same seed')
    .option('--row <id>', 'play this stored row again and show it, by its id or its line')
    .option('--out <file>', 'only write the page, to this file (default: TRACE.html, then opened)')
    .option('--json', 'print the page’s path as JSON, and do not open it')
    .action(view);
}
