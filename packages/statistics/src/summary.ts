import { mean, sampleStandardDeviation } from 'simple-statistics';
import { type Interval, RatioEstimator, within } from './intervals.ts';
import { metricStyle } from './metric-styles.ts';
import { isFailed, isLimited, metricOf, type Sample } from './samples.ts';

const SHARES = ['completionRate', 'efficiency', 'timedOut', 'robotIdleShare'];

export interface Counts {
  readonly episodes: number;
  /** Crashed or deadlocked, and left out of every figure. */
  readonly failed: number;
  /** Ended by a limit or by lost jobs, and included. */
  readonly limited: number;
  /** Of all the decisions in these episodes, the share for which the planner gave no valid reply. */
  readonly invalidShare: number;
}

export interface Summary {
  /** The episodes that have the metric. */
  readonly count: number;
  readonly seeds: number;
  readonly mean: number | null;
  /** Over episodes, with n − 1. */
  readonly standardDeviation: number | null;
  /** 95% t interval of the mean, over seeds. `null` with fewer than two. */
  readonly interval: Interval | null;
}

export function countEnds(samples: readonly Sample[]): Counts {
  const total = (metric: string): number => samples.reduce((sum, { metrics }) => sum + Number(metrics[metric] ?? 0), 0);
  return {
    episodes: samples.length,
    failed: samples.filter(isFailed).length,
    limited: samples.filter(isLimited).length,
    invalidShare: total('invalidDecisions') / (total('decisions') || 1),
  };
}

export function meanOf(samples: readonly Sample[], metric: string): number | null {
  const values = samples.map((sample) => metricOf(sample, metric)).filter((value) => value !== null);
  return values.length > 0 ? mean(values) : null;
}

/** The values that a metric can take, as far as is known. */
export function rangeOf(metric: string, [sample]: readonly Sample[]): Interval {
  if (SHARES.includes(metric)) return { low: 0, high: 1 };
  return { low: metricStyle(metric, sample?.metricStyles).better ? 0 : -Infinity, high: Infinity };
}

/** Episodes of one seed share their random streams, so the seed, and not the episode, is the independent unit. */
export function summarize(samples: readonly Sample[], metric: string): Summary {
  const values: number[] = [];
  const bySeed = new RatioEstimator<number>();
  for (const sample of samples) {
    const value = metricOf(sample, metric);
    if (value === null) continue;
    values.push(value);
    bySeed.add(sample.seed, value);
  }
  const { units = 0, value = null, interval = null } = bySeed.estimate() ?? {};
  return {
    count: values.length,
    seeds: units,
    mean: value,
    standardDeviation: values.length > 1 ? sampleStandardDeviation(values) : null,
    // An environment's own metric may be negative.
    interval: values.some((one) => one < 0) ? interval : within(interval, rangeOf(metric, samples)),
  };
}
