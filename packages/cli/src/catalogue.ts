import { defaultSettings, type Json, settingsSchema } from '@teamgraph/core';
import { type EpisodeChoice, loadBuiltInEnvironments, loadEpisode, plannerKinds } from '@teamgraph/episodes';
import { builtInPatterns } from '@teamgraph/patterns';
import { defaultLlmOptions } from '@teamgraph/planners';
import { presetNames, readExperiment } from '@teamgraph/sweeps';
import { z } from 'zod';

interface Entry {
  readonly name: string;
  readonly description: string;
}

export interface SettingEntry extends Entry {
  /** Such as `the loop` or `pattern lease`. */
  readonly owner: string;
  readonly default?: unknown;
}

export interface Catalogue {
  readonly environments: readonly (Entry & { readonly tasks: readonly string[] })[];
  readonly tasks: readonly { readonly name: string; readonly env: string }[];
  readonly patterns: readonly Entry[];
  readonly planners: readonly Entry[];
  readonly presets: readonly Entry[];
  readonly settings: readonly SettingEntry[];
}

const entryOf = ({ name, description = '' }: { name: string; description?: string }): Entry => ({ name, description });

function settingsOf(owner: string, schema?: z.ZodType, defaults: Record<string, unknown> = {}): SettingEntry[] {
  const { properties = {} } = schema ? z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) : {};
  return Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>).map(([name, property]) => {
    const choices = property.enum ? `: ${property.enum.join(', ')}` : '';
    const description = `${property.description ?? property.type ?? ''}${choices}`;
    return { name, description, owner, default: property.default ?? defaults[name] };
  });
}

/** Everything that can be asked for by name. */
export async function listBuiltIns(): Promise<Catalogue> {
  const environments = await loadBuiltInEnvironments();
  return {
    environments: environments.map((environment) => ({ ...entryOf(environment), tasks: environment.tasks })),
    tasks: environments.flatMap(({ name: env, tasks }) => tasks.map((name) => ({ name, env }))),
    patterns: builtInPatterns.map(entryOf),
    planners: plannerKinds.map(entryOf),
    presets: presetNames().map((name) => entryOf(readExperiment(name))),
    settings: [
      ...settingsOf('the loop', settingsSchema, defaultSettings),
      ...environments.flatMap(({ name, options }) => settingsOf(`environment ${name}`, options)),
      ...builtInPatterns.flatMap(({ name, options }) => settingsOf(`pattern ${name}`, options)),
      ...plannerKinds.flatMap(({ name, options }) => settingsOf(`planner ${name}`, options, defaultLlmOptions)),
    ],
  };
}

export interface TaskDescription {
  readonly task: string;
  readonly env: string;
  readonly defaultRobots: number;
  readonly notes: readonly string[];
  /** Whatever else its environment tells of it, such as P(T) and C(T). */
  readonly [fact: string]: Json;
}

/** Loads a task without running it. One that cannot be played is an `InputError` that says why. */
export async function describeTask(choice: EpisodeChoice): Promise<TaskDescription> {
  const { environment, task } = (await loadEpisode(choice)).episode;
  const { name, info, defaultRobots, notes = [] } = task;
  return { task: name, env: environment.name, ...info, defaultRobots, notes };
}
