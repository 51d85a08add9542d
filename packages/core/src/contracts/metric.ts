import type { TraceEvent } from '../trace/events.ts';
import type { Json } from './json.ts';

/** A fold over an episode's trace. */
export interface Metric<State = unknown> {
  readonly kind: 'metric';
  /** Its key in a result's `metrics`. */
  readonly name: string;
  start(): State;
  fold(state: State, event: TraceEvent): State;
  /** `null` where it does not apply. The state itself when left out. */
  result?(state: State): Json;
}

export function defineMetric<State>(metric: Omit<Metric<State>, 'kind'>): Metric<State> {
  return { ...metric, kind: 'metric' };
}
