import { setMaxListeners } from 'node:events';
import type { World } from '../contracts/environment.ts';
import { type Episode, type EpisodeResult, LOOP_VERSION, RESULT_FORMAT } from '../episode-types.ts';
import { isInputError } from '../input/input-error.ts';
import { createRandom } from '../random.ts';
import { worldSettingsOf } from '../settings.ts';
import { Agents } from './agents/agents.ts';
import { assemble, type Loop } from './assemble.ts';
import { Clock } from './clock/clock.ts';
import type { Context } from './context.ts';
import { conditionsOf } from './network/conditions.ts';
import { type Prepared, preparerOf, taskOf } from './prepare.ts';
import { Recorder } from './recorder.ts';
import { legalActions } from './robots/actions.ts';
import { DEFAULT_TIMEOUT_SECONDS, isPromise, withTimeout } from './timeout.ts';

/**
 * Runs one episode. It rejects only for bad input, a cancellation or a failing `onEvent`: a plug-in that fails gives a
 * result whose `end` is `error`.
 */
export async function simulate(episode: Episode): Promise<EpisodeResult> {
  return simulator(episode)(episode.seed);
}

/** For many seeds of one episode: checks its settings once, and gives a function that does as `simulate` does. */
export function simulator(given: Episode): (seed?: number) => Promise<EpisodeResult> {
  const episode: Episode = Object.assign({}, given, { task: taskOf(given) });
  const prepare = preparerOf(given);
  // Every planner call under way listens to it, and Node would take more than ten for a leak.
  if (given.signal) setMaxListeners(0, given.signal);
  return async (seed) => play(episode, prepare(seed));
}

async function createWorld({ episode, roster, seed, settings }: Context, agents: Agents): Promise<World> {
  const world = episode.task.create({
    robots: Array.from(agents.robots.values(), ({ robot }) => robot),
    teams: roster.teams.map(({ robots }) => robots),
    seed,
    network: conditionsOf(settings),
    random: (concern) => createRandom(seed, `world/${concern}`),
    isIdle(id) {
      const robot = agents.robots.get(id);
      return !robot?.isBusy && robot?.protocol === undefined;
    },
    ...worldSettingsOf(settings),
  });
  return isPromise(world) ? withTimeout(world, DEFAULT_TIMEOUT_SECONDS, episode.signal) : world;
}

async function play(episode: Episode, prepared: Prepared): Promise<EpisodeResult> {
  const clock = new Clock();
  const recorder = new Recorder(episode, clock);
  const actions = legalActions(episode.task.briefing, prepared.settings);
  const { seed, settings, loop: loopOptions, patternOptions, roster } = prepared;
  const context: Context = {
    episode,
    seed,
    settings,
    loop: loopOptions,
    patternOptions,
    roster,
    actions,
    clock,
    recorder,
  };
  const agents = new Agents(context);
  let world: World | undefined;
  let loop: Loop | undefined;
  let boundSteps: number | undefined;
  const blameWorld = (error: unknown): void => recorder.fail('environment', error);
  const closeWorld = async (): Promise<void> => world?.close?.();
  try {
    world = await createWorld(context, agents);
    boundSteps = world.boundSteps?.() ?? undefined;
    loop = assemble(context, clock, agents, world);
  } catch (error) {
    if (isInputError(error)) {
      await closeWorld().catch(blameWorld);
      throw error;
    }
    blameWorld(error);
  }
  recorder.emit({
    type: 'start',
    teams: roster.teams,
    stepSeconds: episode.task.briefing.stepSeconds,
    worldStops: settings.worldStops,
    linked: episode.pattern.links !== false,
    network: conditionsOf(settings),
    boundSteps,
  });
  if (!recorder.ending) await loop?.run().catch(blameWorld);
  try {
    await loop?.cutOff();
    if (loop) recorder.explain(loop.diagnose);
  } finally {
    await closeWorld().catch(blameWorld);
  }
  episode.signal?.throwIfAborted();
  return resultOf(context, agents.robots.size);
}

function resultOf({ episode, recorder, seed, settings, patternOptions }: Context, robots: number): EpisodeResult {
  const { environment, task, pattern, planner } = episode;
  const { end, stop, stack, diagnosis, metrics } = recorder.close();
  return {
    format: RESULT_FORMAT,
    env: environment.name,
    task: task.name,
    robots,
    pattern: pattern.name,
    planner: planner.name,
    seed,
    end,
    metrics,
    settings: { ...settings },
    patternOptions,
    plannerSettings: planner.settings ?? {},
    versions: {
      loop: LOOP_VERSION,
      env: environment.version ?? 1,
      pattern: pattern.version ?? 1,
      planner: planner.version ?? 1,
    },
    ...(stop && { stop }),
    ...(diagnosis && { diagnosis }),
    ...(stack && { stack }),
  };
}
