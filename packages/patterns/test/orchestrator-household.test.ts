import { simulate, type TraceEvent } from '@teamgraph/core';
import { household } from '@teamgraph/household';
import { rulePlanner } from '@teamgraph/planners';
import { expect, test } from 'vitest';
import { comuros, orchestrator, orchestratorBelief, spineHt } from '../src/index.ts';

async function play(name: string, robots: number, pattern = orchestrator, mistakeRate = 0) {
  const events: TraceEvent[] = [];
  const task = await household.load(name, household.options?.parse({}));
  const planner = rulePlanner({ mistakeRate });
  const result = await simulate({
    environment: household,
    task,
    robots,
    pattern,
    planner,
    onEvent: (event) => events.push(event),
  });
  return { ...result, events };
}

const paperTasks = ['merom', 'beechwood'].flatMap((house) =>
  ['ll', 'lh', 'hl', 'hh'].map((kind) => `${house}/${kind}`),
);

test.each(paperTasks)('the orchestrator completes %s in a few calls', async (name) => {
  for (const robots of [3, 9, 15]) {
    const { end, metrics } = await play(name, robots);
    expect(end).toBe('completed');
    expect(metrics.plannerCalls).toBeLessThan(10);
  }
});

test.each([spineHt, comuros, orchestratorBelief])('$name crews a heavy object with two robots', async (pattern) => {
  const { end, events } = await play('merom/hh', 9, pattern);
  expect(end).toBe('completed');
  const [first] = events.filter((event) => event.type === 'plans');
  const jobs = first?.plans.flatMap((plan) => plan.jobs ?? []) ?? [];
  expect(new Set(jobs).size).toBeLessThan(jobs.length);
});

test('forgotten and mistyped subtasks are made up for', async () => {
  const { end, metrics } = await play('merom/hh', 9, orchestrator, 0.4);
  expect(end).toBe('completed');
  expect(metrics.refusedReplies).toBeGreaterThan(0);
});
