// Settings that the user gives on the command line come before every place in which a file can give them.
import { type FlatSettings, replacesKey, splitKey } from '@teamgraph/episodes';

type Scope = Record<string, unknown>;

const isScope = (value: unknown): value is Scope =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isKey = (name: string, written: string): boolean => replacesKey(name, written);

/** The values of a key in any form, at any depth. */
function valuesOf(name: string, data: unknown): unknown[] {
  if (typeof data !== 'object' || data === null) return [];
  return Object.entries(data).flatMap(([key, value]) => (isKey(name, key) ? [value].flat() : valuesOf(name, value)));
}

/** The keys that `forced` takes from a file. A key belongs to its server, so it does not follow the calls elsewhere. */
export function keysTakenOver(forced: FlatSettings, file: object): string[] {
  const servers = valuesOf('baseUrl', forced);
  const isMoved = servers.length > 0 && valuesOf('baseUrl', file).some((server) => !servers.includes(server));
  return [...Object.keys(forced), ...(isMoved ? ['apiKeyVariable'] : [])];
}

/** An entry of `agentModels` may be a name, or a list of entries if the key is swept. */
function agentModelsWithout(entry: unknown, keys: readonly string[]): unknown {
  if (Array.isArray(entry)) return entry.map((inner) => agentModelsWithout(inner, keys));
  if (isScope(entry)) return without(entry, keys);
  return keys.some((key) => isKey('model', key)) ? {} : entry;
}

/** A variant, an entry of `patterns` or an episode's settings, with these keys taken out in every form. */
export function without<Settings extends Scope>(settings: Settings, keys: readonly string[]): Settings {
  const isTaken = (written: string): boolean =>
    keys.some((key) => replacesKey(key, written) || replacesKey(written, key));
  const plannerKeys = keys.filter((key) => (splitKey(key)[0] ?? 'planner') === 'planner');
  return Object.fromEntries(
    Object.entries(settings)
      .filter(([key]) => !isTaken(key))
      .map(([key, value]) => [key, isKey('agentModels', key) ? agentModelsWithout(value, plannerKeys) : value]),
  ) as Settings;
}
