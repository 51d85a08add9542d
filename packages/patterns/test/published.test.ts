import { definePattern, definePlanner, describeRequest } from '@teamgraph/core';
import { accept, cbba, coela, dmas, hmas2, inMeeting, proposalIn, propose, roco } from '@teamgraph/patterns';
import { rulePlanner } from '@teamgraph/planners';
import { describe, expect, test } from 'vitest';
import { play } from './play.ts';

const rules = rulePlanner();
const textOf = (request) =>
  describeRequest(request)
    .map(({ text }) => text)
    .join('\n');

/** The rules, with every request kept and each outcome open to change. */
function watching(change = (outcome, _request, _count) => outcome) {
  const seen = [];
  const planner = definePlanner({
    name: 'watched',
    async plan(request, context) {
      seen.push({ agent: request.agent, step: request.step, request, text: textOf(request) });
      return change(await rules.plan(request, context), request, seen.length);
    },
  });
  return { planner, seen, atStart: () => seen.filter(({ step }) => step === 0) };
}

/** Spoils the first joint plan: arm_1 is to grasp from afar. */
function spoilingOnce() {
  let isSpoilt = false;
  return watching((outcome, { robots, wants }) => {
    if (isSpoilt || robots.length < 9 || !wants.plans) return outcome;
    isSpoilt = true;
    const plans = outcome.decision.plans.map((plan) =>
      plan.robot === 'arm_1' ? { ...plan, actions: [{ do: 'grasp', target: 'cargo_5' }] } : plan,
    );
    return { decision: { ...outcome.decision, plans } };
  });
}

const firstPlansOf = (episode, robot) =>
  episode
    .of('plans')
    .flatMap(({ plans }) => plans)
    .find((plan) => plan.robot === robot).actions;

describe('building blocks', () => {
  test('a proposal binds its reader only once it is accepted', async () => {
    const known = [];
    const pattern = definePattern({
      name: 'proposing',
      async turn(agent) {
        if (agent.index === 0)
          return void agent.send(agent.others, propose({ intents: [{ kind: 'assign', job: 'a1', agent: 'agent_1' }] }));
        const proposal = proposalIn(await agent.hear('agent_0'));
        known.push(agent.intents.length);
        accept(agent, proposal);
        known.push(agent.intents.length);
      },
    });
    await play(pattern, 'merom/hh', 6, { maxSteps: 1 });
    expect(known).toEqual([0, 1]);
  });

  test('an agent plans only for those that have sent it their view, and a view costs bytes', async () => {
    const run = async (view) => {
      let planned = [];
      const pattern = definePattern({
        name: 'joint',
        async turn(agent) {
          if (agent.index === 1) agent.send('agent_0', 'Here.', { view });
          if (agent.index > 0) return;
          await agent.hear('agent_1');
          const { plans } = await agent.decide({ planFor: agent.others });
          planned = plans.map(({ robot }) => robot).sort();
          expect(agent.dryRun(plans, agent.others)).toEqual([]);
        },
      });
      const { metrics, end } = await play(pattern, 'merom/hl', 9, { maxSteps: 1 });
      expect(end).toBe('step-limit');
      return { planned, bytes: metrics.bytes };
    };
    const [withView, without] = [await run(true), await run(false)];
    expect([withView.planned, without.planned]).toEqual([['drone_0', 'drone_1'], ['drone_0']]);
    expect(withView.bytes).toBeGreaterThan(without.bytes + 200);
  });

  test('joint validation finds two teams that go for one object', async () => {
    let problems = [];
    const plans = ['drone_0', 'drone_1'].map((robot) => ({
      robot,
      jobs: ['a1'],
      actions: [{ do: 'navigate_to', target: 'cargo_1' }],
    }));
    const turn = (agent) =>
      inMeeting(agent, { timeoutSeconds: 9 }, async ({ attendees }) => {
        problems = agent.dryRun(plans, attendees);
        return [];
      });
    await play(definePattern({ name: 'clashing', turn }), 'merom/hl', 6, { maxSteps: 1 });
    expect(problems).toEqual(['drone_0, drone_1 all begin with cargo_1, which takes fewer robots']);
  });

  test('a meeting is held without a silent agent, even if that is the chair', async () => {
    const { planner, atStart } = watching();
    const episode = await play(dmas, 'merom/hl', 9, { planner, silentAgent: 0 });
    expect(atStart().map(({ agent, request }) => [agent, request.robots.length])).toEqual([
      ['agent_1', 3],
      ['agent_2', 6],
    ]);
    expect(episode.end).toBe('completed');
  });

  test('teams: per-robot gives each robot an agent', async () => {
    const episode = await play(hmas2, 'merom/lh', 3, { teams: 'per-robot' });
    expect(episode.of('start')[0].teams.map(({ robots }) => robots.length)).toEqual([1, 1, 1]);
    expect(episode.end).toBe('completed');
  });
});

test('dmas: agents speak in turn, each sees what was said, and the dialogue goes on until one gives plans', async () => {
  const { planner, atStart } = watching(({ decision }, _request, count) => ({
    decision: { plans: count < 4 ? [] : decision.plans, message: decision.message && { text: `remark ${count}` } },
  }));
  const episode = await play(dmas, 'merom/hl', 9, { planner, maxSteps: 1 });
  expect(atStart().map(({ agent }) => agent)).toEqual(['agent_0', 'agent_1', 'agent_2', 'agent_0']);
  expect(atStart()[3].text).toContain('agent_0: remark 1\nagent_1: remark 2\nagent_2: remark 3');
  expect(episode.of('plans').map(({ agent }) => agent)).toEqual(['agent_0', 'agent_1', 'agent_2']);
});

describe('hmas-2', () => {
  test('a local agent objects, and the centre revises before anything is done', async () => {
    const { planner, atStart } = spoilingOnce();
    const episode = await play(hmas2, 'merom/hh', 9, { planner, maxSteps: 1 });
    const proposals = atStart().filter(({ request }) => request.wants.plans);
    expect(proposals.map(({ agent }) => agent)).toEqual(['agent_0', 'agent_0']);
    expect(proposals[1].text).toMatch(/arm_1, action 1, grasp\(cargo_5\): TOO_FAR/);
    expect(firstPlansOf(episode, 'arm_1')[0].do).toBe('navigate_to');
  });

  test('with checking off, the slip is carried out', async () => {
    const { planner } = spoilingOnce();
    const { metrics } = await play(hmas2, 'merom/hh', 9, { planner, maxSteps: 1, patternOptions: { check: false } });
    expect(metrics.failedActions).toEqual({ TOO_FAR: 1 });
  });
});

test('roco: the reasons for a refusal start a new dialogue', async () => {
  const { planner, atStart } = spoilingOnce();
  const episode = await play(roco, 'merom/hh', 9, { planner, maxSteps: 1 });
  expect(atStart().map(({ text }) => text.includes('The plan was refused. arm_1'))).toEqual([
    false,
    false,
    false,
    true,
    true,
    true,
  ]);
  expect(firstPlansOf(episode, 'arm_1')[0].do).toBe('navigate_to');
});

test('coela: a draft is sent only if the agent chooses to', async () => {
  const run = async (send) => {
    const { planner } = watching((outcome, { question }) => (question ? { answer: { send } } : outcome));
    return (await play(coela, 'merom/hl', 9, { planner, maxSteps: 1 })).metrics;
  };
  expect(await run(true)).toMatchObject({ plannerCalls: 9, messages: 6, interruptionSeconds: 0 });
  expect(await run(false)).toMatchObject({ plannerCalls: 9, messages: 0 });
});

test.each([{}, { messageDelaySeconds: 0.5 }])(
  'cbba: with %j, the bundles come to cover every job once',
  async (settings) => {
    const { planner, atStart } = watching();
    await play(cbba, 'merom/hl', 9, { planner, maxSteps: 1, ...settings });
    const bundles = new Map(atStart().map(({ agent, request }) => [agent, request.focus]));
    expect(bundles.size).toBe(3);
    expect([...bundles.values()].flat().sort().join(' ')).toBe('a1 a2 b1 b2 c1 c2 d1 d2 e1 e2');
  },
);
