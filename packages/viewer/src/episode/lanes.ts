import type { Action, AgentId, Cause, EventOf, Robot, Stage } from '@teamgraph/core';
import { formatAction } from '@teamgraph/core/trace';
import { type Stretch, stretchAt } from './timed.ts';

export interface Call {
  readonly request: EventOf<'request'>;
  decision?: EventOf<'decision'>;
}

/** A wait for a message, inside R or I. */
export interface Listen extends Stretch {
  readonly from: readonly AgentId[];
  hasExpired?: boolean;
}

/** One stay in one stage. */
export interface Span extends Stretch {
  readonly agent: AgentId;
  readonly stage: Stage;
}

/** A stay in R or I. */
export interface Turn extends Span {
  readonly causes: readonly Cause[];
  /** Who interrupted. */
  readonly by?: AgentId;
  readonly calls: Call[];
  readonly sent: EventOf<'message'>[];
  readonly refusals: string[];
  readonly listens: Listen[];
}

export interface AgentLane {
  readonly id: AgentId;
  readonly index: number;
  readonly robots: readonly RobotLane[];
  readonly spans: Span[];
  readonly turns: Turn[];
  readonly listens: Listen[];
}

export interface Act extends Stretch {
  readonly event: EventOf<'action'>;
}

/** What is left of a robot's plan. An action is in the trace only once it has ended, so this tells what is under way. */
export interface Unfinished {
  /** Empty for a robot that acts by a protocol, with no plan. */
  readonly actions: readonly Action[];
  readonly startMs: number;
  readonly startStep: number;
}

export interface RobotLane extends Robot {
  /** Only in a live or cut-off episode. */
  unfinished?: Unfinished;
  readonly acts: Act[];
  readonly failures: EventOf<'action'>[];
  readonly jobsDone: EventOf<'job'>[];
}

export function unfinishedAt({ unfinished }: RobotLane, timeMs: number): Unfinished | undefined {
  return unfinished && unfinished.startMs <= timeMs ? unfinished : undefined;
}

export function actionAt(lane: RobotLane, timeMs: number): Action | undefined {
  return stretchAt(lane.acts, timeMs)?.event.action ?? unfinishedAt(lane, timeMs)?.actions[0];
}

/** In words, unless the robot is idle. */
export function doingAt(lane: RobotLane, timeMs: number): string | undefined {
  const action = actionAt(lane, timeMs);
  return action ? formatAction(action) : unfinishedAt(lane, timeMs) && 'following its protocol';
}

/** What is left once an action has ended. */
export function afterAction(
  { unfinished }: RobotLane,
  { action, error, timeMs, step }: EventOf<'action'>,
): Unfinished | undefined {
  const [first, ...rest] = unfinished?.actions ?? [];
  const since = { startMs: timeMs, startStep: step };
  // Over a slow link, a new plan is on record before it aborts the old one's action.
  if (error) return error.code === 'ABORTED' && unfinished && first ? { ...unfinished, ...since } : undefined;
  if (!first) return { actions: [], ...since };
  const actions = formatAction(first) === formatAction(action) ? rest : [first, ...rest];
  return actions.length > 0 ? { actions, ...since } : undefined;
}

export function isTurn(span: Span | undefined): span is Turn {
  return span?.stage === 'R' || span?.stage === 'I';
}

/** The one cause under which a turn's time is counted. */
export function mainCause({ stage, causes }: Turn): Cause {
  return stage === 'I' ? 'message' : (causes[0] ?? 'plans-ended');
}
