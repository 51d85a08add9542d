import { mean, sampleStandardDeviation, sum } from 'simple-statistics';
import { ALPHA, bootstrapRatio, type Interval } from './bootstrap.ts';
import { metricOf, type Sample } from './samples.ts';
import { criticalT, twoSidedP } from './student.ts';
import { type Counts, countEnds, SeedSums } from './summary.ts';

const POWER = 0.8;
/** `seedsNeeded` is `null` beyond this. */
export const MAX_SEEDS_NEEDED = 10_000;

export interface PairedDifference {
  /** The seeds on which both sides have the metric. */
  readonly seeds: number;
  /** The first side minus the second. */
  readonly difference: number;
  /** Of the seeds' differences. This and the rest are `null` with one seed. */
  readonly standardDeviation: number | null;
  /** 95% t interval, not widened for other comparisons. */
  readonly interval: Interval | null;
  /** Two-sided paired t-test; the sign test where all differences are equal. */
  readonly p: number | null;
}

export interface Ratio {
  readonly ratio: number;
  readonly interval: Interval | null;
}

/** Visits the episodes that both sides ran on the same task, team, seed and settings, and in which neither failed. */
function forEachPair(
  first: readonly Sample[],
  second: readonly Sample[],
  metric: string,
  visit: (seed: number, first: number, second: number) => void,
): void {
  // A setting that tells the sides apart is what is being compared; one that varies within a side must match.
  const [reference] = second;
  const varying = Object.keys(reference?.axes ?? {}).filter((axis) =>
    second.some(({ axes }) => axes?.[axis] !== reference?.axes?.[axis]),
  );
  const partners = new Map<string, Map<number, number | null>>();
  let last: Sample | undefined;
  let bySeed = new Map<number, number | null>();
  /** Rows come in runs of one cell, so the key is seldom worked out. */
  const partnersOf = (sample: Sample): typeof bySeed => {
    const { robots, task, axes } = sample;
    if (last?.task !== task || last.robots !== robots || varying.some((axis) => last?.axes?.[axis] !== axes?.[axis])) {
      const key = JSON.stringify([robots, task, varying.map((axis) => axes?.[axis])]);
      bySeed = partners.get(key) ?? new Map();
      partners.set(key, bySeed);
    }
    last = sample;
    return bySeed;
  };
  for (const sample of second) partnersOf(sample).set(sample.seed, metricOf(sample, metric));
  for (const sample of first) {
    const value = metricOf(sample, metric);
    const partner = partnersOf(sample).get(sample.seed) ?? null;
    if (value !== null && partner !== null) visit(sample.seed, value, partner);
  }
}

/** Compares two sets of episodes on the seeds that they share. `null` if they share none. */
export function pairedDifference(
  first: readonly Sample[],
  second: readonly Sample[],
  metric: string,
): PairedDifference | null {
  const bySeed = new SeedSums();
  forEachPair(first, second, metric, (seed, a, b) => bySeed.add(seed, a - b, 1));
  const [sums, counts] = bySeed.columns();
  const differences = sums.map((total, index) => total / (counts[index] ?? 1));
  const seeds = differences.length;
  if (seeds === 0) return null;
  const difference = mean(differences);
  if (seeds === 1) return { seeds, difference, standardDeviation: null, interval: null, p: null };
  const spread = sampleStandardDeviation(differences);
  // Equal differences may differ by rounding, which a t-test would take for overwhelming evidence.
  const standardDeviation = spread <= Math.abs(difference) * 1e-9 ? 0 : spread;
  const standardError = standardDeviation / Math.sqrt(seeds);
  const margin = criticalT(ALPHA, seeds - 1) * standardError;
  const signTestP = difference === 0 ? 1 : 2 ** (1 - seeds);
  return {
    seeds,
    difference,
    standardDeviation,
    interval: { low: difference - margin, high: difference + margin },
    p: standardError > 0 ? twoSidedP(difference / standardError, seeds - 1) : signTestP,
  };
}

/** Σ metric / Σ the baseline's, over the episodes that both have. `null` if the baseline's sum is 0. */
export function ratioOfSums(samples: readonly Sample[], baseline: readonly Sample[], metric: string): Ratio | null {
  const bySeed = new SeedSums();
  forEachPair(samples, baseline, metric, (seed, a, b) => bySeed.add(seed, a, b));
  const [own, base] = bySeed.columns();
  return sum(base) === 0 ? null : { ratio: sum(own) / sum(base), interval: bootstrapRatio(own, base) };
}

/** Holm's step-down correction. The answers are in the order given. */
export function holm(pValues: readonly number[]): number[] {
  const adjusted = [...pValues];
  let highest = 0;
  const ascending = pValues.map((p, index) => ({ p, index })).sort((a, b) => a.p - b.p);
  for (const [rank, { p, index }] of ascending.entries()) {
    highest = Math.max(highest, Math.min(1, p * (pValues.length - rank)));
    adjusted[index] = highest;
  }
  return adjusted;
}

/** The seeds that would show a difference of the observed size four times in five, as one of `comparisons`. */
export function seedsNeeded({ difference, standardDeviation }: PairedDifference, comparisons = 1): number | null {
  if (standardDeviation === null || difference === 0) return null;
  const alpha = ALPHA / comparisons;
  if (standardDeviation === 0) return Math.floor(1 - Math.log2(alpha)) + 1;
  const required = (seeds: number): number =>
    (((criticalT(alpha, seeds - 1) + criticalT(2 * (1 - POWER), seeds - 1)) * standardDeviation) / difference) ** 2;
  // More seeds lower the critical values, so this start is at or just under the answer.
  let seeds = Math.max(2, Math.floor(required(500) * 0.99));
  if (seeds > MAX_SEEDS_NEEDED) return null;
  while (seeds < required(seeds)) seeds = seeds < 500 ? seeds + 1 : Math.ceil(required(seeds));
  return seeds;
}

export interface Contestant {
  readonly name: string;
  readonly samples: readonly Sample[];
}

export interface Comparison extends PairedDifference {
  readonly first: string;
  readonly second: string;
  /** After Holm's correction over all pairs. */
  readonly adjustedP: number | null;
}

export interface Ranking {
  /** Every pair, the one with the better mean first. */
  readonly comparisons: readonly Comparison[];
  /** The one with the best mean. */
  readonly leader: string;
  /**
   * - `winner`: the leader beats every other after correction.
   * - `tie`: another has exactly its mean.
   * - `undecided`: see `seedsNeeded`.
   * - `cut-short`: it leads, but failed, or hit a limit, more often than another, which may be why.
   */
  readonly verdict: 'winner' | 'tie' | 'undecided' | 'cut-short';
  /** For `undecided`. `null` with one seed, or beyond `MAX_SEEDS_NEEDED`. */
  readonly seedsNeeded: number | null;
}

/** Who is best on one metric, and whether the data supports saying so. `null` unless two can be compared. */
export function rank(contestants: readonly Contestant[], metric: string, better: 'lower' | 'higher'): Ranking | null {
  const sign = better === 'lower' ? 1 : -1;
  const entrants = contestants
    .flatMap((contestant) => {
      const values = contestant.samples.map((sample) => metricOf(sample, metric)).filter((value) => value !== null);
      return values.length > 0 ? [{ ...contestant, ...countEnds(contestant.samples), score: sign * mean(values) }] : [];
    })
    .sort((a, b) => a.score - b.score);
  const pairs = entrants.flatMap((first, index) =>
    entrants.slice(index + 1).flatMap((second) => {
      const paired = pairedDifference(first.samples, second.samples, metric);
      return paired ? [{ ...paired, first: first.name, second: second.name }] : [];
    }),
  );
  const [leader, ...others] = entrants;
  if (!leader || pairs.length === 0) return null;
  const adjusted = holm(pairs.map(({ p }) => p ?? 1));
  const comparisons = pairs.map((pair, index) => ({
    ...pair,
    adjustedP: pair.p === null ? null : (adjusted[index] ?? 1),
  }));
  const own = comparisons.filter(({ first }) => first === leader.name);
  const open = own.filter(({ adjustedP, difference }) => (adjustedP ?? 1) >= ALPHA || sign * difference >= 0);
  const ranking = { comparisons, leader: leader.name, seedsNeeded: null };
  if (own.some(({ difference }) => Math.abs(difference) < 1e-12)) return { ...ranking, verdict: 'tie' };
  if (open.length > 0 || own.length < others.length) {
    const needs = open.map((pair) => Math.max(seedsNeeded(pair, pairs.length) ?? Infinity, pair.seeds + 1));
    const most = Math.max(...needs);
    return { ...ranking, verdict: 'undecided', seedsNeeded: Number.isFinite(most) ? most : null };
  }
  // A limit lowers whatever adds up over an episode, and cannot raise it.
  const limitedShare = ({ episodes, failed, limited }: Counts): number => limited / (episodes - failed);
  const isFlattered = others.some(
    (other) => leader.failed > other.failed || (better === 'lower' && limitedShare(leader) > limitedShare(other)),
  );
  return { ...ranking, verdict: isFlattered ? 'cut-short' : 'winner' };
}
