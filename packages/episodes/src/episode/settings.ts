import {
  type Environment,
  findName,
  InputError,
  type Pattern,
  schemaKeys,
  settingsSchema,
  unknownName,
} from '@teamgraph/core';
import { builtInPatterns } from '@teamgraph/patterns';
import type { z } from 'zod';
import { type PlannerKind, plannerKinds } from './planners.ts';
import { isBuiltInEnvironment } from './registry.ts';
import {
  type FlatSettings,
  replacesKey,
  SETTING_OWNERS,
  type SettingOwner,
  SHARED_KEYS,
  splitKey,
} from './setting-keys.ts';

/** What each part of an episode can be told, and whether that part is the user's own. */
export type SettingSchemas = Readonly<Record<SettingOwner, { readonly schema?: z.ZodType; readonly isOwn: boolean }>>;

export function settingSchemas(environment: Environment, pattern: Pattern, planner: PlannerKind): SettingSchemas {
  return {
    loop: { schema: settingsSchema, isOwn: false },
    pattern: { schema: pattern.options, isOwn: !builtInPatterns.includes(pattern) },
    env: { schema: environment.options, isOwn: !isBuiltInEnvironment(environment) },
    planner: { schema: planner.options, isOwn: !plannerKinds.includes(planner) },
  };
}

/** Every key that can be written, bare and with its owner. */
export function settingKeys(schemas: SettingSchemas): string[] {
  return SETTING_OWNERS.flatMap((owner) =>
    schemaKeys(schemas[owner].schema).flatMap((key) => [key, `${owner}.${key}`]),
  );
}

/** Where a written key goes. */
export interface SettingTarget {
  /** As the schemas spell it, with its owner if it was written with one. */
  readonly spelled: string;
  readonly key: string;
  readonly owners: readonly SettingOwner[];
}

export function findSetting(written: string, schemas: SettingSchemas): SettingTarget | undefined {
  const [named, bare] = splitKey(written);
  const candidates = named ? [named] : SETTING_OWNERS;
  const keysOf = (owner: SettingOwner): string[] => schemaKeys(schemas[owner].schema);
  const key = findName(bare, candidates.flatMap(keysOf));
  if (key === undefined) return undefined;
  const owners = candidates.filter((owner) => keysOf(owner).includes(key));
  const own = SHARED_KEYS.has(key) ? [] : owners.filter((owner) => schemas[owner].isOwn);
  return { spelled: named ? `${named}.${key}` : key, key, owners: own.length > 0 ? own : owners };
}

const CHOICES = ['env', 'task', 'robots', 'pattern', 'planner', 'seed'];

/** Says whose option a key is, if it is some other part's, or else suggests the nearest. */
export function unknownSetting(written: string, known: readonly string[]): string {
  const [named, key] = splitKey(written);
  const elsewhere = named && known.find((other) => other.includes('.') && replacesKey(key, other));
  if (elsewhere) return `the ${named} has no option "${key}"; did you mean "${elsewhere}"?`;
  if (key === 'mission') return 'this environment takes its mission from its task, and has no option "mission"';
  const has = ({ options }: { options?: z.ZodType }): boolean => findName(key, schemaKeys(options)) !== undefined;
  const planner = plannerKinds.find(has);
  if (planner) return `"${key}" is an option of the planner "${planner.name}", which is not the one chosen`;
  const owners = builtInPatterns.filter(has).map(({ name }) => name);
  if (owners.length > 0) return `"${key}" is an option of other patterns than the one chosen: ${owners.join(', ')}`;
  const ofItsForm = known.filter((other) => splitKey(other)[0] === named);
  return unknownName('key', written, ofItsForm);
}

/** The settings under the spelling of their schemas, without those left undefined. */
export function spellSettings(settings: FlatSettings, schemas: SettingSchemas): Record<string, unknown> {
  const spelled: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(settings)) {
    if (value === undefined) continue;
    const target = findSetting(key, schemas);
    if (target) spelled[target.spelled] = value;
    else if (CHOICES.includes(key)) throw new InputError(`"${key}" is not a setting; give it as in --${key}`);
    else throw new InputError(unknownSetting(key, settingKeys(schemas)));
  }
  return spelled;
}

/** The settings that go to one part, under bare keys. A key that names its owner comes before the bare one. */
export function settingsFor(
  owner: SettingOwner,
  settings: FlatSettings,
  schemas: SettingSchemas,
): Record<string, unknown> {
  const found: Record<string, unknown> = {};
  for (const [written, value] of Object.entries(settings)) {
    const { key = '', spelled, owners } = findSetting(written, schemas) ?? {};
    if (owners?.includes(owner) && (spelled !== key || !Object.hasOwn(found, key))) found[key] = value;
  }
  return found;
}
