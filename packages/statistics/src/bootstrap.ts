import { createRandom } from '@teamgraph/core/random';
import { quantileSorted, sum } from 'simple-statistics';
import { criticalT } from './student.ts';

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** Intervals are at 95%, and tests at 5%. */
export const ALPHA = 0.05;
const RESAMPLES = 2000;
/** From here on the bootstrap distribution is as good as normal, and resampling would only cost time. */
const MAX_RESAMPLED_UNITS = 1000;

let lastDraws = new Uint16Array(0);

/** The same draws for every figure with as many units, so that an interval depends on its own data alone. */
function drawsFor(units: number): Uint16Array {
  if (lastDraws.length !== units * RESAMPLES) {
    const random = createRandom(units, 'bootstrap');
    lastDraws = new Uint16Array(units * RESAMPLES).map(() => random.integer(units));
  }
  return lastDraws;
}

function normalLimit(numerators: number[], denominators: number[]): Interval {
  const units = numerators.length;
  const ratio = sum(numerators) / sum(denominators);
  const squares = sum(numerators.map((numerator, unit) => (numerator - ratio * (denominators[unit] ?? 0)) ** 2));
  const margin = (criticalT(ALPHA, units - 1) * Math.sqrt((squares * units) / (units - 1))) / sum(denominators);
  return { low: ratio - Math.abs(margin), high: ratio + Math.abs(margin) };
}

/**
 * The percentile bootstrap interval of Σ numerators / Σ denominators, resampling units. A mean is the case where the
 * denominators count. `null` with fewer than two units, or if a resample can have nothing to divide by.
 */
export function bootstrapRatio(numerators: number[], denominators: number[]): Interval | null {
  const units = numerators.length;
  if (units < 2) return null;
  if (units > MAX_RESAMPLED_UNITS) return normalLimit(numerators, denominators);
  const draws = drawsFor(units);
  const tops = Float64Array.from(numerators);
  const bottoms = Float64Array.from(denominators);
  const ratios = new Float64Array(RESAMPLES).map((_, resample) => {
    let top = 0;
    let bottom = 0;
    for (let draw = resample * units; draw < (resample + 1) * units; draw++) {
      const unit = draws[draw] as number;
      top += tops[unit] as number;
      bottom += bottoms[unit] as number;
    }
    return top / bottom;
  });
  const sorted = Array.from(ratios.sort());
  const interval = { low: quantileSorted(sorted, ALPHA / 2), high: quantileSorted(sorted, 1 - ALPHA / 2) };
  return Number.isFinite(interval.low + interval.high) ? interval : null;
}
