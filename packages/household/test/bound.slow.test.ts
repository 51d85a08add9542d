import { builtInPatterns, scheduler } from '@teamgraph/patterns';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { defineHouseholdTask, generateTask, household } from '../src/index.ts';
import { open, play, TEAM } from './harness.ts';

const generated = fc
  .record({
    routes: fc.integer({ min: 1, max: 5 }),
    layers: fc.integer({ min: 1, max: 4 }),
    heavyShare: fc.constantFrom(0, 0.5, 1),
    arrivals: fc.constantFrom(0, 0.5),
    hidden: fc.constantFrom(0, 0.5),
    seed: fc.nat(1000),
  })
  .map(({ routes, layers, heavyShare, ...rest }) => {
    const nodes = routes * layers;
    const C = (1 + Math.round(heavyShare * nodes) / nodes) / 3;
    return generateTask({ nodes, P: routes, C, robots: 15, ...rest });
  });

const episode = fc.record({
  task: fc.oneof(fc.constantFrom(...household.tasks), generated),
  pattern: fc.constantFrom(...Object.keys(builtInPatterns)),
  robots: fc.constantFrom(3, 6, 9, 15),
  seed: fc.nat(1000),
  settings: fc.record(
    {
      teams: fc.constantFrom('by-type', 'single'),
      knowledge: fc.constant('local'),
      varyLayout: fc.constant(true),
      robotMetresPerSecond: fc.constantFrom(0.5, 4),
      handActionSeconds: fc.constant(2),
      brokenRobot: fc.constant('random'),
      breakStep: fc.nat(100),
    },
    { requiredKeys: [] },
  ),
});

test('no completed episode takes fewer steps than the bound', async () => {
  const ratios = [];
  await fc.assert(
    fc.asyncProperty(episode, async ({ task, pattern, ...options }) => {
      const loaded = typeof task === 'string' ? task : defineHouseholdTask(task);
      const { end, metrics } = await play(loaded, { pattern: builtInPatterns[pattern], ...options });
      if (end !== 'completed') return;
      expect(metrics.boundSteps).toBeLessThanOrEqual(metrics.steps);
      ratios.push(metrics.boundSteps / metrics.steps);
    }),
    { seed: 17, numRuns: Number(process.env.RUNS ?? 400) },
  );
  expect(ratios.length).toBeGreaterThan(200);
  expect(Math.max(...ratios)).toBeGreaterThan(0.9);
}, 200_000);

/** Five drones take a route's carries in turn. Each waits beforehand on the side of the support that faces the next. */
function relaySteps(task) {
  const { world } = open(task, { layout: Array(5).fill(TEAM) });
  const jobs = world.observe(0).jobs.map(({ id, goal }) => ({ id, support: goal.match(/(\w+)\)/)[1] }));
  const plans = new Map(Array.from({ length: 5 }, (_, drone) => [`drone_${drone}`, []]));
  for (const [index, { support }] of jobs.entries()) {
    const earlier = jobs[index - 1];
    const ahead = index < 2 ? [] : [{ do: 'navigate_to', target: support }];
    plans
      .get(`drone_${index % 5}`)
      .push(
        ...ahead,
        { do: 'navigate_to', target: earlier?.support ?? 'cargo_1' },
        { do: 'grasp', target: 'cargo_1', after: earlier?.id },
        { do: 'navigate_to', target: support },
        { do: 'place_on_top', target: support },
      );
  }
  const busy = new Set();
  let steps = 0;
  while (!world.progress().finished) {
    for (const [robot, plan] of plans) {
      if (busy.has(robot) || plan.length === 0 || world.observe(0).job(plan[0].after)) continue;
      world.start(robot, plan.shift());
      busy.add(robot);
    }
    const report = world.step(1000);
    expect(report.ended.map(({ error }) => error)).toEqual(report.ended.map(() => undefined));
    expect(report.ended).not.toEqual([]);
    for (const { robot } of report.ended) busy.delete(robot);
    steps += report.steps;
  }
  return steps;
}

test('robots that wait in advance are quicker than one crew, but not than the bound', async () => {
  const task = await household.load('beechwood/ll', {});
  const { metrics } = await play(task, { pattern: scheduler, robots: 15 });
  const steps = relaySteps(task);
  expect(steps).toBeLessThan(0.9 * (await play(task, { pattern: scheduler, robots: 3 })).metrics.steps);
  expect(steps).toBeGreaterThanOrEqual(metrics.boundSteps);
});
