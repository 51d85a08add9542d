import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '@teamgraph/core';
import { portablePath } from '../episode/source.ts';

/** The files under a folder, or that match a glob, in a fixed order. `undefined` for a single task. */
export async function expandTasks(reference: string, folder: string): Promise<string[] | undefined> {
  const stats = statSync(resolve(folder, reference), { throwIfNoEntry: false });
  if (stats ? !stats.isDirectory() : !/[*?[{]/.test(reference)) return undefined;
  const { glob } = await import('tinyglobby');
  const [pattern, cwd] = stats ? ['**/*', resolve(folder, reference)] : [reference, folder];
  const files = await glob(pattern, { cwd, absolute: true });
  if (files.length === 0) throw new InputError(`no file is found under "${reference}"`);
  return files.map((file) => portablePath(folder, file)).sort();
}
