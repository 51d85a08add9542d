import { sum } from 'simple-statistics';

/** Occasions on which a slip could have shown, and the chance that it does at a given rate. */
export interface Trial {
  readonly hits: number;
  readonly misses: number;
  chanceAt(rate: number): number;
}

export interface Measurement {
  readonly value: number;
  /** Its 95% interval. */
  readonly low: number;
  readonly high: number;
  /** How many observations it rests on. */
  readonly occasions: number;
}

/** Half the 95% point of chi-squared with one degree of freedom. */
const INTERVAL_DROP = 1.9207;
const HALVINGS = 40;
const TINY = 1e-12;

export function trial(hasHappened: boolean, chanceAt: Trial['chanceAt'] = (rate) => rate): Trial {
  return { hits: Number(hasHappened), misses: Number(!hasHappened), chanceAt };
}

/** Where between `inside` and `outside` a condition stops holding. */
function edge(inside: number, outside: number, holds: (rate: number) => boolean): number {
  if (holds(outside)) return outside;
  let [good, bad] = [inside, outside];
  for (let halving = 0; halving < HALVINGS; halving++) {
    const middle = (good + bad) / 2;
    if (holds(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

/** The most likely rate, with the interval of the likelihood ratio. */
export function estimateRate(trials: readonly Trial[]): Measurement {
  const logLikelihood = (rate: number): number =>
    sum(
      trials.map(
        ({ hits, misses, chanceAt }) =>
          hits * Math.log(chanceAt(rate) + TINY) + misses * Math.log(1 - chanceAt(rate) + TINY),
      ),
    );
  const value = edge(0, 1, (rate) => logLikelihood(rate) > logLikelihood(rate * (1 - 1e-6)));
  const least = logLikelihood(value) - INTERVAL_DROP;
  const isPlausible = (rate: number): boolean => logLikelihood(rate) >= least;
  const occasions = sum(trials.map(({ hits, misses }) => hits + misses));
  return { value, low: edge(value, 0, isPlausible), high: edge(value, 1, isPlausible), occasions };
}
