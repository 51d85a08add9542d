import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { type FlatSettings, splitKey } from './setting-keys.ts';

/**
 * How to load an episode again: built-ins by name, and files by a relative path that starts with a dot. A plug-in that
 * was given as an object is `null`.
 */
export interface EpisodeSource {
  readonly env: string | null;
  readonly task: string | null;
  readonly pattern: string | null;
  readonly planner: string | null;
  readonly metrics?: readonly string[];
  readonly robots?: number;
  /** As given, without defaults. */
  readonly settings: FlatSettings;
}

/** A path from `folder` that reads the same on every system. */
export function portablePath(folder: string, file: string): string {
  const path = relative(folder, file).replaceAll(sep, '/');
  return path.startsWith('../') || isAbsolute(path) ? path : `./${path}`;
}

/** A server's name for a model may look like a path. */
const NEVER_PATHS = ['model', 'mission', 'baseUrl'];

function isPath(key: string, value: unknown, folder: string): value is string {
  if (typeof value !== 'string' || NEVER_PATHS.includes(key)) return false;
  if (key === 'cache' || /^\.{1,2}[\\/]/.test(value)) return true;
  return (isAbsolute(value) || /\.[a-z]+$/i.test(value)) && existsSync(resolve(folder, value));
}

/** The settings with each value that names a file, seen from `folder`, made absolute and then changed. */
export function mapPaths(
  settings: FlatSettings,
  folder: string,
  change: (file: string) => string = (file) => file,
): Record<string, unknown> {
  const mapped = (key: string, value: unknown): unknown =>
    isPath(splitKey(key)[1], value, folder) ? change(resolve(folder, value)) : value;
  return Object.fromEntries(Object.entries(settings).map(([key, value]) => [key, mapped(key, value)]));
}

/** The same source, with its paths leading from the folder `to` in place of `from`. */
export function rebaseSource(source: EpisodeSource, from: string, to: string): EpisodeSource {
  const move = (file: string): string => portablePath(to, resolve(from, file));
  return {
    ...(mapPaths({ ...source }, from, move) as unknown as EpisodeSource),
    metrics: source.metrics?.map(move),
    settings: mapPaths(source.settings, from, move),
  };
}

const DIGEST_LENGTH = 16;

export function digestOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, DIGEST_LENGTH);
}

/** One digest of the files' content, whatever their names. */
export function digestOfFiles(files: readonly string[]): string {
  return digestOf(files.map((file) => digestOf(readFileSync(file))).join());
}
