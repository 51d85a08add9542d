import { EventEmitter, once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { createRandom, definePlanner, requestData } from '../src/index.ts';
import { nextStage } from '../src/loop/agents/stage-machine.ts';
import { finish, plan, play, scripted, work, workshop } from './harness.ts';

/** The workshop, observed through getters that read its present state, as a user's world may be. */
function liveWorkshop({ offersSnapshots = false, dryRun = undefined } = {}) {
  const task = workshop({ jobs: ['first', 'second', 'last'] });
  const create = () => {
    const world = task.create();
    const ids = () => world.observe().jobs.map(({ id }) => id);
    const viewOf = (read) => ({
      get jobs() {
        return read().map((id) => ({ id, goal: id, roles: [], uses: [], after: [] }));
      },
      job: (id) => viewOf(read).jobs.find((job) => job.id === id),
      robot: (id) => ({ id, place: `${read().length} left` }),
      describe: () => [{ title: 'Left', text: read().join() }],
      choices: read,
      dryRun: dryRun && (() => dryRun(read())),
      ownMember: () => 'kept',
    });
    const snapshot = () => {
      const now = ids();
      return viewOf(() => now);
    };
    return { ...world, observe: () => Object.assign(viewOf(ids), offersSnapshots && { snapshot }) };
  };
  return { ...task, create };
}

/** Agent 0 thinks while agent 1 finishes the jobs. */
const thinkWhileOtherWorks = async (agent) =>
  agent.index === 0 ? (await agent.decide()).plans : plan(agent, finish('first'), finish('second'), work(40), finish());

describe('a request is a snapshot', () => {
  test.each([false, true])('that keeps its facts (the world offers snapshots: %s)', async (offersSnapshots) => {
    const kept = [];
    const planner = scripted(
      () => 10,
      (request) => void kept.push([request, JSON.stringify(request)]),
    );
    await play(thinkWhileOtherWorks, { task: liveWorkshop({ offersSnapshots }), planner, worldStops: false });
    const [request, json] = kept[0];
    expect(JSON.stringify(request)).toBe(json);
    expect(JSON.parse(json)).toEqual(requestData(request));
    expect(JSON.parse(json)).toMatchObject({
      format: 1,
      agent: 'agent_0',
      observation: { sections: [{ text: 'first,second,last' }] },
    });
    expect(JSON.parse(JSON.stringify(request.observation)).jobs).toHaveLength(3);
    const { observation } = request;
    expect([observation.job('first').id, observation.robot('bot_0').place]).toEqual(['first', '3 left']);
    expect([observation.choices('bot_0', 'finish', 'job').length, observation.ownMember()]).toEqual([3, 'kept']);
  });

  test.each([
    [true, false, [0, 3]],
    [true, true, [0, 3]],
    [false, false, [10, 1]],
  ])(
    'whose retry answers for one moment (snapshots: %s, read at once: %s)',
    async (offersSnapshots, readsAtOnce, second) => {
      const seen = [];
      const task = liveWorkshop({ offersSnapshots, dryRun: (left) => [`${left.length}`] });
      const decide = ({ step, observation }) => {
        seen.push([step, observation.jobs.length]);
        return { plans: [] };
      };
      const planner = { ...scripted(() => 10, decide), readsAtOnce };
      const { of } = await play(thinkWhileOtherWorks, { task, planner, worldStops: false, precheck: true });
      expect(seen.slice(0, 2)).toEqual([[0, 3], second]);
      expect(of('decision')[1].problems).toEqual([`${second[1]}`]);
    },
  );
});

describe('the clock runs ahead of replies', () => {
  /** Agents begin their calls at different times, and tell each other what they decided. */
  const staggered = async (agent) => {
    await agent.pause(agent.random.integer(30) / 10);
    const { plans, message } = await agent.decide({ message: 'Say something.', graph: agent.graph() });
    agent.send(agent.later, message, { interrupt: agent.step < 5 });
    return plans;
  };

  function answer(request, { random }) {
    const { robots, observation, messages, step } = request;
    const job = observation.jobs[0]?.id ?? 'last';
    const decision = {
      plans: [{ robot: robots[0].id, actions: [work(1 + random.integer(9)), finish(job)] }],
      message: { text: `${step} ${messages.length} ${observation.describe()[0].text}` },
      graphCalls: [{ op: 'open', spec: { goal: `${request.graph.tasks.length}` } }],
    };
    const calls = Array.from({ length: 1 + random.integer(2) }, () => ({
      inputTokens: 99,
      outputTokens: random.integer(200),
    }));
    return { decision, calls };
  }

  test('with a modelled latency the trace is that of calls made one by one, in whatever order replies come', async () => {
    let overlaps = 0;
    const settings = fc.record({
      seed: fc.nat(),
      robots: fc.integer({ min: 2, max: 5 }),
      latency: fc.constantFrom('seeded', 'tokens', 2.5, 0),
      worldStops: fc.boolean(),
      maxCalls: fc.constantFrom(undefined, 40),
      maxTokens: fc.constantFrom(undefined, 12_000),
      messageDelaySeconds: fc.constantFrom(0, 0.4),
    });
    const property = fc.asyncProperty(settings, fc.boolean(), fc.nat(), async (given, offersSnapshots, orderSeed) => {
      const options = { ...given, task: liveWorkshop({ offersSnapshots }) };
      const order = createRandom(orderSeed, 'replies');
      const underWay = new Set();
      const late = async (request, context) => {
        if ([...underWay].some(({ seconds }) => seconds !== request.seconds)) overlaps++;
        underWay.add(request);
        for (let ticks = order.integer(6); ticks > 0; ticks--) await setImmediate();
        underWay.delete(request);
        return answer(request, context);
      };
      const oneByOne = await play(staggered, { ...options, planner: definePlanner({ name: 'p', plan: answer }) });
      const overlapping = await play(staggered, { ...options, planner: definePlanner({ name: 'p', plan: late }) });
      expect(overlapping.events).toEqual(oneByOne.events);
    });
    await fc.assert(property, { seed: 20270102, numRuns: 60 });
    expect(overlaps).toBeGreaterThan(30);
  });

  /** Agent 0's one call returns only once agent 1 has begun its second, and says `slowSeconds` have passed meanwhile. */
  async function measured(slowSeconds, reportedSeconds, settings = {}) {
    const gate = new EventEmitter();
    const outcome = (measuredSeconds) => ({
      decision: {},
      calls: [{ inputTokens: 1, outputTokens: 1, measuredSeconds }],
    });
    const planner = definePlanner({
      name: 'remote',
      timeoutSeconds: settings.maxCalls < 9 ? 0.05 : 60,
      async plan({ agent }, { requestIndex, reportElapsed }) {
        reportElapsed(() => (agent === 'agent_0' ? slowSeconds : 0));
        if (agent === 'agent_0') await once(gate, 'open');
        else if (requestIndex === 1) gate.emit('open');
        return outcome(agent === 'agent_0' ? reportedSeconds : 1);
      },
    });
    const turn = async (agent) => {
      for (let call = 0; call <= agent.index; call++) await agent.decide();
      return plan(agent, finish());
    };
    return play(turn, { planner, ...settings });
  }

  test('by the real time that a measured call has taken so far', async () => {
    const { of } = await measured(1.5, 3);
    expect(of('decision').map(({ agent, timeMs }) => `${agent} ${timeMs}`)).toEqual([
      'agent_1 1000',
      'agent_1 2000',
      'agent_0 3000',
    ]);
  });

  test('and never back, if that time went on an attempt that failed', async () => {
    const [, slow] = (await measured(1.5, 0.2)).of('decision');
    expect(slow).toMatchObject({
      agent: 'agent_0',
      timeMs: 1001,
      outcome: { calls: [{ measuredSeconds: expect.closeTo(1.001) }] },
    });
  });

  test('but not near a limit, which must count every reply', async () => {
    expect((await measured(1.5, 3, { maxCalls: 99 })).end).toBe('completed');
    expect((await measured(1.5, 3, { maxCalls: 5 })).stop.message).toContain('did not return');
  });

  test('episodes that share a thread keep their own traces, and only the one that strays is blamed', async () => {
    const planner = definePlanner({ name: 'p', plan: (request, context) => setImmediate(answer(request, context)) });
    const run = (seed) => play(staggered, { seed, robots: 3, planner, latency: 'seeded', task: liveWorkshop() });
    const alone = [await run(1), await run(2)];
    const [first, strayed, second] = await Promise.all([run(1), play(() => setImmediate()), run(2)]);
    expect([first.events, second.events]).toEqual(alone.map(({ events }) => events));
    expect([first.end, strayed.stop.code]).toEqual(['completed', 'FOREIGN_AWAIT']);
  });
});

test('an event that the stage machine does not allow throws', () => {
  expect(nextStage('X', 'interrupted')).toBe('I');
  expect(() => nextStage('R', 'released')).toThrow('stage R cannot take the event "released"');
});

test('data that holds itself is refused as a bad message', async () => {
  const data = { self: null };
  data.self = data;
  const { stop } = await play((agent) => agent.send(agent.others, { data }));
  expect(stop).toMatchObject({ code: 'BAD_MESSAGE', message: expect.stringMatching(/plain JSON.*circular/) });
});

test.each(['rule', 'check'])('an error in a question’s %s is the pattern’s', async (member) => {
  const planner = definePlanner({ name: 'rules', plan: (request) => ({ answer: request.question.rule(request) }) });
  const question = { instruction: '', schema: z.object({}), rule: () => ({}), [member]: () => JSON.parse('{') };
  const { stop } = await play((agent) => agent.ask(question), { planner });
  expect(stop).toMatchObject({ plugin: 'pattern "tested"', agents: ['agent_0'] });
});

test('a profile comes before the pattern’s defaults and after the user’s settings', async () => {
  const pattern = { loop: { planLength: 2, notifyBudget: 3 } };
  const { settings } = await play((agent) => plan(agent, finish()), { pattern, profile: 'field', messageLoss: 0 });
  expect(settings).toMatchObject({ planLength: 'unlimited', notifyBudget: 3, messageLoss: 0, worldStops: false });
});
