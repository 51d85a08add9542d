import { createRandom } from '@teamgraph/core';
import { randomNormal } from 'd3-random';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { csvLines, toLatex, toMarkdown } from '../../sweeps/src/results/export.ts';
import {
  buildTables,
  holm,
  pairedDifference,
  rank,
  ratioOfSums,
  type Sample,
  seedsNeeded,
  summarize,
  tableText,
} from '../src/index.ts';
import scipy from './scipy/cases.generated.json' with { type: 'json' };

const samples = (values: number[], more: Partial<Sample> = {}): Sample[] =>
  values.map((steps, index) => ({
    ...{ env: 'e', task: 't', robots: 3, pattern: 'a', planner: 'rules', seed: index + 1, end: 'completed' as const },
    metrics: { steps },
    ...more,
  }));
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
    /** Resampling is random, so bounds agree to a share of the interval's width. */
    const expectNear = (found: { low: number; high: number } | null | undefined, [low = 0, high = 0]: number[]) => {
      expect(Math.abs((found?.low ?? Infinity) - low)).toBeLessThan((high - low) * 0.05);
      expect(Math.abs((found?.high ?? Infinity) - high)).toBeLessThan((high - low) * 0.05);
    };

    it('has the same mean, deviation and bootstrap intervals', () => {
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

  it('withholds the mark from one that a limit cut short', () => {
    expect(race(samples([10, 11, 10, 12], { end: 'time-limit' }), samples([50, 52, 51, 50]))?.verdict).toBe(
      'cut-short',
    );
  });
});

describe('tables', () => {
  it('counts failed episodes, and averages none', () => {
    const rows = [
      ...samples([10, 20]),
      ...samples([1], { end: 'error', seed: 3 }),
      ...samples([1], { end: 'deadlock', seed: 4 }),
      ...samples([30], { end: 'step-limit', seed: 5 }),
    ];
    const [table] = buildTables(rows);
    expect(table?.rows[0]).toMatchObject({
      episodes: 5,
      failed: 2,
      limited: 1,
      summaries: { steps: { mean: 20, count: 3 } },
    });
    expect(table && tableText(table).sections[0]?.[0]?.[1]?.detail).toBe('(1†, 2 failed)');
  });

  it('never averages over team sizes, settings or planners, and says who planned', () => {
    const rows = [samples([1]), samples([2], { robots: 9 }), samples([3], { planner: 'llm', model: 'm' })].flat();
    expect(buildTables(rows).map(({ title }) => title)).toEqual([
      't, 3 robots, 1 seed, rule-based',
      't, 9 robots, 1 seed, rule-based',
      't, 3 robots, 1 seed, model m',
    ]);
    const swept = [1, 2].flatMap((notifyBudget) => samples([notifyBudget], { axes: { notifyBudget } }));
    expect(buildTables(swept)).toMatchObject([{ compare: 'notifyBudget', rows: [{ name: '1' }, { name: '2' }] }]);
  });

  it('gives intervals that depend on no order of rows, and lie within the data', () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: 0, max: 1000 }), { minLength: 2, maxLength: 20 }), (values) => {
        const { interval } = summarize(samples(values), 'steps');
        expect(summarize(samples(values).toReversed(), 'steps').interval).toEqual(interval);
        expect(interval?.low).toBeGreaterThanOrEqual(Math.min(...values));
        expect(interval?.high).toBeLessThanOrEqual(Math.max(...values));
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  it('keeps names as text in CSV, Markdown and LaTeX', () => {
    const cells = { formula: '=1+1', spaced: ' @x', number: -3, quoted: 'a,"b"\nc', unknown: null, flag: false };
    expect([...csvLines(() => [cells])][1]).toBe(`'=1+1,' @x,-3,"a,""b""\nc",,false\n`);
    const tables = buildTables(samples([1, 2], { pattern: 'a|b_<i>\\x{50%}' }));
    expect(toMarkdown(tables)).toContain('| a\\|b\\_\\<i\\>\\\\x{50%} | 2 | 1.5 \\[1, 2\\] |');
    expect(toLatex(tables)).toContain(
      'a\\textbar{}b\\_\\textless{}i\\textgreater{}\\textbackslash{}x\\{50\\%\\} & 2 &',
    );
  });
});
