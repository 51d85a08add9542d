import { type Contestant, cutShortAmong } from './cut-short.ts';
import { ALPHA } from './intervals.ts';
import { differenceOver, matchesOf, type PairedDifference } from './pairing.ts';
import type { Sample } from './samples.ts';
import { criticalT } from './student.ts';
import { meanOf } from './summary.ts';

const POWER = 0.8;
/** `seedsNeeded` is `null` beyond this. */
export const MAX_SEEDS_NEEDED = 10_000;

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
export function seedsNeeded(
  { difference, standardDeviation }: Pick<PairedDifference, 'difference' | 'standardDeviation'>,
  comparisons = 1,
): number | null {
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

export interface Comparison extends PairedDifference {
  readonly first: string;
  readonly second: string;
  /** Over seeds, after Holm's correction over all pairs. */
  readonly adjustedP: number | null;
  /** Significant at 5% by `adjustedP`, and across tasks too where that is tested. */
  readonly isSignificant: boolean;
}

export interface Ranking {
  /** Every pair, in the order of the ranking. */
  readonly comparisons: readonly Comparison[];
  /** The best mean first, and the rows that were cut short last. */
  readonly order: readonly string[];
  /** The rows whose means may look good only because they did less. */
  readonly cutShort: readonly string[];
  /** The best of the other rows. `null` if every row was cut short. */
  readonly leader: string | null;
  /**
   * - `winner`: the leader beats every other row.
   * - `tie`: another has exactly its mean.
   * - `undecided`: see `seedsNeeded`.
   * - `task-dependent`: its lead holds over seeds, but not across tasks.
   * - `cut-short`: it cannot be told from a row that was cut short, or there is no leader.
   * - `other-traffic`: it sends the least of one kind of traffic, but not the least in all.
   */
  readonly verdict: 'winner' | 'tie' | 'undecided' | 'task-dependent' | 'cut-short' | 'other-traffic';
  /** For `undecided`. `null` with one seed, or beyond `MAX_SEEDS_NEEDED`. */
  readonly seedsNeeded: number | null;
}

const TRAFFIC_KINDS = ['messages', 'graphCalls', 'posts'];

/** Rows that were stored before `transmissions` was counted have only the kinds. */
function allTraffic(samples: readonly Sample[]): number {
  return meanOf(samples, 'transmissions') ?? TRAFFIC_KINDS.reduce((sum, kind) => sum + (meanOf(samples, kind) ?? 0), 0);
}

function compareAll(entrants: readonly Contestant[], metric: string, match: typeof matchesOf): Comparison[] {
  const pairs = entrants.flatMap((first, index) =>
    entrants.slice(index + 1).flatMap((second) => {
      const paired = differenceOver(match(first.samples, second.samples), metric);
      return paired ? [{ first: first.name, second: second.name, ...paired }] : [];
    }),
  );
  const adjusted = holm(pairs.map(({ p }) => p ?? 1));
  return pairs.map((pair, index) => {
    const adjustedP = pair.p === null ? null : (adjusted[index] ?? 1);
    // Both tests must pass, so the second needs no correction of its own.
    return { ...pair, adjustedP, isSignificant: (adjustedP ?? 1) < ALPHA && (pair.acrossTasks?.p ?? 0) < ALPHA };
  });
}

/** Who is best on one metric, and whether the data supports saying so. `null` unless two can be compared. */
export function rank(contestants: readonly Contestant[], metric: string, better: 'lower' | 'higher'): Ranking | null {
  // What is worked out from a list of samples is kept, and the caller may change these lists later.
  const copies = contestants.map((contestant) => ({ ...contestant, samples: [...contestant.samples] }));
  return rankWith(matchesOf, copies, metric, better);
}

export function rankWith(
  match: typeof matchesOf,
  contestants: readonly Contestant[],
  metric: string,
  better: 'lower' | 'higher',
): Ranking | null {
  const sign = better === 'lower' ? 1 : -1;
  const measured = contestants.flatMap((contestant) => {
    const mean = meanOf(contestant.samples, metric);
    return mean === null ? [] : [{ ...contestant, score: sign * mean }];
  });
  const cutShort = cutShortAmong(measured, metric, better);
  const isCutShort = (name: string): boolean => cutShort.includes(name);
  const entrants = measured.sort(
    (a, b) => Number(isCutShort(a.name)) - Number(isCutShort(b.name)) || a.score - b.score,
  );
  const comparisons = compareAll(entrants, metric, match);
  const [leader, ...others] = entrants;
  if (!leader || comparisons.length === 0) return null;
  const order = entrants.map(({ name }) => name);
  const ranking = { comparisons, order, cutShort, leader: leader.name, seedsNeeded: null };
  if (isCutShort(leader.name)) return { ...ranking, leader: null, verdict: 'cut-short' };

  const own = comparisons.filter(({ first }) => first === leader.name);
  const open = own.filter(({ adjustedP, difference }) => (adjustedP ?? 1) >= ALPHA || sign * difference >= 0);
  if (others.some(({ score, name }) => score <= leader.score && isCutShort(name)))
    return { ...ranking, verdict: 'cut-short' };
  if (own.some(({ difference }) => Math.abs(difference) < 1e-12)) return { ...ranking, verdict: 'tie' };
  if (TRAFFIC_KINDS.includes(metric) && others.some(({ samples }) => allTraffic(samples) < allTraffic(leader.samples)))
    return { ...ranking, verdict: 'other-traffic' };
  if (open.length > 0 || own.length < others.length) {
    const needs = open.map((pair) => Math.max(seedsNeeded(pair, comparisons.length) ?? Infinity, pair.seeds + 1));
    const most = Math.max(...needs);
    return { ...ranking, verdict: 'undecided', seedsNeeded: Number.isFinite(most) ? most : null };
  }
  return { ...ranking, verdict: own.every(({ isSignificant }) => isSignificant) ? 'winner' : 'task-dependent' };
}
