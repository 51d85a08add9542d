import { formatNumber } from '@teamgraph/statistics';
import { calibrate } from '@teamgraph/sweeps';
import type { Command } from 'commander';
import { amount, print, printJson, printNote, printPairs, shellWord } from '../output.ts';

async function measure(paths: string[], { out, json }: { out: string; json?: boolean }): Promise<void> {
  const report = await calibrate({ paths, out, onNotice: printNote });
  if (json) return printJson(report);
  const { model, episodes, decisions, measured, undetermined } = report;
  print(`Model ${model}: ${amount(decisions, 'decision')} in ${amount(episodes, 'episode')}, with 95% intervals`);
  printPairs([
    ...Object.entries(measured).map(([key, { value, low, high, occasions }]): [string, string] => [
      key,
      `${formatNumber(value)} (${formatNumber(low)} to ${formatNumber(high)}), from ${amount(occasions, 'occasion')}`,
    ]),
    ...Object.entries(undetermined).map(([key, reason]): [string, string] => [key, `not determined: ${reason}`]),
  ]);
  print(`Wrote ${out}. Use it with --planner surrogate --set ${shellWord(`surrogate=${out}`)}`);
}

export function register(program: Command): void {
  program
    .command('calibrate')
    .description('measure a model’s slips and timing as a profile for the surrogate planner')
    .argument('<trace|dir...>', 'traces, a folder of them, or the results folder of a sweep with a model')
    .requiredOption('--out <file>', 'where the profile goes')
    .option('--json', 'print the measurements as JSON')
    .action(measure);
}
