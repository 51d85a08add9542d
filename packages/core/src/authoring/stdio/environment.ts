import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { defineEnvironment, type Environment } from '../../contracts/environment.ts';
import type { ChildCommand } from './channel.ts';

export type StdioDefinition<Options> = ChildCommand & Omit<Environment<Options>, 'kind' | 'load'>;

/** The arguments that name files, such as the simulator's script. An edit to one must not be mixed with old results. */
function filesAmong(args: readonly string[], folder: string | URL): string[] {
  const base = typeof folder === 'string' ? folder : fileURLToPath(folder);
  const paths = args.filter((argument) => /^[^\n]{1,200}\.\w+$/.test(argument)).map((path) => resolve(base, path));
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

/** An environment whose simulator is another program, in any language, that speaks JSON lines over stdio. */
export function defineStdioEnvironment<Options = Record<string, unknown>>(
  definition: StdioDefinition<Options>,
): Environment<Options> {
  const { command, args = [], folder = '.', timeoutSeconds, ...environment } = definition;
  return defineEnvironment<Options>({
    ...environment,
    async load(task, options) {
      const { loadStdioTask } = await import('./task.ts');
      const loaded = await loadStdioTask({ command, args, folder, timeoutSeconds }, task, options ?? {});
      return { ...loaded, files: filesAmong([...args, task], folder) };
    },
  });
}
