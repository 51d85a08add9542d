import { type Environment, type Pattern, type Place, type TraceEvent, validate } from '@teamgraph/core';
import { builtInPatterns } from '@teamgraph/patterns';
import {
  describeEvent,
  environmentSuite,
  patternSuite,
  searchForViolations,
  type Trial,
  type Violation,
} from '@teamgraph/testing';
import { z } from 'zod';
import { type EpisodeChoice, type LoadedEpisode, loadEpisode } from '../episode/load.ts';
import { placeIn } from '../episode/plugin-file.ts';
import { loadBuiltInEnvironments, resolveEnvironment } from '../episode/registry.ts';
import { portablePath } from '../episode/source.ts';
import {
  type CheckFailure,
  type CheckKind,
  type CheckReport,
  commandFor,
  type EnvironmentCheckOptions,
  type PatternCheckOptions,
} from './report.ts';

const MAX_SEEDS = 100_000;

const listOf = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[] | undefined> =>
  z.preprocess((value) => [value].flat(), z.array(item).min(1)).optional();
const optionsSchema = z.strictObject({
  seeds: z.union([z.int().min(1).max(MAX_SEEDS), z.array(z.int().min(0)).min(1)]).default(3),
  robots: listOf(z.int().min(1)),
  tasks: listOf(z.string()),
  patterns: listOf(z.string()),
  env: z.custom<string | Environment>().optional(),
  settings: z.record(z.string(), z.unknown()).optional(),
  hangSeconds: z.number().positive().default(10),
});

export interface CheckJob {
  readonly kind: CheckKind;
  readonly subject: string | Pattern | Environment;
  readonly options: z.output<typeof optionsSchema>;
}

/** The case that is about to run, as a failure would name it. */
export interface Underway extends Pick<CheckFailure, 'command'> {
  readonly name: string;
  readonly trial: Trial;
}

export interface CheckListeners {
  readonly onTrial?: (underway: Underway) => void;
  readonly onEvent?: (event: TraceEvent) => void;
}

export function checkJob(
  kind: CheckKind,
  subject: CheckJob['subject'],
  options: PatternCheckOptions | EnvironmentCheckOptions,
): CheckJob {
  return { kind, subject, options: validate(optionsSchema, options) };
}

export function placeText(place: Place | undefined): string | undefined {
  return place?.file && `${portablePath('.', place.file)}:${place.line}`;
}

async function choicesFor({ kind, subject, options }: CheckJob): Promise<EpisodeChoice[]> {
  const env = kind === 'env' ? (subject as string | Environment) : options.env;
  const patterns =
    kind === 'pattern' ? [subject as string | Pattern] : (options.patterns ?? builtInPatterns.map(({ name }) => name));
  const tasks = options.tasks ?? (await defaultTasks(env));
  return tasks.flatMap((task) => patterns.map((pattern) => ({ env, task, pattern, settings: options.settings })));
}

/** All the tasks of a given environment, or else a sample of each built-in one's. */
async function defaultTasks(env: CheckJob['options']['env']): Promise<readonly (string | undefined)[]> {
  if (env === undefined) return (await loadBuiltInEnvironments()).flatMap(({ checkTasks = [] }) => checkTasks);
  const { tasks } = await resolveEnvironment(env, '.');
  return tasks?.length ? tasks : [undefined];
}

/** A task that the user did not name is cut short where it says that the rest shows nothing new. */
async function loadTrial(choice: EpisodeChoice, { tasks }: CheckJob['options']): Promise<LoadedEpisode> {
  const loaded = await loadEpisode(choice);
  const { task, settings } = loaded.episode;
  if (tasks || task.checkSteps === undefined || settings?.maxSteps !== undefined) return loaded;
  return loadEpisode({ ...choice, settings: { ...choice.settings, maxSteps: task.checkSteps } });
}

/** Runs the check in this thread. */
export async function runCheck(job: CheckJob, { onTrial, onEvent }: CheckListeners = {}): Promise<CheckReport> {
  const { kind, options } = job;
  const loaded: LoadedEpisode[] = [];
  for (const choice of await choicesFor(job)) loaded.push(await loadTrial(choice, options));
  const loadedFor = (trial: Trial): LoadedEpisode =>
    loaded.find(
      ({ episode }) => episode.task.name === trial.task && episode.pattern.name === trial.pattern,
    ) as LoadedEpisode;
  const commandOf = (trial: Trial): string | undefined => commandFor(kind, loadedFor(trial).source, trial);
  const { pattern, environment } = (loaded[0] as LoadedEpisode).episode;
  const { name } = kind === 'pattern' ? pattern : environment;
  const { seeds, robots } = options;
  const { trials, violations } = await searchForViolations(kind === 'pattern' ? patternSuite : environmentSuite, {
    episodes: loaded.map(({ episode }) => episode),
    seeds: Array.isArray(seeds) ? seeds : Array.from({ length: seeds }, (_, index) => index + 1),
    robots,
    onTrial: onTrial && ((trial) => onTrial({ name, trial, command: commandOf(trial) })),
    onEvent,
  });
  const described = ({ code, message, trial, events, difference, stack }: Violation): CheckFailure => ({
    code,
    message,
    trial,
    place: placeText(placeIn(stack ?? '', loadedFor(trial).codeFiles)),
    events: events.map(describeEvent),
    difference,
    command: commandOf(trial),
  });
  const failures = violations.filter(({ isWarning }) => !isWarning).map(described);
  const warnings = violations.filter(({ isWarning }) => isWarning).map(described);
  return { ok: failures.length === 0, kind, name, cases: trials, failures, ...(warnings.length > 0 && { warnings }) };
}
