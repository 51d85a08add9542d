import { mean } from 'simple-statistics';
import { type Interval, type RatioEstimate, RatioEstimator, within } from './intervals.ts';
import { axisNames, dimensionOf, distinct, metricOf, runsOf, type Sample } from './samples.ts';
import { twoSidedP } from './student.ts';
import { rangeOf } from './summary.ts';

/** With fewer tasks than this, a test across them could show next to nothing. */
export const MIN_TASKS_TO_GENERALISE = 5;

interface Evidence {
  /** 95% t interval, not widened for other comparisons. */
  readonly interval: Interval | null;
  /** Two-sided paired t-test; the sign test where all differences are equal. */
  readonly p: number | null;
}

/** The interval, `p` and the standard deviation are over seeds, and `null` with one seed. */
export interface PairedDifference extends Evidence {
  /** The pairs of episodes in which both sides have the metric, and their seeds. */
  readonly pairs: number;
  readonly seeds: number;
  /** Over those pairs. */
  readonly firstMean: number;
  readonly secondMean: number;
  /** The first mean minus the second. */
  readonly difference: number;
  readonly standardDeviation: number | null;
  /** The same with tasks as the units, where there are at least five. */
  readonly acrossTasks: (Evidence & { readonly tasks: number }) | null;
}

export interface Ratio {
  readonly ratio: number;
  readonly interval: Interval | null;
}

interface Pair extends Pick<Sample, 'seed' | 'task'> {
  readonly first: number;
  readonly second: number;
}

/** What tells the sides apart is being compared. Whatever else varies within a side must match. */
function dimensionsToMatch(first: readonly Sample[], second: readonly Sample[]): string[] {
  const options = [...first, ...second].flatMap(({ patternAxes = {} }) => Object.keys(patternAxes));
  const names = distinct(['env', 'grid', 'planner', 'pattern', ...axisNames([...first, ...second]), ...options]);
  const varying = names.filter((name) => {
    const valuesIn = (side: readonly Sample[]): Set<string> =>
      new Set(side.map((sample) => JSON.stringify(dimensionOf(sample, name))));
    const [ours, theirs] = [valuesIn(first), valuesIn(second)];
    return Math.max(ours.size, theirs.size) > 1 && [...ours].some((value) => theirs.has(value));
  });
  return ['task', 'robots', ...varying];
}

/** The episodes that both sides ran on the same task, team, seed and settings, and in which both have the metric. */
function pairsOf(first: readonly Sample[], second: readonly Sample[], metric: string): Pair[] {
  const [ours, theirs] = [runsOf(first), runsOf(second)];
  const dimensions = dimensionsToMatch(
    ours.map(([head]) => head),
    theirs.map(([head]) => head),
  );
  const keyOf = (sample: Sample): string => JSON.stringify(dimensions.map((name) => dimensionOf(sample, name)));
  const partners = new Map<string, Map<number, number[]>>();
  for (const run of theirs) {
    const key = keyOf(run[0]);
    const bySeed = partners.get(key) ?? new Map<number, number[]>();
    partners.set(key, bySeed);
    for (const sample of run) {
      const value = metricOf(sample, metric);
      // A file of results may hold the same episode more than once.
      if (value !== null) bySeed.set(sample.seed, [...(bySeed.get(sample.seed) ?? []), value]);
    }
  }
  const pairs: Pair[] = [];
  for (const run of ours) {
    const bySeed = partners.get(keyOf(run[0]));
    for (const sample of run) {
      const [value, others] = [metricOf(sample, metric), bySeed?.get(sample.seed)];
      if (value !== null && others)
        pairs.push({ seed: sample.seed, task: sample.task, first: value, second: mean(others) });
    }
  }
  return pairs;
}

function evidenceOf({ units, value, standardError, interval }: RatioEstimate): Evidence {
  if (standardError === null) return { interval, p: null };
  const signTestP = value === 0 ? 1 : 2 ** (1 - units);
  return { interval, p: standardError > 0 ? twoSidedP(value / standardError, units - 1) : signTestP };
}

/** Compares two sets of episodes on those that they share. `null` if they share none. */
export function pairedDifference(
  first: readonly Sample[],
  second: readonly Sample[],
  metric: string,
): PairedDifference | null {
  const pairs = pairsOf(first, second, metric);
  const [bySeed, byTask] = [new RatioEstimator<number>(), new RatioEstimator<string>()];
  for (const pair of pairs) {
    bySeed.add(pair.seed, pair.first - pair.second);
    byTask.add(pair.task, pair.first - pair.second);
  }
  const [seeds, tasks] = [bySeed.estimate(), byTask.estimate()];
  if (!seeds || !tasks) return null;
  return {
    pairs: pairs.length,
    seeds: seeds.units,
    firstMean: mean(pairs.map((pair) => pair.first)),
    secondMean: mean(pairs.map((pair) => pair.second)),
    difference: seeds.value,
    standardDeviation: seeds.standardError === null ? null : seeds.standardError * Math.sqrt(seeds.units),
    ...evidenceOf(seeds),
    acrossTasks: tasks.units >= MIN_TASKS_TO_GENERALISE ? { tasks: tasks.units, ...evidenceOf(tasks) } : null,
  };
}

/** Σ metric / Σ the baseline's, over the episodes that both have. `null` if the baseline's sum is 0. */
export function ratioOfSums(samples: readonly Sample[], baseline: readonly Sample[], metric: string): Ratio | null {
  const bySeed = new RatioEstimator<number>();
  for (const { seed, first, second } of pairsOf(samples, baseline, metric)) bySeed.add(seed, first, second);
  const found = bySeed.estimate();
  if (!found) return null;
  const low = found.value < 0 ? -Infinity : rangeOf(metric, samples).low;
  return { ratio: found.value, interval: within(found.interval, { low, high: Infinity }) };
}
