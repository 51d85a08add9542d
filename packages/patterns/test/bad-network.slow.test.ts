import { expect, test } from 'vitest';
import { lease, shape, sharedChannel } from '../src/index.ts';
import { play, studyTasks, sums } from './play.ts';

test.each([shape, sharedChannel, lease])(
  '$name completes under loss, and gains nothing if all is lost',
  async (pattern) => {
    // With its common start, lease would split the work alike without hearing anything.
    const patternOptions = pattern === lease ? { commonStart: false } : undefined;
    const at = (messageLoss) => sums(pattern, studyTasks, 9, 3, { messageLoss, patternOptions });
    const [perfect, lossy, deaf] = [await at(0), await at(0.3), await at(1)];
    expect(lossy.meanCompletion).toBeGreaterThanOrEqual(0.99);
    expect(deaf.steps).toBeGreaterThan(perfect.steps);
  },
);

test('lease shares the work out once although offers are late', async () => {
  const { meanCompletion, duplicatedJobs } = await sums(lease, studyTasks, 9, 2, { messageDelaySeconds: 1 });
  expect([meanCompletion, duplicatedJobs]).toEqual([1, 0]);
});

test('agents that lease the same jobs apart settle it when they meet, and the double work is counted', async () => {
  const { end, metrics } = await play(lease, 'merom/hh', 9, {
    outages: [{ groups: 'each', untilStep: 20 }],
    patternOptions: { commonStart: false },
  });
  expect(end).toBe('completed');
  expect(metrics.duplicatedJobs).toBeGreaterThan(0);
});
