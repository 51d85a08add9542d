import { type Decision, definePlanner, type Request } from '@teamgraph/core';
import { expect, test } from 'vitest';
import { Prompter, rulePlanner } from '../src/index.ts';
import { type Case, play } from './support/episodes.ts';

const LIGHT = { task: 'merom/hl', pattern: 'individual', robots: 3, planLevel: 'jobs' } satisfies Case;

/** The plans that the loop makes of one decision. */
async function plansOf(decision: Decision, changes: Partial<Case> = {}) {
  const planner = definePlanner({ name: 'fixed', plan: () => ({ decision }) });
  const { events, metrics } = await play({ ...LIGHT, maxCallsPerAgent: 1, ...changes }, planner);
  const plans = events.find((event) => event.type === 'plans')?.plans ?? [];
  return { jobs: Object.fromEntries(plans.map(({ robot, jobs }) => [robot, jobs])), plans, metrics };
}

const byDrone = (...jobs: string[]) => ({ jobs: jobs.map((job) => ({ job, crew: ['drone_0'] })) });

test('the draft writes all the actions of the jobs named, however many they are', async () => {
  const { plans, metrics } = await plansOf(byDrone('a1', 'b1', 'c1'));
  expect(plans[0]?.actions.length).toBeGreaterThan(6);
  expect([metrics.completionRate, metrics.failedActions]).toEqual([0.3, {}]);
});

test.each([
  ['predecessors first', ['a2', 'a1'], ['a1', 'a2']],
  ['with a predecessor that nobody has', ['b2'], ['b1', 'b2']],
  ['once', ['a1', 'a1'], ['a1']],
  ['without those that do not exist', ['z9', 'a1'], ['a1']],
])('jobs are laid %s', async (_, named, laid) => {
  expect((await plansOf(byDrone(...named))).jobs).toEqual({ drone_0: laid });
});

test('planLength counts jobs', async () => {
  expect((await plansOf(byDrone('a1', 'b1', 'c1'), { planLength: 2 })).jobs).toEqual({ drone_0: ['a1', 'b1'] });
});

test('a crew waits for a predecessor in another crew’s hands only if it can', async () => {
  const jobs = [
    { job: 'a1', crew: ['drone_0'] },
    { job: 'a2', crew: ['drone_1'] },
  ];
  const both = { robots: 6, teams: 'single' } as const;
  expect((await plansOf({ jobs }, both)).jobs).toEqual({ drone_0: ['a1'] });
  expect((await plansOf({ jobs }, { ...both, waits: 'until' })).metrics.completionRate).toBe(0.2);
});

test('a standing order goes before the jobs of every robot', async () => {
  const keepOut = { do: 'keep_out', corner: 'r0_c5', opposite: 'r4_c9' };
  const { plans } = await plansOf({ jobs: [], standingOrders: [keepOut] }, { task: 'downtown', robots: undefined });
  expect(plans.map(({ actions }) => actions)).toEqual(Array(3).fill([keepOut]));
});

test('a prompt at the level of jobs offers crews, and names no action', async () => {
  const texts: string[] = [];
  const keep = (request: Request) => texts.push(JSON.stringify(new Prompter().prompt(request)));
  await play({ ...LIGHT, task: 'merom/hh', maxCalls: 1 }, rulePlanner(), keep);
  expect(texts[0]).toContain('e1|e2, arm_0, jackal_0)');
  expect(texts[0]).not.toMatch(/navigate_to|grasp|do\([^)]*drone_0/);
});
