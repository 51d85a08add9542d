import { setImmediate } from 'node:timers/promises';
import { definePlanner, replayPlanner, rulePlanner, runEpisode } from 'teamgraph';
import { expect, test } from 'vitest';

test.each([
  { latency: 'seeded', worldStops: true },
  { latency: 'seeded', worldStops: false },
  { latency: 3, worldStops: false },
])('a call that fails after the clock has run ahead of it replays: %j', async (settings) => {
  const rules = rulePlanner();
  const failing = definePlanner({
    name: 'failing',
    async plan(request, context) {
      await setImmediate();
      if (request.agent === 'agent_1' && context.requestIndex === 1) throw new Error('down');
      return rules.plan(request, context);
    },
  });
  const play = async (planner, seed) => {
    const events = [];
    await runEpisode({ pattern: 'shape', robots: 9, seed, planner, settings, onEvent: (event) => events.push(event) });
    return events;
  };
  let aheadMs = 0;
  for (const seed of [1, 2, 3]) {
    const events = await play(failing, seed);
    const failed = events.filter(({ type, agent }) => type === 'request' && agent === 'agent_1')[1];
    aheadMs += events.at(-1).timeMs - failed.timeMs;
    expect(await play(replayPlanner(events), seed)).toEqual(events);
  }
  expect(aheadMs).toBeGreaterThan(0);
});
