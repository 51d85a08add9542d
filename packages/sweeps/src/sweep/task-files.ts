import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '@teamgraph/core';
import { portablePath } from '@teamgraph/episodes';

/** Such as `generated:P=5`, and not `C:/tasks`. */
export function isNamedByParameters(reference: string): boolean {
  return /^\w{2,}:/.test(reference);
}

/** `generated:P={1,5}` is `generated:P=1` and `generated:P=5`. */
function expandBraces(name: string): string[] {
  const [, before, values, after] = name.match(/^(.*?)\{([^{}]*)\}(.*)$/) ?? [];
  return values?.split(',').flatMap((value) => expandBraces(`${before}${value.trim()}${after}`)) ?? [name];
}

/** The tasks that a folder, a glob or a name with braces stands for, in a fixed order. `undefined` for a single task. */
export async function expandTasks(reference: string, folder: string): Promise<string[] | undefined> {
  const stats = statSync(resolve(folder, reference), { throwIfNoEntry: false });
  if (stats ? !stats.isDirectory() : !/[*?[{]/.test(reference)) return undefined;
  if (!stats && isNamedByParameters(reference)) return expandBraces(reference);
  const { glob } = await import('tinyglobby');
  const [pattern, cwd] = stats ? ['**/*', resolve(folder, reference)] : [reference, folder];
  const files = await glob(pattern, { cwd, absolute: true });
  if (files.length === 0) throw new InputError(`no file is found under "${reference}"`);
  return files.map((file) => portablePath(folder, file)).sort();
}
