import type { TraceEvent } from '../trace/events.ts';
import type { Json } from './json.ts';

/** How tables, figures and summaries show a metric. */
export interface MetricStyle {
  /** A column's heading. */
  readonly heading: string;
  /** In lower case, with its unit in brackets. */
  readonly description: string;
  /** Left out where neither way is better. */
  readonly better?: 'lower' | 'higher';
}

/** A fold over an episode's trace. */
export interface Metric<State = unknown> {
  readonly kind: 'metric';
  /** Its key in a result's `metrics`. */
  readonly name: string;
  /** A metric that has one is in the default tables. */
  readonly style?: MetricStyle;
  start(): State;
  fold(state: State, event: TraceEvent): State;
  /** `null` where it does not apply. The state itself when left out. */
  result?(state: State): Json;
}

export function defineMetric<State>(metric: Omit<Metric<State>, 'kind'>): Metric<State> {
  return { ...metric, kind: 'metric' };
}
