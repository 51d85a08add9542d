import { createRandom } from '@teamgraph/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import {
  buildStandings,
  buildTables,
  contestsOf,
  formatNumber,
  pairedDifference,
  type Sample,
  summarize,
  tableNotes,
  tableText,
} from '../src/index.ts';
import { samples } from './samples.ts';

it('counts failed episodes, and averages none', () => {
  const rows = [
    ...samples([10, 20]),
    ...samples([1], { end: 'error', seed: 3 }),
    ...samples([1], { end: 'deadlock', seed: 4 }),
    ...samples([30], { end: 'step-limit', seed: 5 }),
  ];
  const [table] = buildTables(rows);
  expect(table.rows[0]).toMatchObject({
    episodes: 5,
    failed: 2,
    limited: 1,
    summaries: { steps: { mean: 20, count: 3 } },
  });
  expect(tableText(table).sections[0][0][1].detail).toBe('(1†, 2 failed)');
});

it('never averages over team sizes, settings or planners, and says who planned', () => {
  const rows = [samples([1]), samples([2], { robots: 9 }), samples([3], { planner: 'llm', model: 'm' })].flat();
  expect(buildTables(rows).map(({ title }) => title)).toEqual([
    't, 3 robots, 1 seed, rule-based',
    't, 3 robots, 1 seed, model m',
    't, 9 robots, 1 seed, rule-based',
  ]);
  const swept = [1, 2].flatMap((notifyBudget) => samples([notifyBudget], { axes: { notifyBudget } }));
  expect(buildTables(swept)).toMatchObject([{ compare: 'notifyBudget', rows: [{ name: '1' }, { name: '2' }] }]);
  const models = ['x', 'y'].flatMap((model) => samples([1], { planner: 'llm', model, axes: { variant: model } }));
  expect(buildTables(models)).toMatchObject([
    { compare: 'variant', title: expect.stringMatching(/model x and model y$/) },
  ]);
});

it('tells apart loose results that differ in a setting, an option or their code', () => {
  const run = (pattern: string, settings: object, more: Partial<Sample> = {}) =>
    samples([1], { pattern, source: { settings: { ...settings } }, patternOptions: { fanout: 1 }, ...more });
  const rows = [
    run('a', {}),
    run('a', { fanout: 2 }),
    run('b', {}, { digests: { pattern: 'f00d' } }),
    run('b', {}, { digests: { pattern: 'cafe' } }),
    run('c', { messageLoss: 0.5 }),
  ].flat();
  expect(buildTables(rows).map(({ title, rows: own }) => [title, own.map(({ name }) => name)])).toEqual([
    ['t, 3 robots, 1 seed, rule-based', ['a', 'a fanout=2', 'b patternFile=f00d', 'b patternFile=cafe']],
    ['t, 3 robots, messageLoss=0.5, 1 seed, rule-based', ['c']],
  ]);
});

it('pairs episodes of one planner, whatever else each side holds', () => {
  const side = (pattern: string, rules: number, model: number) => [
    ...samples([rules, rules], { pattern }),
    ...samples([model, model], { pattern, planner: 'llm', model: 'm' }),
  ];
  expect(pairedDifference(side('a', 100, 1800), side('b', 99, 1799), 'steps')).toMatchObject({
    difference: 1,
    pairs: 4,
  });
});

const some = <Value>(...values: Value[]) => fc.subarray(values, { minLength: 1 });
const grids = fc.record({
  tasks: some('t1', 't2', 't3', 't4', 't5'),
  robots: some(3, 9),
  patterns: some('a', 'b', 'c'),
  planners: some({ planner: 'rules' }, { planner: 'llm', model: 'x' }, { planner: 'llm', model: 'y' }),
  axes: fc.subarray(['messageLoss', 'variant']),
  compare: fc.constantFrom(undefined, 'pattern', 'planner', 'messageLoss', 'variant'),
  failureRate: fc.constantFrom(0, 0, 0.1),
  noise: fc.nat(),
});

it('in any grid pools only tasks and seeds, and prints each difference as that of the printed means', () => {
  let differences = 0;
  const property = fc.property(grids, ({ compare, failureRate, noise, ...grid }) => {
    const random = createRandom(noise, 'grid');
    const points = grid.axes.reduce(
      (all, axis) => all.flatMap((one) => [0, 1].map((value) => ({ ...one, [axis]: value }))),
      [{}],
    );
    const cells = grid.robots.flatMap((robots) =>
      grid.patterns.flatMap((pattern) =>
        grid.planners.flatMap((planner) => points.map((axes) => ({ robots, pattern, ...planner, axes }))),
      ),
    );
    const rows = cells.flatMap((cell) => {
      const level = random.integer(2000);
      return grid.tasks
        .flatMap((task) => samples([level + random.integer(50), level + random.integer(50)], { ...cell, task }))
        .map((sample): Sample => (random.next() < failureRate ? { ...sample, end: 'error' } : sample));
    });
    const options = { compare, metrics: ['steps'] };
    const contests = contestsOf(rows, options);
    expect(contests.flatMap(({ contestants }) => contestants.flatMap((row) => row.samples))).toHaveLength(rows.length);
    for (const { contestants, compare: compared } of contests) {
      const conditionsOf = ({ robots, pattern, planner, model, axes }: Sample) => ({
        robots,
        pattern,
        planner: [planner, model],
        ...axes,
      });
      const kinds = (own: readonly Sample[], blank = {}) =>
        new Set(own.map((sample) => JSON.stringify({ ...conditionsOf(sample), ...blank }))).size;
      for (const row of contestants) expect(kinds(row.samples)).toBe(1);
      expect(
        kinds(
          contestants.flatMap((row) => row.samples),
          { [compared]: 0 },
        ),
      ).toBe(1);
    }
    for (const table of buildTables(rows, options)) {
      const meanOf = (name: string) => table.rows.find((row) => row.name === name).summaries.steps.mean;
      const { comparisons = [], order = [] } = table.rankings.steps ?? {};
      for (const { first, second, difference, firstMean, secondMean } of comparisons) {
        expect(difference).toBeCloseTo(firstMean - secondMean, 6);
        if (failureRate === 0) expect(difference).toBeCloseTo(meanOf(first) - meanOf(second), 6);
      }
      const printed =
        tableText(table)
          .sections.flat()
          .find(([{ text }]) => text === 'best − next')?.[2].text ?? '–';
      if (printed === '–') continue;
      differences++;
      expect(printed).toBe(formatNumber(meanOf(order[0]) - meanOf(order[1])));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
  expect(differences).toBeGreaterThan(100);
});

it('gives intervals that depend on no order of rows, and hold only possible values', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 0, max: 100 }), { minLength: 2, maxLength: 20 }), (values) => {
      const rows = samples(values).map((one) => ({
        ...one,
        metrics: { completionRate: Number(one.metrics.steps) / 100 },
      }));
      const { interval } = summarize(rows, 'completionRate');
      expect(summarize(rows.toReversed(), 'completionRate').interval).toEqual(interval);
      expect([interval.low >= 0, interval.high <= 1]).toEqual([true, true]);
    }),
    { seed: 1, numRuns: 25 },
  );
});

it('shows invalid decisions and changed settings, whichever columns it has', () => {
  const rows = samples([1, 2], { metrics: { steps: 5, decisions: 8, invalidDecisions: 1 } });
  const tables = buildTables(rows, { metrics: ['steps'], overrides: { messageLoss: 0.5 } });
  const { title, sections } = tableText(tables[0]);
  expect([title, sections[0][0][1].detail]).toEqual([
    't, 3 robots, 2 seeds, rule-based; changed: messageLoss=0.5',
    '(13% invalid)',
  ]);
  expect(tableNotes(tables).join()).toContain('no valid reply');
});

it('shows graph writes and all traffic beside messages, and efficiency, where there are any', () => {
  const columnsOf = (metrics: object) => buildTables(samples([1], { metrics: { ...metrics } }))[0].metrics;
  expect(columnsOf({ messages: 3, graphCalls: 0, posts: 0, efficiency: null })).toEqual(['messages']);
  expect(columnsOf({ messages: 0, graphCalls: 53, transmissions: 106, efficiency: 0.5 })).toEqual([
    'efficiency',
    'messages',
    'graphCalls',
    'transmissions',
  ]);
});

it('ranks over all grids, with the references apart and unranked', () => {
  const levels = { weak: 0.2, oracle: 0.9, strong: 0.6 };
  const rows = ['near', 'far'].flatMap((grid) =>
    [9, 3].flatMap((robots) =>
      Object.entries(levels).flatMap(([pattern, level]) =>
        samples([0, 1, 2, 3, 4, 5, 6], { grid, robots, pattern }).map((one) => ({
          ...one,
          metrics: { efficiency: grid === 'far' ? level / 2 : level },
        })),
      ),
    ),
  );
  const tables = buildStandings(rows, { rankBy: 'efficiency', references: ['oracle'] });
  expect(tables.map(({ key }) => key.robots)).toEqual([3, 9, null]);
  const { title, head, sections } = tableText(tables[2]);
  expect(title).toBe('Ranking by efficiency over 2 grids, 3, 9 robots, 7 seeds, rule-based');
  expect(head.slice(3)).toEqual(['in near', 'in far']);
  expect(sections.slice(0, 2).map((section) => section.map((row) => row.map(({ text }) => text).join(' ')))).toEqual([
    ['1. strong 28 0.45 0.6 0.3', '2. weak 28 0.15 0.2 0.1'],
    ['oracle 28 0.675 0.9 0.45'],
  ]);
  expect(tables[2].rankings.efficiency).toMatchObject({ leader: 'strong', verdict: 'winner' });
});
