import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineHouseholdTask, formatHouseholdTask, generateTask, household } from '../src/index.ts';
import { open, play, save, TEAM } from './harness.ts';

test('a generated task has the asked P and C, or names a C that it can have; and robots finish it', async () => {
  const options = fc.record({
    layers: fc.integer({ min: 2, max: 6 }),
    nodes: fc.integer({ min: 10, max: 24 }),
    C: fc.double({ min: 0.2, max: 0.8, noNaN: true }),
    joins: fc.constantFrom(0, 0.3, 1),
    seed: fc.nat(1000),
  });
  await fc.assert(
    fc.asyncProperty(options, fc.constantFrom(3, 9), async ({ layers, ...rest }, robots) => {
      const asked = { ...rest, P: rest.nodes / layers };
      try {
        generateTask(asked);
      } catch (error) {
        asked.C = Number(error.message.match(/The nearest is C=([\d.]+)$/)[1]);
      }
      const task = defineHouseholdTask(generateTask(asked));
      expect(task.info).toMatchObject({ nodes: asked.nodes, layers });
      expect(Math.abs(task.info.C - asked.C)).toBeLessThan(0.01);
      expect(task.info.edges > asked.nodes).toBe(asked.joins > 0);
      expect(task.notes).toEqual([]);
      expect((await play(task, { robots })).end).toBe('completed');
    }),
    { seed: 5, numRuns: 40 },
  );
});

test('its name, its file and its definition are the same task', async () => {
  const definition = generateTask({ nodes: 12, P: 3, C: 0.5, joins: 0.5, seed: 4 });
  const tasks = [
    defineHouseholdTask(definition),
    definition.name,
    save({ 'task.yaml': formatHouseholdTask(definition) }),
  ];
  const [first, ...others] = await Promise.all(tasks.map((task) => play(task)));
  for (const other of others) expect(other).toEqual(first);
  expect(generateTask({ nodes: 12, P: 3, C: 0.5, joins: 0.5, seed: 5 }).nodes).not.toEqual(definition.nodes);
});

test.each([
  ['nodes=100,P=3', 'The nearest is P=3.03, or nodes=99 with P=3'],
  ['nodes=10,P=20', 'The nearest is P=10'],
  ['C=0.9', 'The nearest is C=0.67'],
  ['C=0.45', /The nearest is C=0.4[37]/],
  ['joins=0.5', 'The nearest is joins=0'],
  ['robots=10', 'The nearest is robots=9'],
  ['nodes=20000', 'at most 10000'],
  ['nodes=many', 'nodes: expected'],
  ['node=10', 'did you mean "nodes"'],
  ['nodes', 'is not KEY=VALUE'],
  ['P=1,P=2', 'P is given twice'],
])('generated:%s is refused', (parameters, message) => {
  expect(() => household.load(`generated:${parameters}`, {})).toThrow(message);
});

test('parameters may be fractions, in any letter case', async () => {
  const { info } = await household.load('Generated: nodes=10, p=10/3, c=2/3', {});
  expect(info).toMatchObject({ layers: 3, heavyObjects: info.objects });
});

test('the largest tasks load, and their houses hold 1,500 robots', async () => {
  for (const P of [1, 500]) {
    const task = await household.load(`generated:nodes=10000,P=${P},C=0.5,robots=1500`, {});
    expect(task.info).toMatchObject({ nodes: 10_000, P, C: 0.5 });
    expect(open(task, { layout: Array(500).fill(TEAM) }).world.observe(499).jobs).toHaveLength(10_000);
  }
}, 60_000);
