import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { defineMetric, definePattern, definePlanner } from '../src/index.ts';
import { finish, plan, play } from './harness.ts';

const finishing = (agent) => plan(agent, finish());

describe('a slip in a plug-in that is not type-checked', () => {
  test('a misspelt key of a pattern', () => {
    expect(() => definePattern({ name: 'p', link: false, turn: finishing })).toThrow('did you mean "links"');
  });

  test('a value beside the data of a message', async () => {
    const { stop } = await play((agent) => agent.send(agent.others, { bid: 3 }));
    expect(stop).toMatchObject({ code: 'BAD_MESSAGE', message: expect.stringContaining('"bid"') });
  });

  test.each([
    [{ kind: 'take', job: 'last', agent: 'agent_0' }],
    [{ kind: 'claim', job: { id: 'last' }, agent: 'agent_0' }],
    [{ kind: 'claim', job: 'last' }],
    [{ kind: 'claim', job: 'last', agent: 'agent_0', robots: 'bot_0' }],
  ])('an intent written as %j', async (intent) => {
    const { end, stop } = await play((agent) => agent.send(agent.others, { intents: [intent] }));
    expect([end, stop.plugin]).toEqual(['error', 'pattern "tested"']);
    expect(stop.message).toContain(`not ${JSON.stringify(intent)}`);
  });

  test('a question that no model could answer', async () => {
    const { stop } = await play((agent) => agent.ask({ instruction: 'Bid.', schema: z.int(), rule: () => 1 }));
    expect(stop.code).toBe('BAD_QUESTION');
  });

  test('a planner that returns bare plans', async () => {
    const planner = definePlanner({ name: 'bare', plan: () => ({ plans: [] }) });
    const { stop } = await play(async (agent) => (await agent.decide()).plans, { planner });
    expect(stop.message).toMatch(/"bare".*must return \{ decision \}/);
  });

  test.each([[['steps']], [['mine', 'mine']]])('metrics named %s', async (names) => {
    const metrics = names.map((name) => defineMetric({ name, start: () => 0, fold: () => 1 }));
    await expect(play(finishing, { metrics })).rejects.toThrow(`already a metric "${names[0]}"`);
  });

  test('a metric that throws at the last event', async () => {
    const fold = (state, event) => (event.type === 'end' ? event.metrics.steps : state);
    const { end, stop } = await play(finishing, { metrics: [defineMetric({ name: 'late', start: () => 0, fold })] });
    expect([end, stop.plugin]).toEqual(['error', 'metric "late"']);
  });
});

test('a message holds its data as it was sent', async () => {
  const heard = [];
  await play(async (agent) => {
    const data = { count: 1 };
    if (agent.index === 0) agent.send(agent.others, { data });
    else heard.push((await agent.hear(agent.others)).data);
    data.count++;
    return finishing(agent);
  });
  expect(heard).toEqual([{ count: 1 }]);
});
