import { type RerunOptions, rerunRow } from '@teamgraph/sweeps';
import type { Command } from 'commander';
import { addHangOption } from '../episode-options.ts';
import { EXIT } from '../exit.ts';
import { printError, printNote } from '../output.ts';
import { printResult } from '../print-result.ts';
import { addBudgetOptions, type BudgetFlags, budgetOf } from '../sweep-command.ts';

interface RerunFlags extends Omit<RerunOptions, 'budget'>, BudgetFlags {
  readonly json?: boolean;
}

async function rerun(folder: string, row: string, flags: RerunFlags): Promise<void> {
  const { result, matches, changes } = await rerunRow(folder, row, {
    ...flags,
    budget: budgetOf(flags),
    onNotice: printNote,
  });
  for (const change of changes) printNote(`note: ${change}`);
  printResult(result, flags);
  if (matches) return printNote('It came out as the stored row did.');
  printError('it came out differently from the stored row');
  process.exitCode = EXIT.failed;
}

export function register(program: Command): void {
  const command = program
    .command('rerun')
    .description('run one stored row again, to get its trace')
    .argument('<dir>', 'a results folder')
    .argument('<row>', 'the row’s id, or its line in results.jsonl')
    .option('--trace <file>', 'write the trace, for replay and view')
    .option('--call-model', 'make the model calls that are not recorded, within the folder’s budget')
    .option('--base-url <url>', 'the server for those calls')
    .option('--api-key-variable <name>', 'the environment variable that holds its key');
  addHangOption(addBudgetOptions(command)).option('--json', 'print the result as JSON').action(rerun);
}
