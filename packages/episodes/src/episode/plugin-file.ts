import { pathToFileURL } from 'node:url';
import { type Environment, InputError, type Metric, type Pattern, type Place, type Planner } from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { isPythonFile, pythonCommand, pythonFiles } from '@teamgraph/wire/python';
import type { Jiti } from 'jiti';
import { entryUrl } from '../locations.ts';
import { importsOf, isCodeFile } from './imports.ts';
import { digestOfFiles } from './source.ts';

interface PluginKinds {
  pattern: Pattern;
  environment: Environment;
  planner: Planner;
  metric: Metric;
}
export type PluginKind = keyof PluginKinds;

/** A user's code failed outside an episode. Its message is complete, with the file and line. */
export class PluginError extends Error {
  override readonly name = 'PluginError';

  constructor(cause: string, place?: Place) {
    super(new InputError(cause, place).message);
  }
}

export function isPluginFile(reference: string): boolean {
  return isCodeFile(reference) || isPythonFile(reference);
}

/** The parts of an episode or a grid that may be code files. Each may be a list. */
type PluginParts = Partial<Record<'env' | 'pattern' | 'planner' | 'metrics', unknown>>;

export function pluginFilesOf({ env, pattern, planner, metrics }: PluginParts): string[] {
  const references = [env, pattern, planner, metrics].flat();
  return [...new Set(references.filter((reference) => typeof reference === 'string').filter(isPluginFile))];
}

/** A file that names code may come from anyone, so the user hears of that code before any of it is loaded. */
export function announceCode(parts: PluginParts, namedBy: string, onNotice: (notice: string) => void): void {
  const files = pluginFilesOf(parts);
  if (files.length > 0) onNotice(`loading code that ${namedBy} names: ${files.join(', ')}`);
}

let loader: Promise<Jiti> | undefined;

/** A plug-in gets the running `teamgraph` and its zod wherever it lies, so that no second copy is ever loaded. */
function getLoader(): Promise<Jiti> {
  loader ??= import('jiti').then(({ createJiti }) => {
    const virtualModules = Object.defineProperty({}, 'zod', { get: () => import('zod') });
    for (const entry of ['index', 'bddl', 'testing', 'langchain']) {
      const specifier = entry === 'index' ? 'teamgraph' : `teamgraph/${entry}`;
      Object.defineProperty(virtualModules, specifier, { get: () => import(entryUrl(entry).href) });
    }
    return createJiti(import.meta.url, { virtualModules, interopDefault: false, moduleCache: false });
  });
  return loader;
}

/** The file and the user's other files that it may import, however indirectly. None of them is run. */
export async function pluginFiles(file: string): Promise<string[]> {
  if (isPythonFile(file)) return pythonFiles(file);
  const jiti = await getLoader();
  const files = new Set([file]);
  for (const importer of files) {
    for (const imported of importsOf(importer, jiti)) files.add(imported);
  }
  return [...files];
}

/** The first place in one of these files that a stack or a syntax error names. */
export function placeIn(text: string, files: readonly string[]): Place | undefined {
  for (const frame of text.split('\n')) {
    for (const file of files) {
      for (const spelling of [file, file.replaceAll('\\', '/'), pathToFileURL(file).href]) {
        const line = frame.split(`${spelling}:`)[1]?.match(/^\d+/)?.[0];
        if (line) return { file, line: Number(line) };
      }
    }
  }
  return undefined;
}

type Exports = Record<string, unknown>;
const modules = new Map<string, { digest: string; exported: Promise<Exports> }>();

/** Plain JavaScript that a plug-in imports is loaded by Node itself, which never loads a module twice. */
const nativeDigests = new Map<string, string>();

async function evaluate(file: string, files: readonly string[]): Promise<Exports> {
  for (const imported of files.filter((one) => one !== file && /\.[cm]?js$/.test(one))) {
    const digest = digestOfFiles([imported]);
    if ((nativeDigests.get(imported) ?? digest) !== digest) {
      throw new InputError('has changed since this process loaded it; start the process again', { file: imported });
    }
    nativeDigests.set(imported, digest);
  }
  const jiti = await getLoader();
  try {
    return (await jiti.evalModule(readTextFile(file), {
      filename: file,
      async: true,
      forceTranspile: true,
    })) as Exports;
  } catch (error) {
    const { message = String(error), stack = '' } = Object(error) as Partial<Error>;
    const [cause = ''] = message.split('\n');
    const missing = cause.match(/^Cannot find module '(.+?)'/)?.[1];
    const place = missing ? placeOfText(file, missing) : placeIn(`${message}\n${stack}`, files);
    throw new InputError(`failed to load: ${cause.trim()}`, place ?? { file });
  }
}

async function startPython(file: string, files: readonly string[], kind: PluginKind): Promise<Exports> {
  if (kind === 'metric') throw new InputError('a metric is written in TypeScript or JavaScript', { file });
  const { startProgram } = await import('@teamgraph/wire');
  try {
    return { default: startProgram(kind, pythonCommand(file), 'its Python process') };
  } catch (error) {
    const { message, stack = '' } = error as Error;
    const advice = message.includes('could not be started') ? '. Install Python, or name it in TEAMGRAPH_PYTHON' : '';
    throw new InputError(`failed to load: ${message}${advice}`, placeIn(stack, files) ?? { file });
  }
}

/** Runs the file once, and again whenever it has changed. A Python file has a process for each kind of plug-in. */
async function importPlugin(file: string, kind: PluginKind): Promise<Exports> {
  const files = await pluginFiles(file);
  const digest = digestOfFiles(files);
  const [key, run] = isPythonFile(file) ? [`${kind} ${file}`, startPython] : [file, evaluate];
  const known = modules.get(key);
  const current = known?.digest === digest ? known : { digest, exported: run(file, files, kind) };
  modules.set(key, current);
  return current.exported;
}

function placeOfText(file: string, text: string): Place {
  const index = readTextFile(file)
    .split('\n')
    .findIndex((line) => line.includes(text));
  return index < 0 ? { file } : { file, line: index + 1 };
}

const requiredFunctions = { pattern: 'turn', environment: 'load', planner: 'plan', metric: 'fold' } as const;

/** Every plug-in of this kind that the file exports, its default export first. `file` is absolute. */
export async function loadPlugins<Kind extends PluginKind>(file: string, kind: Kind): Promise<PluginKinds[Kind][]> {
  const exported = await importPlugin(file, kind);
  const kindOf = (value: unknown): unknown => (value as { kind?: unknown } | null)?.kind;
  const found = [...new Set([exported.default, ...Object.values(exported)])].filter((value) => kindOf(value) === kind);
  const definer = `define${kind.charAt(0).toUpperCase()}${kind.slice(1)}`;
  if (found.length === 0) {
    const others = Object.entries(exported).map(([name, value]) => `${name} (${kindOf(value) ?? typeof value})`);
    const cause = `exports no ${kind}, only ${others.join(', ') || 'nothing'}`;
    throw new InputError(`${cause}; write "export default ${definer}({ ... })"`, placeOfText(file, 'export '));
  }
  const method = requiredFunctions[kind];
  for (const plugin of found as Record<string, unknown>[]) {
    if (plugin.options !== undefined && !('_zod' in Object(plugin.options))) {
      const cause = `the ${kind}’s "options" must be a zod 4 schema, such as z.strictObject({ ... })`;
      throw new InputError(cause, placeOfText(file, 'options'));
    }
    if (typeof plugin.name === 'string' && typeof plugin[method] === 'function') continue;
    throw new InputError(`the ${kind} needs a "name" and a "${method}" function`, placeOfText(file, `${definer}(`));
  }
  return found as PluginKinds[Kind][];
}

/** The file's default export, or else the only plug-in of this kind that it exports. */
export async function loadPlugin<Kind extends PluginKind>(file: string, kind: Kind): Promise<PluginKinds[Kind]> {
  const plugins = await loadPlugins(file, kind);
  const [first] = plugins;
  if (first && (plugins.length === 1 || first === (await importPlugin(file, kind)).default)) return first;
  const names = plugins.map(({ name }) => name).join(', ');
  throw new InputError(
    `exports several ${kind}s (${names}); make one the default export`,
    placeOfText(file, 'export '),
  );
}
