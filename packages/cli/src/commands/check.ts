import type { FlatSettings } from '@teamgraph/episodes';
import {
  type CheckOptions,
  type CheckReport,
  checkEnvironment,
  checkPattern,
  formatCheck,
} from '@teamgraph/episodes/check';
import { type Command, Option } from 'commander';
import { addSetOption, positiveNumber, wholeNumber } from '../episode-options.ts';
import { EXIT } from '../exit.ts';
import { harmless, print, printJson } from '../output.ts';

interface CheckFlags {
  readonly env?: string;
  readonly pattern?: readonly string[];
  readonly task?: readonly string[];
  readonly robots?: readonly number[];
  readonly seeds?: number;
  readonly seed?: number;
  readonly maxSteps?: number;
  readonly set?: FlatSettings;
  readonly hangSeconds?: number;
  readonly json?: boolean;
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const sizes = (text: string): number[] => text.split(',').map((size) => wholeNumber(1)(size.trim()));

/** One line on a terminal, which the next replaces. */
function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${harmless(text).slice(0, process.stderr.columns - 1)}`);
}

function optionsOf({ task, robots, seed, seeds, maxSteps, set, hangSeconds }: CheckFlags): CheckOptions {
  return {
    tasks: task,
    robots,
    seeds: seed === undefined ? seeds : [seed],
    settings: { maxSteps, ...set },
    hangSeconds,
    onTrial: ({ task, pattern, robots, seed }) => showStatus(`${pattern} on ${task}, ${robots} robots, seed ${seed}`),
  };
}

async function printReport(checking: Promise<CheckReport>, { json }: CheckFlags): Promise<void> {
  const report = await checking.finally(() => showStatus(''));
  if (json) printJson(report);
  else print(formatCheck(report));
  if (!report.ok) process.exitCode = EXIT.failed;
}

function addCheckOptions(command: Command): Command {
  command
    .option('--task <name|file>', 'only this task; may be repeated', repeated)
    .option('--robots <n,...>', 'only these team sizes', sizes)
    .option('--seeds <n>', 'seeds 1 to n (default: 3)', wholeNumber(1))
    .addOption(new Option('--seed <n>', 'only this seed').argParser(wholeNumber(0)).conflicts('seeds'))
    .option('--max-steps <n>', 'step limit', wholeNumber(1))
    .option('--hang-seconds <s>', 'how long it may go without an event (default: 10)', positiveNumber);
  return addSetOption(command).option('--json', 'print the report as JSON');
}

export function register(program: Command): void {
  const check = program.command('check').description('test a pattern or an environment of your own');
  const pattern = check
    .command('pattern <file>')
    .description('find deadlock, storms, stray sends, budget breaches, starved agents and non-determinism')
    .option('--env <name|file>', 'only this environment (default: both built-in ones)');
  addCheckOptions(pattern).action((file: string, flags: CheckFlags) =>
    printReport(checkPattern(file, { ...optionsOf(flags), env: flags.env }), flags),
  );
  const environment = check
    .command('env <file>')
    .description('test an environment against its contract, under every built-in pattern')
    .option('--pattern <name|file>', 'only this pattern; may be repeated', repeated);
  addCheckOptions(environment).action((file: string, flags: CheckFlags) =>
    printReport(checkEnvironment(file, { ...optionsOf(flags), patterns: flags.pattern }), flags),
  );
}
