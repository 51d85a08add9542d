import { expect, it, vi } from 'vitest';
import { LONG_WAIT, patternSource, scratch } from '../../episodes/test/support/scratch.ts';

const STUCK = patternSource('console.error("stuck"); for (;;);');
const STUCK_AT_LOAD = 'console.error("stuck"); for (;;);';

// Without Ctrl-C none of these would ever end. `npm run benchmark -- throughput` times how soon they do.
it.each([
  [['run', '--env', './chores.ts', '--pattern', './mine.ts', '--hang-seconds', '9999'], STUCK],
  [['run', '--pattern', './mine.ts'], STUCK_AT_LOAD],
  [['bench', 'e.yaml', '--hang-seconds', '9999'], STUCK],
  [['bench', 'e.yaml', '--dry-run'], STUCK_AT_LOAD],
  [['check', 'pattern', './mine.ts'], STUCK_AT_LOAD],
])('ends %j at one Ctrl-C, though its code never pauses', async (command, source) => {
  const { start } = scratch({ 'mine.ts': source, 'e.yaml': 'env: ./chores.ts\npatterns: ./mine.ts' });
  const { child, ended, stderr } = start(...command);
  await vi.waitUntil(() => stderr().includes('stuck'), LONG_WAIT);
  child.kill('SIGINT');
  const { status } = await ended;
  expect([130, 'SIGINT']).toContain(status ?? child.signalCode);
});
