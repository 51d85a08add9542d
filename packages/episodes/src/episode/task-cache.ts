import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Environment, Task } from '@teamgraph/core';
import { digestOfFiles } from './source.ts';

export interface LoadedTask {
  readonly task: Task;
  /** Of every file that it was read from, if any. */
  readonly digest?: string;
}

interface Entry extends LoadedTask {
  readonly files: readonly string[];
  readonly stamp: string;
}

const MAX_CACHED_TASKS = 64;
const caches = new WeakMap<Environment, Map<string, Entry>>();

function stampOf(files: readonly string[]): string {
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
  return stats.map((stat) => `${stat?.size} ${stat?.mtimeMs}`).join();
}

/** Loads a task once for as long as its files stay as they are. */
export async function loadTask(
  environment: Environment,
  reference: string,
  options: Record<string, unknown>,
): Promise<LoadedTask> {
  const cache = caches.get(environment) ?? new Map<string, Entry>();
  caches.set(environment, cache);
  const key = JSON.stringify([reference, options]);
  const cached = cache.get(key);
  if (cached && cached.stamp === stampOf(cached.files)) return cached;

  const task = await environment.load(reference, options);
  const files = [...new Set([...(isAbsolute(reference) ? [reference] : []), ...(task.files ?? [])])];
  const entry = { task, files, stamp: stampOf(files), digest: files.length > 0 ? digestOfFiles(files) : undefined };
  const [oldest] = cache.keys();
  if (oldest !== undefined && cache.size >= MAX_CACHED_TASKS) cache.delete(oldest);
  cache.set(key, entry);
  return entry;
}
