import { orchestrator, orchestratorBelief } from '@teamgraph/patterns';
import { expect, test } from 'vitest';
import { Undetected } from '../src/patrol/undetected.ts';
import { calmTown, drive, play } from './helpers.ts';

test('the belief gains arrivals on streets, keeps them as they wander, and loses what a look would find', async () => {
  const { act, step, see } = await drive(calmTown({ map: { grid: '......#', streetsKnown: true } }));
  const belief = new Undetected(see().map, { stepsPerMove: 20, missChance: 0.1 });
  const total = () => belief.expected.reduce((sum, value) => sum + value);
  belief.update();
  const before = total();
  await step(10);
  belief.update();
  expect(total() - before).toBeCloseTo(10 * 5);
  expect([belief.expected[0], belief.expected[6]]).toEqual([0, 0]);

  const unseen = belief.expected[1] as number;
  await act('air', { do: 'explore', regions: ['r0_c0'] });
  belief.update();
  expect(belief.expected[1]).toBeCloseTo(0.1 * (unseen + 1), 1);
  await act('g1', { do: 'go_to', region: 'r0_c1' });
  belief.update();
  expect(belief.expected[1]).toBe(0);
});

test('belief patrol picks people up several times sooner than ergodic coverage, in fewer calls', async () => {
  const sums = async (pattern: typeof orchestrator) => {
    const sum = { pickup: 0, calls: 0 };
    for (let seed = 1; seed <= 5; seed++) {
      const { metrics } = await play('downtown', { pattern, seed });
      sum.pickup += metrics.timeToPickup as number;
      sum.calls += metrics.plannerCalls;
    }
    return sum;
  };
  const [paper, belief] = [await sums(orchestrator), await sums(orchestratorBelief)];
  expect(paper.pickup / belief.pickup).toBeGreaterThan(4);
  expect(belief.calls).toBeLessThan(paper.calls);
});
