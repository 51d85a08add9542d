import { createRandom } from '@teamgraph/core';
import { randomLogNormal, randomNormal } from 'd3-random';
import { describe, expect, it } from 'vitest';
import { holm, pairedDifference, rank, ratioOfSums, type Sample, seedsNeeded, summarize } from '../src/index.ts';
import { samples } from './samples.ts';
import scipy from './scipy/cases.generated.json' with { type: 'json' };

const race = (...sides: Sample[][]) =>
  rank(
    sides.map((side, index) => ({ name: 'abcd'.charAt(index), samples: side })),
    'steps',
    'lower',
  );

describe.each(scipy.cases.map((one) => ({ ...one, seeds: one.first.length })))(
  'against SciPy, $seeds seeds',
  (known) => {
    const [first, second] = [samples(known.first), samples(known.second)];
    // Steps are never negative, so neither are these bounds.
    const expectNear = (found, bounds: number[]) =>
      expect([found.low, found.high]).toEqual(bounds.map((bound) => expect.closeTo(Math.max(0, bound), 6)));

    it('has the same mean, deviation and intervals', () => {
      const summary = summarize(first, 'steps');
      expect(summary.mean).toBeCloseTo(known.mean, 9);
      expect(summary.standardDeviation).toBeCloseTo(known.standardDeviation, 9);
      expectNear(summary.interval, known.meanInterval);
      expectNear(ratioOfSums(first, second, 'steps')?.interval, known.ratioInterval);
    });

    it('has the same paired test, interval and seeds needed', () => {
      const paired = pairedDifference(first, second.toReversed(), 'steps');
      expect(paired?.p).toBeCloseTo(known.p, 12);
      expect([paired?.interval?.low, paired?.interval?.high]).toEqual(
        known.differenceInterval.map((bound) => expect.closeTo(bound, 6)),
      );
      const needed = (paired && seedsNeeded(paired, 6)) ?? 0;
      expect(Math.abs(needed - known.seedsNeededOfSix)).toBeLessThanOrEqual(Math.max(1, known.seedsNeededOfSix / 100));
    });
  },
);

describe('winners', () => {
  it('corrects by Holm’s method', () => {
    expect(holm([0.01, 0.04, 0.03, 0.005])).toEqual([0.03, 0.06, 0.06, 0.02].map((p) => expect.closeTo(p, 12)));
  });

  it('sees a small steady difference under a large one between seeds', () => {
    expect(race(samples([100, 500, 900, 300]), samples([110, 511, 909, 310]))).toMatchObject({
      leader: 'a',
      verdict: 'winner',
    });
  });

  it('seldom names one among four that are alike', () => {
    const noise = randomNormal.source(createRandom(1, 'noise').next)(100, 10);
    const verdicts = Array.from(
      { length: 300 },
      () => race(...[0, 1, 2, 3].map(() => samples(Array.from({ length: 5 }, noise))))?.verdict,
    );
    expect(verdicts.filter((verdict) => verdict === 'winner').length).toBeLessThan(300 * 0.05);
  });

  it('does not take three equal differences for proof', () => {
    expect(race(samples([0.1, 0.2, 0.3]), samples([0.2, 0.3, 0.4]))).toMatchObject({
      verdict: 'undecided',
      seedsNeeded: 6,
    });
    expect(race(samples([1, 2, 3, 4, 5, 6]), samples([2, 3, 4, 5, 6, 7]))?.verdict).toBe('winner');
  });

  it('does not count one seed on many tasks as many seeds', () => {
    const onTasks = (values: number[]) =>
      samples(values).map((sample) => ({ ...sample, task: `t${sample.seed}`, seed: 1 }));
    expect(race(onTasks([1, 2, 3, 4, 5, 6]), onTasks([11, 13, 12, 14, 15, 17]))).toMatchObject({
      verdict: 'undecided',
      seedsNeeded: null,
    });
  });

  it('wants a lead to hold across five tasks or more', () => {
    const side = (offsets: number[]) =>
      offsets.flatMap((offset, task) =>
        samples(
          [100, 101, 99, 100].map((steps, seed) => steps + offset * (1 + seed / 100)),
          { task: `t${task}` },
        ),
      );
    const even = side([0, 0, 0, 0, 0]);
    const uneven = race(side([-60, 5, 6, 4, 5]), even);
    expect(uneven).toMatchObject({ leader: 'a', verdict: 'task-dependent' });
    expect(uneven.comparisons[0].adjustedP).toBeLessThan(0.001);
    expect(uneven.comparisons[0].acrossTasks.interval.high).toBeGreaterThan(0);
    expect(race(side([-9, -5, -6, -4, -5]), even).verdict).toBe('winner');
    expect(race(side([-60, 5, 6, 4]), side([0, 0, 0, 0])).verdict).toBe('winner');
  });

  it('never lets a row lead that a limit, lost jobs, failures or missing tasks cut short', () => {
    const [quick, slow, slower] = [samples([10, 11, 10, 12]), samples([50, 52, 51, 50]), samples([90, 91, 93, 90])];
    for (const end of ['time-limit', 'jobs-lost', 'error'] as const) {
      const cut = quick.map((sample, index) => (index === 0 ? { ...sample, end } : sample));
      expect(race(cut, slower, slow)).toMatchObject({ leader: 'c', order: ['c', 'b', 'a'], verdict: 'cut-short' });
    }
    expect(race(quick, [...slow, ...samples([50, 52, 51, 50], { task: 'other' })]).leader).toBe('b');
    const timedOut = (side: Sample[]) => side.map((sample) => ({ ...sample, end: 'time-limit' as const }));
    expect(race(timedOut(quick), timedOut(slow))).toMatchObject({ leader: null, verdict: 'cut-short' });
    expect(race(quick, timedOut(slow))).toMatchObject({ leader: 'a', verdict: 'winner' });
  });

  it('compares rows that all ran into one limit only if they got about as far', () => {
    const side = (name: string, plannerCalls: number, completionRate: number) => ({
      name,
      samples: samples([1, 2, 3], { end: 'step-limit', metrics: { plannerCalls, completionRate } }),
    });
    const leaderAt = (done: number) => rank([side('a', 5, done), side('b', 9, 0.9)], 'plannerCalls', 'lower').leader;
    expect([leaderAt(0.88), leaderAt(0.02)]).toEqual(['a', 'b']);
  });

  it('lets a row lead in an environment’s own measure though another finished early more often', () => {
    const metricStyles = { wait: { heading: 'Wait', description: 'wait', better: 'lower' as const } };
    const side = (name: string, value: number, end: Sample['end']) => ({
      name,
      samples: samples([1, 2, 3], {
        end,
        metricStyles,
        metrics: { wait: value, plannerCalls: value, completionRate: 0.98 },
      }),
    });
    const sides = [side('a', 5, 'step-limit'), side('b', 9, 'completed')];
    expect(['wait', 'plannerCalls'].map((metric) => rank(sides, metric, 'lower').leader)).toEqual(['a', 'b']);
  });

  it('gives no star for sending no messages to one that writes more in their place', () => {
    const side = (name: string, messages: number, graphCalls: number) => ({
      name,
      samples: samples([1, 2, 3, 4, 5, 6], { metrics: { messages, graphCalls } }),
    });
    const verdictAt = (writes: number) => rank([side('a', 0, writes), side('b', 9, 0)], 'messages', 'lower').verdict;
    expect([verdictAt(53), verdictAt(3)]).toEqual(['other-traffic', 'winner']);
  });
});

it.each([3, 5, 10])('intervals cover the truth 95 times in 100 at %i seeds, for even and for skewed data', (seeds) => {
  const { next } = createRandom(seeds, 'coverage');
  const sources = [
    { draw: randomNormal.source(next)(100, 15), truth: 100 },
    { draw: randomLogNormal.source(next)(4, 0.35), truth: Math.exp(4 + 0.35 ** 2 / 2) },
  ];
  const TRIALS = 1000;
  for (const { draw, truth } of sources) {
    const covered = { mean: 0, difference: 0, ratio: 0 };
    const covers = ({ interval }, value: number) => Number(interval.low <= value && value <= interval.high);
    for (let trial = 0; trial < TRIALS; trial++) {
      const [first, second] = [1, 2].map((factor) => samples(Array.from({ length: seeds }, () => factor * draw())));
      covered.mean += covers(summarize(first, 'steps'), truth);
      covered.difference += covers(pairedDifference(second, first, 'steps'), truth);
      covered.ratio += covers(ratioOfSums(first, second, 'steps'), 0.5);
    }
    for (const count of Object.values(covered)) expect(Math.abs(count / TRIALS - 0.95)).toBeLessThan(0.03);
  }
});

it('ranks a caller’s list by what it holds now, though it was ranked before', () => {
  const [quick, slow] = [samples([5, 6, 7]), samples([8, 9, 11])];
  expect(race(quick, slow).cutShort).toEqual([]);
  quick.push({ ...quick[0], seed: 4, end: 'error' });
  expect(race(quick, slow).cutShort).toEqual(['a']);
});
