import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { lease, scheduler } from '@teamgraph/patterns';
import { mean } from 'simple-statistics';
import { expect, test } from 'vitest';
import { play } from './support.ts';

const pathOf = (name) => fileURLToPath(new URL(`../../../../shared/data/coalitions/${name}`, import.meta.url));
const rowsOf = (name) =>
  readFileSync(pathOf(name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('a file of MRTA-Benchmark loads as it is published', async () => {
  expect(await play(pathOf('problem_instance_1p_000000.json'), scheduler)).toMatchObject({
    end: 'completed',
    robots: 3,
  });
});

test('with 3 robots, scheduler and the bound close in on the proven optimum from either side', async () => {
  const steps = [];
  const bounds = [];
  for (const { instance, bestSteps } of rowsOf('r3-t8.jsonl').filter(({ proven }) => proven)) {
    const { metrics } = await play(instance, scheduler);
    steps.push(metrics.steps / bestSteps);
    bounds.push(metrics.boundSteps / bestSteps);
    expect((await play(instance, lease)).metrics.steps).toBeGreaterThanOrEqual(bestSteps);
  }
  expect(Math.min(...steps)).toBe(1);
  expect(mean(steps)).toBeLessThan(1.01);
  expect(Math.max(...bounds)).toBeLessThanOrEqual(1);
  expect(mean(bounds)).toBeGreaterThan(0.75);
}, 120_000);

test.each(['r9-t24.jsonl', 'r15-t40.jsonl'])(
  'on %s, scheduler is within 3%% of the best known',
  async (name) => {
    const ratios = [];
    for (const { instance, bestSteps } of rowsOf(name))
      ratios.push((await play(instance, scheduler)).metrics.steps / bestSteps);
    expect(mean(ratios)).toBeLessThan(1.03);
  },
  120_000,
);
