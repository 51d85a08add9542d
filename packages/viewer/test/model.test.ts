import type { EventOf, Shape, TraceEvent } from '@teamgraph/core';
import { type EpisodeOptions, runEpisode } from '@teamgraph/episodes';
import { TaskGraph } from '@teamgraph/task-graph';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { actionAt } from '../src/episode/lanes.ts';
import { mistakesIn } from '../src/episode/mistakes.ts';
import { EpisodeModel } from '../src/episode/model.ts';
import { blameFor } from '../src/episode/waits.ts';

async function modelOf(options: EpisodeOptions) {
  const events: TraceEvent[] = [];
  const result = await runEpisode({ ...options, onEvent: (event) => events.push(event) });
  const model = new EpisodeModel({ ...result, type: 'header' });
  for (const event of events) model.add(event);
  return { model, events, metrics: result.metrics };
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const episodes = fc.record({
  task: fc.constantFrom('merom/hh', 'beechwood/ll'),
  pattern: fc.constantFrom('individual', 'centralized', 'chain', 'shape', 'lease'),
  robots: fc.constantFrom(6, 9),
  seed: fc.integer({ min: 1, max: 1000 }),
  worldStops: fc.boolean(),
  messageDelaySeconds: fc.constantFrom(0, 2),
  maxSteps: fc.constantFrom(40, 6000),
});

test('the lanes, the blame for each wait and the causes add up to the episode’s metrics', async () => {
  const property = fc.asyncProperty(episodes, async (options) => {
    const { model, events, metrics } = await modelOf(options);
    const spans = [...model.agents.values()].flatMap((lane) => lane.spans);
    const secondsIn = (stage: string) =>
      sum(spans.filter((span) => span.stage === stage).map((span) => model.durationOf(span))) / 1000;
    expect(secondsIn('W')).toBeCloseTo(metrics.waitingSeconds ?? 0);
    expect(secondsIn('I')).toBeCloseTo(metrics.interruptionSeconds ?? 0);
    expect(secondsIn('X')).toBeCloseTo(metrics.executingSeconds);
    const blames = spans.filter(({ stage }) => stage === 'W').flatMap((wait) => blameFor(model, wait));
    expect(sum(blames.map(({ shareMs }) => shareMs)) / 1000).toBeCloseTo(metrics.waitingSeconds ?? 0);
    if (metrics.listeningSeconds === 0) {
      for (const [agent, caused] of Object.entries(metrics.waitingCausedSeconds)) {
        expect(sum(blames.filter(({ turn }) => turn.agent === agent).map(({ shareMs }) => shareMs)) / 1000).toBeCloseTo(
          caused,
        );
      }
    }
    const { costs } = model.causes;
    expect(sum(costs.map(({ waitingMs }) => waitingMs)) / 1000).toBeCloseTo(metrics.waitingSeconds ?? 0);
    expect(sum(costs.map(({ frozenMs }) => frozenMs)) / 1000).toBeCloseTo(metrics.frozenSeconds);
    expect(events.filter(({ timeMs, step }) => model.clock.stepAt(timeMs) !== step)).toEqual([]);
    for (const { acts } of model.robots.values()) {
      expect(
        acts.filter(({ startMs, endMs }, index) => startMs > endMs || startMs < (acts[index - 1]?.endMs ?? 0)),
      ).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a scene from a checkpoint is the scene of all deltas up to then', async () => {
  const { model, events } = await modelOf({ env: 'rescue', pattern: 'orchestrator', fullTrace: true, maxSteps: 150 });
  const scene = new Map<string, Shape>();
  const deltas = events.filter(
    (event): event is EventOf<'scene'> => event.type === 'scene' && event.layer === 'belief',
  );
  expect(sum(deltas.map(({ set }) => set.length))).toBeGreaterThan(1500);
  for (const [index, { set, remove, timeMs }] of deltas.entries()) {
    for (const id of remove) scene.delete(id);
    for (const shape of set) scene.set(shape.id, shape);
    if (index % 7 === 0 && deltas[index + 1]?.timeMs !== timeMs) expect(model.scenes.belief.at(timeMs)).toEqual(scene);
  }
});

test.each(['shape', 'lease'])(
  'the task graph of %s at each moment is the one that its log rebuilds',
  async (pattern) => {
    const { model, events } = await modelOf({ task: 'merom/hh', robots: 9, pattern });
    const entries = events.filter((event) => event.type === 'graph');
    const essence = ({ id, version, lease, evidence }) => ({ id, version, lease, evidence });
    expect(entries.length).toBeGreaterThan(5);
    for (const timeMs of new Set(entries.map((entry) => entry.timeMs))) {
      const rebuilt = TaskGraph.fromLog(
        entries.filter((event) => event.timeMs <= timeMs).map(({ entry }) => entry),
      ).view({ maxTasks: 1000 });
      const { tasks } = model.graphs.get(entries[0].graph).merged.at(timeMs, 1000);
      expect(tasks.filter(({ status }) => status === 'open').map(({ task }) => essence(task))).toEqual(
        rebuilt.tasks.map(essence),
      );
      expect(tasks.filter(({ status }) => status === 'closed')).toHaveLength(rebuilt.closedTasks);
    }
  },
);

test.each(['shape', 'lease'])(
  'under %s on a lossy network, an agent’s replica is the graph of what had reached it',
  async (pattern) => {
    const { model, events, metrics } = await modelOf({
      task: 'merom/hh',
      robots: 9,
      pattern,
      messageLoss: 0.4,
      messageDelaySeconds: 2,
    });
    const writes = events.filter((event) => event.type === 'graph' && event.entry.header);
    const store = model.graphs.get(writes[0].graph);
    let disagreements = 0;
    for (const share of [0.2, 0.4, 0.6, 0.8, 1]) {
      const timeMs = model.endMs * share;
      const versionsIn = (history) =>
        history
          .at(timeMs, 1000)
          .tasks.flatMap(({ status, task }) => (status === 'open' ? task.version.id : []))
          .sort();
      for (const agent of model.agents.keys()) {
        const heard = events.flatMap((event) =>
          event.type === 'replica' && event.store === writes[0].graph && event.agent === agent && event.timeMs <= timeMs
            ? event.entries.map(String)
            : [],
        );
        const replica = new TaskGraph({ replica: 'test' });
        const has = ({ timeMs: writtenMs, entry: { header } }) =>
          writtenMs <= timeMs && (header.replica === agent || heard.includes(`${header.replica},${header.sequence}`));
        replica.receive(writes.filter(has).map(({ entry }) => entry));
        expect(versionsIn(store.heldBy(agent))).toEqual(
          replica
            .view({ maxTasks: 1000 })
            .tasks.map(({ version }) => version.id)
            .sort(),
        );
        if (String(versionsIn(store.heldBy(agent))) !== String(versionsIn(store.merged))) disagreements++;
      }
    }
    expect(disagreements).toBeGreaterThan(0);
    const traffic = model.network.trafficAt(model.endMs);
    expect(Object.fromEntries(traffic.map(([kind, { bytes }]) => [kind, bytes]))).toEqual(metrics.bytesByKind);
    expect(sum(traffic.map(([, { lost, unreachable }]) => lost + unreachable))).toBe(metrics.lostTransmissions);
  },
);

test.each(['shape', 'lease', 'centralized'])(
  'while %s is running, each action is known before it ends',
  async (pattern) => {
    const { events } = await modelOf({ task: 'merom/hh', robots: 9, pattern, mistakeRate: 0.2 });
    const model = new EpisodeModel({ type: 'header' });
    for (const event of events) {
      if (event.type === 'action') expect(actionAt(model.robots.get(event.robot), event.timeMs)).toEqual(event.action);
      model.add(event);
    }
  },
);

test('a belief is wrong where a thing is missing, gone, elsewhere or of another kind', () => {
  const sceneOf = (...shapes: [string, string, number][]) =>
    new Map(shapes.map(([id, role, x]) => [id, { id, role, kind: 'circle', x, y: 0, radius: 1 }]));
  const truth = sceneOf(
    ['right', 'item', 0],
    ['missing', 'person', 5],
    ['g1', 'person', 7],
    ['moved', 'item', 1],
    ['burning', 'hazard', 0],
  );
  const belief = sceneOf(
    ['right', 'item', 0],
    ['gone', 'person', 0],
    ['p1', 'person', 7],
    ['moved', 'item', 2],
    ['burning', 'area', 0],
  );
  expect(mistakesIn(truth, belief).map(({ actual, believed }) => (actual ?? believed).id)).toEqual([
    'missing',
    'moved',
    'burning',
    'gone',
  ]);
});
