import { basename, extname, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { formatNumber } from '@teamgraph/statistics';
import {
  type BenchPreview,
  type BenchReport,
  type Estimate,
  type LoadedTables,
  loadTables,
  RESULTS_FILE,
  runBench,
  SET_ASIDE_FILE,
} from '@teamgraph/sweeps';
import type { Command } from 'commander';
import { optimiseSparingly } from '../compiler.ts';
import {
  addHangOption,
  addSettingOptions,
  MAX_WORKERS,
  positiveNumber,
  type SettingFlags,
  settingsOf,
  wholeNumber,
} from '../episode-options.ts';
import { EXIT, interruptSignal } from '../exit.ts';
import { amount, print, printJson, printNote, shellWord } from '../output.ts';
import { stopText } from '../print-result.ts';
import { printTables } from '../print-tables.ts';
import { startProgress } from '../progress.ts';

interface BenchFlags extends SettingFlags {
  readonly out?: string;
  readonly seeds?: number;
  readonly workers?: number;
  readonly queue?: string;
  readonly waitSeconds?: number;
  readonly hangSeconds?: number;
  readonly budgetCalls?: number;
  readonly budgetTokens?: number;
  readonly budgetCost?: number;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly json?: boolean;
}

const MAX_LISTED = 10;

function estimateText({ episodes, calls, inputTokens, outputTokens, cost }: Estimate): string {
  const tokens = `${amount(inputTokens, 'input token')} and ${amount(outputTokens, 'output token')}`;
  const price = cost === null ? 'set inputPrice and outputPrice to see the cost' : `cost ${formatNumber(cost)}`;
  const caveat = 'That is what the rule-based planner would use; a model often needs several times as much.';
  return `estimate for ${amount(episodes, 'episode')}: ${amount(calls, 'model call')}, ${tokens}; ${price}.\n${caveat}`;
}

function printPreview({ name, episodes, reused, setAside, leftOut, notes, estimate }: BenchPreview, out: string): void {
  for (const { task, reason } of leftOut) printNote(`left out ${task}: ${reason}`);
  for (const note of notes.slice(0, MAX_LISTED)) printNote(`note: ${note}`);
  if (notes.length > MAX_LISTED) printNote(`and ${amount(notes.length - MAX_LISTED, 'more note')}, which --json lists`);
  if (setAside > 0) {
    printNote(`${amount(setAside, 'stored row')} of other settings, files or seeds go to ${join(out, SET_ASIDE_FILE)}`);
  }
  const skipped = leftOut.length > 0 ? `, ${amount(leftOut.length, 'task')} left out` : '';
  printNote(`${name}: ${amount(episodes, 'episode')}${reused > 0 ? `, ${reused} stored already` : ''}${skipped}`);
  if (estimate) printNote(estimateText(estimate));
}

async function confirm(signal: AbortSignal): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  try {
    return /^y/i.test(await terminal.question('Call the model? [y/N] ', { signal }));
  } finally {
    terminal.close();
  }
}

function printEnding(
  { episodes, stopped, spent }: BenchReport,
  { rows, failed, failures }: LoadedTables,
  out: string,
): void {
  if (failed > 0) printNote(`${amount(failed, 'episode')} failed:`);
  for (const { count, first } of failures) {
    printNote(`  ${count} × ${first.pattern}, as on ${first.task} with seed ${first.seed}: ${stopText(first)}`);
    printNote(`    npx teamgraph rerun ${shellWord(out)} ${shellWord(first.id)} --trace failed.jsonl`);
  }
  if (spent) {
    const cost = spent.cost > 0 ? `, cost ${formatNumber(spent.cost)}` : '';
    printNote(`spent in all: ${amount(spent.calls, 'model call')}, ${amount(spent.tokens, 'token')}${cost}`);
  }
  if (stopped) printNote(`stopped with ${rows} of ${episodes} episodes done: ${stopped}. Raise it to go on.`);
}

async function bench(experiment: string, flags: BenchFlags): Promise<void> {
  const { out = join('results', basename(experiment, extname(experiment)).toLowerCase()), planner, seeds } = flags;
  const interruption = new AbortController();
  const { signal } = interruption;
  const progress = startProgress('episodes');
  let isCalledOff = false;
  let haveWorkersBegun = false;
  const onPreview = async (preview: BenchPreview): Promise<boolean> => {
    // Until here nothing has changed, and Ctrl-C may end the process outright, even while a plug-in hangs at load.
    interruptSignal(interruption);
    printPreview(preview, out);
    const mustAsk = preview.estimate && !flags.yes && process.stdin.isTTY && process.stderr.isTTY;
    isCalledOff = Boolean(flags.dryRun || (mustAsk && !(await confirm(signal))));
    if (!isCalledOff) progress.update(preview.reused, preview.episodes);
    return !isCalledOff;
  };
  let report: BenchReport;
  try {
    report = await runBench({
      ...flags,
      experiment,
      out,
      overrides: { ...settingsOf(flags), ...(seeds && { seeds }), ...(planner && { planner }) },
      budget: { calls: flags.budgetCalls, tokens: flags.budgetTokens, cost: flags.budgetCost },
      onPreview,
      onProgress(stored, episodes) {
        if (!haveWorkersBegun) optimiseSparingly();
        haveWorkersBegun = true;
        progress.update(stored, episodes);
      },
      onNotice: progress.note,
      signal,
    });
  } catch (error) {
    if (signal.aborted) progress.note('interrupted. Finished episodes are kept, and the same command resumes.');
    throw error;
  } finally {
    progress.stop();
  }
  if (isCalledOff) return flags.json ? printJson(report) : undefined;
  const loaded = loadTables(out);
  const { tables, failed, failures } = loaded;
  if (flags.json) printJson({ ...report, results: join(out, RESULTS_FILE), failed, failures, tables });
  else {
    print();
    printTables(tables);
    print(`\n${amount(loaded.rows, 'row')} in ${join(out, RESULTS_FILE)}`);
  }
  printEnding(report, loaded, out);
  if (failed > 0) process.exitCode = EXIT.failed;
}

export function register(program: Command): void {
  const command = program
    .command('bench')
    .description('run a grid of episodes and compare them; run again, it resumes')
    .argument('<preset|file>', 'a preset (see "list presets") or an experiment file')
    .option('--out <dir>', 'the results folder (default: results/NAME)')
    .option('--seeds <n>', 'run seeds 1 to N', wholeNumber(1))
    .option('--workers <n>', 'threads (default: one per core)', wholeNumber(1, MAX_WORKERS))
    .option('--queue <url>', 'let the workers on this Redis server run the episodes')
    .option('--wait-seconds <s>', 'how long to wait for the queue’s server or a worker (default: 30)', positiveNumber);
  addHangOption(addSettingOptions(command))
    .option('--budget-calls <n>', 'limit on model calls for the whole sweep', wholeNumber(1))
    .option('--budget-tokens <n>', 'limit on tokens for the whole sweep', wholeNumber(1))
    .option('--budget-cost <amount>', 'limit on cost for the whole sweep', positiveNumber)
    .option('--dry-run', 'check the experiment and estimate its model calls, and run nothing')
    .option('--yes', 'call a model without asking first')
    .option('--json', 'print the outcome and tables as JSON')
    .action(bench);
}
