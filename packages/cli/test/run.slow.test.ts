import { expect, it } from 'vitest';
import { patternSource, scratch } from '../../episodes/test/support/scratch.ts';

it.each([
  ['--pattern mine.ts --trace ./mine.ts', 'would overwrite'],
  ['--max-steps 5 --set maxsteps=9', 'maxSteps is given twice'],
  ['--set seed=3', 'as in --seed'],
])('refuses run %s', async (flags, cause) => {
  const { run, lines } = scratch({ 'mine.ts': patternSource('') });
  const before = lines('mine.ts');
  expect(await run('run', ...flags.split(' '))).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  expect(lines('mine.ts')).toEqual(before);
});

it.each([
  ['options: { reach: 1 }, turn() {}', 2, /mine.ts:2: .*z.strictObject/],
  ['async turn(agent) { Promise.reject(new Error("lost")); await agent.decide(); }', 1, /mine.ts:2: lost/],
])('names the line of a pattern with %s', async (body, status, cause) => {
  const source = `import { definePattern } from 'teamgraph';\nexport default definePattern({ name: 'p', ${body} });`;
  const ran = await scratch({ 'mine.ts': source }).run('run', '--pattern', 'mine.ts');
  expect(ran).toMatchObject({ status, stderr: expect.stringMatching(cause) });
});
