import { readFileSync } from 'node:fs';
import { formatAction } from '@teamgraph/core/trace';
import { runEpisode } from '@teamgraph/episodes';
import { TaskGraph } from '@teamgraph/task-graph';
import { expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { completion, startMockServer } from '../../planners/test/support/mock-server.ts';
import { replayPage } from '../src/index.ts';
import { seconds } from '../src/wording.ts';
import { browsing, clipboardOf, pictureOf, soon, textOf } from './browsing.ts';
import { illegibleIn } from './legibility.ts';
import { nowMs, record, region, scrub } from './replaying.ts';

const open = browsing();
const house = { task: 'merom/hh', robots: 15 };
const plain = (ms: number) => seconds(ms).replace(/\s/, ' ');

test('side by side, the summary says which was faster and why, and a wait leads to who caused it', async () => {
  const { runs, file } = await record({ ...house, pattern: 'shape' }, { ...house, pattern: 'chain' });
  const [shape, chain] = runs.map(({ metrics }) => plain(metrics.missionSeconds * 1000));
  const gap = plain((runs[1].metrics.missionSeconds - runs[0].metrics.missionSeconds) * 1000);
  const page = await open(file);
  await textOf(page.getByRole('heading', { level: 1 })).toBe(
    `shape was faster than chain by ${gap}: ${shape} against ${chain}`,
  );
  await textOf(page.locator('.headline p')).toMatch(/^The largest cause: .* because a message came/);
  await textOf(page.locator('[data-tone=W]').last()).toContain(plain(runs[1].metrics.waitingSeconds * 1000));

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
  await textOf(region(page, 'Summary')).toMatch(/time to rescue [\d.]+ steps/);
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

test('the address holds the moment, the selection, the layer and the tab, and can be copied', async () => {
  const { file } = await record({ task: 'merom/hl', robots: 9, pattern: 'shape' });
  const page = await open(file);
  await scrub(page, 60_000);
  await page.locator('.card').first().click();
  const task = await page.locator('.inspector h2').innerText();
  await page.getByRole('tab', { name: 'Team’s belief' }).click();
  await page.getByRole('tab', { name: 'Log' }).click();
  await scrub(page, 61_234);
  await page.getByRole('button', { name: 'Copy the address' }).click();
  await soon(async () => page.url()).toContain('ms=61234');
  await clipboardOf(page).toBe(page.url());
  await page.reload();
  await soon(() => nowMs(page)).toBe(61_234);
  await soon(() => page.getByRole('tab', { selected: true }).allInnerTexts()).toEqual(['Log', 'Team’s belief']);
  await textOf(page.locator('.inspector h2')).toBe(task);

  await region(page, task).getByRole('button', { name: 'Enlarge' }).click();
  await page.keyboard.press('Escape');
  await soon(() => page.locator('.large').count()).toBe(0);
  await textOf(page.locator('.inspector h2')).toBe(task);
  await page.getByText('Longest waits').click();
  await page.keyboard.press('Escape');
  await soon(async () => page.url()).not.toContain('kind=');
});

test('two runs of one pattern are told apart by every difference', async () => {
  const run = { task: 'merom/hl', robots: 6, pattern: 'centralized', worldStops: false };
  const { file } = await record(run, { ...run, planLength: 3, latencyMedianSeconds: 20_000, maxSteps: 1e8, seed: 2 });
  const page = await open(file);
  const [first, second] = [page.locator('.outcome').first(), page.locator('.outcome').last()];
  await textOf(first).toMatch(/^A: centralized .*seed=1, planLength=6, latencyMedianSeconds=9, maxSteps=6000/);
  await textOf(second).toMatch(/^B: centralized .*seed=2, planLength=3, latencyMedianSeconds=20000.* [\d,]{9,} steps/);
  expect(await illegibleIn(page, '.summary')).toEqual([]);
});

test('where nobody waits but some listen, the summary says listening', async () => {
  const { file } = await record({ task: 'merom/hl', robots: 6, pattern: 'centralized', worldStops: false });
  await textOf((await open(file)).locator('.headline')).toContain('kept the others listening the longest');
});

test('the arrow keys scroll a prompt that is being read', async () => {
  const { file } = await record({ task: 'merom/hl', robots: 6, pattern: 'shape' });
  const page = await open(file, '#ms=0&episode=0&kind=agent&id=agent_0');
  await page.getByText('What it was shown').click();
  const scrolled = () => page.locator('.details').evaluate((element) => element.scrollTop);
  const before = await scrolled();
  await page.keyboard.press('ArrowDown');
  await soon(scrolled).toBeGreaterThan(before);
  await textOf(page.locator('.inspector h2')).toBe('agent_0');
});

test('a robot on a cut-off trace is shown in the middle of its action', async () => {
  const { runs } = await record({ task: 'merom/hl', robots: 3 });
  const trip = runs[0].events.findLast(
    (event) => event.type === 'action' && event.action.do === 'navigate_to' && !event.error,
  );
  const lines = readFileSync(runs[0].trace, 'utf8').split('\n');
  const { write } = scratch();
  const cut = write(
    'cut.jsonl',
    `${lines
      .slice(
        0,
        lines.findIndex((line) => JSON.parse(line).timeMs >= trip.timeMs),
      )
      .join('\n')}\n`,
  );
  const page = await open(
    write('page.html', (await replayPage(cut)).html),
    `#ms=1e9&episode=0&kind=robot&id=${trip.robot}`,
  );
  await textOf(page.locator('.state')).toBe(`${formatAction(trip.action)} since step ${trip.startStep}`);
});

test('every task, version and line of the log can be reached and searched, with its author and what changed', async () => {
  const { path, write } = scratch();
  const graph = new TaskGraph({
    onEntry: (entry) => events.push({ type: 'graph', graph: 'g', entry, timeMs: 1, step: 0 }),
  });
  const events: object[] = [
    { type: 'start', teams: [], stepSeconds: 1, worldStops: true, linked: true, timeMs: 0, step: 0 },
  ];
  const by = (author: string) => ({ author, step: 0, seconds: 0 });
  for (let task = 1; task <= 251; task++) graph.open({ goal: `Goal ${task}` }, {}, by('ann'));
  const version = (task: string) => graph.task(task).version.id;
  for (let note = 1; note <= 80; note++) graph.update(version('k1'), { note: `note ${note}` }, by('ann'));
  graph.edit(version('k1'), { goal: 'Another goal' }, by('bo'));
  graph.attach(version('k1'), 'camera', 'it is there', by('cy'));
  graph.close('k1', by('di'));
  graph.split(version('k2'), [{ spec: { goal: 'Left' } }, { spec: { goal: 'Right' } }], by('ed'));
  for (let job = 1; job <= 100; job++) events.push({ type: 'job', job: `j${job}`, by: null, timeMs: 1 + job, step: 0 });
  const header = { type: 'header', format: 1, env: 'e', task: 't', robots: 0, pattern: 'p', planner: 'rules', seed: 1 };
  write('t.jsonl', [header, ...events].map((event) => `${JSON.stringify(event)}\n`).join(''));
  const page = await open(write('page.html', (await replayPage(path('t.jsonl'))).html), '#ms=101');
  const [record, inspector] = [page.locator('.record'), page.locator('.inspector')];
  for (const count of [160, 253]) {
    await record.getByRole('button', { name: 'Show more' }).click();
    await soon(() => page.locator('.card').count()).toBe(count);
  }
  await record.getByRole('searchbox').fill('k2');
  await page.locator('.card').click();
  await textOf(inspector).toContain('replaced in a split by ed');
  await record.getByRole('searchbox').fill('K1');
  await page.locator('.card').click();
  await textOf(inspector).toMatch(
    /closed by di.*evidence by cy on q\d+, from camera.*edit of q\d+ by bo goal: “Goal 1” → “Another goal”/,
  );
  for (const _ of [80, 84]) await inspector.getByRole('button', { name: 'Show more' }).click();
  await textOf(inspector.locator('.story a').last()).toContain('q1: open by ann');
  await inspector.getByRole('searchbox').pressSequentially('7” → b');
  await soon(() => inspector.locator('.story a').count()).toBe(2);

  await page.getByRole('tab', { name: 'Log' }).click();
  await record.getByRole('searchbox').fill('j1');
  await textOf(page.locator('.log')).toMatch(/^0.002 s job done j1$/);
  await record.getByRole('searchbox').fill('');
  await record.getByRole('button', { name: 'Show more' }).click();
  await soon(() => page.locator('.log a').count()).toBe(100);
});

test('truth and belief show at once, with what is wrong marked', async () => {
  const { file } = await record({ env: 'rescue', pattern: 'orchestrator', maxSteps: 120 });
  const page = await open(file, '#ms=1e9');
  const truth = await pictureOf(page.locator('.map canvas'));
  await page.getByRole('tab', { name: 'Both' }).click();
  await textOf(region(page, 'World')).toMatch(/wrongly believed.*not known/);
  await soon(() => pictureOf(page.locator('.map canvas'))).not.toBe(truth);
  expect(await illegibleIn(page)).toEqual([]);
});

test('the page shows who can reach whom, each agent’s replica, and the traffic by kind', async () => {
  const outages = [{ groups: [[0], [1, 2]], fromStep: 0, untilStep: 100_000 }];
  const split = { task: 'merom/hl', robots: 9, outages, maxSteps: 150 };
  const { file, runs } = await record({ ...split, pattern: 'shape' }, { ...split, pattern: 'shared-channel' });
  const page = await open(file, '#ms=1e9');
  const authors = async () =>
    new Set(
      (await page.locator('.card').evaluateAll((cards) => cards.map(({ title }) => title))).map(
        (title) => title.match(/@(\w+)/)[1],
      ),
    );
  await soon(authors).toEqual(new Set(['agent_0', 'agent_1', 'agent_2']));
  await page.getByLabel('Replica').selectOption('agent_0');
  await soon(authors).toEqual(new Set(['agent_0']));
  await page.getByLabel('Replica').selectOption('agent_1');
  await soon(authors).toEqual(new Set(['agent_1', 'agent_2']));
  await page.getByRole('tab', { name: 'shared-channel' }).click();
  await textOf(page.locator('.log')).toMatch(/^(?!.*post agent_0).*post agent_2/);

  await page.getByRole('tab', { name: 'Network' }).click();
  await textOf(region(page, 'Who can reach whom')).toMatch(/^2 groups .* agent_0 .* agent_1, agent_2/);
  const { transmissions, bytes, transmissionsByKind } = runs[1].metrics;
  const traffic = textOf(page.getByRole('table', { name: 'Traffic so far' }));
  await traffic.toContain(`Posts ${transmissionsByKind.post} `);
  await traffic.toContain(`All traffic ${transmissions.toLocaleString('en-US')} ${bytes.toLocaleString('en-US')} `);
});

test('an episode that did not complete opens with its diagnosis', async () => {
  const { file, runs } = await record({ task: 'merom/hl', robots: 6, maxSteps: 20 });
  const [{ job, text }] = runs[0].events.at(-1).diagnosis;
  await textOf((await open(file)).locator('.diagnosis')).toContain(`${job}: ${text}`);
});
