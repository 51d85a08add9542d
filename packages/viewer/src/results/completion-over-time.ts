import { type Contestant, isFailed, isLimited, RatioEstimator, type Sample } from '@teamgraph/statistics';
import { groups, max, min, range } from 'd3-array';
import type { Point } from './points.ts';

const MOMENTS = 60;

type Curve = readonly (readonly [seconds: number, completionRate: number])[];

const curveOf = ({ metrics }: Sample): Curve => metrics.completionCurve as Curve;
const secondsOf = ({ metrics }: Sample): number => Number(metrics.missionSeconds);

const hasCurve = (sample: Sample): boolean => !isFailed(sample) && Array.isArray(curveOf(sample));

/** The sum of the episodes' completion rates at each of these rising moments, in one pass over each curve. */
function rateSumsAt(moments: readonly number[], samples: readonly Sample[]): number[] {
  const sums = moments.map(() => 0);
  for (const curve of samples.map(curveOf)) {
    let passed = 0;
    let rate = 0;
    moments.forEach((seconds, moment) => {
      for (let next = curve[passed]; next && next[0] <= seconds; next = curve[++passed]) rate = next[1];
      sums[moment] = (sums[moment] ?? 0) + rate;
    });
  }
  return sums;
}

/**
 * The mean completion rate at even moments. An episode that is over keeps its last rate. What one that a limit stopped
 * would have done next is unknown, so the line ends with the first of those.
 */
export function completionOverTime({ name, samples: all }: Contestant, where: string): Point[] {
  const samples = all.filter(hasCurve);
  const stopped = samples.filter((sample) => isLimited(sample) && sample.end !== 'jobs-lost');
  const endSeconds = min(stopped, secondsOf) ?? max(samples, secondsOf);
  if (endSeconds === undefined) return [];
  const evidence = { title: [name, where].filter(Boolean).join(', '), metric: 'missionSeconds', samples: all };
  const moments = range(MOMENTS + 1).map((moment) =>
    moment === MOMENTS ? endSeconds : (endSeconds * moment) / MOMENTS,
  );
  const seeds = groups(samples, ({ seed }) => seed).map(([seed, own]) => ({
    seed,
    episodes: own.length,
    rateSums: rateSumsAt(moments, own),
  }));
  return moments.map((x, moment) => {
    const bySeed = new RatioEstimator<number>();
    for (const { seed, episodes, rateSums } of seeds) bySeed.add(seed, rateSums[moment] ?? 0, episodes);
    const { value = 0, interval } = bySeed.estimate() ?? {};
    return { series: name, x, where, mean: value, ...interval, isHollow: stopped.length > 0, evidence };
  });
}
