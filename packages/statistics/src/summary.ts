import { mean, sampleStandardDeviation } from 'simple-statistics';
import { bootstrapRatio, type Interval } from './bootstrap.ts';
import { isFailed, isLimited, metricOf, type Sample } from './samples.ts';

export type { Interval } from './bootstrap.ts';

export interface Counts {
  readonly episodes: number;
  /** Crashed or deadlocked, and left out of every figure. */
  readonly failed: number;
  /** Ended by a limit, and included. */
  readonly limited: number;
}

export interface Summary {
  /** The episodes that have the metric. */
  readonly count: number;
  readonly seeds: number;
  readonly mean: number | null;
  /** Over episodes, with n − 1. */
  readonly standardDeviation: number | null;
  /** 95% bootstrap interval of the mean, over seeds. `null` with fewer than two. */
  readonly interval: Interval | null;
}

export function countEnds(samples: readonly Sample[]): Counts {
  return {
    episodes: samples.length,
    failed: samples.filter(isFailed).length,
    limited: samples.filter(isLimited).length,
  };
}

/**
 * Adds up pairs of numbers seed by seed. Episodes of one seed share their random streams, so the seed, and not the
 * episode, is the independent unit.
 */
export class SeedSums {
  readonly #sums = new Map<number, [number, number]>();

  add(seed: number, first: number, second: number): void {
    const sums = this.#sums.get(seed);
    if (!sums) this.#sums.set(seed, [first, second]);
    else {
      sums[0] += first;
      sums[1] += second;
    }
  }

  /** In order of seed, so that the order of the rows does not matter. */
  columns(): [number[], number[]] {
    const pairs = [...this.#sums].sort(([a], [b]) => a - b).map(([, sums]) => sums);
    return [pairs.map(([first]) => first), pairs.map(([, second]) => second)];
  }
}

export function summarize(samples: readonly Sample[], metric: string): Summary {
  const values: number[] = [];
  const bySeed = new SeedSums();
  for (const sample of samples) {
    const value = metricOf(sample, metric);
    if (value === null) continue;
    values.push(value);
    bySeed.add(sample.seed, value, 1);
  }
  const [sums, counts] = bySeed.columns();
  return {
    count: values.length,
    seeds: sums.length,
    mean: values.length > 0 ? mean(values) : null,
    standardDeviation: values.length > 1 ? sampleStandardDeviation(values) : null,
    interval: bootstrapRatio(sums, counts),
  };
}
