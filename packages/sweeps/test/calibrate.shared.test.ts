import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { calibrate } from '../src/index.ts';

it('finds few slips in a capable model’s traces, and says that they hold no timing', async () => {
  const paths = [fileURLToPath(new URL('../../../../shared/data/model-traces', import.meta.url))];
  const { episodes, measured, undetermined } = await calibrate({ paths, onNotice() {} });
  expect(episodes).toBe(5);
  expect(measured.wrongAction?.high).toBeLessThan(0.05);
  expect(measured.padWait?.low).toBeGreaterThan(0);
  expect(Object.keys(undetermined)).toEqual(expect.arrayContaining(['latency', 'catchSlip']));
});
