import type { TraceEvent } from '@teamgraph/core';
import { type EpisodeOptions, runEpisode } from '@teamgraph/episodes';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { patiently, scratch } from '../../episodes/test/support/scratch.ts';
import { completion, startMockServer } from '../../planners/test/support/mock-server.ts';
import { replayPage } from '../src/index.ts';
import { seconds } from '../src/wording.ts';
import { browsing, pictureOf, soon, textOf } from './browsing.ts';

const open = browsing();
const house = { task: 'merom/hh', robots: 15 };
const plain = (ms: number) => seconds(ms).replace(/\s/, ' ');
const region = (page: Page, name: string | RegExp) => page.getByRole('region', { name });
const nowMs = async (page: Page) => Number(await page.getByRole('slider').inputValue());
const scrub = (page: Page, ms: number) => page.getByRole('slider').fill(String(Math.round(ms)));

async function record(...episodes: EpisodeOptions[]) {
  const { path, write } = scratch();
  const runs = [];
  for (const [index, options] of episodes.entries()) {
    const events: TraceEvent[] = [];
    const trace = path(`${index}.jsonl`);
    const { metrics } = await runEpisode({ ...options, trace, onEvent: (event) => events.push(event) });
    runs.push({ trace, events, metrics });
  }
  return { runs, file: write('page.html', (await replayPage(runs[0].trace, runs[1]?.trace)).html) };
}

test('side by side, the summary says who waited longer, and a wait leads to who caused it', async () => {
  const { runs, file } = await record({ ...house, pattern: 'shape' }, { ...house, pattern: 'chain' });
  const [shape, chain] = runs.map(({ metrics }) => plain(metrics.waitingSeconds * 1000));
  const page = await open(file);
  await textOf(page.getByRole('heading', { level: 1 })).toBe(
    `Agents waited ${chain} in all under chain, and ${shape} under shape`,
  );

  const link = region(page, 'Longest waits').last().getByRole('link').first();
  const [, duration, agent] = (await link.innerText()).match(/^(\S+)\ss\s+(\S+)/);
  await link.click();
  await textOf(region(page, `${agent} under chain`)).toContain(`Waiting for ${duration} s`);
  const timeMs = await nowMs(page);
  expect(runs[1].events).toContainEqual(expect.objectContaining({ type: 'stage', stage: 'W', agent, timeMs }));
  expect(await page.locator('.mark.culprit').count()).toBeGreaterThan(0);

  await textOf(region(await open(file, new URL(page.url()).hash), `${agent} under chain`)).toContain('Kept waiting by');
  await region(page, 'Caused by').getByRole('link').first().click();
  await textOf(page.locator('.state')).toMatch(/Interrupted|Planning/);
  await page.getByText('What it was shown').first().click();
  await textOf(page.locator('details[open]')).toContain('childs_cabinet');
});

test('in the household, the slider, the keys and a click drive the world, the graph and the decision', async () => {
  const { runs, file } = await record({ ...house, pattern: 'shape', countTokens: true });
  const { events } = runs[0];
  const page = await open(file);
  const world = page.locator('.map canvas');
  await textOf(region(page, 'Task graph and log')).toContain('No task has been opened yet');
  const atStart = await pictureOf(world);

  const decision = events.filter((event) => event.type === 'decision').at(-3);
  await scrub(page, decision.timeMs - 1);
  await soon(() => pictureOf(world)).not.toBe(atStart);
  await page.getByRole('button', { name: decision.agent, exact: true }).click();
  await textOf(page.locator('.call')).toContain(`Decision ${decision.id} `);
  await textOf(page.locator('.call')).toContain(`latency ${plain(decision.latencyMs)}`);
  await textOf(page.locator('.call')).toContain(
    `${decision.outcome.calls[0].inputTokens.toLocaleString('en-US')} tokens in`,
  );
  await page.locator('.card:not(.finished)').first().click();
  await textOf(page.locator('.inspector')).toMatch(/q\d+: (open|split|join)/);

  await page.keyboard.press('ArrowRight');
  await soon(() => nowMs(page)).toBe(decision.timeMs);
  await page.keyboard.press('Home');
  await soon(() => nowMs(page)).toBe(0);
  await page.getByRole('button', { name: 'Play' }).click();
  await soon(() => nowMs(page)).toBeGreaterThan(0);
  await page.getByRole('button', { name: 'Pause' }).click();

  const label = await page.getByRole('button', { name: 'arm_1' }).boundingBox();
  const track = await page.locator('.track').boundingBox();
  await page.mouse.click(track.x + track.width / 2, label.y + label.height / 2);
  await textOf(region(page, 'arm_1')).toContain('RidgebackUr');
  expect((await nowMs(page)) / events.at(-1).timeMs).toBeCloseTo(0.5, 2);
});

test('in rescue, belief differs from truth, a link zooms to a short turn, and the log follows the slider', async () => {
  const { runs, file } = await record({ env: 'rescue', pattern: 'orchestrator', maxSteps: 250 });
  const page = await open(file);
  await textOf(region(page, 'Summary')).toContain('steps to rescue');
  const rescued = runs[0].events.find((event) => event.type === 'world' && event.name === 'rescued');
  await page.getByRole('tab', { name: 'Log' }).click();
  await scrub(page, rescued.timeMs - 1);
  await textOf(page.locator('.log')).not.toMatch(/world rescued/);
  await scrub(page, rescued.timeMs);
  await textOf(page.locator('.log')).toMatch(/world rescued/);

  const truth = await pictureOf(page.locator('.map canvas'));
  await page.getByRole('tab', { name: 'Team’s belief' }).click();
  await textOf(region(page, 'World')).toContain('unseen for');
  expect(await pictureOf(page.locator('.map canvas'))).not.toBe(truth);

  await region(page, 'Longest turns').getByRole('link').first().click();
  await soon(async () => (await page.locator('.mark.chosen').boundingBox()).width).toBeGreaterThan(30);
  await textOf(page.locator('.call')).toContain('reasoning');
});

test('an environment with no scenes gets a list of robots, and a cut-off trace says that it is', async () => {
  const { path, read, write } = scratch();
  await runEpisode({ env: path('chores.ts'), trace: path('t.jsonl') });
  const text = read('t.jsonl');
  const cut = write('cut.jsonl', text.slice(0, text.lastIndexOf('"type":"job"')));
  const page = await open(write('page.html', (await replayPage(cut)).html));
  await textOf(page.getByRole('status')).toContain('this trace is cut off');
  await textOf(page.locator('.roster')).toMatch(/^0% done.*bot_0 idle 0/);
  await page.keyboard.press('End');
  await textOf(page.locator('.roster')).toMatch(/^[1-9][\d.]*% done/);
});

const MARKUP = '</script><img src=x onerror="alert(1)"><b id="injected">$& <!--';

test('markup in a model’s reply, and in names, is only text', async () => {
  const { path, read, write } = scratch();
  const server = await startMockServer(() => completion(MARKUP));
  const llm = { planner: 'llm', model: MARKUP, baseUrl: server.baseUrl, maxCalls: 4 };
  await runEpisode({ ...llm, pattern: 'chain', robots: 6, trace: path('t.jsonl') });
  const [header, ...events] = read('t.jsonl').split('\n');
  write('t.jsonl', [JSON.stringify({ ...JSON.parse(header), task: MARKUP, pattern: MARKUP }), ...events].join('\n'));
  const page = await open(write('page.html', (await replayPage(path('t.jsonl'))).html));
  await page.keyboard.press('ArrowDown');
  await page.getByText('Reply and prompt').first().click();
  await textOf(page.locator('details[open] pre').first()).toBe(MARKUP);
  await textOf(page.locator('.problem').first()).toContain('Refused');
  await textOf(page.locator('.outcome h2')).toContain(MARKUP);
  expect(await page.locator('img, #injected').count()).toBe(0);
});

test('run --watch shows an episode while a model is still thinking, and ends once the page has it all', async () => {
  let answer = () => {};
  const released = new Promise<void>((resolve) => {
    answer = resolve;
  });
  const server = await startMockServer(async () => {
    await released;
    return completion({ plans: {} });
  });
  const llm = ['--planner', 'llm', '--model', 'mock', '--base-url', server.baseUrl];
  const { stderr, ended } = scratch().start('run', '--watch', ...llm, '--robots', '3', '--max-steps', '700', '--json');
  await expect.poll(stderr, patiently).toMatch(/http:\/\/127\.0\.0\.1:\d+\/\S+\n/);
  const [url] = stderr().match(/http:\S+/);
  expect((await fetch(new URL('/events?from=0', url))).status).toBe(404);
  expect((await fetch(`${url}events?from=soon`)).status).toBe(400);

  const page = await open(url);
  await page.getByRole('button', { name: 'agent_0' }).click();
  await textOf(page.locator('.call')).toContain('no answer yet');
  await textOf(page.locator('.outcome')).toContain('Running');
  answer();
  await textOf(page.locator('.outcome')).toContain('Step limit');
  await textOf(page.locator('.clock')).toContain('step 700');
  const { status, stdout } = await ended;
  expect([status, JSON.parse(stdout).end]).toEqual([0, 'step-limit']);
});
