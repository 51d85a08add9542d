import { InputError, type Place, requireName } from '@teamgraph/core';
import {
  formatNumber,
  isFailed,
  isLimited,
  type MetricStyles,
  meanOf,
  metricOf,
  metricStyle,
  type Sample,
} from '@teamgraph/statistics';
import { sum } from 'simple-statistics';
import type { TuneSection } from '../sweep/experiment-file.ts';

/** A bound on a metric's mean over episodes. */
export interface Limit {
  readonly metric: string;
  readonly min?: number;
  readonly max?: number;
}

export interface Goal {
  readonly objective: string;
  readonly better: 'lower' | 'higher';
  readonly limits: readonly Limit[];
}

/** A metric that statistics work out, and no row holds. */
const TOTAL_TOKENS = 'totalTokens';
const COMPLETION_STEP = 0.1;

export function goalOf(
  { objective, better, limits = {} }: TuneSection,
  metrics: readonly string[],
  styles: MetricStyles,
  placeOf: (...path: string[]) => Place,
): Goal {
  if (objective === undefined) {
    throw new InputError(
      'say what to tune for, as in --objective missionSeconds, or "tune: { objective: steps }" in the file',
    );
  }
  const metricNamed = (name: string, place: Place): string =>
    requireName('metric', name.toLowerCase() === 'tokens' ? TOTAL_TOKENS : name, [...metrics, TOTAL_TOKENS], place);
  const metric = metricNamed(objective, placeOf('objective'));
  const direction = better ?? metricStyle(metric, styles).better;
  if (!direction) {
    throw new InputError(`say with "better" whether a lower or a higher ${metric} is better`, placeOf('objective'));
  }
  return {
    objective: metric,
    better: direction,
    limits: Object.entries(limits).map(([name, bound]) => {
      const limited = metricNamed(name, placeOf('limits', name));
      if (typeof bound !== 'number') return { metric: limited, ...bound };
      return { metric: limited, [metricStyle(limited, styles).better === 'higher' ? 'min' : 'max']: bound };
    }),
  };
}

/** How far a mean is outside its limit, as a share of the limit. */
function excessOver({ metric, min = -Infinity, max = Infinity }: Limit, samples: readonly Sample[]): number {
  const value = meanOf(samples, metric);
  if (value === null) return Number.MAX_VALUE;
  const bound = Math.min(Math.max(value, min), max);
  return Math.abs(value - bound) / (Math.abs(bound) || 1);
}

/** Each limit that the episodes break, in words. */
export function brokenLimits(samples: readonly Sample[], { limits }: Goal): string[] {
  return limits
    .filter((limit) => excessOver(limit, samples) > 0)
    .map(({ metric, min, max }) => {
      const bounds = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`].filter(Boolean);
      return `${metric} is ${formatNumber(meanOf(samples, metric))}, and must be ${bounds.join(' and ')}`;
    });
}

/**
 * Lower is better, and an earlier number outweighs all later ones. Where lower is better, an episode that a limit cut
 * short would look good for doing less, so finishing comes before the objective.
 */
export function scoreOf(samples: readonly Sample[], { objective, better, limits }: Goal): number[] {
  const value = meanOf(samples, objective);
  const cutShort = better === 'lower' ? samples.filter(isLimited) : [];
  const undone = sum(cutShort.map((sample) => 1 - (metricOf(sample, 'completionRate') ?? 0)));
  return [
    samples.filter(isFailed).length,
    Number(value === null),
    sum(limits.map((limit) => excessOver(limit, samples))),
    cutShort.length,
    // Among settings that all run into the limit, as in a mission with no end, only doing clearly less counts.
    Math.round(undone / samples.length / COMPLETION_STEP),
    (better === 'lower' ? 1 : -1) * (value ?? 0),
  ];
}

export function compareScores(first: readonly number[], second: readonly number[]): number {
  const at = first.findIndex((value, index) => value !== second[index]);
  return at < 0 ? 0 : (first[at] ?? 0) - (second[at] ?? 0);
}
