import { findName, InputError } from '@teamgraph/core';
import type { EpisodeChoice, FlatSettings } from '@teamgraph/episodes';
import { type Command, InvalidArgumentError } from 'commander';
import { parse } from 'yaml';

export interface SettingFlags {
  readonly planner?: string;
  readonly model?: string;
  readonly baseUrl?: string;
  readonly maxSteps?: number;
  readonly maxSeconds?: number;
  readonly countTokens?: boolean;
  readonly mission?: string;
  readonly set?: FlatSettings;
}

export interface EpisodeFlags extends SettingFlags {
  readonly env?: string;
  readonly task?: string;
  readonly robots?: number;
  readonly pattern?: string;
  readonly seed?: number;
  readonly metric?: readonly string[];
}

export const MAX_WORKERS = 256;

/** An option's parser for whole numbers in a range. */
export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(
      `Expected a whole number, ${Number(text) > most ? `at most ${most}` : `${least} or more`}.`,
    );
  };
}

export function positiveNumber(text: string): number {
  if (Number(text) > 0 && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Expected a number above 0.');
}

/** Numbers, booleans, lists and mappings read as in an experiment file. Anything else is the text as typed. */
function parseValue(text: string): unknown {
  if (!/^(?:[[{"].*|[-+.\de]+|true|false|null)$/is.test(text)) return text;
  try {
    return parse(text, { logLevel: 'error' });
  } catch (error) {
    throw new InvalidArgumentError((error as Error).message.split('\n')[0] ?? '');
  }
}

function addSetting(assignment: string, earlier: FlatSettings = {}): FlatSettings {
  const [, key, value] = assignment.match(/^([^=]+)=(.*)$/s) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError('Expected KEY=VALUE.');
  return { ...earlier, [key.trim()]: parseValue(value.trim()) };
}

export function addSetOption(command: Command): Command {
  return command.option('--set <key=value>', 'any setting; may be repeated (see "list settings")', addSetting);
}

export function addHangOption(command: Command): Command {
  return command.option(
    '--hang-seconds <s>',
    'fail an episode in which nothing happens for this long (default: 30)',
    positiveNumber,
  );
}

/** The options that choose a planner and change settings. */
export function addSettingOptions(command: Command): Command {
  command
    .option('--planner <name|file>', 'rules, surrogate, llm or your own (default: rules)')
    .option('--model <name>', 'the model, for --planner llm')
    .option('--base-url <url>', 'an OpenAI-compatible server, for --planner llm')
    .option('--max-steps <n>', 'step limit', wholeNumber(1))
    .option('--max-seconds <s>', 'limit on virtual time', positiveNumber)
    .option('--count-tokens', 'with rules, report the tokens that a model would have used')
    .option('--mission <text>', 'replace the mission that a model reads');
  return addSetOption(command);
}

/** The options that choose one episode. */
export function addEpisodeOptions(command: Command): Command {
  command
    .option('--env <name|file>', 'household, rescue or your own (default: the task’s)')
    .option('--task <name|file>', 'a built-in task or a file (default: the environment’s first)')
    .option('--robots <n>', 'how many robots (default: the task’s)', wholeNumber(1))
    .option('--pattern <name|file>', 'who talks to whom (default: shape; in rescue, orchestrator)')
    .option('--seed <n>', 'random seed (default: 1)', wholeNumber(0))
    .option('--metric <file>', 'metrics of your own; may be repeated', (file, files: string[] = []) => [
      ...files,
      file,
    ]);
  return addSettingOptions(command);
}

export function settingsOf(flags: SettingFlags): FlatSettings {
  const { model, baseUrl, maxSteps, maxSeconds, countTokens, mission, set } = flags;
  const named = Object.entries({ model, baseUrl, maxSteps, maxSeconds, countTokens, mission });
  const given = named.filter(([, value]) => value !== undefined);
  const [twice] = given.find(([key]) => findName(key, Object.keys(set ?? {}))) ?? [];
  if (twice) throw new InputError(`${twice} is given twice, by its own option and by --set`);
  return { ...Object.fromEntries(given), ...set };
}

/** What to give `loadEpisode`. The seed goes to `playEpisode`. */
export function episodeChoiceOf(flags: EpisodeFlags): EpisodeChoice {
  const { env, task, robots, pattern, planner, metric: metrics } = flags;
  return { env, task, robots, pattern, planner, metrics, settings: settingsOf(flags) };
}
