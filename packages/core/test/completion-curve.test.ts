import { expect, test } from 'vitest';
import { addChange, completionCurveOf } from '../src/trace/completion-curve.ts';

test('a mission of any length keeps few changes, and its curve still passes through true ones up to the last', () => {
  const count = 100_000;
  const kept = [];
  for (let step = 1; step <= count; step++) {
    addChange(kept, { type: 'progress', step, timeMs: 1000 * step, completionRate: step / count });
  }
  expect(kept.length).toBeLessThanOrEqual(4096);
  const curve = completionCurveOf(kept, 1000 * count);
  expect(curve.at(-1)).toEqual([count, 1]);
  expect(curve).toHaveLength(24);
  for (const [index, [seconds, rate]] of curve.entries()) {
    expect(rate).toBeCloseTo(seconds / count, 2);
    expect(rate).toBeCloseTo((index + 1) / 24, 2);
  }
});
