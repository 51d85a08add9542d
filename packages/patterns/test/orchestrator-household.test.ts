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

test('a turn asks the world about the ready subtasks alone, however long the task', async () => {
  const lookUpsPerNode = async (nodes: number) => {
    const task = await household.load(`generated:nodes=${nodes},P=4,C=0.5,joins=0.2`, household.options?.parse({}));
    let lookUps = 0;
    const create: typeof task.create = async (context) => {
      const world = await task.create(context);
      const observe = world.observe.bind(world);
      world.observe = (team) => {
        const observation = observe(team);
        const job = observation.job.bind(observation);
        return Object.assign(observation, { job: (id: string) => (++lookUps ? job(id) : undefined) });
      };
      return world;
    };
    const episode = { environment: household, task: { ...task, create }, pattern: orchestrator };
    expect((await simulate({ ...episode, planner: rulePlanner() })).end).toBe('completed');
    return lookUps / nodes;
  };
  expect(await lookUpsPerNode(400)).toBeLessThan(2 * (await lookUpsPerNode(40)));
});
