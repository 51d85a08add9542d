import { expect, onTestFinished, test } from 'vitest';
import { LONG_WAIT, scratch } from '../../episodes/test/support/scratch.ts';
import { completion, startMockServer } from '../../planners/test/support/mock-server.ts';
import { liveView } from '../src/index.ts';
import { browsing, soon, textOf } from './browsing.ts';
import { record } from './replaying.ts';

const open = browsing();

/** A live page that is given a recorded episode as far as the test says. */
async function watching(options: { robots: number }) {
  const episode = { env: 'household', task: 'merom/hl', pattern: 'shape', planner: 'rules', seed: 1, ...options };
  const [{ events }] = (await record({ ...episode, robots: 6 })).runs;
  const view = await liveView(episode);
  onTestFinished(() => view.close());
  let given = 0;
  const playTo = (share: number) => {
    for (; given < events.length * share; given++) view.onEvent(events[given]);
    return events[given - 1].timeMs;
  };
  return { view, playTo };
}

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
  await expect.poll(stderr, LONG_WAIT).toMatch(/http:\/\/127\.0\.0\.1:\d+\/\S+\n/);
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

test('two tabs both end as the run did, though one was offline when it ended', async () => {
  const { view, playTo } = await watching({ robots: 6 });
  let isDelivered = false;
  view.delivered.then(() => {
    isDelivered = true;
  });
  playTo(0.5);
  const [steady, flaky] = [await open(view.url), await open(view.url, '', /ERR_INTERNET_DISCONNECTED/)];
  await flaky.getByRole('button', { name: 'agent_0', exact: true }).waitFor();
  await flaky.context().setOffline(true);
  await textOf(flaky.getByRole('status')).toContain('The connection was lost');
  playTo(1);
  await textOf(steady.locator('.outcome')).toContain('Completed');
  expect(isDelivered).toBe(false);
  await flaky.context().setOffline(false);
  await view.delivered;
  await textOf(flaky.locator('.outcome')).toContain('Completed');
});

test('zoomed in, the lanes and the address follow a live run, and a large team starts folded', async () => {
  const { view, playTo } = await watching({ robots: 150 });
  const page = await open(view.url);
  const fields = async () => Object.fromEntries(new URLSearchParams(new URL(page.url()).hash.slice(1)));
  const earlierMs = playTo(0.4);
  await soon(fields).toMatchObject({ ms: String(earlierMs) });
  expect(await page.getByLabel('Robots', { exact: true }).isChecked()).toBe(false);
  await page.keyboard.press('+');
  await soon(fields).toMatchObject({ to: String(earlierMs) });
  const laterMs = playTo(0.8);
  await soon(fields).toMatchObject({ ms: String(laterMs), to: String(laterMs) });
  await page.getByRole('slider').fill('1000');
  await soon(fields).toMatchObject({ ms: '1000' });
  await page.reload();
  await textOf(page.locator('.clock')).toMatch(/^1.0 s/);
});
