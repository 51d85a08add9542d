import { expect, it } from 'vitest';
import { patternSource, scratch } from '../../experiments/test/support/scratch.ts';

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
