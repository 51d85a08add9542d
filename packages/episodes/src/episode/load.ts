import { statSync } from 'node:fs';
import { extname, isAbsolute, resolve } from 'node:path';
import {
  type Environment,
  type Episode,
  InputError,
  isInputError,
  type Metric,
  type Pattern,
  type Planner,
  type Settings,
  type Task,
  validate,
  withProfile,
} from '@teamgraph/core';
import { type ModelHooks, type PlannerKind, resolvePlanner } from './planners.ts';
import { isPluginFile, loadPlugins, PluginError, placeIn, pluginFiles } from './plugin-file.ts';
import {
  defaultPatternFor,
  inferEnvironment,
  resolveEnvironment,
  resolvePattern,
  resolveTaskReference,
} from './registry.ts';
import type { FlatSettings, SettingOwner } from './setting-keys.ts';
import { settingSchemas, settingsFor, spellSettings } from './settings.ts';
import { digestOfFiles, type EpisodeSource, mapPaths, portablePath } from './source.ts';
import { type LoadedTask, loadTask } from './task-cache.ts';

/** What an episode is made of. Each plug-in is a built-in's name in any letter case, a file, or the object itself. */
export interface EpisodeChoice {
  /** When left out, the environment that the task belongs to, or else `household`. */
  readonly env?: string | Environment;
  /** The environment's first when left out. */
  readonly task?: string | Task;
  /** The environment's default when left out. */
  readonly pattern?: string | Pattern;
  /** `rules` when left out. */
  readonly planner?: string | Planner;
  /** The task's default when left out. */
  readonly robots?: number;
  /** Metrics of your own, or files that export them. */
  readonly metrics?: readonly (string | Metric)[];
  /** Any setting of the loop, the pattern, the environment or the planner, bare or as in `pattern.KEY`. */
  readonly settings?: FlatSettings;
  /** Where relative paths lead from. The working directory when left out. */
  readonly folder?: string;
}

/** Everything loaded and checked. It serves any number of seeds. */
export interface LoadedEpisode {
  readonly episode: Episode & { readonly environment: Environment };
  readonly envOptions: FlatSettings;
  readonly plannerOptions: FlatSettings;
  /** Absolute. The paths in `source` lead from it. */
  readonly folder: string;
  readonly source: EpisodeSource;
  /** Of the content of the files that the episode is made from, by what they are. */
  readonly digests: Readonly<Record<string, string>>;
  /** The user's own code, for telling where an error arose. */
  readonly codeFiles: readonly string[];
  /** What the user should know before it runs. */
  readonly notes: readonly string[];
}

interface Plugins {
  readonly environment: Environment;
  readonly pattern: Pattern;
  readonly planner: PlannerKind;
}

async function resolvePlugins(choice: EpisodeChoice): Promise<Plugins> {
  const { folder = '.' } = choice;
  const environment = await resolveEnvironment(choice.env ?? (await inferEnvironment(choice.task, folder)), folder);
  return {
    environment,
    pattern: await resolvePattern(choice.pattern ?? defaultPatternFor(environment), folder),
    planner: await resolvePlanner(choice.planner ?? 'rules', folder),
  };
}

function notesOf(task: Task, planner: Planner, settings: FlatSettings): string[] {
  const words = [
    settings.mission !== undefined ? 'the mission that you gave' : task.needsLanguage && 'this mission’s rules',
    (settings.operatorMessages !== undefined || task.operatorMessages?.length) && 'the operator’s words',
  ].filter(Boolean);
  const isUnread = ['rules', 'surrogate'].includes(planner.name) && words.length > 0;
  const unread = `the rule-based planner cannot read ${words.join(' or ')}; a model can (--planner llm)`;
  const knowledge = settings.knowledge ?? (settings.profile === 'field' ? 'local' : undefined);
  const isGivenAway = task.needsLocalKnowledge && knowledge === undefined;
  const givenAway = 'agents are told all that this task hides, unless you set knowledge=local or profile=field';
  const isUntold = task.ignoresFacts && (knowledge ?? 'given') !== 'given';
  const untold = `this world takes in no facts, so under knowledge=${knowledge} a team knows just what the simulator shows it, whatever it is told`;
  return [...(task.notes ?? []), isUnread && unread, isGivenAway && givenAway, isUntold && untold].filter(
    (note) => typeof note === 'string',
  );
}

/** The files of the user's own code, by the part that they play. */
async function codeFilesOf(choice: EpisodeChoice, folder: string): Promise<[string, string[]][]> {
  const parts = { env: [choice.env], pattern: [choice.pattern], planner: [choice.planner], metrics: choice.metrics };
  const found: [string, string[]][] = [];
  for (const [part, references = []] of Object.entries<readonly unknown[] | undefined>(parts)) {
    const entries = references.filter((reference) => typeof reference === 'string').filter(isPluginFile);
    const files = await Promise.all(entries.map((entry) => pluginFiles(resolve(folder, entry))));
    if (files.length > 0) found.push([part, files.flat()]);
  }
  return found;
}

async function loadMetrics(references: EpisodeChoice['metrics'] = [], folder: string): Promise<Metric[]> {
  const stray = references.find((metric) => typeof metric === 'string' && !isPluginFile(metric));
  if (stray !== undefined) {
    const advice = 'built-in metrics are always measured, and an experiment chooses its columns under table.metrics';
    throw new InputError(`metrics: "${stray}" is no file of code, such as ./mine.ts; ${advice}`);
  }
  const loaded = references.map((metric) =>
    typeof metric === 'string' ? loadPlugins(resolve(folder, metric), 'metric') : [metric],
  );
  return (await Promise.all(loaded)).flat();
}

/** Resolves names and files, checks every setting, and loads the task. Bad input is an `InputError`. */
export async function loadEpisode(choice: EpisodeChoice = {}, hooks: ModelHooks = {}): Promise<LoadedEpisode> {
  const folder = resolve(choice.folder ?? '.');
  const { robots } = choice;
  const { environment, pattern, planner: plannerKind } = await resolvePlugins(choice);
  const metrics = await loadMetrics(choice.metrics, folder);
  const code = await codeFilesOf(choice, folder);
  const codeFiles = code.flatMap(([, files]) => files);

  const schemas = settingSchemas(environment, pattern, plannerKind);
  const given = spellSettings(choice.settings ?? {}, schemas);
  const settingFiles: string[] = [];
  const absolute = mapPaths(given, folder, (file) => {
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) settingFiles.push(file);
    return file;
  });
  const optionsOf = (owner: SettingOwner, defaults: FlatSettings = {}): Record<string, unknown> => {
    const { schema } = schemas[owner];
    const options = { ...settingsFor(owner, defaults, schemas), ...settingsFor(owner, absolute, schemas) };
    return schema ? (validate(schema, options) as Record<string, unknown>) : {};
  };
  const settings: Settings = optionsOf('loop');
  const patternOptions = optionsOf('pattern');
  const envDefaults = Object.entries(pattern.environmentOptions ?? {}).map(([key, value]) => [`env.${key}`, value]);
  const envOptions = optionsOf('env', Object.fromEntries(envDefaults));
  // A latency that follows tokens needs counts, which a planner with no model makes only when asked.
  const needsCounts = withProfile(settings).latency === 'tokens';
  const plannerOptions = optionsOf('planner', needsCounts ? { 'planner.countTokens': true } : {});
  const planner = plannerKind.create(plannerOptions, hooks);

  const { task: taskChoice } = choice;
  const taskReference = typeof taskChoice === 'object' ? null : resolveTaskReference(environment, taskChoice, folder);
  const { task, digest }: LoadedTask =
    taskReference === null
      ? { task: taskChoice as Task }
      : await loadTask(environment, taskReference, envOptions).catch((error: Error) => {
          if (isInputError(error) || codeFiles.length === 0) throw error;
          const cause = `environment "${environment.name}" failed to load a task: ${error.message}`;
          throw new PluginError(cause, placeIn(error.stack ?? '', codeFiles));
        });

  const portable = (path: string): string => portablePath(folder, resolve(folder, path));
  const referenceTo = (reference: unknown, name: string): string | null =>
    typeof reference === 'object' ? null : isPluginFile(String(reference)) ? portable(String(reference)) : name;
  const fileParts = settingFiles.length > 0 ? [...code, ['settings', settingFiles] as const] : code;
  // A task that is named after its file would put this machine's folders into results and traces.
  const named = task.name === taskReference && isAbsolute(task.name) ? { ...task, name: portable(task.name) } : task;
  return {
    episode: { environment, task: named, pattern, patternOptions, planner, robots, settings, metrics },
    envOptions: mapPaths(envOptions, folder, portable),
    plannerOptions: mapPaths(plannerOptions, folder, portable),
    folder,
    source: {
      env: referenceTo(choice.env, environment.name),
      task: taskReference !== null && isAbsolute(taskReference) ? portable(taskReference) : taskReference,
      pattern: referenceTo(choice.pattern, pattern.name),
      planner: referenceTo(choice.planner, plannerKind.name),
      metrics: choice.metrics?.filter((metric) => typeof metric === 'string').map(portable),
      robots,
      settings: mapPaths(given, folder, portable),
    },
    digests: {
      ...(digest && { task: digest }),
      ...Object.fromEntries(fileParts.map(([part, files]) => [part, digestOfFiles(files)])),
    },
    codeFiles,
    notes: notesOf(task, planner, { ...settings, ...settingsFor('env', given, schemas) }),
  };
}

/** The choice that loads a recorded episode again. `overrides` stand in for parts that were objects, or have moved. */
export function choiceFrom(source: EpisodeSource, folder: string, overrides: EpisodeChoice = {}): EpisodeChoice {
  const part = <Name extends 'env' | 'task' | 'pattern' | 'planner'>(name: Name): EpisodeChoice[Name] => {
    const override = overrides[name];
    if (typeof override === 'string' && extname(override)) return resolve(override);
    const reference = override ?? source[name];
    if (reference !== null) return reference;
    throw new InputError(`its ${name} was given as an object, and so cannot be loaded by name; give the ${name} again`);
  };
  return {
    env: part('env'),
    task: part('task'),
    pattern: part('pattern'),
    planner: part('planner'),
    metrics: overrides.metrics ?? source.metrics,
    robots: source.robots,
    settings: source.settings,
    folder,
  };
}
