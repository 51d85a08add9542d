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

/** Settings of the loop, the pattern, the environment and the planner, in one namespace. */
export type FlatSettings = Readonly<Record<string, unknown>>;

export const settingOwners = ['loop', 'pattern', 'env', 'planner'] as const;
export type SettingOwner = (typeof settingOwners)[number];
export type SettingSchemas = Readonly<Record<SettingOwner, z.ZodType | undefined>>;

export function settingSchemas(environment: Environment, pattern: Pattern, planner: PlannerKind): SettingSchemas {
  return { loop: settingsSchema, pattern: pattern.options, env: environment.options, planner: planner.options };
}

export function settingKeys(schemas: SettingSchemas): string[] {
  return settingOwners.flatMap((owner) => schemaKeys(schemas[owner]));
}

const CHOICES = ['env', 'task', 'robots', 'pattern', 'planner', 'seed'];

/** Says whose option a key is, if it is some other planner's or pattern's, or else suggests the nearest. */
export function unknownSetting(key: string, known: readonly string[]): string {
  if (key === 'mission') return 'this environment takes its mission from its task, and has no option "mission"';
  const has = ({ options }: { options?: z.ZodType }): boolean => findName(key, schemaKeys(options)) !== undefined;
  const planner = plannerKinds.find(has);
  if (planner) return `"${key}" is an option of the planner "${planner.name}", which is not the one chosen`;
  const owners = builtInPatterns.filter(has).map(({ name }) => name);
  if (owners.length > 0) return `"${key}" is an option of other patterns than the one chosen: ${owners.join(', ')}`;
  return unknownName('key', key, known);
}

/** The settings under the spelling of their schemas, without those left undefined. */
export function spellSettings(settings: FlatSettings, known: readonly string[]): Record<string, unknown> {
  const spelled: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(settings)) {
    if (value === undefined) continue;
    const name = findName(key, known);
    if (name === undefined) {
      const isChoice = CHOICES.includes(key);
      throw new InputError(isChoice ? `"${key}" is not a setting; give it as in --${key}` : unknownSetting(key, known));
    }
    spelled[name] = value;
  }
  return spelled;
}

/** The settings that a schema has a key for. A key that two schemas have goes to both. */
export function settingsFor(schema: z.ZodType | undefined, settings: FlatSettings = {}): Record<string, unknown> {
  const keys = schemaKeys(schema);
  return Object.fromEntries(Object.entries(settings).filter(([key]) => keys.includes(key)));
}
