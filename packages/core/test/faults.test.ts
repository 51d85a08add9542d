import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { defineMetric, definePlanner, wait } from '../src/index.ts';
import { finish, plan, play, scripted, work, workshop } from './harness.ts';

describe('deadlock', () => {
  test('a circle of waits ends the episode at once and is named', async () => {
    const turn = async (agent) => {
      if (agent.index === 0) await agent.decide();
      else await agent.hear(agent.group[agent.index === 1 ? 2 : 1]);
    };
    for (const worldStops of [true, false]) {
      const { end, stop, metrics } = await play(turn, { robots: 3, worldStops });
      expect([end, metrics.missionSeconds]).toEqual(['deadlock', 0]);
      expect(stop.message).toMatch(/agent_2 waits for agent_1 waits for agent_2/);
    }
  });

  test('so does a wait for an agent that has no turn coming', async () => {
    const { end, stop } = await play(async (agent) => void (await agent.hear(agent.previous)));
    expect(end).toBe('deadlock');
    expect(stop.message).toContain('agent_1 waits for agent_0 (in W)');
  });

  test('a circle with a timeout is none', async () => {
    const { end, metrics } = await play(async (agent) => {
      await agent.hear(agent.others, { timeoutSeconds: 30 });
      return plan(agent, finish());
    });
    expect(end).toBe('completed');
    expect(metrics).toMatchObject({ expiredListens: 2, listeningSeconds: 60 });
  });
});

test('agents that answer every message with another are stopped and named', async () => {
  const turn = async (agent) => {
    if (agent.index === 2) return;
    await agent.decide();
    agent.send(agent.group[1 - agent.index], 'and you?');
  };
  const { end, stop, metrics } = await play(turn, { robots: 3 });
  expect([end, stop.code, metrics.steps]).toEqual(['deadlock', 'MESSAGE_STORM', 0]);
  expect(stop.agents).toEqual(['agent_0', 'agent_1']);
});

test('so is a turn that pauses for ever', async () => {
  const { stop } = await play(async (agent) => {
    while (true) await agent.pause(1);
  });
  expect(stop.code).toBe('MESSAGE_STORM');
});

describe('a message is seen exactly once', () => {
  test('when it comes just before the wait for it', async () => {
    const heard = [];
    await play(async (agent) => {
      if (agent.index === 0) agent.send(agent.later, 'early');
      else for (const _ of [1, 2]) heard.push((await agent.hear(agent.previous, { timeoutSeconds: 5 }))?.text);
      return plan(agent, finish());
    });
    expect(heard).toEqual(['early', undefined]);
  });

  test.each([
    [true, [[], ['late']]],
    [false, [[]]],
  ])('when it comes during a call (interrupting: %s)', async (interrupt, expected) => {
    const shown = [];
    const planner = scripted(
      () => 10,
      ({ messages }) => void shown.push(messages.map(({ text }) => text)),
    );
    const turn = async (agent) => {
      if (agent.index === 1) await agent.decide();
      else await agent.pause(3).then(() => agent.send(agent.later, 'late', { interrupt }));
      return plan(agent, finish());
    };
    const { metrics } = await play(turn, { planner });
    expect(shown).toEqual(expected);
    expect(metrics.interruptionSeconds).toBe(interrupt ? 10 : 0);
  });
});

test('a plan of zero-length waits still advances the world', async () => {
  const { end, metrics } = await play((agent) => plan(agent, wait(0), wait(0)), { maxSteps: 20 });
  expect([end, metrics.steps]).toEqual(['step-limit', 20]);
  expect(metrics.failedActions).toEqual({ INVALID_ACTION: 40 });
});

test('a planner that retries one failing action for ever ends as budget', async () => {
  const planner = scripted(undefined, ({ robots }) => ({
    plans: [{ robot: robots[0].id, actions: [{ do: 'fail' }] }],
  }));
  const { end, stop, metrics } = await play(async (agent) => (await agent.decide()).plans, { planner, robots: 1 });
  expect([end, metrics.plannerCalls]).toEqual(['budget', 2000]);
  expect(stop.message).toContain('maxCallsPerAgent');
});

test.each([
  ['maxCalls', 3, 3],
  ['maxTokens', 48, 4],
])('%s ends an episode as budget', async (limit, value, calls) => {
  const { end, metrics } = await play(async (agent) => (await agent.decide()).plans, { [limit]: value });
  expect([end, metrics.plannerCalls]).toEqual(['budget', calls]);
});

test('an aborted action is never credited to the next plan, and a resumed one keeps its progress', async () => {
  const turnThat = (replans) => (agent) => {
    if (agent.index === 0 && agent.step > 0) agent.notify(agent.later);
    if (agent.index === 0) return plan(agent, work(agent.step === 0 ? 4 : 100));
    return agent.interrupted && !replans ? [] : plan(agent, work(10), finish());
  };
  const replanned = await play(turnThat(true));
  expect(replanned.metrics).toMatchObject({ steps: 15, failedActions: { ABORTED: 1 } });
  expect((await play(turnThat(false))).metrics).toMatchObject({ steps: 11, failedActions: {} });
});

test.each([
  ['refuse', 1],
  ['fork', 2],
])('two writes to one version in one instant apply by index, and neither vanishes (%s)', async (staleWrites, tasks) => {
  const refusals = [];
  let view = null;
  const planner = scripted(undefined, (request) => {
    refusals.push(...request.refusals);
    view = request.graph;
    return { graphCalls: request.seconds > 0 ? [] : [{ op: 'update', version: 'q1', state: { note: request.agent } }] };
  });
  const turn = async (agent) => {
    const graph = agent.graph({ staleWrites });
    graph.apply({ op: 'open', key: 'one', spec: { goal: 'shared' } });
    await agent.decide({ graph });
    await agent.decide({ graph });
    return plan(agent, finish());
  };
  await play(turn, { planner });
  expect(view.tasks.map(({ version }) => version.state.note)).toEqual(['agent_0', 'agent_1'].slice(0, tasks));
  expect(refusals).toEqual(tasks === 1 ? [expect.stringContaining('STALE_VERSION')] : []);
});

test('agent_10 comes after agent_2', async () => {
  const { of } = await play(
    (agent) => {
      if (agent.index === 0) agent.send(['agent_10', 'agent_2'], 'hello', { interrupt: false });
      return plan(agent, finish());
    },
    { robots: 12 },
  );
  expect(of('message')[0].to).toEqual(['agent_2', 'agent_10']);
  expect(of('plans').map(({ agent }) => Number(agent.slice(6)))).toEqual([...Array(12).keys()]);
});

describe('a failing plug-in is named', () => {
  const boom = () => {
    throw new Error('boom');
  };
  const decide = async (agent) => (await agent.decide()).plans;
  const worldWith = (more) => ({ ...workshop(), create: () => ({ ...workshop().create(), ...more }) });

  test.each([
    ['pattern "tested" failed for agent_0: boom', boom, {}],
    ['pattern "tested", in a turn of agent_0: it awaited', () => new Promise(() => {}), {}],
    ['pattern "tested", in a turn of agent_0: it awaited', () => setTimeout(1), {}],
    ['returned without awaiting', (agent) => void agent.decide(), {}],
    ['must return a list of plans', (agent) => agent.decide(), {}],
    ['for one of bot_0, not', () => [{ robot: 'bot_1', actions: [] }], {}],
    ['links do not allow', (agent) => agent.send(agent.others, 'hi'), { pattern: { links: false } }],
    ['did you mean "agent_1"', (agent) => agent.send('agent1', 'hi'), {}],
    ['planner "bad" failed for agent_0: boom', decide, { planner: definePlanner({ name: 'bad', plan: boom }) }],
    [
      'planner "slow" failed for agent_0: it did not return',
      decide,
      { planner: definePlanner({ name: 'slow', timeoutSeconds: 0.01, plan: () => new Promise(() => {}) }) },
    ],
    ['environment "toy" failed: boom', decide, { task: worldWith({ step: boom }) }],
    ['environment "toy" failed: boom', decide, { task: worldWith({ observe: boom }) }],
    ['must take from 1 to', decide, { task: worldWith({ step: () => ({ steps: 0 }) }) }],
    ['metric "mine" failed: boom', decide, { metrics: [defineMetric({ name: 'mine', start: () => 0, fold: boom })] }],
  ])('%s', async (message, turn, options) => {
    const { end, stop, events } = await play(turn, options);
    expect(end).toBe('error');
    expect(stop.message).toContain(message);
    expect(events.at(-1)).toMatchObject({ type: 'end', end: 'error' });
  });
});

test('replies apply in virtual order, whichever comes first in real time', async () => {
  let running = 0;
  let mostAtOnce = 0;
  const planner = definePlanner({
    name: 'remote',
    async plan({ agent }) {
      mostAtOnce = Math.max(mostAtOnce, ++running);
      await setTimeout(agent === 'agent_0' ? 1 : 20);
      running--;
      return {
        decision: {},
        calls: [{ inputTokens: null, outputTokens: null, measuredSeconds: agent === 'agent_0' ? 9 : 2 }],
      };
    },
  });
  const { of } = await play((agent) => agent.decide().then(() => plan(agent, finish())), { planner });
  expect(of('decision').map(({ agent, timeMs }) => [agent, timeMs])).toEqual([
    ['agent_1', 2000],
    ['agent_0', 9000],
  ]);
  expect(mostAtOnce).toBe(2);
});

test('a cancelled episode rejects, even in the middle of a call', async () => {
  const planner = definePlanner({ name: 'stuck', plan: () => new Promise(() => {}) });
  const signal = AbortSignal.timeout(10);
  await expect(play((agent) => agent.decide(), { planner, signal })).rejects.toMatchObject({ name: 'TimeoutError' });
});

test('many calls under way on one signal raise no warning of a leak', async () => {
  const planner = definePlanner({ name: 'later', plan: async () => ({ decision: {} }) });
  const { signal } = new AbortController();
  const warnings = [];
  const onWarning = ({ name }) => warnings.push(name);
  process.on('warning', onWarning);
  const turn = (agent) => agent.decide().then(() => plan(agent, finish()));
  await Promise.all(Array.from({ length: 12 }, () => play(turn, { planner, signal })));
  await new Promise((resolve) => setImmediate(resolve));
  process.off('warning', onWarning);
  expect(warnings).toEqual([]);
});
