import { type ReplayReport, replayTrace } from '@teamgraph/episodes';
import type { Command } from 'commander';
import type { EpisodeFlags } from '../episode-options.ts';
import { EXIT } from '../exit.ts';
import { amount, print, printJson, printNote } from '../output.ts';
import { printSummary } from '../print-result.ts';

const MAX_EVENT_CHARACTERS = 600;

/** Two long events, each cut to the stretch around their first difference. */
function excerpts({ recorded, replayed }: NonNullable<ReplayReport['difference']>): string[] {
  const [first = '', second = ''] = [recorded, replayed].map((event) =>
    event ? JSON.stringify(event) : 'nothing more',
  );
  const same = first.split('').findIndex((character, index) => character !== second[index]);
  const start = Math.max(0, same - MAX_EVENT_CHARACTERS / 2);
  const end = start + MAX_EVENT_CHARACTERS;
  return [first, second].map(
    (text) => `${start > 0 ? '…' : ''}${text.slice(start, end)}${text.length > end ? '…' : ''}`,
  );
}

function printReport({ events, difference, result }: ReplayReport): void {
  if (result) {
    printSummary(result);
    print(`The replay matches the trace in all ${amount(events, 'event')}.`);
  } else if (difference) {
    const [recorded, replayed] = excerpts(difference);
    print(
      `The replay differs from the trace at event ${events + 1}.\n  recorded: ${recorded}\n  replayed: ${replayed}`,
    );
  } else print(`The trace is cut off before the episode’s end. Its first ${amount(events, 'event')} match.`);
}

async function replay(trace: string, { env, task, pattern, json }: EpisodeFlags & { json?: boolean }): Promise<void> {
  const report = await replayTrace(trace, { env, task, pattern, onNotice: printNote });
  for (const change of report.changes) printNote(`note: ${change}`);
  if (json) printJson({ ...report, result: report.result && { ...report.result, stack: undefined } });
  else printReport(report);
  if (!report.matches) process.exitCode = EXIT.failed;
}

export function register(program: Command): void {
  program
    .command('replay')
    .description('run an episode again from its recorded decisions, and check that it matches')
    .argument('<trace>', 'a file from "run --trace"')
    .option('--env <file>', 'the environment, if its file has moved')
    .option('--task <file>', 'the task, if its file has moved')
    .option('--pattern <file>', 'the pattern, if its file has moved')
    .option('--json', 'print the outcome as JSON')
    .action(replay);
}
