import { setImmediate } from 'node:timers/promises';
import type { Agents } from '../agents/agents.ts';
import { circleFrom, standstill } from '../agents/deadlock.ts';
import type { Stages } from '../agents/stages.ts';
import type { Turns } from '../agents/turns.ts';
import type { Context } from '../context.ts';
import type { Mail } from '../network/mail.ts';
import type { Calls } from '../planning/calls.ts';
import type { Stepper } from '../robots/stepper.ts';
import type { Clock } from './clock.ts';

/** So that a long episode lets Ctrl-C, progress bars, servers and other episodes have their say. */
const MOVES_BETWEEN_YIELDS = 4096;

export interface SchedulerParts {
  readonly clock: Clock;
  readonly agents: Agents;
  readonly stages: Pick<Stages, 'release' | 'isWorldStopped'>;
  readonly turns: Pick<Turns, 'haveResumed' | 'takeSuspended'>;
  readonly calls: Pick<Calls, 'haveUnscheduled' | 'schedule' | 'replies'>;
  readonly mail: Pick<Mail, 'isAnyUnderWay'>;
  readonly stepper: Pick<Stepper, 'runUntil' | 'stepsUntil' | 'stepMs'>;
}

/** Called from a microtask, a tick comes once no microtask is left, when every turn has run as far as it can. */
function microtasksDone(): Promise<void> {
  return new Promise((resolve) => process.nextTick(resolve));
}

function checkSuspendedTurns({ recorder }: Context, { agents, turns, mail }: SchedulerParts): void {
  for (const agent of turns.takeSuspended()) {
    if (mail.isAnyUnderWay || !agent.turn?.listeners.length) continue;
    const circle = circleFrom(agents, agent, recorder.pluginName('pattern'));
    if (circle) recorder.finish('deadlock', circle);
  }
}

/** Moves time on to the next alarm, or as far towards it as no awaited reply could still end a call before. */
function passTime({ recorder }: Context, parts: SchedulerParts, maxMs: number): Promise<void> | undefined {
  const { clock, agents, stages, calls, stepper } = parts;
  stages.release();
  const untilMs = Math.min(clock.alarms.nextAt, maxMs);
  const horizonMs = calls.replies.horizonMs();
  if (untilMs >= horizonMs && !calls.replies.isEmpty) {
    if (stages.isWorldStopped) return calls.replies.advance(untilMs);
    if (stepper.stepsUntil(horizonMs - 1) > 0) return stepper.runUntil(horizonMs - 1, true);
    return calls.replies.advance(Math.min(untilMs, clock.timeMs + stepper.stepMs));
  }
  if (!stages.isWorldStopped) return stepper.runUntil(untilMs);
  if (clock.alarms.nextAt === Infinity && calls.replies.isEmpty) {
    recorder.finish('deadlock', standstill(agents, recorder.pluginName('pattern')));
  } else clock.timeMs = untilMs;
  return undefined;
}

/** All that is due in an instant comes first, then its planner calls go on the clock, and only then does time pass. */
export async function runToEnd(context: Context, parts: SchedulerParts): Promise<void> {
  const { recorder, settings, episode } = context;
  const { clock, calls, turns } = parts;
  const maxMs = Math.round((settings.maxSeconds ?? Infinity) * 1000);
  for (let moves = 1; !recorder.ending && !episode.signal?.aborted; moves++) {
    if (moves % MOVES_BETWEEN_YIELDS === 0) await setImmediate();
    if (calls.replies.horizonMs() <= clock.timeMs) await calls.replies.advance(clock.timeMs);
    else if (clock.alarms.nextAt <= clock.timeMs) {
      clock.alarms.ringNext();
      if (!turns.haveResumed) continue;
      await microtasksDone();
      checkSuspendedTurns(context, parts);
    } else if (calls.haveUnscheduled) calls.schedule();
    else if (clock.timeMs >= maxMs) recorder.finish('time-limit');
    else {
      const passing = passTime(context, parts, maxMs);
      if (passing) await passing;
    }
  }
}
