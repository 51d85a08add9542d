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

/** Each episode of the first side, with its partner. It has several only if a file holds one episode more than once. */
export type Matches = readonly (readonly [episode: Sample, partners: readonly Sample[]])[];

/** The episodes that both sides ran on the same task, team, seed and settings. */
export function matchesOf(first: readonly Sample[], second: readonly Sample[]): Matches {
  const [ours, theirs] = [runsOf(first), runsOf(second)];
  const dimensions = dimensionsToMatch(
    ours.map(([head]) => head),
    theirs.map(([head]) => head),
  );
  const keyOf = (sample: Sample): string => JSON.stringify(dimensions.map((name) => dimensionOf(sample, name)));
  const partners = new Map<string, Map<number, Sample[]>>();
  for (const run of theirs) {
    const key = keyOf(run[0]);
    const bySeed = partners.get(key) ?? new Map<number, Sample[]>();
    partners.set(key, bySeed);
    for (const sample of run) bySeed.set(sample.seed, [...(bySeed.get(sample.seed) ?? []), sample]);
  }
  return ours.flatMap((run) => {
    const bySeed = partners.get(keyOf(run[0]));
    return run.map((sample) => [sample, bySeed?.get(sample.seed) ?? []] as const);
  });
}

/** `matchesOf` for the rows of one table, whose matches are the same for every metric. */
export function rememberingMatches(): typeof matchesOf {
  const known = new Map<readonly Sample[], Map<readonly Sample[], Matches>>();
  return (first, second) => {
    const own = known.get(first) ?? new Map<readonly Sample[], Matches>();
    const matches = own.get(second) ?? matchesOf(first, second);
    known.set(first, own.set(second, matches));
    return matches;
  };
}

/** Visits the matches in which both sides have the metric. */
function forEachPair(
  matches: Matches,
  metric: string,
  visit: (episode: Sample, first: number, second: number) => void,
): void {
  for (const [episode, partners] of matches) {
    const first = metricOf(episode, metric);
    let [total, count] = [0, 0];
    for (const partner of partners) {
      const value = metricOf(partner, metric);
      if (value === null) continue;
      total += value;
      count++;
    }
    if (first !== null && count > 0) visit(episode, first, total / count);
  }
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
  return differenceOver(matchesOf(first, second), metric);
}

export function differenceOver(matches: Matches, metric: string): PairedDifference | null {
  const [bySeed, byTask] = [new RatioEstimator<number>(), new RatioEstimator<string>()];
  const totals = { pairs: 0, first: 0, second: 0 };
  forEachPair(matches, metric, ({ seed, task }, first, second) => {
    bySeed.add(seed, first - second);
    byTask.add(task, first - second);
    totals.pairs++;
    totals.first += first;
    totals.second += second;
  });
  const [seeds, tasks] = [bySeed.estimate(), byTask.estimate()];
  if (!seeds || !tasks) return null;
  return {
    pairs: totals.pairs,
    seeds: seeds.units,
    firstMean: totals.first / totals.pairs,
    secondMean: totals.second / totals.pairs,
    difference: seeds.value,
    standardDeviation: seeds.standardError === null ? null : seeds.standardError * Math.sqrt(seeds.units),
    ...evidenceOf(seeds),
    acrossTasks: tasks.units >= MIN_TASKS_TO_GENERALISE ? { tasks: tasks.units, ...evidenceOf(tasks) } : null,
  };
}

/** Σ metric / Σ the baseline's, over the episodes that both have. `null` if the baseline's sum is 0. */
export function ratioOfSums(samples: readonly Sample[], baseline: readonly Sample[], metric: string): Ratio | null {
  const bySeed = new RatioEstimator<number>();
  forEachPair(matchesOf(samples, baseline), metric, ({ seed }, first, second) => bySeed.add(seed, first, second));
  const found = bySeed.estimate();
  if (!found) return null;
  const low = found.value < 0 ? -Infinity : rangeOf(metric, samples).low;
  return { ratio: found.value, interval: within(found.interval, { low, high: Infinity }) };
}
