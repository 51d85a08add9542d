import { sum } from 'simple-statistics';
import { criticalT } from './student.ts';

export interface Interval {
  readonly low: number;
  readonly high: number;
}

/** Intervals are at 95%, and tests at 5%. */
export const ALPHA = 0.05;

export interface RatioEstimate {
  /** How many seeds, or tasks, stand behind it. */
  readonly units: number;
  readonly value: number;
  /** This and the interval are `null` with one unit. */
  readonly standardError: number | null;
  readonly interval: Interval | null;
}

/**
 * Estimates Σ numerators / Σ denominators, of which a mean is the case where the denominators count. The terms of one
 * unit, such as the episodes of one seed, may depend on each other. Units are taken to be independent.
 */
export class RatioEstimator<Unit extends number | string> {
  readonly #sums = new Map<Unit, { numerator: number; denominator: number }>();

  add(unit: Unit, numerator: number, denominator = 1): void {
    const sums = this.#sums.get(unit);
    if (!sums) this.#sums.set(unit, { numerator, denominator });
    else {
      sums.numerator += numerator;
      sums.denominator += denominator;
    }
  }

  /** With a t interval by the delta method, which for units of equal size is the usual one. `null` if it divides by 0. */
  estimate(): RatioEstimate | null {
    // Sorted, so that the order of the rows cannot change the rounding.
    const terms = [...this.#sums].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, sums]) => sums);
    const units = terms.length;
    const total = sum(terms.map(({ denominator }) => denominator));
    if (total === 0) return null;
    const value = sum(terms.map(({ numerator }) => numerator)) / total;
    if (units === 1) return { units, value, standardError: null, interval: null };
    const squares = sum(terms.map(({ numerator, denominator }) => (numerator - value * denominator) ** 2));
    const spread = Math.sqrt((squares * units) / (units - 1)) / Math.abs(total);
    // Equal terms may differ by rounding, which a t-test would take for overwhelming evidence.
    const standardError = spread <= Math.abs(value) * 1e-9 ? 0 : spread;
    const margin = criticalT(ALPHA, units - 1) * standardError;
    return { units, value, standardError, interval: { low: value - margin, high: value + margin } };
  }
}

/** The part of an interval that holds values which the measure can take. */
export function within(interval: Interval | null, { low, high }: Interval): Interval | null {
  return interval && { low: Math.max(low, interval.low), high: Math.min(high, interval.high) };
}
