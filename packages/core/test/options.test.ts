import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { definePattern, definePlanner, defineProtocol, waitUntil } from '../src/index.ts';
import { finish, plan, play, scripted, work, workshop } from './harness.ts';

const turnSteps = ({ of }, agent = 'agent_0') =>
  of('stage')
    .filter((event) => event.agent === agent && event.causes)
    .map(({ step, causes }) => `${step} ${causes}`);

test('the notification budget buys one send to any set, is free for none, and is reset by a step', async () => {
  const sent = [];
  const { metrics } = await play(
    (agent) => {
      if (agent.index > 0) return [];
      sent.push([agent.notify([]), agent.notify(agent.others), agent.notify(agent.others)]);
      return plan(agent, agent.step === 0 ? work(1) : finish());
    },
    { robots: 3 },
  );
  expect(sent).toEqual(Array(2).fill([true, true, false]));
  expect(metrics).toMatchObject({ messages: 4, refusedNotifications: 2 });
});

test('planLength cuts a plan', async () => {
  const turn = (agent) => plan(agent, work(1), work(1), work(1));
  const cut = await play(turn, { robots: 1, planLength: 2, maxSteps: 5 });
  expect(turnSteps(cut)).toEqual(['0 start', '2 plans-ended', '4 plans-ended']);
});

test('an agent with nothing to do rests, sleeps if told to, and is woken by what its robots see', async () => {
  const shoutAt = (agent) => (agent.step === 0 ? plan(agent, work(69), { do: 'shout', team: 0 }) : []);
  const rests = await play((agent) => (agent.index === 1 ? shoutAt(agent) : []), { maxSteps: 125 });
  expect(turnSteps(rests)).toEqual(['0 start', '50 idle', '70 change', '120 idle']);
  const sleeps = await play((agent) => (agent.index === 1 ? shoutAt(agent) : agent.sleep()), { maxSteps: 125 });
  expect(turnSteps(sleeps)).toEqual(['0 start', '70 change']);
});

describe('replan', () => {
  const task = workshop({ jobs: ['a', 'b'], robotsPerTeam: 3 });
  const turn = (agent) =>
    agent.step > 0
      ? []
      : [
          { robot: 'bot_0', actions: [work(2), { do: 'fail' }, finish('a')], jobs: ['a'] },
          { robot: 'bot_1', actions: [{ do: 'wait', steps: 20 }], jobs: ['a'] },
          { robot: 'bot_2', actions: [work(30)], jobs: ['b'] },
        ];

  test('per team waits for every plan', async () => {
    expect(turnSteps(await play(turn, { task, robots: 3, maxSteps: 40 }))).toEqual(['0 start', '30 plans-ended']);
  });

  test('per job comes when a crew is done, and one’s failure ends the other’s wait', async () => {
    const played = await play(turn, { task, robots: 3, maxSteps: 40, replan: 'job' });
    expect(turnSteps(played)).toEqual(['0 start', '3 plans-ended', '30 plans-ended']);
  });
});

describe('wait_until', () => {
  const task = workshop({ jobs: ['first', 'last'] });
  const turn = (agent) => {
    if (agent.step > 0) return [];
    return agent.index === 0
      ? plan(agent, work(7), finish('first'))
      : plan(agent, waitUntil('done', 'first'), finish());
  };

  test('that another team ends is a message', async () => {
    const { metrics, of } = await play(turn, { task, waits: 'until' });
    expect(metrics).toMatchObject({ steps: 9, messages: 1 });
    expect(of('message')).toMatchObject([{ kind: 'progress', from: 'agent_0', to: ['agent_1'] }]);
  });

  test('expires if that message is lost', async () => {
    const { metrics } = await play(turn, { task, waits: 'until', messageLoss: 1, maxSteps: 60 });
    expect(metrics).toMatchObject({ lostMessages: 1, failedActions: { WAIT_EXPIRED: 1 } });
  });

  test('is refused where waits are timed', async () => {
    expect((await play(turn, { task, maxSteps: 10 })).metrics.failedActions).toEqual({ INVALID_ACTION: 1 });
  });
});

test('precheck asks again with the reasons, and charges for it', async () => {
  const task = workshop({ dryRun: ([{ actions }]) => (actions[0].do === 'fail' ? ['it would fail'] : []) });
  const planner = scripted(undefined, ({ feedback }) => ({
    plans: [{ robot: 'bot_0', actions: [feedback[0] === 'it would fail' ? finish() : { do: 'fail' }] }],
  }));
  const { metrics } = await play(async (agent) => (await agent.decide()).plans, {
    task,
    planner,
    robots: 1,
    precheck: true,
  });
  expect(metrics).toMatchObject({ plannerCalls: 2, refusedReplies: 1, missionSeconds: 3, failedActions: {} });
});

test('a question is asked at most three times', async () => {
  let answer = null;
  const planner = definePlanner({ name: 'vague', plan: () => ({ answer: { bid: 'high' } }) });
  const question = { instruction: 'Bid.', schema: z.object({ bid: z.number() }), rule: () => ({ bid: 1 }) };
  const turn = async (agent) => {
    answer = await agent.ask(question);
    return plan(agent, finish());
  };
  expect((await play(turn, { planner, robots: 1 })).metrics.plannerCalls).toBe(3);
  expect(answer).toBeUndefined();
});

test('a protocol drives a robot with no turns and no calls', async () => {
  const pace = defineProtocol({
    name: 'pace',
    description: '',
    start:
      () =>
      ({ step }) =>
        step < 30 ? work(3) : finish(),
  });
  const played = await play((agent) => agent.delegate(pace, ['bot_0']), { robots: 1 });
  expect(turnSteps(played)).toEqual(['0 start']);
  expect(played.metrics).toMatchObject({ steps: 31, plannerCalls: 0 });
});

test('a lease lasts while its holder executes, and then expires', async () => {
  const turn = (agent) => {
    if (agent.step > 0) return agent.sleep();
    const { made } = agent.graph().apply({ op: 'open', spec: { goal: 'work' } });
    agent.graph().apply({ op: 'lease', task: made[0].task, steps: 10 });
    return plan(agent, work(25));
  };
  const { of } = await play(turn, { robots: 1, maxSteps: 100 });
  const expiries = of('graph').filter(({ entry }) => entry.kind === 'expiry');
  expect(expiries.map(({ step, entry }) => [step, entry.expired.length])).toEqual([
    [10, 0],
    [20, 0],
    [30, 1],
  ]);
});

test('a nested pattern has its group’s indices, links, graph and memory', async () => {
  const seen = [];
  const inner = definePattern({
    name: 'inner',
    links: (from, to) => from.index === 0 && to.index === 1,
    memory: () => ({ turns: 0 }),
    turn(agent, { memory }) {
      seen.push([agent.id, agent.index, agent.graph().name, ++memory.turns]);
      if (memory.turns === 1) agent.send(agent.neighbours, 'go', { interrupt: false });
      return plan(agent, work(1));
    },
  });
  const turn = (agent) => agent.within(agent.index < 2 ? agent.group.slice(0, 2) : agent.group.slice(2)).run(inner);
  const { of } = await play(turn, { robots: 4, maxSteps: 2 });
  expect(of('message').map(({ from, to }) => `${from}>${to}`)).toEqual(['agent_0>agent_1', 'agent_2>agent_3']);
  expect(seen.at(-1)).toEqual(['agent_3', 1, 'tasks@agent_2,agent_3', 2]);
});

describe('faults as settings', () => {
  const busy = (agent) => plan(agent, work(10));

  test('a silent agent takes no more turns, and messages to it are lost', async () => {
    const turn = (agent) => {
      if (agent.index === 0 && agent.step === 20) agent.notify(agent.others);
      return busy(agent);
    };
    const played = await play(turn, { silentAgent: 1, silentStep: 15, maxSteps: 35 });
    expect(turnSteps(played, 'agent_1')).toEqual(['0 start', '10 plans-ended']);
    expect(played.metrics.lostMessages).toBe(1);
  });

  test('a broken robot fails at once, and its agent is told', async () => {
    const turn = (agent) => (agent.robots[0].broken ? agent.sleep() : busy(agent));
    const played = await play(turn, { brokenRobot: 'BOT_0', breakStep: 4, maxSteps: 20 });
    expect(turnSteps(played)).toEqual(['0 start', '4 failure,plans-ended']);
    expect(played.metrics.failedActions).toEqual({ BROKEN: 1 });
  });

  test('an operator’s message starts a turn and stays in the requests', async () => {
    const shown = [];
    const planner = scripted(undefined, ({ operator }) => void shown.push(operator));
    const settings = { robots: 1, planner, maxSteps: 15, operatorMessages: [{ step: 3, text: 'Hurry.' }] };
    await play((agent) => agent.decide().then(() => busy(agent)), settings);
    expect(shown).toEqual([[], ['Hurry.'], ['Hurry.']]);
  });
});

test.each([
  [{ planLenght: 3 }, 'unknown key "planLenght"; did you mean "planLength"'],
  [{ replan: 'jobs' }, 'replan: unknown value "jobs"; did you mean "job"'],
  [{ messageLoss: 2 }, 'messageLoss: expected at most 1, got 2'],
  [{ planLength: 0 }, 'planLength: expected at least 1, got 0'],
  [{ robots: 0 }, 'robots must be a whole number from 1'],
  [{ brokenRobot: 'bot_7' }, 'unknown brokenRobot "bot_7"; did you mean "bot_0"'],
  [{ teams: [['Bot', 'Bott']] }, 'did you mean "Bot"'],
  [{ teams: [['bot_0'], ['bot_0']] }, 'lists bot_0 twice'],
])('bad settings are refused: %j', async (settings, message) => {
  await expect(play(() => [], settings)).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
});

test('teams can be listed by type or by id, in any letter case', async () => {
  const teamsOf = async (teams) =>
    (await play(() => [], { teams, maxSteps: 1 })).of('start')[0].teams.map(({ robots }) => robots.map(({ id }) => id));
  expect(await teamsOf([['bot', 'Bot'], ['BOT']])).toEqual([['bot_0', 'bot_1'], ['bot_2']]);
  expect(await teamsOf([['bot_2', 'bot_0'], ['bot_1']])).toEqual([['bot_2', 'bot_0'], ['bot_1']]);
  expect(await teamsOf('Single')).toEqual([['bot_0', 'bot_1']]);
});
