import { expect, test } from 'vitest';
import { computeMetrics, defineMetric } from '../src/index.ts';
import { finish, plan, play, scripted, work } from './harness.ts';

/*
 * Calls take agent_0 4 s and agent_1 10 s; a step takes 1 s.
 *
 *   time     0-4   4-10   10-15   15-19   19-29   29-45
 *   agent_0   R      W      X       R       W       X     first plan 5 steps; at 19 it notifies agent_1
 *   agent_1   R      R      X       X       I       X     one plan of 20 + 1 steps, which it resumes
 *
 * WT = 6 + 10, IT = 10, ML = 1, frozen = 4 (agent_1 from 15 to 19), and 21 steps + 24 s of standstill = 45 s.
 */
async function twoAgents(more = {}) {
  const planner = scripted(
    ({ agent }) => (agent === 'agent_0' ? 4 : 10),
    ({ agent, step }) => ({ notify: agent === 'agent_0' && step === 5 ? ['agent_1'] : [] }),
  );
  const turn = async (agent) => {
    await agent.decide({ notify: agent.others });
    if (agent.interrupted) return [];
    return agent.index === 0 ? plan(agent, work(agent.step === 0 ? 5 : 100)) : plan(agent, work(20), finish());
  };
  return play(turn, { planner, ...more });
}

test('a two-agent episode has the WT, IT and ML worked out on paper', async () => {
  const { end, metrics } = await twoAgents();
  expect(end).toBe('completed');
  expect(metrics).toMatchObject({
    completionRate: 1,
    steps: 21,
    waitingSeconds: 16,
    interruptionSeconds: 10,
    messages: 1,
    frozenSeconds: 4,
    overheadSeconds: 30,
    missionSeconds: 45,
    planningSeconds: 18,
    plannerCalls: 4,
    inputTokens: 40,
    outputTokens: 8,
    cachedTokens: null,
    timedOut: 0,
    robotIdleShare: 0,
    waitingCausedSeconds: { agent_0: 0, agent_1: 16 },
  });
});

test('the metrics come from the trace alone, also after a trip through JSON', async () => {
  const { metrics, events } = await twoAgents();
  expect(computeMetrics(JSON.parse(JSON.stringify(events)))).toEqual(metrics);
});

test('a metric of the user’s own is a fold over the same events', async () => {
  const turns = defineMetric({ name: 'turns', start: () => 0, fold: (sum, event) => sum + (event.causes ? 1 : 0) });
  expect((await twoAgents({ metrics: [turns] })).metrics.turns).toBe(4);
});

test('when the world keeps running, nobody waits or is frozen', async () => {
  const { metrics } = await twoAgents({ worldStops: false });
  // agent_1 plans until 10 and then needs 21 steps.
  expect(metrics).toMatchObject({ steps: 31, missionSeconds: 31, waitingSeconds: 0, frozenSeconds: 0 });
});

test('measures that do not apply are null', async () => {
  const turn = (agent) => plan(agent, finish());
  const alone = await play(turn, { robots: 1 });
  expect(alone.metrics).toMatchObject({ waitingSeconds: null, interruptionSeconds: null, messages: null });
  const unlinked = await play(turn, { pattern: { links: false } });
  expect(unlinked.metrics).toMatchObject({ waitingSeconds: 0, interruptionSeconds: null, messages: null });
  expect(unlinked.metrics.inputTokens).toBeNull();
});

test('a time limit ends the episode exactly, and the call under way is still counted', async () => {
  const { end, metrics, of } = await twoAgents({ maxSeconds: 22 });
  expect(end).toBe('time-limit');
  expect(metrics).toMatchObject({ missionSeconds: 22, interruptionSeconds: 3, plannerCalls: 4, timedOut: 1 });
  expect(of('decision').at(-1)).toMatchObject({ agent: 'agent_1', cutOff: true });
});

test('latency can be fixed, seeded or modelled from tokens', async () => {
  const latencies = async (settings) => (await twoAgents(settings)).of('decision').map(({ latencyMs }) => latencyMs);
  expect(await latencies({ latency: 2 })).toEqual([2000, 2000, 2000, 2000]);
  const modelled = { latency: 'tokens', latencyBaseSeconds: 1, inputTokensPerSecond: 10, outputTokensPerSecond: 4 };
  expect(await latencies(modelled)).toEqual([2500, 2500, 2500, 2500]);
  const seeded = await latencies({ latency: 'seeded', seed: 3 });
  expect(await latencies({ latency: 'seeded', seed: 3 })).toEqual(seeded);
  expect(await latencies({ latency: 'seeded', seed: 4 })).not.toEqual(seeded);
});
