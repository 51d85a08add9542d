import { readFileSync } from 'node:fs';
import { formatNumber, summarize } from '@teamgraph/statistics';
import { loadResults, runBench } from '@teamgraph/sweeps';
import { expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { writeReport } from '../src/index.ts';
import { browsing, soon, textOf } from './browsing.ts';

const open = browsing();

async function reportOf(experiment: string, overrides: object) {
  const out = scratch().path('out');
  await runBench({ experiment, overrides, out, workers: 1 });
  return { samples: loadResults(out).samples, page: await open((await writeReport(out)).page) };
}

test('the household’s report follows the task filter, and saves a figure as it is filtered', async () => {
  const { page, samples } = await reportOf('shape-paper', { tasks: ['merom/ll', 'merom/hh'], seeds: 2 });
  const chain = samples.filter(({ pattern, robots }) => pattern === 'chain' && robots === 15);
  const pointOf = (rows) => `chain, 15 robots: ${formatNumber(summarize(rows, 'waitingSeconds').mean)} [`;
  const figure = page.locator('[data-figure="waiting-seconds"]');
  await soon(() => figure.textContent()).toContain(pointOf(chain));

  await page.getByLabel('Task', { exact: true }).selectOption('merom/hh');
  await soon(() => figure.textContent()).toContain(pointOf(chain.filter(({ task }) => task === 'merom/hh')));
  // The study's 2154.9 s, over three robots to an agent.
  expect(await figure.textContent()).toMatch(/Published: LLM.*chain, 15 robots: 718/s);
  const saving = page.waitForEvent('download');
  await figure.getByRole('button', { name: 'Save as SVG' }).click();
  expect(readFileSync(await (await saving).path(), 'utf8')).toMatch(/^<svg .*merom\/hh, 2 seeds/s);

  await page.getByLabel('Measure', { exact: true }).selectOption('Messages');
  await page.getByLabel('Against', { exact: true }).selectOption('chain');
  await soon(() => page.locator('[data-figure="paired-messages"]').textContent()).toContain('difference from chain');
  await page.getByRole('button', { name: 'light and dark' }).click();
  await soon(() => figure.locator('svg').first().getAttribute('color')).toBe('#e8ebf0');
});

test('the rescue report has the rescue measures and tokens, beside the paper’s', async () => {
  const { page } = await reportOf('rescue-paper', { seeds: 2, maxSteps: 150, patterns: ['orchestrator', 'comuros'] });
  await soon(() => page.locator('[data-figure="time-to-rescue"]').textContent()).toMatch(
    /rule-based.*Claude Sonnet.*spine-ht: 107/s,
  );
  await soon(() => page.locator('[data-figure="completion-against-cost"]').textContent()).toContain('tokens');
  await page.getByLabel('Task', { exact: true }).selectOption('downtown-b');
  await textOf(page.locator('.numbers h3')).toMatch(/^downtown-b/);
});

test('an experiment with several grids shows one at a time', async () => {
  const { page } = await reportOf('shape-ablations', { seeds: 1 });
  await textOf(page.locator('.findings')).toContain('shared-channel');
  await page.getByLabel('Conditions').selectOption({ index: 1 });
  await textOf(page.locator('.findings')).toContain('centralized');
  await soon(() => page.locator('[data-figure="completion-rate"]').textContent()).toContain('Published');
});
