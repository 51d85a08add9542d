import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '@teamgraph/core';
import { writeExports } from '@teamgraph/sweeps';
import { replayPage } from '@teamgraph/viewer';
import type { Command } from 'commander';
import { openInBrowser } from '../browser.ts';
import { print, printJson, printNote } from '../output.ts';

async function view(trace: string, other: string | undefined, flags: { out?: string; json?: boolean }): Promise<void> {
  const traces = other === undefined ? [trace] : [trace, other];
  const { html, notes } = await replayPage(trace, other);
  const name = traces.map((file) => basename(file).replace(/(\.jsonl)?(\.gz)?$/i, '')).join('-vs-');
  const page = flags.out ?? join(dirname(trace), `${name}.html`);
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
    .argument('<trace>', 'a trace, as "run --trace" writes')
    .argument('[other]', 'a second trace to compare it with, best of the same seed')
    .option('--out <file>', 'only write the page, to this file (default: TRACE.html, then opened)')
    .option('--json', 'print the page’s path as JSON, and do not open it')
    .action(view);
}
