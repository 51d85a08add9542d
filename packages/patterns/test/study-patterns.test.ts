import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { centralized, chain, individual, ring, shape, sharedChannel } from '../src/index.ts';
import { play, studyTasks, sums } from './play.ts';

const five = [individual, centralized, chain, shape, sharedChannel];
const named = five.map((pattern) => [pattern.name, pattern]);
const atStart = (events) => events.filter(({ step }) => step === 0);
const routes = (messages) => messages.map(({ from, to }) => `${from.slice(6)}>${to.map((id) => id.slice(6)).join('')}`);

test.each(named)('%s is at most 40 lines', (name) => {
  const source = readFileSync(new URL(`../src/${name}.ts`, import.meta.url), 'utf8');
  expect(source.trimEnd().split('\n').length).toBeLessThanOrEqual(40);
});

test.each(studyTasks)('one team completes %s, alike under every pattern', async (task) => {
  const results = await Promise.all(five.map((pattern) => play(pattern, task, 3)));
  for (const { end, metrics } of results) {
    expect([end, metrics.steps, metrics.plannerCalls]).toEqual([
      'completed',
      results[0].metrics.steps,
      results[0].metrics.plannerCalls,
    ]);
  }
});

test.each([9, 15])('shape completes at least 95% of the nodes with %i robots in the study’s 600 s', async (robots) => {
  expect((await sums(shape, studyTasks, robots, 3, { maxSeconds: 600 })).meanCompletion).toBeGreaterThanOrEqual(0.95);
});

test.each(named.slice(1))('%s completes heavy work with teams grouped by type', async (_, pattern) => {
  expect((await sums(pattern, ['merom/lh', 'merom/hh'], 9, 2, { teams: 'by-type' })).meanCompletion).toBe(1);
});

describe('with calls of 10 s and three agents', () => {
  const options = { latency: 10 };

  test('centralized assigns at 10 s, hears the replies at 20 s, and starts at 30 s', async () => {
    const { of } = await play(centralized, 'merom/hl', 9, options);
    const messages = atStart(of('message'));
    expect(routes(messages)).toEqual(['0>12', '1>0', '2>0']);
    expect(messages.map(({ timeMs, interrupts }) => [timeMs, interrupts])).toEqual([
      [10_000, true],
      [20_000, false],
      [20_000, false],
    ]);
    expect(
      of('plans')
        .slice(0, 3)
        .map(({ timeMs }) => timeMs),
    ).toEqual([30_000, 30_000, 30_000]);
    const assigned = messages[0].content.intents.filter(({ kind }) => kind === 'assign');
    for (const { agent, plans } of atStart(of('plans'))) {
      const own = assigned.filter((intent) => intent.agent === agent).map(({ job }) => job);
      expect(own).toEqual(expect.arrayContaining(plans.flatMap(({ jobs }) => jobs)));
    }
  });

  test('the centralized leader plans without replies that come too late', async () => {
    const { of } = await play(centralized, 'merom/hl', 9, { ...options, patternOptions: { replyTimeoutSeconds: 4 } });
    expect(atStart(of('heard')).find(({ agent }) => agent === 'agent_0')).toMatchObject({
      waitedMs: 4000,
      message: null,
    });
  });

  test('chain decides in order, and each tells all the later ones', async () => {
    const { of } = await play(chain, 'merom/hl', 9, options);
    expect(routes(atStart(of('message')))).toEqual(['0>12', '1>2']);
    expect(atStart(of('decision')).map(({ timeMs }) => timeMs)).toEqual([10_000, 20_000, 30_000]);
  });

  test('under shape nobody listens, and a notification carries only a name', async () => {
    const { of } = await play(shape, 'merom/hl', 9, options);
    expect(of('listen')).toEqual([]);
    expect(routes(atStart(of('message')))).toEqual(['0>12', '1>02', '2>01']);
    for (const message of of('message')) expect([message.kind, message.content]).toEqual(['notification', undefined]);
  });
});

test('shape works through the graph, and shared-channel through the board', async () => {
  const { of, metrics } = await play(shape, 'merom/hh', 9);
  const applied = of('graph').flatMap(({ entry }) => (entry.result?.ok ? entry.call.op : []));
  expect([...new Set(applied)]).toEqual(expect.arrayContaining(['open', 'split', 'attach', 'join', 'close']));
  expect(metrics.posts).toBe(0);
  const board = await play(sharedChannel, 'merom/hh', 9);
  expect([board.metrics.graphCalls, board.metrics.posts > 0]).toEqual([0, true]);
});

test('agents that talk lose fewer races than those that do not', async () => {
  const races = async (pattern) => (await play(pattern, 'merom/hl', 15)).metrics.failedActions.OBJECT_CLAIMED ?? 0;
  expect(await races(individual)).toBeGreaterThan((await races(shape)) + 2);
});

test('a ring links each agent to its two neighbours', () => {
  expect([1, 2, 3, 4].filter((index) => ring({ index: 0 }, { index }, 5))).toEqual([1, 4]);
});
