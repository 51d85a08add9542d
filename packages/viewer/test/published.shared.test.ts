import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { publishedResults } from '../src/index.ts';

test('the figures for shape-paper are the study’s, with waiting time for each agent', async () => {
  const csv = readFileSync(new URL('../../../../shared/papers/shape-results.csv', import.meta.url), 'utf8');
  const [head, ...lines] = csv
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const expected = lines.map(([task, robots, pattern, ...values]) => {
    const measures = values.map((text, index) => [head[index + 3], text]).filter(([, text]) => text !== '');
    const means = Object.fromEntries(
      measures.map(([name, text]) => [name, Number(text) / (name === 'waitingSeconds' ? 3 : 1)]),
    );
    return { task, robots: Number(robots), pattern, means, standardDeviations: {} };
  });
  expect((await publishedResults()).find(({ preset }) => preset === 'shape-paper')?.rows).toEqual(expected);
});
