import { requireName } from '../input/names.ts';
import { createRandom } from '../random.ts';
import type { Runtime } from './runtime.ts';
import { pushRecent, type RobotRun, type Seat } from './seat.ts';
import { idsOf } from './seat-set.ts';

const MAX_OPERATOR_MESSAGES_SHOWN = 5;

function choose(runtime: Runtime, setting: string, name: string, ids: readonly string[]): string | undefined {
  const found = requireName(setting, name, [...ids, 'random', 'none']);
  if (found === 'random') return createRandom(runtime.seed, setting).pick(ids);
  return found === 'none' ? undefined : found;
}

/** Sets the alarms for what the settings say will happen: faults, and the operator's messages. */
export function scheduleSettings(runtime: Runtime): void {
  const { settings, stepClock, seats, robots } = runtime;
  const { brokenRobot, silentAgent } = settings;
  const broken = brokenRobot !== 'none' && choose(runtime, 'brokenRobot', brokenRobot, [...robots.keys()]);
  if (broken) stepClock.set(settings.breakStep, () => runtime.executor.breakDown(robots.get(broken) as RobotRun));

  const silent =
    silentAgent !== 'none' &&
    choose(runtime, 'silentAgent', String(silentAgent).replace(/^\d+$/, 'agent_$&'), idsOf(seats));
  if (silent) {
    stepClock.set(settings.silentStep, () => {
      (runtime.seatOf(silent) as Seat).isSilent = true;
      runtime.emit({ type: 'fault', fault: 'silent', subject: silent });
    });
  }

  for (const { step, text } of settings.operatorMessages ?? runtime.episode.task.operatorMessages ?? []) {
    stepClock.set(step, () => {
      runtime.emit({ type: 'operator', text });
      pushRecent(runtime.operator, text, MAX_OPERATOR_MESSAGES_SHOWN);
      for (const seat of seats) runtime.wake(seat, 'operator');
    });
  }
}

/** Gives every agent a turn every so many steps. */
export function scheduleCadence(runtime: Runtime, everySteps: number): void {
  runtime.stepClock.set(runtime.step + Math.max(1, Math.round(everySteps)), () => {
    for (const seat of runtime.seats) runtime.wake(seat, 'cadence');
    scheduleCadence(runtime, everySteps);
  });
}
