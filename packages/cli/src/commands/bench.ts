import { basename, extname, join } from 'node:path';
import {
  type BenchPreview,
  type BenchReport,
  type LoadedTables,
  loadTables,
  RESULTS_FILE,
  runBench,
  SET_ASIDE_FILE,
} from '@teamgraph/sweeps';
import type { Command } from 'commander';
import { wholeNumber } from '../episode-options.ts';
import { EXIT } from '../exit.ts';
import { amount, print, printJson, printNote, shellWord } from '../output.ts';
import { stopText } from '../print-result.ts';
import { printTables } from '../print-tables.ts';
import { addSweepOptions, printSpending, runSweepCommand, type SweepFlags } from '../sweep-command.ts';

interface BenchFlags extends SweepFlags {
  readonly addPattern?: readonly string[];
}

const MAX_LISTED = 10;

function printPreview({ name, episodes, reused, setAside, leftOut, notes }: BenchPreview, out: string): void {
  for (const { task, reason } of leftOut) printNote(`left out ${task}: ${reason}`);
  for (const note of notes.slice(0, MAX_LISTED)) printNote(`note: ${note}`);
  if (notes.length > MAX_LISTED) printNote(`and ${amount(notes.length - MAX_LISTED, 'more note')}, which --json lists`);
  if (setAside > 0) {
    printNote(`${amount(setAside, 'stored row')} of other settings, files or seeds go to ${join(out, SET_ASIDE_FILE)}`);
  }
  const skipped = leftOut.length > 0 ? `, ${amount(leftOut.length, 'task')} left out` : '';
  printNote(`${name}: ${amount(episodes, 'episode')}${reused > 0 ? `, ${reused} stored already` : ''}${skipped}`);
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
  printSpending(spent);
  if (stopped) printNote(`stopped with ${rows} of ${episodes} episodes done: ${stopped}`);
}

async function bench(experiment: string, flags: BenchFlags): Promise<void> {
  const { out = join('results', basename(experiment, extname(experiment)).toLowerCase()) } = flags;
  const { report, isCalledOff } = await runSweepCommand(
    flags,
    (preview: BenchPreview) => printPreview(preview, out),
    (options) => runBench({ ...options, experiment, out, addPatterns: flags.addPattern }),
  );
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
    .option('--seeds <n>', 'how many seeds to run', wholeNumber(1))
    .option(
      '--add-pattern <name|file>',
      'rank one more pattern in every grid; may be repeated',
      (one, earlier: string[] = []) => [...earlier, one],
    );
  addSweepOptions(command).action(bench);
}
