import { createRandom } from '@teamgraph/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { metropolisMove } from '../src/orchestrator/ergodic.ts';

test('visit frequencies converge to the target, whatever the degrees', () => {
  const neighbours: Record<string, string[]> = {
    a: ['b', 'c', 'd', 'e'],
    b: ['a', 'c'],
    c: ['a', 'b'],
    d: ['a'],
    e: ['a', 'f'],
    f: ['e'],
  };
  const places = Object.keys(neighbours);
  const moves = 100_000;
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 6, maxLength: 6 }), (weights) => {
      const random = createRandom(1, 'chain');
      const weightOf = (place: string) => weights[places.indexOf(place)] as number;
      const visits = new Map<string, number>();
      for (let move = 0, place = 'a'; move < moves; move++) {
        place = metropolisMove(place, (from) => neighbours[from] ?? [], weightOf, random).next;
        visits.set(place, (visits.get(place) ?? 0) + 1);
      }
      const total = weights.reduce((sum, weight) => sum + weight);
      for (const place of places)
        expect(Math.abs((visits.get(place) ?? 0) / moves - weightOf(place) / total)).toBeLessThan(0.02);
    }),
    { seed: 1, numRuns: 5 },
  );
});
