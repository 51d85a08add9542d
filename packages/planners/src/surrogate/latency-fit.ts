import { createRandom, type ModelCall } from '@teamgraph/core';
import { quantile, sampleStandardDeviation } from 'simple-statistics';
import type { Measurement } from './likelihood.ts';
import { meanSeconds } from './planner.ts';
import type { LatencyModel } from './profile.ts';

const RESAMPLES = 400;
const SWEEPS = 2000;
const LEAST_SECONDS = 1e-3;

const secondsOf = (call: ModelCall): number => Math.max(LEAST_SECONDS, call.measuredSeconds ?? 0);

/** Least squares with no negative term, by coordinate descent on the normal equations. */
function fit(calls: readonly ModelCall[]): LatencyModel {
  const columns = [
    calls.map(() => 1),
    calls.map(({ inputTokens }) => (inputTokens ?? 0) / 1000),
    calls.map(({ outputTokens }) => (outputTokens ?? 0) / 1000),
  ];
  const dot = (first: readonly number[], second: readonly number[]): number =>
    first.reduce((total, value, at) => total + value * (second[at] ?? 0), 0);
  const equations = columns.map((column) => ({
    products: columns.map((other) => dot(column, other)),
    target: dot(column, calls.map(secondsOf)),
  }));
  const terms = [0, 0, 0];
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const [at, { products, target }] of equations.entries()) {
      terms[at] = Math.max(0, (terms[at] ?? 0) + (target - dot(products, terms)) / (products[at] || 1));
    }
  }
  const [baseSeconds = 0, secondsPerThousandInputTokens = 0, secondsPerThousandOutputTokens = 0] = terms;
  const line = { baseSeconds, secondsPerThousandInputTokens, secondsPerThousandOutputTokens, sigma: 0 };
  const errors = calls.map((call) => Math.log(secondsOf(call) / Math.max(LEAST_SECONDS, meanSeconds(line, call))));
  return { ...line, sigma: sampleStandardDeviation(errors) };
}

/** How a call's time follows its tokens, with percentile bootstrap intervals. */
export function measureLatency(calls: readonly ModelCall[]): Record<keyof LatencyModel, Measurement> {
  const random = createRandom(0, 'calibration');
  const refits = Array.from({ length: RESAMPLES }, () => fit(calls.map(() => random.pick(calls))));
  const entries = Object.entries(fit(calls)).map(([key, value]) => {
    const [low, high] = quantile(
      refits.map((refit) => refit[key as keyof LatencyModel]),
      [0.025, 0.975],
    );
    return [key, { value, low, high, occasions: calls.length }];
  });
  return Object.fromEntries(entries);
}
