import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { patternSource, scratch } from '../../episodes/test/support/scratch.ts';

const quick = ['--task', 'merom/hh', '--seeds', '1'];

test('a failure names the file and line, and its command reproduces it', async () => {
  const { run } = scratch({ 'mine.ts': patternSource('await agent.pause(agent.index * Math.random());') });
  const found = await run('check', 'pattern', 'mine.ts', ...quick, '--set', 'pauseSeconds=2');
  expect(found).toMatchObject({ status: 1, stdout: expect.stringContaining('NON_DETERMINISTIC: ./mine.ts:5: ') });
  const command = found.stdout.match(/Reproduce: npx teamgraph (.*)/)[1];
  expect(command).toContain('--seed 1 --set pauseSeconds=2');
  const again = await run(...command.split(' '), '--json');
  expect(JSON.parse(again.stdout)).toMatchObject({ ok: false, cases: 1, failures: [{ code: 'NON_DETERMINISTIC' }] });
});

test.each([
  ['spins', 'if (agent.index === 1) for (;;);', { code: 'HUNG', trial: { robots: 6, seed: 1 } }],
  ['exits', 'console.log("bye"); process.exit(0);', { code: 'CRASHED' }],
  ['throws', 'agent.oops();', { code: 'PLUGIN_FAILED', place: './mine.ts:5' }],
])('a pattern that %s fails the check, not the command', async (_, code, failure) => {
  const { run } = scratch({ 'mine.ts': patternSource(code) });
  const { status, stdout } = await run('check', 'pattern', 'mine.ts', ...quick, '--hang-seconds', '3', '--json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).failures).toMatchObject([failure]);
  expect(JSON.parse(stdout).failures[0].events.join()).toContain('starts a turn');
});

test('a file that exports the wrong thing is bad input', async () => {
  const { status, stderr } = await scratch({ 'mine.ts': patternSource() }).run('check', 'env', 'mine.ts');
  expect({ status, stderr }).toEqual({
    status: 2,
    stderr: expect.stringContaining('mine.ts:2: exports no environment'),
  });
});

test('a sound environment passes', async () => {
  const { run } = scratch({
    'orchard.ts': readFileSync(new URL('../../../examples/orchard.ts', import.meta.url), 'utf8'),
  });
  expect(await run('check', 'env', 'orchard.ts', '--seeds', '1')).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('environment "orchard" passed'),
  });
});

test('init never overwrites', async () => {
  const { run, read } = scratch({ 'pattern.ts': '// mine' });
  const { stdout } = await run('init', '--json');
  expect(JSON.parse(stdout)).toEqual({ written: ['experiment.yaml', 'pattern.test.mjs'], kept: ['pattern.ts'] });
  expect(read('pattern.ts')).toBe('// mine');
  expect(await run('init', 'pattern.ts')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('cannot be written'),
  });
});
