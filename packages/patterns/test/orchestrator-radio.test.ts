import { coalitions } from '@teamgraph/coalitions';
import { type Settings, simulate } from '@teamgraph/core';
import { household } from '@teamgraph/household';
import { rulePlanner } from '@teamgraph/planners';
import { expect, test } from 'vitest';
import { calmTown, play } from '../../rescue/test/helpers.ts';
import { comuros, orchestrator, spineHt } from '../src/index.ts';

const radio = { robotLinks: 'radio' } as const;
const split = [{ groups: 'halves' as const, fromStep: 20, untilStep: 200 }];

test.each<[string, Settings]>([
  ['the field profile', { profile: 'field', latency: 'seeded' }],
  ['lost plans', { ...radio, messageLoss: 0.4 }],
  ['an outage', { ...radio, outages: split }],
  ['a short range', { ...radio, radioRangeMetres: 3 }],
])('the orchestrators finish in the household and in coalitions under %s', async (_name, settings) => {
  for (const [environment, name] of [
    [household, 'merom/hh'],
    [coalitions, 'coalitions/small'],
  ] as const) {
    const task = await environment.load(name, {});
    for (const pattern of [orchestrator, spineHt, comuros]) {
      const { end } = await simulate({ environment, task, pattern, settings, planner: rulePlanner() });
      expect([name, pattern.name, end]).toEqual([name, pattern.name, 'completed']);
    }
  }
});

test('a slip is tried again with no planner call', async () => {
  const town = calmTown({ people: { placed: [{ at: 'r0_c1', step: 0, size: 1 }] } });
  const calm = await play(town);
  const { metrics, of } = await play(town, { settings: { actionFailureRate: 0.7 } });
  expect(of('action').some(({ action, error }) => action.do === 'escort' && error)).toBe(true);
  expect(metrics).toMatchObject({ completionRate: 1, plannerCalls: calm.metrics.plannerCalls });
});

test('robots that stray out of range come back to report, so a short range costs time and not the mission', async () => {
  const people = { placed: [{ at: 'r6_c3', step: 0, size: 1 }], deadlineSteps: 2000 };
  const run = (settings: Settings) =>
    play(calmTown({ people, maxSteps: 2000 }), { settings, patternOptions: { protocols: 'none' } });
  const [perfect, short] = [await run(radio), await run({ ...radio, radioRangeMetres: 300 })];
  expect([perfect.metrics.completionRate, short.metrics.completionRate]).toEqual([1, 1]);
  expect(short.metrics.steps).toBeGreaterThan(perfect.metrics.steps);
});

test('the job of a robot that never comes back goes to another', async () => {
  const people = { placed: [{ at: 'r0_c3', step: 0, size: 1 }] };
  const town = calmTown({ map: { grid: '....', streetsKnown: true }, people, team: { aerial: 1, ground: 2 } });
  const sent = (await play(town)).of('plans').find(({ plans }) => plans.some(({ jobs }) => jobs));
  const [robot, step] = [sent?.plans[0]?.robot as string, sent?.step as number];
  const outages = [{ groups: [[robot]], fromStep: step + 1 }];
  const { of } = await play(town, { settings: { ...radio, outages, brokenRobot: robot, breakStep: step + 2 } });
  expect(of('job').map(({ job, by }) => [job, by === robot])).toEqual([['escort_p1', false]]);
});
