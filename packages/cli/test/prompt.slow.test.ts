import { expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';

test('prompt prints an agent’s later call under a variant, and needs no key for a model’s options', async () => {
  const { run } = scratch({ 'bold.yaml': 'advice: Be bold.\nextra.weather: Rain.\n' });
  const options = '--task merom/hh --robots 9 --agent 1 --call 2 --planner llm --model m --set prompt=bold.yaml';
  const { status, stdout, stderr } = await run('prompt', ...options.split(' '));
  expect(status).toBe(0);
  expect(stdout).toMatch(/# Advice\nBe bold\..*You are agent_1\..*"arm_1":/s);
  expect(stdout).not.toContain('No open tasks');
  expect(stderr).toContain('no section "extra.weather"');
});

test('prompt says when the episode ends before the call', async () => {
  const { status, stderr } = await scratch().run('prompt', '--max-steps', '1', '--call', '99');
  expect([status, stderr]).toEqual([2, expect.stringContaining('there is no call 99')]);
});
