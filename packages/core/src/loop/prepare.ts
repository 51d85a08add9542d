import type { Task } from '../contracts/environment.ts';
import type { Pattern } from '../contracts/pattern.ts';
import type { Roster } from '../contracts/planner.ts';
import type { Episode } from '../episode-types.ts';
import { InputError } from '../input/input-error.ts';
import { validate } from '../input/validate.ts';
import { withProfile } from '../profiles.ts';
import {
  defaultSettings,
  type FullSettings,
  type LoopOptions,
  type Settings,
  settingsSchema,
  worldSettingsOf,
} from '../settings.ts';
import { sidesOf } from './network/outages.ts';
import { lineUp, makeRoster } from './roster.ts';

export interface Prepared {
  readonly seed: number;
  readonly settings: FullSettings;
  readonly loop: LoopOptions;
  readonly patternOptions: unknown;
  readonly roster: Roster;
}

export function optionsFor(pattern: Pattern, given: object = {}): unknown {
  if (pattern.options) return validate(pattern.options, given);
  const [key] = Object.keys(given);
  if (key !== undefined) throw new InputError(`pattern "${pattern.name}" has no options, but was given "${key}"`);
  return given;
}

/** Checks an episode's settings and fills in every default. Throws an `InputError` for a bad one. */
export function prepareEpisode(episode: Episode): Prepared {
  return preparerOf(episode)(episode.seed);
}

function chosenSettings({ pattern, settings = {} }: Episode): Settings {
  return { ...validate(settingsSchema, pattern.loop ?? {}), ...withProfile(validate(settingsSchema, settings)) };
}

/** A mission in words needs a planner that can read, and has no jobs for a plan to name. */
function describedSettings({ planner, settings }: Episode, chosen: Settings): Settings {
  if (chosen.knowledge !== 'described') return chosen;
  if (planner.cannotRead) {
    throw new InputError(
      `planner "${planner.name}" cannot read, and knowledge "described" gives the mission in words alone. Use a model (--planner llm), or knowledge "local"`,
    );
  }
  if (settings?.planLevel === 'jobs') {
    throw new InputError('planLevel "jobs" needs the list of jobs, which knowledge "described" withholds');
  }
  return { ...chosen, planLevel: 'actions' };
}

/** The episode's task as its settings change it. */
export function taskOf(episode: Episode): Task {
  return episode.task.withSettings?.(worldSettingsOf(chosenSettings(episode))) ?? episode.task;
}

/** As `prepareEpisode`, with all that the seed has no part in done once. */
export function preparerOf(episode: Episode): (seed?: number) => Prepared {
  const { pattern } = episode;
  const task = taskOf(episode);
  const chosen = describedSettings(episode, chosenSettings(episode));
  const lineups = lineUp(task, chosen.teams ?? defaultSettings.teams, episode.robots, pattern.teams === 'single');
  for (const outage of chosen.outages ?? []) sidesOf(makeRoster(lineups), outage);
  const maxSteps = chosen.maxSteps ?? task.maxSteps ?? defaultSettings.maxSteps;
  const limits = {
    maxSteps,
    maxCallsPerAgent: Math.max(1000, Math.ceil(maxSteps / 3)),
    maxDecisionsPerStep: 20 + 2 * lineups.length,
  };
  // Every part of the loop reads these, and a spread would give each cell of a sweep a hidden class of its own.
  const settings = Object.assign({}, defaultSettings, limits, chosen) as FullSettings;
  const { planLevel, planLength, replan, waits, precheck, notifyBudget } = settings;
  return (seed = 1) => {
    if (!Number.isSafeInteger(seed)) throw new InputError(`seed must be a whole number, not ${seed}`);
    return {
      seed,
      settings,
      loop: { planLevel, planLength, replan, waits, precheck, notifyBudget },
      roster: makeRoster(lineups),
      patternOptions: optionsFor(pattern, episode.patternOptions),
    };
  };
}
