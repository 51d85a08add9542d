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
import { builtInPatterns } from '@teamgraph/patterns';
import { isPluginFile, loadPlugin } from './plugin-file.ts';

/** Each is loaded only when needed. The first is the default, and takes the task files that no other recognises. */
const builtInEnvironments: Readonly<Record<string, () => Promise<Environment>>> = {
  household: async () => (await import('@teamgraph/household')).household,
  rescue: async () => (await import('@teamgraph/rescue')).rescue,
  coalitions: async () => (await import('@teamgraph/coalitions')).coalitions,
};
const environmentNames = Object.keys(builtInEnvironments);
const defaultEnvironment = environmentNames[0] as string;
const loadedByName = new Set<Environment>();

export function loadBuiltInEnvironments(): Promise<Environment[]> {
  return Promise.all(environmentNames.map((name) => resolveEnvironment(name, '.')));
}

export function isBuiltInEnvironment(environment: Environment): boolean {
  return loadedByName.has(environment);
}

export async function resolveEnvironment(reference: string | Environment, folder: string): Promise<Environment> {
  if (typeof reference !== 'string') return reference;
  if (isPluginFile(reference)) return loadPlugin(resolve(folder, reference), 'environment');
  const load = builtInEnvironments[requireName('environment', reference, environmentNames)];
  const environment = (await load?.()) as Environment;
  loadedByName.add(environment);
  return environment;
}

/** The name of the built-in environment that a task belongs to. */
export async function inferEnvironment(task: string | Task | undefined, folder: string): Promise<string> {
  if (typeof task !== 'string') return defaultEnvironment;
  const file = resolve(folder, task);
  const isFile = statSync(file, { throwIfNoEntry: false })?.isFile();
  const known: string[] = [];
  for (const name of environmentNames) {
    const { tasks, isTaskName, isTaskFile } = await resolveEnvironment(name, folder);
    if (findName(task, tasks) || isTaskName?.(task) || (isFile && isTaskFile?.(file))) return name;
    known.push(...tasks);
  }
  if (extname(task) || existsSync(file)) return defaultEnvironment;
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
  return environment.defaultPattern ?? 'shape';
}

export async function resolvePattern(reference: string | Pattern, folder: string): Promise<Pattern> {
  if (typeof reference !== 'string') return reference;
  if (isPluginFile(reference)) return loadPlugin(resolve(folder, reference), 'pattern');
  const names = builtInPatterns.map(({ name }) => name);
  return builtInPatterns[names.indexOf(requireName('pattern', reference, names))] as Pattern;
}
