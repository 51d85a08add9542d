import { type Contestant, isFailed, isLimited, RatioEstimator, type Sample } from '@teamgraph/statistics';
import { max, min, range } from 'd3-array';
import type { Point } from './points.ts';

const MOMENTS = 60;

type Curve = readonly (readonly [seconds: number, completionRate: number])[];

const curveOf = ({ metrics }: Sample): Curve => metrics.completionCurve as Curve;
const secondsOf = ({ metrics }: Sample): number => Number(metrics.missionSeconds);

const hasCurve = (sample: Sample): boolean => !isFailed(sample) && Array.isArray(curveOf(sample));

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
  return range(MOMENTS + 1).map((moment) => {
    const x = moment === MOMENTS ? endSeconds : (endSeconds * moment) / MOMENTS;
    const bySeed = new RatioEstimator<number>();
    for (const sample of samples)
      bySeed.add(sample.seed, curveOf(sample).findLast(([seconds]) => seconds <= x)?.[1] ?? 0);
    const { value = 0, interval } = bySeed.estimate() ?? {};
    return { series: name, x, where, mean: value, ...interval, isHollow: stopped.length > 0, evidence };
  });
}
