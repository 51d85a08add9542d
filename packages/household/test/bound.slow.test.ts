import { scheduler } from '@teamgraph/patterns';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { household } from '../src/index.ts';
import { EIGHT, open, play, TEAM } from './harness.ts';
import { completedMetrics, conditions, tasks } from './random-episodes.ts';

test.each([
  ['builtIn', 200],
  ['generated', 200],
  ['small', 600],
])(
  'no completed episode of a %s task takes fewer steps than the bound',
  async (kind, numRuns) => {
    const ratios = [];
    await fc.assert(
      fc.asyncProperty(tasks[kind], conditions, async (task, options) => {
        const metrics = await completedMetrics(task, options);
        if (!metrics) return;
        expect(metrics.boundSteps).toBeLessThanOrEqual(metrics.steps);
        ratios.push(metrics.boundSteps / metrics.steps);
      }),
      { seed: 17, numRuns: Number(process.env.RUNS ?? numRuns) },
    );
    expect(ratios.length).toBeGreaterThan(numRuns / 2);
    expect(Math.max(...ratios)).toBeGreaterThan(0.95);
  },
  200_000,
);

test("the bound averages three quarters of scheduler's steps on the eight tasks", async () => {
  let sum = 0;
  for (const task of EIGHT) {
    for (const robots of [3, 9, 15]) {
      const { metrics } = await play(task, { pattern: scheduler, robots });
      sum += metrics.boundSteps / metrics.steps;
    }
  }
  expect(sum / (3 * EIGHT.length)).toBeGreaterThan(0.75);
});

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
