import { setImmediate } from 'node:timers/promises';
import type { Robot } from '../contracts/environment.ts';
import { type Episode, type EpisodeResult, LOOP_VERSION, RESULT_FORMAT } from '../episode-types.ts';
import { isInputError } from '../input/input-error.ts';
import { createRandom } from '../random.ts';
import { worldSettingsOf } from '../settings.ts';
import type { Metrics } from '../trace/metrics.ts';
import { standstill } from './deadlock.ts';
import { DEFAULT_TIMEOUT_SECONDS, isPromise, patiently } from './patience.ts';
import { preparerOf, taskOf } from './prepare.ts';
import { Runtime } from './runtime.ts';
import { scheduleCadence, scheduleSettings } from './schedule.ts';
import { Stepper } from './stepper.ts';

/** So that a long episode lets Ctrl-C, progress bars and servers have their say. */
const MOVES_BETWEEN_BREATHS = 4096;

/** Called from a microtask, a tick comes once no microtask is left, when every turn has run as far as it can. */
function microtasksDone(): Promise<void> {
  return new Promise(onNextTick);
}

function onNextTick(resolve: () => void): void {
  process.nextTick(resolve);
}

async function createWorld(runtime: Runtime): Promise<void> {
  const { episode, roster, seed } = runtime;
  const teams: (readonly Robot[])[] = [];
  const robots: Robot[] = [];
  for (const team of roster.teams) {
    teams.push(team.robots);
    for (const robot of team.robots) robots.push(robot);
  }
  const world = episode.task.create({
    ...worldSettingsOf(runtime.settings),
    robots,
    teams,
    seed,
    random: (concern) => createRandom(seed, `world/${concern}`),
    isIdle: (robot) => {
      const run = runtime.robots.get(robot);
      return !run?.isBusy && run?.protocol === undefined;
    },
  });
  runtime.world = isPromise(world) ? await patiently(world, DEFAULT_TIMEOUT_SECONDS, episode.signal) : world;
}

function begin(runtime: Runtime, stepper: Stepper): void {
  const { pattern } = runtime.episode;
  try {
    runtime.triggers = pattern.triggers?.(runtime.patternOptions) ?? {};
  } catch (error) {
    runtime.fail('pattern', error);
  }
  if (runtime.triggers.everySteps) scheduleCadence(runtime, runtime.triggers.everySteps);
  while (runtime.stepClock.nextAt === 0) runtime.stepClock.ringNext();
  stepper.survey();
  if (!runtime.ending) runtime.turns.startAll();
}

/** All that is due in an instant comes first, then its planner calls, and only then does time pass. */
async function runToEnd(runtime: Runtime): Promise<void> {
  const { clock, calls, turns, settings, episode } = runtime;
  const maxMs = Math.round((settings.maxSeconds ?? Infinity) * 1000);
  const stepper = new Stepper(runtime);
  begin(runtime, stepper);
  for (let moves = 1; !runtime.ending && !episode.signal?.aborted; moves++) {
    if (moves % MOVES_BETWEEN_BREATHS === 0) await setImmediate();
    if (clock.nextAt <= runtime.timeMs) {
      clock.ringNext();
      if (!turns.haveResumed) continue;
      await microtasksDone();
      turns.checkParked();
    } else if (calls.haveUnscheduled) {
      const replies = calls.awaitReplies();
      if (replies) await replies;
      calls.schedule();
    } else if (runtime.timeMs >= maxMs) {
      runtime.finish('time-limit');
    } else {
      turns.release();
      const untilMs = Math.min(clock.nextAt, maxMs);
      if (turns.deciding === 0 || !settings.worldStops) {
        const stepping = stepper.runUntil(untilMs);
        if (stepping) await stepping;
      } else if (clock.nextAt === Infinity) runtime.finish('deadlock', standstill(runtime));
      else runtime.timeMs = untilMs;
    }
  }
}

function finalMetrics(runtime: Runtime): Metrics {
  try {
    return runtime.metrics.result();
  } catch (error) {
    runtime.ending = undefined;
    runtime.fail('pattern', error);
    return finalMetrics(runtime);
  }
}

/**
 * Runs one episode. It rejects only for bad input, a cancellation or a failing `onEvent`: a plug-in that fails gives a
 * result whose `end` is `error`.
 */
export async function simulate(episode: Episode): Promise<EpisodeResult> {
  return simulator(episode)(episode.seed);
}

/** For many seeds of one episode: checks its settings once, and gives a function that does as `simulate` does. */
export function simulator(given: Episode): (seed?: number) => Promise<EpisodeResult> {
  const episode = { ...given, task: taskOf(given) };
  const prepare = preparerOf(given);
  return async (seed) => play(new Runtime(episode, prepare(seed)));
}

async function play(runtime: Runtime): Promise<EpisodeResult> {
  const { episode } = runtime;
  const { environment, task, pattern, planner } = episode;
  const { settings, roster, calls } = runtime;
  scheduleSettings(runtime);
  let boundSteps: number | undefined;
  try {
    await createWorld(runtime);
    boundSteps = runtime.world.boundSteps?.() ?? undefined;
  } catch (error) {
    if (isInputError(error)) throw error;
    runtime.fail('environment', error);
  }
  const { stepSeconds } = task.briefing;
  const linked = pattern.links !== false;
  runtime.emit({
    type: 'start',
    teams: roster.teams,
    stepSeconds,
    worldStops: settings.worldStops,
    linked,
    boundSteps,
  });
  try {
    if (!runtime.ending) await runToEnd(runtime);
  } catch (error) {
    runtime.fail('environment', error);
  }
  await calls.awaitReplies();
  try {
    await runtime.world?.close?.();
  } catch (error) {
    runtime.fail('environment', error);
  }
  episode.signal?.throwIfAborted();
  calls.schedule();
  calls.cutOff();
  runtime.executor.cutOff();
  runtime.emit({ type: 'end', end: runtime.ending?.end ?? 'error', stop: runtime.ending?.stop });
  if (runtime.listenerFailure) throw runtime.listenerFailure.error;
  const metrics = finalMetrics(runtime);
  const { end, stop, stack } = runtime.ending as NonNullable<Runtime['ending']>;
  const result: EpisodeResult = {
    format: RESULT_FORMAT,
    env: environment.name,
    task: task.name,
    robots: runtime.robots.size,
    pattern: pattern.name,
    planner: planner.name,
    seed: runtime.seed,
    end,
    metrics,
    settings: { ...settings },
    patternOptions: runtime.patternOptions,
    plannerSettings: planner.settings ?? {},
    versions: {
      loop: LOOP_VERSION,
      env: environment.version ?? 1,
      pattern: pattern.version ?? 1,
      planner: planner.version ?? 1,
    },
  };
  return Object.assign(result, stop && { stop }, stack && { stack });
}
