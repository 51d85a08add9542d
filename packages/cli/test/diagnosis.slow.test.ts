import { expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';

const experiment = 'tasks: [merom/lh]\nrobots: [3]\npatterns: [shape]\nseeds: 1\nbrokenRobot: arm_0\n';

test('the diagnosis reaches the terminal, the JSON result and a stored row', async () => {
  const { run, lines } = scratch({ 'e.yaml': experiment });
  const flags = ['--task', 'merom/lh', '--robots', '3', '--set', 'brokenRobot=arm_0'];
  const diagnosis = [{ job: 'a1', cause: 'no-fit-robot' }];
  expect((await run('run', ...flags)).stdout).toMatch(/Why jobs were left:\n +a1 +No working robot/);
  expect(JSON.parse((await run('run', ...flags, '--json')).stdout)).toMatchObject({ diagnosis });
  await run('bench', 'e.yaml', '--out', 'out');
  expect(JSON.parse(lines('out/results.jsonl')[0])).toMatchObject({ diagnosis });
});
