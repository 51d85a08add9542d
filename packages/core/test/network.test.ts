import { TaskGraph } from '@teamgraph/task-graph';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { computeMetrics, jobFact, waitUntil } from '../src/index.ts';
import { finish, plan, play, scripted, work, workshop } from './harness.ts';

const size = (payload) => Buffer.byteLength(JSON.stringify(payload));
const open = (key, jobs = []) => ({ op: 'open', key, spec: { goal: key, data: { jobs } } });

/** The workshop, with each robot at `xOf(its number, the step)` on a line. */
function onLine(xOf, options = {}, more = {}) {
  const task = workshop(options);
  const create = () => {
    const world = task.create();
    let now = 0;
    const step = (maxSteps) => {
      const report = world.step(maxSteps);
      now += report.steps;
      return report;
    };
    return { ...world, step, positionOf: (id) => [xOf(Number(id.slice(4)), now), 0], ...more };
  };
  return { ...task, create };
}

describe('traffic worked out on paper', () => {
  test('every kind counts once for each recipient, at the size of its JSON', async () => {
    const turn = (agent) => {
      if (agent.index === 1) return plan(agent, waitUntil('done', 'first'), finish());
      if (agent.index === 2) return [];
      if (agent.step > 0) return [];
      agent.send(agent.others, 'héllo', { interrupt: false });
      agent.notify(agent.later.at(-1));
      agent.graph().apply(open('a'));
      agent.graph().apply(open('a'));
      agent.graph().apply({ op: 'close', task: 'none' });
      agent.board().post('hi');
      return plan(agent, finish('first'));
    };
    const { metrics, events } = await play(turn, {
      robots: 3,
      waits: 'until',
      task: workshop({ jobs: ['first', 'last'] }),
    });
    // The second open changes nothing and the close is refused, so neither travels.
    expect(metrics.transmissionsByKind).toEqual({ message: 2, notification: 1, graph: 2, post: 2, progress: 1 });
    const envelope = { id: 1, from: 'agent_0', sentSeconds: 0 };
    expect(metrics.bytesByKind).toEqual({
      message: 2 * size({ ...envelope, kind: 'message', interrupts: false, text: 'héllo' }),
      notification: size({ ...envelope, kind: 'notification', interrupts: true }),
      graph: 2 * size({ call: open('a'), stamp: { author: 'agent_0', step: 0, seconds: 0 } }),
      post: 2 * size({ order: [0, 0, 1], post: { author: 'agent_0', step: 0, text: 'hi' } }),
      progress: size({ id: 3, from: 'agent_0', kind: 'progress', about: ['done', 'first'] }),
    });
    expect(metrics).toMatchObject({ messages: 4, transmissions: 8, lostTransmissions: 0 });
    expect(computeMetrics(events)).toEqual(metrics);
  });

  test('a sender’s copies queue at its rate', async () => {
    const heardAt = [];
    const bytes = size({ id: 1, from: 'agent_0', kind: 'message', interrupts: true, sentSeconds: 0, text: 'go' });
    const turn = async (agent) => {
      if (agent.index === 0) agent.send(agent.others, 'go');
      else if (await agent.hear(agent.group[0])) heardAt.push(agent.seconds);
      return plan(agent, finish());
    };
    await play(turn, { robots: 4, bytesPerSecond: bytes / 2 });
    expect(heardAt).toEqual([2, 4, 6]);
  });

  test('a message that an outage kept back is sent again on contact, and acknowledged', async () => {
    const heard = [];
    const turn = async (agent) => {
      if (agent.index === 0) agent.send(agent.others, 'go', { interrupt: false });
      else heard.push([(await agent.hear(agent.previous, { timeoutSeconds: 20 }))?.text, agent.seconds]);
      return plan(agent, finish());
    };
    const outages = [{ groups: [[0], [1]], untilSeconds: 7.5 }];
    const { metrics } = await play(turn, { outages, resendSeconds: 1 });
    expect(metrics).toMatchObject({ messages: 1, lostMessages: 0, lostTransmissions: 1 });
    expect(metrics.transmissionsByKind).toEqual({ message: 1, repair: 2 });
    expect((await play(turn, { outages })).metrics).toMatchObject({ lostMessages: 1, transmissions: 1 });
    expect(heard).toEqual([
      ['go', 7.5],
      [undefined, 20],
    ]);
  });
});

describe('reach', () => {
  const reachOf = async (options) => {
    const reached = [];
    await play((agent) => void reached.push(agent.reachable.map(({ index }) => index)), { maxSteps: 1, ...options });
    return reached;
  };

  test('robots in range relay', async () => {
    const task = onLine((robot) => [0, 10, 20, 31][robot]);
    expect(await reachOf({ task, robots: 4, radioRangeMetres: 10 })).toEqual([[1, 2], [0, 2], [0, 1], []]);
  });

  test('groups are those of a search over all pairs', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.integer({ min: -20, max: 20 }), fc.integer({ min: -20, max: 20 })), {
          minLength: 1,
          maxLength: 12,
        }),
        async (points) => {
          const task = onLine(() => 0, {}, { positionOf: (id) => points[Number(id.slice(4))] });
          const expected = points.map((_, first) => {
            const found = new Set([first]);
            for (const at of found) {
              points.forEach(
                ([x, y], other) => void (Math.hypot(x - points[at][0], y - points[at][1]) <= 9 && found.add(other)),
              );
            }
            return [...found].slice(1).sort((a, b) => a - b);
          });
          expect(await reachOf({ task, robots: points.length, radioRangeMetres: 9 })).toEqual(expected);
        },
      ),
      { seed: 20270102, numRuns: 40 },
    ));

  test('an agent is where its first working robot is', async () => {
    const task = onLine((robot) => [0, 100, 101, 102][robot], { robotsPerTeam: 2 });
    const options = { task, robots: 4, radioRangeMetres: 10 };
    expect(await reachOf(options)).toEqual([[], []]);
    expect(await reachOf({ ...options, brokenRobot: 'bot_0' })).toEqual([[1], [0]]);
  });

  test.each([
    [[[0]], [[], [2, 3], [1, 3], [1, 2]]],
    [
      [['agent_0', 3], [1]],
      [[3], [], [], [0]],
    ],
    ['halves', [[1], [0], [3], [2]]],
    ['each', [[], [], [], []]],
  ])('an outage of the groups %j', async (groups, expected) => {
    expect(await reachOf({ robots: 4, outages: [{ groups }] })).toEqual(expected);
  });

  test('links may go by distance, and a send that is too far is refused without ending the episode', async () => {
    const links = (from, to) => Math.abs(from.positionMetres[0] - to.positionMetres[0]) < 5;
    const neighbours = [];
    const turn = (agent) => {
      neighbours.push(agent.neighbours.map(({ index }) => index));
      if (agent.index === 0) agent.send(agent.others, 'hi', { interrupt: false });
      return plan(agent, finish());
    };
    const { end, of } = await play(turn, { task: onLine((robot) => 4 * robot), robots: 3, pattern: { links } });
    expect([end, neighbours]).toEqual(['completed', [[1], [0, 2], [1]]]);
    expect([of('message')[0].to, of('refusal')[0].code]).toEqual([['agent_1'], 'TOO_FAR']);
  });

  test.each([
    [
      { radioRangeMetres: 5 },
      /radioRangeMetres needs the robots' positions, but environment "toy" gives none for bot_0/,
    ],
    [{ outages: [{ groups: [[0], [7]] }] }, /unknown agent in outages "agent_7"/],
    [{ outages: [{ groups: [[0], ['agent_0']] }] }, /lists agent_0 twice/],
    [{ outages: [{ groups: 'each', fromStep: 5, untilStep: 5 }] }, /must end after it begins/],
    [{ outages: [{ groups: 'each', fromStep: 5, untilSeconds: 9 }] }, /in steps or in seconds/],
  ])('%j is refused', async (settings, cause) => {
    await expect(play(() => [], settings)).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(cause),
    });
  });

  test('whether a peer is deciding is known only from what has been heard', async () => {
    const seen = async (settings) => {
      const views = [];
      const turn = async (agent) => {
        if (agent.index === 1) return agent.step === 0 ? plan(agent, work(5)) : void (await agent.pause(9));
        await agent.pause(1);
        views.push(agent.others[0].isDeciding);
        return plan(agent, work(5));
      };
      await play(turn, { maxSteps: 6, ...settings });
      return views;
    };
    expect(await seen({})).toEqual([false, true]);
    expect(await seen({ messageLoss: 1 })).toEqual([true, false]);
  });
});

describe('robots on the radio', () => {
  // bot_1 is out of range from step 3 to step 19.
  const xOf = (robot, step) => (robot === 1 && step >= 3 && step < 20 ? 100 : 0);
  const radio = { robots: 2, robotLinks: 'radio', radioRangeMetres: 10, maxSteps: 25 };

  test('one out of reach carries on, gets no new plan, and reports when contact returns', async () => {
    const contacts = [];
    const turns = [];
    const setContact = (robot, isInContact) => contacts.push([robot, isInContact]);
    const task = onLine(xOf, { robotsPerTeam: 2, jobs: ['first', 'last'] }, { setContact });
    const turn = (agent) => {
      const { outOfContact, actions } = agent.robots[1];
      turns.push([agent.step, outOfContact, actions.length, agent.news.jobsDone.length]);
      return agent.step < 20 ? [{ robot: 'bot_1', actions: [work(5), finish('first')] }] : [];
    };
    const { of } = await play(turn, { ...radio, task });
    expect(of('job')).toMatchObject([{ job: 'first', step: 6 }]);
    expect(turns).toEqual([
      [0, undefined, 0, 0],
      [3, true, 2, 0],
      [20, undefined, 0, 1],
    ]);
    expect(of('refusal')).toMatchObject([{ code: 'OUT_OF_CONTACT', step: 3 }]);
    expect(contacts).toEqual([
      ['bot_1', false],
      ['bot_1', true],
    ]);
  });

  test('a report that an outage kept back goes with the first step after it', async () => {
    const steps = [];
    const turn = (agent) => (steps.push(agent.step) === 1 ? [{ robot: 'bot_1', actions: [work(5)] }] : []);
    const outages = [{ groups: 'each', fromSeconds: 2.5, untilSeconds: 9.5 }];
    await play(turn, { task: workshop({ robotsPerTeam: 2 }), robotLinks: 'radio', outages, maxSteps: 20 });
    expect(steps).toEqual([0, 3, 10]);
  });

  test('a plan that waited for contact does not abort the action whose end brought it back', async () => {
    const task = onLine(xOf, { robotsPerTeam: 2 });
    const turn = (agent) => (agent.step > 2 ? [] : [{ robot: 'bot_1', actions: [agent.step ? finish() : work(20)] }]);
    const options = {
      ...radio,
      task,
      messageLoss: 0.5,
      resendSeconds: 1.5,
      operatorMessages: [{ step: 2, text: 'Go' }],
    };
    const runs = await Promise.all(Array.from({ length: 12 }, (_, seed) => play(turn, { ...options, seed })));
    expect(runs.flatMap(({ stop }) => stop ?? [])).toEqual([]);
    // On some seed the first plan gets through and the second is lost.
    expect(runs.some(({ of }) => of('action')[0]?.step === 20 && !of('action')[0].error)).toBe(true);
  });

  test('the robot that carries the agent needs no radio, unless the agent is a base station', async () => {
    const turn = (agent) => plan(agent, work(2), finish());
    const options = { robots: 1, robotLinks: 'radio' };
    expect((await play(turn, options)).metrics.transmissions).toBe(0);
    const { metrics } = await play(turn, { ...options, pattern: { baseStation: () => true } });
    // A plan, a report for each action, and the agent's acknowledgement of each report.
    expect(metrics.transmissionsByKind).toEqual({ plan: 1, report: 2, repair: 2 });
  });

  test('a plan that is lost is told of, and one that is sent again runs once', async () => {
    const options = { robots: 1, robotLinks: 'radio', pattern: { baseStation: () => true }, maxSteps: 200 };
    const turn = (agent) => plan(agent, finish());
    const lost = await play(turn, { ...options, messageLoss: 1, maxSteps: 5 });
    expect([lost.of('action'), lost.of('refusal')[0].code]).toEqual([[], 'PLAN_LOST']);
    const resent = await play(turn, { ...options, messageLoss: 0.8, resendSeconds: 0.5 });
    expect([resent.end, resent.of('action').length, resent.of('plans').length]).toEqual(['completed', 1, 1]);
    expect(resent.metrics.lostTransmissions).toBeGreaterThan(0);
  });
});

test('two agents apart both hold a lease; when they meet the first keeps it and the other is told', async () => {
  const turns = [];
  const turn = async (agent) => {
    const graph = agent.graph();
    if (agent.step === 0) {
      await agent.pause(1 - agent.index);
      graph.apply({ op: 'lease', task: graph.apply(open('job', ['last'])).made[0].task, steps: 100 });
    }
    turns.push([agent.id, agent.step, graph.byKey('job').lease.holder, agent.news.overruled.at(-1)?.message]);
    return agent.step === 0 ? [{ robot: agent.robots[0].id, actions: [work(30), finish()], jobs: ['last'] }] : [];
  };
  const { metrics } = await play(turn, { outages: [{ groups: 'each', untilStep: 10 }] });
  expect(turns).toEqual([
    ['agent_1', 0, 'agent_1', undefined],
    ['agent_0', 0, 'agent_0', undefined],
    ['agent_0', 11, 'agent_1', expect.stringContaining('LEASE_HELD')],
  ]);
  // Both of the later agent's writes are overruled: the task that it opened, and its lease.
  expect(metrics).toMatchObject({ duplicatedJobs: 1, overruledWrites: 2 });
  expect((await play(turn, {})).metrics.overruledWrites).toBe(0);
});

describe('facts', () => {
  const found = jobFact('last', 'open', 0);
  const carriers = {
    message: (agent) => agent.send(agent.others, 'news', { interrupt: false }),
    post: (agent) => agent.board().post('news'),
    graph: (agent) => agent.graph().apply(open('news')),
  };

  /** Only team 0 knows of the job. */
  async function spread(carry, settings = {}) {
    const known = [[found], []];
    const task = workshop();
    const create = () => {
      const world = task.create();
      const learn = (team, facts) => (known[team].length > 0 ? [] : known[team].push(...facts) && facts);
      return { ...world, learn, observe: (team) => ({ ...world.observe(), facts: [...known[team]] }) };
    };
    const turn = async (agent) => {
      agent.graph();
      agent.board();
      for (const _ of [1, 2]) if (agent.index === 0) carry(agent);
      await agent.pause(1);
      await agent.decide();
      if (agent.index === 1) carry(agent);
      return plan(agent, finish());
    };
    const { metrics } = await play(turn, { task: { ...task, create }, knowledge: 'local', ...settings });
    return { learnt: known[1], bytes: metrics.bytes };
  }

  test.each(Object.entries(carriers))('travel once in a %s, are counted, and are lost with it', async (_, carry) => {
    const local = await spread(carry);
    const given = await spread(carry, { knowledge: 'given' });
    expect([local.learnt, given.learnt]).toEqual([[found], []]);
    expect(local.bytes - given.bytes).toBeGreaterThan(size(found));
    expect(local.bytes - given.bytes).toBeLessThan(2 * size(found));
    expect((await spread(carry, { messageLoss: 1 })).learnt).toEqual([]);
  });
});

describe('on any network', () => {
  const conditions = fc.record({
    seed: fc.nat(),
    robots: fc.integer({ min: 2, max: 5 }),
    worldStops: fc.boolean(),
    messageLoss: fc.constantFrom(0, 0.2, 0.4),
    messageDelaySeconds: fc.constantFrom(0.01, 3),
    bytesPerSecond: fc.constantFrom(undefined, 2000),
    resendSeconds: fc.constantFrom(undefined, 1),
    outages: fc.constantFrom(
      [],
      [{ groups: 'halves', fromStep: 3, untilStep: 40 }],
      [{ groups: 'each', untilStep: 50 }],
    ),
  });
  const WRITING_STEPS = 30;

  /** Agents write at random for a while, and then only read. */
  async function scribble(settings, maxSteps) {
    const views = [];
    const heard = [];
    const turn = (agent) => {
      const graph = agent.graph({ staleWrites: settings.seed % 2 ? 'fork' : 'refuse' });
      const board = agent.board();
      const { random, id, step } = agent;
      heard.push(...agent.read().map((message) => `${message.id} ${id}`));
      const task = random.pick(graph.view().tasks);
      if (step < WRITING_STEPS) {
        const update = task && { op: 'update', version: task.version.id, state: { note: `${id} ${step}` } };
        graph.apply(
          random.pick([update, update, task && { op: 'close', task: task.id }, undefined]) ??
            open(`key ${random.integer(9)}`),
        );
        board.post(`${id} ${step}`);
        agent.send(random.pick(agent.others), 'word', { interrupt: false });
      }
      views[agent.index] = { graph: graph.view({ maxTasks: 999 }), posts: [...board.posts] };
      return plan(agent, work(step < WRITING_STEPS ? 1 + random.integer(6) : 300));
    };
    return { ...(await play(turn, { ...settings, maxSteps, planner: scripted() })), views, heard };
  }

  test('replicas converge, and no write is lost in silence', () =>
    fc.assert(
      fc.asyncProperty(conditions, async (settings) => {
        const { views, heard, of } = await scribble(settings, 3000);
        for (const view of views) expect(view).toEqual(views[0]);
        expect(views[0].posts).toHaveLength(of('post').length);
        expect(new Set(heard).size).toBe(heard.length);
        if (settings.resendSeconds) expect(heard).toHaveLength(of('message').length);

        const writes = of('graph')
          .map(({ entry }) => entry)
          .filter(({ header }) => header);
        const final = TaskGraph.fromLog(writes, { replica: 'reader' }).log;
        const isTold = ({ call, stamp }) =>
          of('overruled').some(
            ({ agent, message }) =>
              agent === stamp.author && message.includes(`${call.op} by ${agent} at step ${stamp.step} `),
          );
        expect(final).toHaveLength(writes.length);
        expect(final.filter((entry) => (!entry.result.ok || entry.result.existed) && !isTold(entry))).toEqual([]);
      }),
      { seed: 20270102, numRuns: 15 },
    ));

  test('every copy of every transmission has one fate, and the metrics add them up', () =>
    fc.assert(
      fc.asyncProperty(conditions, async (settings) => {
        const { of, metrics } = await scribble(settings, 20);
        const copies = of('transmission').flatMap(({ id, to }) => to.map((recipient) => `${id} ${recipient}`));
        expect(
          of('reception')
            .map(({ id, to }) => `${id} ${to}`)
            .sort(),
        ).toEqual(copies.sort());
        expect(metrics.transmissions).toBe(copies.length);
        expect(metrics.bytes).toBe(of('transmission').reduce((sum, { to, bytes }) => sum + to.length * bytes, 0));
        expect(metrics.lostTransmissions).toBe(
          of('reception').filter(({ fate }) => ['lost', 'unreachable'].includes(fate)).length,
        );
      }),
      { seed: 20270102, numRuns: 30 },
    ));
});
