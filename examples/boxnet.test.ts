import { builtInPatterns, definePattern, runEpisode } from 'teamgraph';
import { expect, test } from 'vitest';
import boxnet from './boxnet.ts';

test.each(builtInPatterns.map(({ name }) => name))('%s puts every box on a target', async (pattern) => {
  expect((await runEpisode({ env: boxnet, pattern, robots: 4 })).end).toBe('completed');
});

test('an arm reaches only its own cell and hands on only to a neighbour', async () => {
  const pattern = definePattern({
    name: 'overreaching',
    turn: ({ robots }) =>
      robots.map(({ id }) => ({ robot: id, actions: [{ do: 'move', box: 'blue_0', to: 'cell_99' }] })),
  });
  const { metrics } = await runEpisode({ env: boxnet, pattern, robots: 4, settings: { maxSteps: 1 } });
  expect(metrics.failedActions).toEqual({ NOT_HERE: 3, OUT_OF_REACH: 1 });
});
