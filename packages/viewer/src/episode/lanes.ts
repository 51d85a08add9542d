import type { AgentId, Cause, EventOf, Robot, Stage } from '@teamgraph/core';
import type { Stretch } from './timed.ts';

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

export interface RobotLane extends Robot {
  readonly acts: Act[];
  readonly failures: EventOf<'action'>[];
  readonly jobsDone: EventOf<'job'>[];
}

export function isTurn(span: Span | undefined): span is Turn {
  return span?.stage === 'R' || span?.stage === 'I';
}

/** The one cause under which a turn's time is counted. */
export function mainCause({ stage, causes }: Turn): Cause {
  return stage === 'I' ? 'message' : (causes[0] ?? 'plans-ended');
}
