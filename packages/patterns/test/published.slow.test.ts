import { builtInPatterns, cbba, coela, dmas, hmas2, roco, scheduler } from '@teamgraph/patterns';
import { expect, test } from 'vitest';
import { studyTasks, sums } from './play.ts';

test.each([dmas, hmas2, roco, coela, cbba])('$name completes the eight tasks with 9 robots', async (pattern) => {
  expect((await sums(pattern, studyTasks, 9, 1)).meanCompletion).toBeGreaterThanOrEqual(0.95);
});

test.each([3, 9, 15])(
  'with %d robots, no pattern takes fewer steps on the eight tasks than scheduler',
  async (robots) => {
    const { steps, boundSteps } = await sums(scheduler, studyTasks, robots, 1);
    expect(boundSteps).toBeLessThanOrEqual(steps);
    for (const pattern of builtInPatterns) {
      expect((await sums(pattern, studyTasks, robots, 1)).steps, pattern.name).toBeGreaterThanOrEqual(steps);
    }
  },
  120_000,
);
