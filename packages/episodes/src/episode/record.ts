import { type EpisodeResult, LOOP_VERSION, type MetricStyle, prepareEpisode, RESULT_FORMAT } from '@teamgraph/core';
import type { LlmOptions } from '@teamgraph/planners';
import { CODE_DIGEST, VERSION } from '../locations.ts';
import type { LoadedEpisode } from './load.ts';
import type { FlatSettings } from './setting-keys.ts';
import type { EpisodeSource } from './source.ts';

/** The part of a result that is known before the episode runs, and is the same for every seed. */
export interface EpisodeRecord
  extends Omit<EpisodeResult, 'seed' | 'end' | 'stop' | 'diagnosis' | 'stack' | 'metrics'> {
  /** The model that plans, if one does. */
  readonly model?: string;
  /** The profile of the surrogate planner, if that plans. */
  readonly surrogate?: string;
  readonly envOptions: FlatSettings;
  readonly versions: EpisodeResult['versions'] & { readonly teamgraph: string; readonly code: string };
  readonly source: EpisodeSource;
  readonly digests: Readonly<Record<string, string>>;
  /** How to show the metrics that the environment and the user add, for those that say. */
  readonly metricStyles?: Readonly<Record<string, MetricStyle>>;
}

/** The settings of each model that a planner uses. */
export function modelsOf(settings: EpisodeRecord['plannerSettings'] = {}): readonly LlmOptions[] {
  return (settings.agentModels ?? [settings]) as LlmOptions[];
}

/** Throws an `InputError` if the robots make no team. */
export function recordOf({ episode, envOptions, source, digests }: LoadedEpisode): EpisodeRecord {
  const { environment, task, pattern, planner } = episode;
  const { roster, settings, patternOptions } = prepareEpisode(episode);
  const model = [...new Set(modelsOf(planner.settings).map((one) => one.model))].join(' + ');
  const styles = [...(environment.metrics ?? []), ...(episode.metrics ?? [])].flatMap(({ name, style }) =>
    style ? [[name, style] as const] : [],
  );
  return {
    format: RESULT_FORMAT,
    env: environment.name,
    task: task.name,
    robots: roster.teams.reduce((sum, team) => sum + team.robots.length, 0),
    pattern: pattern.name,
    planner: planner.name,
    ...(model && { model }),
    ...(planner.name === 'surrogate' && { surrogate: String(planner.settings?.surrogate) }),
    settings,
    patternOptions,
    envOptions,
    plannerSettings: structuredClone(planner.settings ?? {}),
    versions: {
      teamgraph: VERSION,
      code: CODE_DIGEST,
      loop: LOOP_VERSION,
      env: environment.version ?? 1,
      pattern: pattern.version ?? 1,
      planner: planner.version ?? 1,
    },
    source,
    digests,
    ...(styles.length > 0 && { metricStyles: Object.fromEntries(styles) }),
  };
}

/** Everything that can change a result but the seed, as `settings.maxSteps` and the like, each with its JSON. */
export type Identity = Readonly<Record<string, string>>;

export function identityOf({ source: _, metricStyles: __, ...record }: EpisodeRecord): Identity {
  const entries = Object.entries(record).flatMap(([name, value]: [string, unknown]): [string, unknown][] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).map(([key, inner]) => [`${name}.${key}`, inner])
      : [[name, value]],
  );
  return Object.fromEntries(
    entries
      .filter(([, value]) => value !== undefined)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([key, value]) => [key, JSON.stringify(value)]),
  );
}

/** How things stand `now`, where that is not as `recorded`. A sentence each. */
export function differences(recorded: Identity, now: Identity): string[] {
  return Object.keys({ ...recorded, ...now })
    .filter((key) => recorded[key] !== now[key])
    .map((key) =>
      key.startsWith('digests.')
        ? `the content of the ${key.slice('digests.'.length)} file, or of one that it uses, differs`
        : `${key} is ${now[key] ?? 'not set'}, not ${recorded[key] ?? 'unset'}`,
    );
}
