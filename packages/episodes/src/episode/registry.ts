import { existsSync, statSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import {
  type Environment,
  findName,
  InputError,
  type Pattern,
  requireName,
  type Task,
  unknownName,
} from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { builtInPatterns } from '@teamgraph/patterns';
import { isPluginFile, loadPlugin } from './plugin-file.ts';

interface BuiltInEnvironment {
  load(): Promise<Environment>;
  readonly defaultPattern: string;
  /** Task files with these endings can be nobody else's. */
  readonly endings: readonly string[];
  /** Matches a key that only its YAML and JSON task files have. */
  readonly ownKey?: RegExp;
}

/** The first is the default. Each is loaded only when needed. */
const environments: Readonly<Record<string, BuiltInEnvironment>> = {
  household: {
    load: async () => (await import('@teamgraph/household')).household,
    defaultPattern: 'shape',
    endings: ['.bddl'],
  },
  rescue: {
    load: async () => (await import('@teamgraph/rescue')).rescue,
    defaultPattern: 'orchestrator',
    endings: ['.graphml', '.geojson', '.osm', '.pbf'],
    ownKey: /(?:^|[{,])\s*"?(?:extends|safeZone)"?\s*:/im,
  },
};
const environmentNames = Object.keys(environments);
const DEFAULT_ENVIRONMENT = 'household';

export function loadBuiltInEnvironments(): Promise<Environment[]> {
  return Promise.all(environmentNames.map((name) => resolveEnvironment(name, '.')));
}

export function isBuiltInEnvironment({ name }: Environment, reference: unknown): boolean {
  return reference === name && environmentNames.includes(name);
}

export async function resolveEnvironment(reference: string | Environment, folder: string): Promise<Environment> {
  if (typeof reference !== 'string') return reference;
  if (isPluginFile(reference)) return loadPlugin(resolve(folder, reference), 'environment');
  return (await environments[requireName('environment', reference, environmentNames)]?.load()) as Environment;
}

/** The name of the built-in environment that a task belongs to. */
export async function inferEnvironment(task: string | Task | undefined, folder: string): Promise<string> {
  if (typeof task !== 'string') return DEFAULT_ENVIRONMENT;
  const ending = extname(task).toLowerCase();
  const byEnding = environmentNames.find((name) => environments[name]?.endings.includes(ending));
  if (byEnding) return byEnding;
  const known: string[] = [];
  for (const name of environmentNames) {
    const { tasks, isTaskName } = await resolveEnvironment(name, folder);
    if (findName(task, tasks) || isTaskName?.(task)) return name;
    known.push(...tasks);
  }
  const file = resolve(folder, task);
  const text = statSync(file, { throwIfNoEntry: false })?.isFile() ? readTextFile(file) : undefined;
  const byKey = environmentNames.find((name) => environments[name]?.ownKey?.test(text ?? ''));
  if (ending || existsSync(file)) return byKey ?? DEFAULT_ENVIRONMENT;
  throw new InputError(unknownName('task', task, known));
}

/** One of the environment's own tasks, or a file's absolute path. */
export function resolveTaskReference(environment: Environment, task: string | undefined, folder: string): string {
  const { tasks } = environment;
  if (task === undefined) return tasks[0] ?? 'default';
  const known = findName(task, tasks);
  if (known) return known;
  if (environment.isTaskName?.(task)) return task;
  const file = resolve(folder, task);
  if (existsSync(file)) return file;
  throw extname(task)
    ? new InputError('no such file', { file })
    : new InputError(unknownName(`${environment.name} task`, task, tasks));
}

export function defaultPatternFor(environment: Environment): string {
  return environments[environment.name]?.defaultPattern ?? 'shape';
}

export async function resolvePattern(reference: string | Pattern, folder: string): Promise<Pattern> {
  if (typeof reference !== 'string') return reference;
  if (isPluginFile(reference)) return loadPlugin(resolve(folder, reference), 'pattern');
  const names = builtInPatterns.map(({ name }) => name);
  return builtInPatterns[names.indexOf(requireName('pattern', reference, names))] as Pattern;
}
