import { setTimeout } from 'node:timers/promises';
import { createRandom } from '@teamgraph/core';
import { expect, it, vi } from 'vitest';
import { LONG_WAIT, scratch } from '../../episodes/test/support/scratch.ts';

const RESULTS = 'out/results.jsonl';

it('ends with the rows of an undisturbed sweep of 10,000 episodes, after Ctrl-C and SIGKILLs', {
  timeout: 600_000,
}, async () => {
  const { start, run, read, lines, size } = scratch({
    'e.yaml': 'env: ./chores.ts\npatterns: [individual, chain]\nseeds: 5000',
  });
  expect((await run('bench', 'e.yaml', '--out', 'calm')).status).toBe(0);
  const wholeBytes = size('calm/results.jsonl');
  const random = createRandom(1, 'kills');
  const stopAt = async (share: number, signal: NodeJS.Signals) => {
    const { child, ended } = start('bench', 'e.yaml', '--out', 'out');
    await vi.waitUntil(() => size(RESULTS) >= share * wholeBytes, { ...LONG_WAIT, interval: 2 });
    await setTimeout(random.integer(10));
    child.kill(signal);
    return ended;
  };

  expect(await stopAt(0.05, 'SIGINT')).toMatchObject({
    status: 130,
    stdout: '',
    stderr: expect.stringContaining('resumes'),
  });
  expect(lines(RESULTS).length).toBeGreaterThan(400);
  for (const least of [0.2, 0.45, 0.7])
    expect((await stopAt(least + random.next() * 0.15, 'SIGKILL')).status).toBeNull();
  // As it puts the finished rows in order.
  await stopAt(1, 'SIGKILL');
  expect((await run('bench', 'e.yaml', '--out', 'out')).status).toBe(0);
  expect(lines(RESULTS)).toHaveLength(10_000);
  expect(read(RESULTS) === read('calm/results.jsonl')).toBe(true);
});
