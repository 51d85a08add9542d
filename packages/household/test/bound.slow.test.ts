import { builtInPatterns } from '@teamgraph/patterns';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineHouseholdTask, generateTask, household } from '../src/index.ts';
import { play } from './harness.ts';

const generated = fc
  .record({
    routes: fc.integer({ min: 1, max: 5 }),
    layers: fc.integer({ min: 1, max: 4 }),
    heavyShare: fc.constantFrom(0, 0.5, 1),
    arrivals: fc.constantFrom(0, 0.5),
    hidden: fc.constantFrom(0, 0.5),
    seed: fc.nat(1000),
  })
  .map(({ routes, layers, heavyShare, ...rest }) => {
    const nodes = routes * layers;
    const C = (1 + Math.round(heavyShare * nodes) / nodes) / 3;
    return generateTask({ nodes, P: routes, C, robots: 15, ...rest });
  });

const episode = fc.record({
  task: fc.oneof(fc.constantFrom(...household.tasks), generated),
  pattern: fc.constantFrom(...Object.keys(builtInPatterns)),
  robots: fc.constantFrom(3, 6, 9, 15),
  seed: fc.nat(1000),
  settings: fc.record(
    {
      teams: fc.constantFrom('by-type', 'single'),
      knowledge: fc.constant('local'),
      varyLayout: fc.constant(true),
      robotMetresPerSecond: fc.constantFrom(0.5, 4),
      handActionSeconds: fc.constant(2),
      brokenRobot: fc.constant('random'),
      breakStep: fc.nat(100),
    },
    { requiredKeys: [] },
  ),
});

test('no completed episode takes fewer steps than the bound', async () => {
  const ratios = [];
  await fc.assert(
    fc.asyncProperty(episode, async ({ task, pattern, ...options }) => {
      const loaded = typeof task === 'string' ? task : defineHouseholdTask(task);
      const { end, metrics } = await play(loaded, { pattern: builtInPatterns[pattern], ...options });
      if (end !== 'completed') return;
      expect(metrics.boundSteps).toBeLessThanOrEqual(metrics.steps);
      ratios.push(metrics.boundSteps / metrics.steps);
    }),
    { seed: 17, numRuns: Number(process.env.RUNS ?? 400) },
  );
  expect(ratios.length).toBeGreaterThan(200);
  expect(Math.max(...ratios)).toBeGreaterThan(0.9);
}, 200_000);
