import { generateCoalitions } from '@teamgraph/coalitions';
import { builtInPatterns, scheduler } from '@teamgraph/patterns';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bruteForce, play } from './support.ts';

const seeds = fc.integer({ min: 0, max: 1e6 });
const between = (min, max) => fc.integer({ min, max });
const patterns = fc.constantFrom(...builtInPatterns);

test('no episode beats the optimum, the bound never passes it, and scheduler finds it', async () => {
  const small = fc.record({
    seed: seeds,
    jobs: between(2, 4),
    robots: between(1, 3),
    skills: between(1, 3),
    dependencies: between(0, 1),
  });
  await fc.assert(
    fc.asyncProperty(small, patterns, async (options, pattern) => {
      const instance = generateCoalitions(options);
      const optimum = bruteForce(instance);
      const { end, metrics } = await play(instance, pattern);
      expect(end).toBe('completed');
      expect(metrics.boundSteps).toBeLessThanOrEqual(optimum);
      expect(metrics.steps).toBeGreaterThanOrEqual(optimum);
      expect((await play(instance, scheduler)).metrics.steps).toBe(optimum);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('the bound holds where a detour is quicker than the direct trip, and trips differ by direction', async () => {
  const matrices = fc.array(fc.array(between(0, 150), { minLength: 6, maxLength: 6 }), { minLength: 6, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(seeds, matrices, async (seed, T_t) => {
      const instance = { ...generateCoalitions({ seed, jobs: 4 }), T_t };
      expect((await play(instance, scheduler)).metrics.boundSteps).toBeLessThanOrEqual(bruteForce(instance));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test('no pattern completes a random task with a random fleet in less than the bound', async () => {
  const options = fc.record({
    seed: seeds,
    jobs: between(4, 14),
    robots: between(2, 10),
    skills: between(2, 5),
    skillsPerRobot: between(1, 3),
  });
  await fc.assert(
    fc.asyncProperty(options, patterns, fc.boolean(), async (generated, pattern, varyLayout) => {
      const { end, metrics } = await play(generateCoalitions(generated), pattern, { varyLayout });
      expect(end).not.toMatch(/error|deadlock/);
      if (end === 'completed') expect(metrics.steps).toBeGreaterThanOrEqual(metrics.boundSteps);
      expect(metrics.efficiency).toBeLessThanOrEqual(metrics.completionRate);
    }),
    { seed: 1, numRuns: 80 },
  );
});
