import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assignByCost } from '../src/blocks/assignment.ts';

function bruteForce(costs: number[][], taken: number[] = []): { served: number; total: number } {
  const [first, ...rest] = costs;
  if (!first) return { served: 0, total: 0 };
  let best = bruteForce(rest, taken);
  first.forEach((cost, column) => {
    if (taken.includes(column) || !Number.isFinite(cost)) return;
    const { served, total } = bruteForce(rest, [...taken, column]);
    if (served + 1 > best.served || (served + 1 === best.served && total + cost < best.total)) {
      best = { served: served + 1, total: total + cost };
    }
  });
  return best;
}

const cost = fc.oneof(
  fc.integer({ min: -300, max: 3000 }).map((tenths) => tenths / 10),
  fc.constant(Number.POSITIVE_INFINITY),
);
const matrices = fc
  .integer({ min: 0, max: 5 })
  .chain((width) => fc.array(fc.array(cost, { minLength: width, maxLength: width }), { maxLength: 5 }));

test('equals brute force in pairs served and in total cost', () => {
  fc.assert(
    fc.property(matrices, (costs) => {
      const pairs = assignByCost(costs);
      const best = bruteForce(costs);
      expect(new Set(pairs.map(([row]) => row)).size).toBe(best.served);
      expect(new Set(pairs.map(([, column]) => column)).size).toBe(best.served);
      expect(pairs).toHaveLength(best.served);
      const total = pairs.reduce((sum, [row, column]) => sum + (costs[row]?.[column] ?? 0), 0);
      expect(total).toBeCloseTo(best.total, 6);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('serves two rows dearly rather than one cheaply', () => {
  expect(
    assignByCost([
      [1, 100],
      [100, Number.POSITIVE_INFINITY],
    ]),
  ).toEqual([
    [0, 1],
    [1, 0],
  ]);
});
