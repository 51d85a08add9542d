import { expect, it } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';

it('generates a file that task info reads back with the asked P and C', async () => {
  const { run } = scratch();
  await run('task', 'generate', '--nodes', '12', '-P', '4', '-C', '2/3', '--out', 'task.yaml');
  const { stdout } = await run('task', 'info', 'task.yaml', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ nodes: 12, P: 4, C: expect.closeTo(2 / 3, 5), defaultRobots: 12 });
}, 60_000);

it('sweeps a generated task’s parameters, and lists what is impossible', async () => {
  const experiment = 'tasks: ["generated:nodes=6,P={2,4,6}"]\nseeds: 1\n';
  const { run, lines } = scratch({ 'sweep.yaml': experiment });
  const { status, stderr } = await run('bench', 'sweep.yaml', '--out', 'out', '--workers', '1');
  expect(status).toBe(0);
  expect(stderr).toContain('The nearest is P=3');
  const tasks = lines('out/results.jsonl').map((line) => JSON.parse(line).task);
  expect(tasks.sort()).toEqual(['generated:nodes=6,P=2', 'generated:nodes=6,P=6']);
}, 60_000);
