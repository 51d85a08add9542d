// What `bench` and `tune` share: their options, the question before a model is called, progress and Ctrl-C.
import { createInterface } from 'node:readline/promises';
import { formatNumber } from '@teamgraph/statistics';
import {
  type BenchOptions,
  type BenchReport,
  describeDestination,
  type Estimate,
  type ModelPreview,
} from '@teamgraph/sweeps';
import type { Command } from 'commander';
import {
  addHangOption,
  addSettingOptions,
  MAX_WORKERS,
  positiveNumber,
  type SettingFlags,
  settingsOf,
  wholeNumber,
} from './episode-options.ts';
import { interruptSignal, stopCatchingInterrupts } from './exit.ts';
import { amount, printNote } from './output.ts';
import { startProgress } from './progress.ts';

export interface BudgetFlags {
  readonly budgetCalls?: number;
  readonly budgetTokens?: number;
  readonly budgetCost?: number;
}

export interface SweepFlags
  extends SettingFlags,
    BudgetFlags,
    Pick<BenchOptions, 'workers' | 'queue' | 'waitSeconds' | 'hangSeconds' | 'dryRun'> {
  readonly out?: string;
  readonly seeds?: number;
  readonly firstSeed?: number;
  readonly yes?: boolean;
  readonly json?: boolean;
}

export function addBudgetOptions(command: Command): Command {
  return command
    .option('--budget-calls <n>', 'limit on model calls, over all runs into the folder', wholeNumber(1))
    .option('--budget-tokens <n>', 'the same for tokens', wholeNumber(1))
    .option('--budget-cost <amount>', 'the same for cost', positiveNumber);
}

export function budgetOf(flags: BudgetFlags): BenchOptions['budget'] {
  return { calls: flags.budgetCalls, tokens: flags.budgetTokens, cost: flags.budgetCost };
}

export function addSweepOptions(command: Command): Command {
  command
    .option('--first-seed <n>', 'the seed to count from (default: 1)', wholeNumber(0))
    .option('--workers <n>', 'threads (default: one per core)', wholeNumber(1, MAX_WORKERS))
    .option('--queue <url>', 'let the workers on this Redis server run the episodes')
    .option('--wait-seconds <s>', 'how long to wait for the queue’s server or a worker (default: 30)', positiveNumber);
  return addBudgetOptions(addHangOption(addSettingOptions(command)))
    .option('--dry-run', 'check the experiment and estimate its model calls, and run nothing')
    .option('--yes', 'call a model without asking first')
    .option('--json', 'print the outcome as JSON');
}

function estimateText({ episodes, calls, inputTokens, outputTokens, cost }: Estimate): string {
  const tokens = `${amount(inputTokens, 'input token')} and ${amount(outputTokens, 'output token')}`;
  const price = cost === null ? 'set inputPrice and outputPrice to see the cost' : `cost ${formatNumber(cost)}`;
  const caveat =
    'That is what the rule-based planner would use, less recorded calls; a model often needs several times as much.';
  return `estimate for ${amount(episodes, 'episode')}: ${amount(calls, 'model call')}, ${tokens}; ${price}.\n${caveat}`;
}

async function confirm(signal: AbortSignal): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  try {
    return /^y/i.test(await terminal.question('Call the model? [y/N] ', { signal }));
  } finally {
    terminal.close();
  }
}

export function printSpending(spent: BenchReport['spent']): void {
  if (!spent) return;
  const cost = spent.cost > 0 ? `, cost ${formatNumber(spent.cost)}` : '';
  printNote(`spent in all: ${amount(spent.calls, 'model call')}, ${amount(spent.tokens, 'token')}${cost}`);
}

type CommonOptions<Preview> = Omit<BenchOptions, 'experiment' | 'out' | 'onPreview'> & {
  onPreview(preview: Preview): Promise<boolean>;
};

export async function runSweepCommand<Preview extends ModelPreview, Report>(
  flags: SweepFlags,
  printPreview: (preview: Preview) => void,
  run: (options: CommonOptions<Preview>) => Promise<Report>,
): Promise<{ report: Report; isCalledOff: boolean }> {
  const { planner, seeds, firstSeed } = flags;
  const interruption = new AbortController();
  const { signal } = interruption;
  const progress = startProgress('episodes');
  let isCalledOff = false;
  const onPreview = async (preview: Preview): Promise<boolean> => {
    // Until here nothing has changed, and Ctrl-C may end the process outright, even while a plug-in hangs at load.
    interruptSignal(interruption);
    printPreview(preview);
    for (const destination of preview.destinations) printNote(describeDestination(destination));
    if (preview.estimate) printNote(estimateText(preview.estimate));
    const mustAsk = preview.estimate && !flags.yes && process.stdin.isTTY && process.stderr.isTTY;
    isCalledOff = Boolean(flags.dryRun || (mustAsk && !(await confirm(signal))));
    return !isCalledOff;
  };
  const named = Object.entries({ seeds, firstSeed, planner }).filter(([, value]) => value !== undefined);
  const overrides = { ...settingsOf(flags), ...Object.fromEntries(named) };
  try {
    const hooks = { onPreview, onProgress: progress.update, onNotice: progress.note, signal };
    const report = await run({ ...flags, overrides, budget: budgetOf(flags), ...hooks });
    return { report, isCalledOff };
  } catch (error) {
    if (signal.aborted) progress.note('interrupted. Finished episodes are kept, and the same command resumes.');
    throw error;
  } finally {
    progress.stop();
    if (!signal.aborted) stopCatchingInterrupts();
  }
}
