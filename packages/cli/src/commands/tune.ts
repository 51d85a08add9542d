import { basename, extname, join } from 'node:path';
import { formatNumber, formatSettings } from '@teamgraph/statistics';
import { type Confirmation, runTune, type TuneOptions, type TunePreview, type TuneReport } from '@teamgraph/sweeps';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { wholeNumber } from '../episode-options.ts';
import { amount, print, printJson, printNote, printPairs, shellWord, wrap } from '../output.ts';
import { addSweepOptions, printSpending, runSweepCommand, type SweepFlags } from '../sweep-command.ts';

type TuneSection = NonNullable<TuneOptions['tune']>;
type Limits = Record<string, { min?: number; max?: number }>;

interface TuneFlags extends SweepFlags, Omit<TuneSection, 'limits' | 'averageOver'> {
  readonly limit?: Limits;
}

function addLimit(text: string, earlier: Limits = {}): Limits {
  const [, metric, side, bound] = text.match(/^\s*([^<>=\s]+)\s*([<>])=?\s*(\S+)\s*$/) ?? [];
  if (metric === undefined || !Number.isFinite(Number(bound))) {
    throw new InvalidArgumentError("Expected 'METRIC<=NUMBER' or 'METRIC>=NUMBER', in quotes.");
  }
  return { ...earlier, [metric]: { ...earlier[metric], [side === '<' ? 'max' : 'min']: Number(bound) } };
}

function printPreview({ name, goal, settings, gridEpisodes, mostEpisodes }: TunePreview): void {
  const aim = `the ${goal.better === 'lower' ? 'lowest' : 'highest'} ${goal.objective} among ${amount(settings, 'setting')}`;
  printNote(
    `${name}: looking for ${aim}, in at most ${amount(mostEpisodes, 'episode')}; the full grid has ${amount(gridEpisodes, 'episode')}`,
  );
}

function verdictOf({ isGain, interval, difference, objections }: Confirmation): string {
  const range = interval ? ` (95% interval ${formatNumber(interval.low)} to ${formatNumber(interval.high)})` : '';
  const figure = `Tuned minus defaults is ${formatNumber(difference)}${range}.`;
  if (isGain) return `${figure} The gain is confirmed.`;
  return `${figure} No gain is confirmed${objections.length > 0 ? `: ${objections.join('; ')}` : ''}.`;
}

function printResult({ goal, settings }: TuneReport, result: NonNullable<TuneReport['result']>, out: string): void {
  const { winner, defaults, confirmation, settingsTried, episodes, file } = result;
  const { firstSeed, seeds, defaultsBreak, planners } = confirmation;
  print(
    `\nTried ${settingsTried} of ${amount(settings, 'setting')}, in ${amount(episodes, 'episode')} with the confirmation.`,
  );
  print(
    `Mean ${goal.objective} on seeds ${firstSeed} to ${firstSeed + seeds - 1}, which the search never saw (${planners.join(', ')}):\n`,
  );
  printPairs([
    [`tuned     ${formatNumber(confirmation.tuned)}`, formatSettings(winner).join(' ')],
    [`defaults  ${formatNumber(confirmation.defaults)}`, formatSettings(defaults).join(' ')],
  ]);
  print(`\n${wrap(verdictOf(confirmation))}`);
  if (defaultsBreak.length > 0) print(wrap(`The defaults break the limits: ${defaultsBreak.join('; ')}.`));
  print(`The winning settings are in ${file}, and "teamgraph report ${shellWord(out)}" shows the confirmation.`);
}

async function tune(experiment: string, flags: TuneFlags): Promise<void> {
  const { out = join('results', `${basename(experiment, extname(experiment)).toLowerCase()}-tuned`) } = flags;
  const { objective, better, limit: limits, searchEpisodes, confirmSeeds } = flags;
  const given = Object.entries({ objective, better, limits, searchEpisodes, confirmSeeds });
  const section = Object.fromEntries(given.filter(([, value]) => value !== undefined));
  const { report, isCalledOff } = await runSweepCommand(flags, printPreview, (options) =>
    runTune({ ...options, experiment, out, tune: section }),
  );
  if (flags.json) printJson(report);
  else if (report.result) printResult(report, report.result, out);
  printSpending(report.spent);
  if (report.stopped && !isCalledOff) printNote(`stopped with no winner yet: ${report.stopped}`);
}

export function register(program: Command): void {
  const command = program
    .command('tune')
    .description(
      'search an experiment’s axes for the best setting, and confirm it on fresh seeds; run again, it resumes',
    )
    .argument('<file>', 'an experiment file')
    .option('--objective <metric>', 'the metric whose mean over all tasks is to be best')
    .addOption(new Option('--better <direction>', 'for a metric that does not say').choices(['lower', 'higher']))
    .option('--limit <bound>', "such as 'bytes<=20000' or 'completionRate>=0.95'; may be repeated", addLimit)
    .option('--out <dir>', 'the results folder (default: results/NAME-tuned)')
    .option('--seeds <n>', 'the most seeds that the search gives a setting', wholeNumber(1))
    .option('--search-episodes <n>', 'limit on the search (default: about a tenth of the full grid)', wholeNumber(1))
    .option(
      '--confirm-seeds <n>',
      'fresh seeds for the confirmation (default: 20, or --seeds if more)',
      wholeNumber(2),
    );
  addSweepOptions(command).action(tune);
}
