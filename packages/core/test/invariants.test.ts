import { TaskGraph } from '@teamgraph/task-graph';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plan, play, scripted, work } from './harness.ts';

/** A pattern that does a random mix of everything. It writes down each message that it takes. */
function erratic(taken) {
  return async (agent) => {
    const { random } = agent;
    const somebody = () => agent.others.filter(() => random.next() < 0.4);
    const graph = agent.graph({ staleWrites: 'fork' });
    for (let moves = random.integer(3); moves > 0; moves--) {
      const move = random.integer(agent.interrupted ? 3 : 7);
      if (move === 0) await agent.decide({ graph });
      if (move === 1) taken.push([agent.id, (await agent.hear(somebody(), { timeoutSeconds: random.integer(4) }))?.id]);
      if (move === 2) graph.apply({ op: 'update', version: `q${1 + random.integer(5)}`, state: { note: agent.id } });
      if (move === 3) agent.notify(somebody());
      if (move === 4) agent.send(somebody(), 'word', { interrupt: random.next() < 0.5 });
      if (move === 5) await agent.pause(random.next());
      if (move === 6) graph.apply({ op: 'open', spec: { goal: 'more' } });
    }
    await agent.decide();
    return random.next() < 0.8 ? plan(agent, work(1 + random.integer(6))) : [];
  };
}

const episodes = fc.record({
  seed: fc.nat(),
  robots: fc.integer({ min: 1, max: 5 }),
  worldStops: fc.boolean(),
  messageDelaySeconds: fc.constantFrom(0, 1.5),
  messageLoss: fc.constantFrom(0, 0.3),
  maxSeconds: fc.constantFrom(77.7, 1e4),
});

function forAllEpisodes(check) {
  const run = async (settings) => {
    const taken = [];
    const options = { ...settings, planner: scripted(), latency: 'seeded', latencyMedianSeconds: 1, maxSteps: 40 };
    const played = await play(erratic(taken), options);
    expect(played.end).toMatch(/limit/);
    await check(played, { taken, again: () => play(erratic([]), options) });
  };
  return fc.assert(fc.asyncProperty(episodes, run), { seed: 20270102, numRuns: 60 });
}

test('each agent’s stage times add up to the mission time, by legal moves', () =>
  forAllEpisodes(({ metrics, robots, of }) => {
    const totals = { R: 0, W: 0, X: 0, I: 0 };
    for (let index = 0; index < robots; index++) {
      const stages = of('stage').filter(({ agent }) => agent === `agent_${index}`);
      expect(stages.map(({ stage }) => stage).join('')).toMatch(/^R(W(X?IW|XRW)*(X?I|XR?)?)?$/);
      expect(stages[0].timeMs).toBe(0);
      stages.forEach(({ stage, timeMs }, at) => {
        totals[stage] += ((stages[at + 1]?.timeMs ?? metrics.missionSeconds * 1000) - timeMs) / 1000;
      });
    }
    expect(metrics.planningSeconds).toBeCloseTo(totals.R);
    expect(metrics.executingSeconds).toBeCloseTo(totals.X);
    expect(metrics.waitingSeconds ?? 0).toBeCloseTo(totals.W);
    expect(metrics.interruptionSeconds ?? 0).toBeCloseTo(totals.I);
    expect(totals.R + totals.W + totals.X + totals.I).toBeCloseTo(robots * metrics.missionSeconds);
  }));

test('time never runs back, and a stopped world takes no step while anybody decides', () =>
  forAllEpisodes(({ events, settings }) => {
    const deciding = new Set();
    events.slice(1).forEach((event, index) => {
      expect(event.timeMs).toBeGreaterThanOrEqual(events[index].timeMs);
      if (settings.worldStops && deciding.size > 0) expect(event.step).toBe(events[index].step);
      if (event.type === 'stage') deciding['RI'.includes(event.stage) ? 'add' : 'delete'](event.agent);
    });
  }));

test('every message is accounted for: lost, or shown once by the next request after it arrives', () =>
  forAllEpisodes(({ events, of, metrics, settings }, { taken }) => {
    const inboxes = new Map(of('start')[0].teams.map(({ agent }) => [agent, new Set()]));
    const isLost = (id, to) =>
      of('delivery').some((event) => event.id === id && event.to === to && event.fate === 'lost');
    for (const event of events) {
      if (event.type === 'message' && settings.messageDelaySeconds === 0) {
        for (const to of event.to) if (!isLost(event.id, to)) inboxes.get(to).add(event.id);
      }
      if (event.type === 'delivery' && event.fate === 'delayed') inboxes.get(event.to).add(event.id);
      if (event.type !== 'request') continue;
      expect(event.messages).toEqual([...inboxes.get(event.agent)]);
      inboxes.get(event.agent).clear();
    }
    const heard = taken.filter(([, id]) => id !== undefined).map(String);
    expect(new Set(heard).size).toBe(heard.length);
    expect(metrics.messages ?? 0).toBe(of('message').flatMap(({ to }) => to).length);
  }));

const opened = ({ call, result }) => (call.op === 'open' && result.ok ? result.made[0].task : []);

test('the same settings give the same trace, and its graph entries replay', () =>
  forAllEpisodes(async ({ events, of }, { again }) => {
    expect(JSON.stringify((await again()).events)).toBe(JSON.stringify(events));
    const entries = JSON.parse(JSON.stringify(of('graph').map(({ entry }) => entry)));
    const made = entries.flatMap(({ result }) => result.made ?? []).map(({ task }) => task);
    const { isPerfect } = of('start')[0].network;
    const graph = TaskGraph.fromLog(entries, isPerfect ? {} : { replica: 'reader' });
    const tasks = graph.view({ maxTasks: 1000 }).tasks.map(({ id }) => id);
    if (isPerfect) expect(tasks).toEqual([...new Set(made)]);
    // A write that its author saw go through may have forked since.
    else expect(tasks).toEqual(expect.arrayContaining(entries.flatMap(opened)));
  }));
