import type { EventOf, MetricStyle, TraceEvent, TraceHeader } from '@teamgraph/core';
import type { Unfinished } from './lanes.ts';

/** A page stays usable up to here. Of a longer trace it holds the beginning. */
export const MAX_EVENTS = 1_000_000;

/** The events that hold what an agent was shown and a model's words, which are most of a trace's bytes. */
export type CallEvent = EventOf<'request' | 'decision'>;

/** One trace in a page. Its parts are stored one by one, so that a part is unpacked only when it is needed. */
export interface PackedTrace {
  readonly header: TraceHeader;
  /** The trace goes on past `MAX_EVENTS`. */
  readonly isTooLong: boolean;
  /** A built-in environment's own metrics, as far as they are numbers and have a style. */
  readonly measures: readonly (MetricStyle & { readonly value: number })[];
  /** Of a cut-off trace, what each robot was doing. The events that release plans are left out. */
  readonly unfinished: readonly (readonly [robot: string, Unfinished | null])[];
  /** Each part is a list of events, with the long texts left out. */
  readonly eventParts: readonly number[];
  /** The scenes of what the team believes, which are left out of those too. */
  readonly beliefParts: readonly number[];
  /** Each part is a list of whole `CallEvent`s, with ids in this range. */
  readonly callParts: readonly { readonly part: number; readonly firstId: number; readonly lastId: number }[];
}

/** The replay page holds its traces, or asks the server that it came from for a running episode. */
export type ReplayPayload =
  { readonly traces: readonly PackedTrace[]; readonly notices: readonly string[] } | { readonly live: TraceHeader };

/** The server's answer to `events?from=N`. */
export interface LiveBatch {
  readonly events: readonly TraceEvent[];
  readonly isTooLong: boolean;
  /** No more will come. */
  readonly isLast: boolean;
}
