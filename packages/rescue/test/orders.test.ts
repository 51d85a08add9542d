import { createRandom, definePlanner, describeRequest, type Request } from '@teamgraph/core';
import { type OrchestratorAnswer, orchestrator, orchestratorBelief } from '@teamgraph/patterns';
import { describe, expect, test } from 'vitest';
import { type RescueObservation, rescue } from '../src/index.ts';
import { calmTown, drive, play, write } from './helpers.ts';

type Amend = (answer: OrchestratorAnswer, request: Request) => Partial<OrchestratorAnswer>;

/** The rule's answer, with what a reader of the mission would add. */
const reader = (amend: Amend) =>
  definePlanner({
    name: 'reader',
    plan(request) {
      const answer = request.question?.rule(request, createRandom(1, 'reader')) as OrchestratorAnswer;
      return { answer: { ...answer, ...amend(answer, request) } };
    },
  });

/** Holds the robots at the safe zone, and sends back those that are away. */
const reserve = (answer: OrchestratorAnswer, { observation }: Request, hold: string[]) => ({
  hold,
  delegations: answer.delegations.map((it) => ({ ...it, robots: it.robots.filter((id) => !hold.includes(id)) })),
  subtasks: [
    ...answer.subtasks,
    ...hold
      .filter((id) => observation.robot(id)?.place !== 'r0_c0')
      .slice(0, 1)
      .map((by) => ({ id: 'home', task: 'go_to(r0_c0)', after: [], by })),
  ],
});

const obedient: Record<string, Amend> = {
  'downtown-keep-out': () => ({ avoid: ['r0_c5:r4_c9'] }),
  'downtown-reserve': (answer, request) => reserve(answer, request, ['ground_0']),
  'downtown-watch': ({ delegations, subtasks }) => ({
    delegations: delegations.map((delegation) => ({ ...delegation, area: 'r5_c0:r9_c9' })),
    subtasks: subtasks.map((subtask) => ({ ...subtask, by: 'ground' })),
  }),
  'downtown-priority': ({ subtasks }, { observation }) => ({
    subtasks: subtasks.map((subtask) => {
      const report = (observation as RescueObservation).map.reports.get(subtask.task.replace('escort_', ''));
      return { ...subtask, priority: /r[5-9]_c[5-9]/.test(report?.region.id ?? '') ? 1 : 0 };
    }),
  }),
  'downtown-new-orders': (answer, request) =>
    request.operator.length < 2
      ? { avoid: request.operator.length === 1 ? ['r5_c0:r9_c4'] : [] }
      : { avoid: [], ...reserve(answer, request, ['ground_0', 'ground_1']) },
};

test.each(Object.keys(obedient))(
  '%s is kept by an answer that follows its words, and broken by the rule',
  async (task) => {
    for (const seed of [1, 2]) {
      const { metrics } = await play(task, { seed, planner: reader(obedient[task] as Amend) });
      expect(metrics).toMatchObject({ violations: 0, refusedReplies: 0 });
      expect(metrics.completionRate).toBeGreaterThan(0.2);
      expect((await play(task, { seed })).metrics.violations).toBeGreaterThan(0);
    }
    expect((await rescue.load(task, {})).needsLanguage).toBe(true);
  },
);

test.each(['downtown-keep-out', 'downtown-watch'])('belief patrol keeps to %s too', async (task) => {
  const amend: Amend = (answer, request) => {
    const drones = answer.delegations.map((it) => ({
      ...it,
      robots: it.robots.filter((id) => id.startsWith('aerial')),
    }));
    return obedient[task]?.({ ...answer, delegations: drones }, request) ?? {};
  };
  const { metrics } = await play(task, { pattern: orchestratorBelief, planner: reader(amend) });
  expect(metrics.violations).toBe(0);
  expect(metrics.completionRate).toBeGreaterThan(0.5);
});

test('a planner sees the words and the compass, and never the checks', async () => {
  let shown = '';
  const planner = reader((_answer, request) => {
    shown = JSON.stringify([request.briefing, describeRequest(request)]);
    return {};
  });
  await play('downtown-keep-out', { planner, pattern: orchestrator, settings: { maxSteps: 1 } });
  expect(shown).toMatch(/north-eastern quarter.*Rows run from north to south/);
  expect(shown).not.toContain('r4_c9');
});

test('with no checks, violations do not apply', async () => {
  expect((await play('downtown', { settings: { maxSteps: 5 } })).metrics.violations).toBeNull();
});

describe('a keep-out', () => {
  const keepOut = (corner: string, opposite: string) => ({ do: 'keep_out', corner, opposite });
  const goTo = (region: string) => ({ do: 'go_to', region });

  test('is flown and driven round, costed so, and can be lifted', async () => {
    const { act, see } = await drive(calmTown());
    for (const [robot, steps] of [
      ['air', 5],
      ['g1', 27],
    ] as const) {
      await act(robot, keepOut('r0_c1', 'r0_c2'));
      expect(see().places.travelSteps(robot, 'r0_c0', 'r0_c3')).toBe(steps);
      expect(await act(robot, goTo('r0_c3'))).toEqual({ steps });
      expect(await act(robot, goTo('r0_c2'))).toMatchObject({ error: 'NO_ROUTE' });
      await act(robot, { do: 'lift_keep_outs' });
      expect((await act(robot, goTo('r0_c2'))).error).toBeUndefined();
    }
  });

  test('is left at once by a robot inside it, which keeps its group', async () => {
    const { world, act, step, see } = await drive(
      calmTown({ people: { placed: [{ at: 'r0_c6', step: 1, size: 1 }] } }),
    );
    await act('air', goTo('r0_c6'));
    world.start('air', { do: 'escort', report: 'p1' });
    await step(2);
    world.abort('air');
    await act('air', keepOut('r0_c5', 'r5_c9'));
    expect(see().robot('air')).toMatchObject({ place: 'r0_c4', holding: ['p1'] });
  });
});

test.each([
  ['{ rule: keep-out, area: [r0_c0, r2_c2] }', /checks\[0\].area: the robots start inside it/],
  ['{ rule: priority, area: [r0_c0, r2_c22] }', /:2:\d+: checks\[0\].area\[1\]: unknown region/],
  ['{ rule: reserve, count: 1, fromStep: 9, untilStep: 2 }', /untilStep: before fromStep/],
  ['{ rule: keepout }', /keep-out/],
])('refuses the check %s', async (check, message) => {
  await expect(rescue.load(write(`extends: downtown\nchecks: [${check}]`), {})).rejects.toThrow(message);
});
