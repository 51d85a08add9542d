import { createRandom } from '@teamgraph/core';
import type { Sample } from '@teamgraph/statistics';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { valuesInRange } from '../src/sweep/ranges.ts';
import { confirm } from '../src/tune/confirm.ts';
import { compareScores, type Goal, scoreOf } from '../src/tune/goal.ts';
import { search } from '../src/tune/search.ts';

const goal: Goal = { objective: 'steps', better: 'lower', limits: [] };
const sample = (pattern: string, seed: number, metrics: object, end = 'completed') =>
  ({
    env: 'e',
    task: 't',
    robots: 1,
    pattern,
    planner: 'rules',
    seed,
    end,
    metrics: { completionRate: 1, ...metrics },
  }) as Sample;
const digits = (setting: number) => [100, 10, 1].map((unit) => Math.floor(setting / unit) % 10);
const cube = (size: number) => ({
  points: Array.from({ length: size }, (_, index) => digits(index)),
  isOrdered: [true, true, true],
});

/** Counts each trial, and refuses to judge a setting on a seed that it has not had. */
function trialsOf(valueAt: (setting: number, seed: number) => number, seeds: number, limit: number) {
  const values = new Map<number, number[]>();
  const total = (setting: number, count: number) => {
    const played = values.get(setting) ?? [];
    if (played.length < count) throw new Error('judged on a seed that was not played');
    return played.slice(0, count).reduce((sum, value) => sum + value);
  };
  return {
    seeds,
    played: () => [...values.values()].flat().length,
    limit: () => limit,
    async play(settings: readonly number[], count: number) {
      for (const setting of settings)
        values.set(
          setting,
          Array.from({ length: count }, (_, seed) => valueAt(setting, seed)),
        );
    },
    rank: (settings: readonly number[], count: number) =>
      settings.toSorted((a, b) => total(a, count) - total(b, count)),
  };
}

describe('the search', () => {
  it.each([1, 2, 3])(
    'comes within 2%% of the best of 1,000 noisy settings with a tenth of the trials (%i)',
    async (run) => {
      const random = createRandom(run, 'landscape');
      const optimum = digits(random.integer(1000));
      const truth = (setting: number) => {
        const [x = 0, y = 0, z = 0] = digits(setting).map((digit, at) => digit - (optimum[at] ?? 0));
        return 100 + x ** 2 + y ** 2 + z ** 2 + (x - y) ** 2 / 2;
      };
      const noise = (setting: number, seed: number) => 8 * createRandom(run, `${setting} ${seed}`).next();
      const trials = trialsOf((setting, seed) => truth(setting) + noise(setting, seed), 10, 960);
      const { ranked } = await search(cube(1000), trials);
      expect(truth(ranked[0] ?? 0)).toBeLessThanOrEqual(102);
      expect(trials.played()).toBeLessThanOrEqual(960);
    },
  );

  it('keeps to any limit, and gives its winner every seed if the limit allows', () =>
    fc.assert(
      fc.asyncProperty(
        fc.integer({ min: 2, max: 60 }),
        fc.integer({ min: 1, max: 30 }),
        fc.integer({ min: 1, max: 200 }),
        async (size, seeds, limit) => {
          const trials = trialsOf((setting, seed) => Math.sin(setting * 7 + seed), seeds, limit);
          const outcome = await search(cube(size), trials);
          expect([outcome.trials, outcome.trials <= limit]).toEqual([trials.played(), true]);
          if (limit >= seeds) expect(outcome.seeds).toBe(seeds);
        },
      ),
      { seed: 1, numRuns: 60 },
    ));

  it('puts finishing and the limits before the objective', () => {
    const limited = { ...goal, limits: [{ metric: 'bytes', max: 10 }] };
    const inOrder = [
      sample('a', 1, { steps: 90, bytes: 10 }),
      sample('a', 1, { steps: 95, bytes: 0 }),
      sample('a', 1, { steps: 5, bytes: 0, completionRate: 0.1 }, 'step-limit'),
      sample('a', 1, { steps: 1, bytes: 11 }),
      sample('a', 1, { steps: 1, bytes: 0 }, 'error'),
    ];
    const sorted = inOrder.toReversed().sort((a, b) => compareScores(scoreOf([a], limited), scoreOf([b], limited)));
    expect(sorted).toEqual(inOrder);
  });
});

describe('the confirmation', () => {
  const seeds = Array.from({ length: 20 }, (_, index) => index);
  const sides = (tuned: (seed: number) => Sample, defaults: () => number) =>
    seeds.flatMap((seed) => [tuned(seed), sample('defaults', seed, { steps: defaults(), bytes: 1 })]);

  it('claims a gain in at most 5% of runs where there is none', () => {
    const { next } = createRandom(1, 'noise');
    const skewed = () => -Math.log(next());
    const runs = Array.from({ length: 500 }, () => sides((seed) => sample('tuned', seed, { steps: skewed() }), skewed));
    expect(runs.filter((samples) => confirm(samples, goal, seeds).isGain).length).toBeLessThanOrEqual(25);
  });

  it('confirms a real gain, unless it breaks a limit or comes from being cut short', () => {
    const verdict = (end: string, limits: Goal['limits']) =>
      confirm(
        sides(
          (seed) => sample('tuned', seed, { steps: seed, bytes: 9 }, end),
          () => 50,
        ),
        { ...goal, limits },
        seeds,
      );
    expect(verdict('completed', [])).toMatchObject({ isGain: true, difference: -40.5, tuned: 9.5, defaults: 50 });
    expect(verdict('completed', [{ metric: 'bytes', max: 5 }])).toMatchObject({
      isGain: false,
      objections: ['bytes is 9, and must be at most 5'],
    });
    expect(verdict('time-limit', []).isGain).toBe(false);
  });
});

describe('a range', () => {
  it.each([
    [{ min: 0, max: 0.3, step: 0.1 }, [0, 0.1, 0.2, 0.3]],
    [{ min: 0, max: 1, count: 3 }, [0, 0.5, 1]],
    [{ min: 1, max: 100, count: 5, scale: 'log' }, [1, 3.16, 10, 31.6, 100]],
  ])('written %j has the values %j', (range, values) =>
    expect(valuesInRange('key', range, () => true)).toEqual(values),
  );

  it('has whole numbers for a setting that needs them', () =>
    expect(valuesInRange('key', { min: 1, max: 4 }, Number.isInteger)).toEqual([1, 2, 3, 4]));

  it.each([
    { min: 2, max: 1 },
    { from: 1, to: 2 },
    { min: 0, max: 1, scale: 'log' },
    { min: 0, max: 1, step: 1e-9 },
  ])('is refused as %j', (range) =>
    expect(() => valuesInRange('key', range, () => true)).toThrow(/^key: a range is written/),
  );
});
