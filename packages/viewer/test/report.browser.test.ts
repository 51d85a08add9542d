import { readFileSync } from 'node:fs';
import { formatNumber, summarize } from '@teamgraph/statistics';
import { loadResults, runBench } from '@teamgraph/sweeps';
import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { serveReport, writeReport } from '../src/index.ts';
import { browsing, clipboardOf, soon, textOf } from './browsing.ts';
import { illegibleIn } from './legibility.ts';
import { cell, lossSweep, storedResults } from './stored-results.ts';

const open = browsing();
const figureIn = (page: Page, name: string) => page.locator(`[data-figure="${name}"]`);
const wordsOf = (page: Page, name: string) =>
  soon(async () => (await figureIn(page, name).locator('text, title').allTextContents()).join(' '));
const pick = (page: Page, label: string, option: string) =>
  page.getByLabel(label, { exact: true }).first().selectOption(option);
const pageOf = async (rows: object[], manifest?: object) =>
  open((await writeReport(storedResults(rows, manifest).out)).page);

async function reportOf(experiment: string | object, overrides: object = {}) {
  const out = scratch().path('out');
  await runBench({ experiment, overrides, out, workers: 1 });
  return { out, samples: loadResults(out).samples, page: await open((await writeReport(out)).page) };
}

async function saved(page: Page, name: string) {
  const saving = page.waitForEvent('download');
  await figureIn(page, name).getByRole('button', { name: 'Save as SVG' }).click();
  const download = await saving;
  return { name: download.suggestedFilename(), svg: readFileSync(await download.path(), 'utf8') };
}

test('the view follows the filters, lives in the address, and is saved as it is filtered', async () => {
  const { page, samples } = await reportOf('shape-paper', { tasks: ['merom/ll', 'merom/hh'], seeds: 2 });
  const chain = samples.filter(({ pattern, robots }) => pattern === 'chain' && robots === 15);
  const pointOf = (rows) => `chain, 15 robots: ${formatNumber(summarize(rows, 'waitingSeconds').mean)} [`;
  // With two tasks the terminal prints a table for each, so the page opens on the first.
  await textOf(page.locator('.numbers h3').first()).toMatch(/^merom\/ll, 3 robots/);
  await textOf(page.locator('.facts')).toContain('24 episodes of 48');
  await pick(page, 'Task', 'All 2');
  await wordsOf(page, 'waiting-seconds').toContain(pointOf(chain));

  await pick(page, 'Task', 'merom/hh');
  await pick(page, 'Measure', 'Messages');
  await pick(page, 'Against', 'chain');
  await page.getByRole('button', { name: 'Copy the address' }).click();
  await clipboardOf(page).toBe(page.url());
  await page.reload();
  await wordsOf(page, 'paired-messages').toContain('difference from chain');
  await wordsOf(page, 'waiting-seconds').toContain(pointOf(chain.filter(({ task }) => task === 'merom/hh')));
  // The study's 2154.9 s, over three robots to an agent.
  await wordsOf(page, 'waiting-seconds').toMatch(/Published: LLM.*chain, 15 robots: 718/s);
  expect(await figureIn(page, 'waiting-seconds').locator('svg > rect').count()).toBe(1);
  await wordsOf(page, 'completion-against-time').toMatch(/15 robots.*Mission time/s);
  expect(await illegibleIn(page)).toEqual([]);

  await figureIn(page, 'waiting-seconds').getByLabel('Save', { exact: true }).click();
  expect(await saved(page, 'waiting-seconds')).toEqual({
    name: 'waiting-seconds-merom-hh.svg',
    svg: expect.stringMatching(/^<svg .*lower is better.*merom\/hh, 2 seeds.*replication/s),
  });
  await figureIn(page, 'waiting-seconds').getByLabel('With its title').uncheck();
  expect((await saved(page, 'waiting-seconds')).svg).not.toContain('lower is better');
  await page.getByRole('button', { name: 'light and dark' }).click();
  await soon(() => figureIn(page, 'steps').locator('svg').first().getAttribute('color')).toBe('#e8ebf0');
});

test('a figure prints alone, on one page of its size', async () => {
  const page = await pageOf(lossSweep());
  await page.evaluate('window.print = () => {}');
  await figureIn(page, 'steps').getByLabel('Save', { exact: true }).click();
  await figureIn(page, 'steps').getByRole('button', { name: 'Print to PDF' }).click();
  const pdf = (await page.pdf({ preferCSSPageSize: true })).toString('latin1');
  expect(pdf.match(/MediaBox \[0 0 \d+/g)).toEqual([expect.stringMatching(/ 31[45]$/)]);
  await soon(() => page.title()).toBe('study · teamgraph');
});

test('the rescue report has the rescue measures and tokens, beside the paper’s', async () => {
  const { page } = await reportOf('rescue-paper', { seeds: 2, maxSteps: 150, patterns: ['orchestrator', 'comuros'] });
  await wordsOf(page, 'time-to-rescue').toMatch(
    /Time to rescue.*rule-based.*Claude Sonnet.*spine-ht: 107.*110 with GPT-5.6 Luna/s,
  );
  await wordsOf(page, 'completion-against-cost').toContain('tokens');
  await pick(page, 'Task', 'downtown-b');
  await textOf(page.locator('.numbers h3')).toMatch(/^downtown-b/);
  expect(await illegibleIn(page)).toEqual([]);
});

test('an experiment with several grids shows one at a time, with what the command line changed', async () => {
  const { page } = await reportOf('shape-ablations', { seeds: 1, latencyMedianSeconds: 5 });
  await textOf(page.getByRole('heading', { level: 1 })).toBe('shape-ablations, with latencyMedianSeconds=5');
  await textOf(page.locator('.findings')).toContain('shared-channel');
  await pick(page, 'Conditions', 'teams by type');
  await textOf(page.locator('.findings')).toContain('centralized');
  await wordsOf(page, 'completion-rate').toMatch(/changed: latencyMedianSeconds=5.*Published/s);
});

test('a swept setting is the x axis, and a second one makes panels on one scale', async () => {
  const page = await pageOf(['mixed', 'by-type'].flatMap((teams) => lossSweep({ teams })));
  await wordsOf(page, 'steps').toMatch(/against messageLoss.*teams=mixed.*teams=by-type.*chain overtakes lease/s);
  expect(await figureIn(page, 'steps').locator('[aria-label="area"]').count()).toBe(4);
  expect(await illegibleIn(page)).toEqual([]);
  await pick(page, 'X axis', 'teams');
  await wordsOf(page, 'steps').toMatch(/against teams.*messageLoss=0\.5/s);
  expect(await illegibleIn(page)).toEqual([]);
});

test('a sweep over one pattern names the setting and the pattern', async () => {
  const page = await pageOf(
    [0, 1, 4].flatMap((notifyBudget) => cell({ axes: { notifyBudget } }, { steps: 100 + 50 * notifyBudget })),
  );
  await textOf(page.locator('.findings')).toContain('shape with notifyBudget=0 beats every other');
  await wordsOf(page, 'steps').toMatch(/against notifyBudget.*shape/s);
  await wordsOf(page, 'paired-mission-seconds').toContain('difference from notifyBudget=0');
});

test('differences of every size, long names and many patterns can all be read, and a row cut short does not lead', async () => {
  const long = (ending: string) => `orchestrator-belief withAVeryLongOptionName=${ending}`;
  const seconds = { shape: 100, lease: 64, [long('first')]: 8061, [long('second')]: 130, chain: 3 };
  const rows = [3, 9, 30, 90, 300].flatMap((robots) =>
    Object.entries(seconds).flatMap(([pattern, value]) =>
      cell(
        { pattern, robots, ...(pattern === 'chain' && { end: 'time-limit' }) },
        { missionSeconds: (value * robots) / 3, decisions: 10, invalidDecisions: pattern === 'shape' ? 3 : 0 },
      ),
    ),
  );
  const page = await pageOf(rows);
  await wordsOf(page, 'paired-mission-seconds').toMatch(/first.*second.*−36 7961/s);
  await textOf(page.locator('.finding', { hasText: 'Mission time' })).toMatch(
    /shape 30% invalid.*chain 300† lease leads those that were not cut short/,
  );
  expect(await illegibleIn(page)).toEqual([]);
  await pick(page, 'X axis', 'none');
  expect(await illegibleIn(page)).toEqual([]);
});

test('a cell, a point and a notice each list their episodes, with a command for each replay', async () => {
  const diagnosis = [{ job: 'c2', cause: 'held', text: 'It is held by agent_1.' }];
  const rows = [
    ...cell({}, { steps: 100 }),
    { seed: 5, end: 'step-limit', diagnosis, metrics: { completionRate: 0.5, steps: 600 } },
    { seed: 6, end: 'error', stop: { code: 'X', message: '<b>It broke</b>' }, metrics: {} },
  ];
  const page = await pageOf(rows);
  const list = page.getByRole('dialog');
  await page.locator('.numbers').getByRole('button', { name: /^0\.9/ }).click();
  await textOf(list.locator('tbody')).toMatch(
    /^yard 6 – error <b>It broke<\/b> yard 5 0.5 step-limit c2: It is held by agent_1. yard 1 1 completed/,
  );
  await list.getByRole('button', { name: 'Copy the command' }).first().click();
  await clipboardOf(page).toMatch(/^npx teamgraph view \S+out --row row-5$/);
  await page.keyboard.press('Escape');
  await figureIn(page, 'steps').locator('svg [role=button]').click();
  await textOf(list.locator('.picks')).toMatch(/Typical 100 npx teamgraph view \S+ --row row-2/);
  await list.getByRole('button', { name: 'Close' }).click();
  await page.getByRole('button', { name: '1 episode failed' }).click();
  await textOf(list.getByRole('heading')).toBe('Failed: 1 episode');
});

test('from a served report, a click opens the worst episode’s replay', async () => {
  const { out, samples } = await reportOf({ tasks: 'merom/hl', robots: 6, patterns: 'chain', seeds: 3 });
  const server = await serveReport(out);
  onTestFinished(() => server.close());
  expect((await fetch(new URL('/replay/1', server.url))).status).toBe(404);
  expect((await fetch(`${server.url}replay/none`)).status).toBe(422);
  const page = await open(server.url);
  await page.locator('.finding', { hasText: 'Mission time' }).getByRole('button').click();
  const opening = page.waitForEvent('popup');
  await page.getByRole('link', { name: 'Open' }).first().click();
  const [worst] = samples.toSorted((a, b) => Number(b.metrics.missionSeconds) - Number(a.metrics.missionSeconds));
  await textOf((await opening).locator('.top-bar')).toContain(`seed ${worst.seed}`);
});

test('a ranking over all grids opens first, with references apart, and against traffic and tokens', async () => {
  const levels = { convention: 0.2, oracle: 0.9, lease: 0.6 };
  const rows = ['hidden', 'coalitions'].flatMap((grid) =>
    [3, 9, 15].flatMap((robots) =>
      Object.entries(levels).flatMap(([pattern, efficiency]) =>
        cell(
          { grid, robots, pattern },
          { efficiency, transmissions: efficiency * robots, inputTokens: 900, outputTokens: 90 },
        ),
      ),
    ),
  );
  const page = await pageOf(rows, { table: { rankBy: 'efficiency', references: ['oracle'] } });
  await textOf(page.locator('.numbers')).toMatch(
    /^Ranking by efficiency over 2 grids, 3, 9, 15 robots.*1\. lease 24 0\.6\*.*2\. convention.*oracle \(reference\)/,
  );
  await wordsOf(page, 'efficiency-by-grid').toMatch(/hidden.*lease convention oracle \(reference\).*coalitions/s);
  await wordsOf(page, 'efficiency-against-transmissions').toContain('15 robots');
  await wordsOf(page, 'efficiency-against-total-tokens').toContain('tokens');
  expect(await illegibleIn(page)).toEqual([]);
  await pick(page, 'Table', '9 robots');
  await page.locator('.numbers tbody td').nth(3).getByRole('button').click();
  await textOf(page.getByRole('dialog')).toMatch(/^lease: 4 episodes lease, hidden, yard, 9 robots/);
});

test('a long task name hides no team size in the menu, and marks at zero cover no tick', async () => {
  const taskOf = (robots: number) => `generated:nodes=${robots},P=${robots},C=4/9,rooms=30,hidden=1,deadlineSteps=1400`;
  const rows = [3, 9].flatMap((robots) =>
    ['lease', 'shape'].flatMap((pattern, steps) => cell({ task: taskOf(robots), robots, pattern }, { steps })),
  );
  const page = await pageOf(rows, {});
  await textOf(page.getByLabel('Table').locator('option').first()).toMatch(/^3 robots, generated:/);
  const edges = (selector: string, side: 'top' | 'bottom') =>
    figureIn(page, 'steps')
      .locator(selector)
      .evaluateAll((all, edge) => all.map((one) => one.getBoundingClientRect()[edge]), side);
  const [marks, ticks] = [
    await edges('svg [role=button]', 'bottom'),
    await edges('[aria-label="x-axis tick label"] text', 'top'),
  ];
  expect([marks.length, ticks.length]).toEqual([4, 2]);
  expect(Math.max(...marks)).toBeLessThanOrEqual(Math.min(...ticks));
});
