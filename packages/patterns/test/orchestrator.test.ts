import { definePlanner, defineProtocol, describeRequest, formatAction, type Request } from '@teamgraph/core';
import { rulePlanner, withTokenCounts } from '@teamgraph/planners';
import { describe, expect, test } from 'vitest';
import { calmTown, play } from '../../rescue/test/helpers.ts';
import { comuros, defineOrchestrator, type OrchestratorAnswer, type orchestrator, spineHt } from '../src/index.ts';

type Played = Awaited<ReturnType<typeof play>>;

/** Gives these answers in turn, then empty ones, and keeps what it was shown. */
function scripted(...answers: Partial<OrchestratorAnswer>[]) {
  const shown: { step: number; text: string; feedback: Request['feedback'] }[] = [];
  const planner = definePlanner({
    name: 'scripted',
    plan(request) {
      const text = describeRequest(request)
        .map((section) => section.text)
        .join('\n');
      const answer = { reasoning: '', delegations: [], subtasks: [], cancel: [], ...answers[shown.length] };
      shown.push({ step: request.step, text, feedback: request.feedback });
      return { answer };
    },
  });
  return { planner, shown };
}

const sub = (id: string, task: string, ...after: string[]) => ({ id, task, after });
const ordersOf = ({ of }: Played) =>
  of('plans').flatMap(({ step, plans }) =>
    plans.flatMap(({ robot, actions }) => actions.map((action) => `${step} ${robot} ${formatAction(action)}`)),
  );
const callSteps = ({ of }: Played) => of('request').map(({ step }) => step);
/** A group that comes late keeps the episode going. */
const emptyTown = (more = {}) =>
  calmTown({ people: { placed: [{ at: 'r9_c9', step: 999, size: 1 }] }, maxSteps: 120, ...more });
const ergodicFor = (...robots: string[]) => [{ protocol: 'ergodic', robots }];

describe('validation', () => {
  test.each<[Partial<OrchestratorAnswer>, RegExp]>([
    [{ subtasks: [sub('a', 'goto(r0_c1)')] }, /unknown primitive "goto"; did you mean "go_to"/],
    [{ subtasks: [sub('a', 'explore(r0_c1)')] }, /unknown primitive "explore"/],
    [{ subtasks: [sub('a', 'local_search(r0_c1)')] }, /radius is missing/],
    [{ subtasks: [sub('a', 'local_search(r0_c1, 99)')] }, /from 1 to 4/],
    [{ subtasks: [sub('a', 'go_to(r0_c1, r0_c2)')] }, /more arguments/],
    [{ subtasks: [sub('a', 'go_to(r10_c1)')] }, /unknown region "r10_c1"/],
    [{ subtasks: [sub('a', 'escort_p9')] }, /unknown job "escort_p9"/],
    [{ subtasks: [sub('a', 'go_to(r0_c1)', 'z')] }, /after "z", which is not defined/],
    [{ subtasks: [sub('a', 'go_to(r0_c1)', 'b'), sub('b', 'fly()')] }, /after "b", which is rejected/],
    [{ subtasks: [sub('a', 'go_to(r0_c1)', 'b'), sub('b', 'go_to(r0_c2)', 'a')] }, /makes a cycle/],
    [{ subtasks: [sub('a', 'go_to(r0_c1)', 'a')] }, /makes a cycle/],
    [{ subtasks: [sub('a', 'go_to(r0_c1)'), sub('a', 'go_to(r0_c2)')] }, /id is taken/],
    [{ delegations: ergodicFor('ground_0') }, /ground_0 is not fit for ergodic/],
    [{ delegations: [{ protocol: 'ergodik', robots: ['aerial_0'] }] }, /unknown protocol/],
    [{ subtasks: [{ ...sub('a', 'go_to(r0_c1)'), by: 'areial' }] }, /did you mean "aerial"/],
    [{ cancel: ['k7'] }, /unknown open subtask "k7"/],
  ])('sends back %j', async (answer, reason) => {
    const { planner, shown } = scripted(answer);
    expect(ordersOf(await play(emptyTown(), { planner }))).toEqual([]);
    expect(shown[1]?.feedback.join('\n')).toMatch(reason);
  });

  test('after three attempts the valid part runs, and a robot with no valid order keeps its last', async () => {
    const bad = {
      delegations: ergodicFor('aerial0'),
      subtasks: [sub('a', 'go_to(r0_c2)'), sub('b', 'fly()'), sub('c', 'go_to(r0_c3)', 'b')],
    };
    const { planner, shown } = scripted({ delegations: ergodicFor('aerial_0') }, bad, bad, bad);
    const settings = { maxSteps: 7, operatorMessages: [{ step: 5, text: 'Go east.' }] };
    const played = await play(emptyTown(), { planner, settings });
    expect(shown.map(({ step }) => step)).toEqual([0, 5, 5, 5]);
    expect(shown[1]?.text).toContain('Go east.');
    expect(ordersOf(played)).toEqual(['5 aerial_1 go_to(r0_c2)']);
    expect(
      played
        .of('action')
        .filter(({ robot }) => robot === 'aerial_0')
        .at(-1)?.startStep,
    ).toBe(6);
  });
});

describe('assignment', () => {
  test('follows dependencies with no further call, then calls when all is done', async () => {
    const { planner } = scripted({ subtasks: [sub('b', 'go_to(r0_c9)', 'a'), sub('a', 'go_to(r0_c5)')] });
    const played = await play(emptyTown({ team: { aerial: 1, ground: 1 } }), { planner });
    expect(ordersOf(played)).toEqual(['0 aerial_0 go_to(r0_c5)', '5 aerial_0 go_to(r0_c9)']);
    expect(callSteps(played)).toEqual([0, 9]);
    const ops = played.of('graph').flatMap(({ entry }) => (entry.kind === 'call' ? [entry.call.op] : []));
    expect(ops.filter((op) => op === 'open' || op === 'close')).toEqual(['open', 'open', 'close', 'close']);
  });

  test.each([
    [3, ['7 aerial_0 go_to(r9_c0)']],
    [50, []],
  ])('with a switching penalty of %i steps, a freed robot takes over %j', async (switchPenaltySteps, takeovers) => {
    const { planner } = scripted({ subtasks: [sub('a', 'go_to(r9_c0)'), sub('b', 'inspect(r5_c1)')] });
    const played = await play(emptyTown({ team: { aerial: 1, ground: 1 } }), {
      planner,
      patternOptions: { switchPenaltySteps },
    });
    expect(ordersOf(played)).toEqual(['0 aerial_0 inspect(r5_c1)', '0 ground_0 go_to(r9_c0)', ...takeovers]);
  });

  test('a robot that is escorting is neither reassigned nor called off', async () => {
    const people = {
      placed: [
        { at: 'r0_c0', step: 999, size: 1 },
        { at: 'r0_c6', step: 0, size: 1 },
      ],
    };
    const { planner, shown } = scripted(
      { subtasks: [sub('a', 'go_to(r0_c6)')] },
      { subtasks: [sub('a', 'escort(p1)')] },
      { cancel: ['k2'] },
      { subtasks: [sub('a', 'go_to(r0_c5)')] },
    );
    const settings = { operatorMessages: [{ step: 20, text: 'Hurry.' }] };
    const played = await play(emptyTown({ people, team: { aerial: 0, ground: 1 } }), { planner, settings });
    expect(shown[3]?.feedback).toEqual(['cancel: ground_0 must finish k2']);
    expect(ordersOf(played).slice(1)).toEqual(['18 ground_0 escort(p1)', '48 ground_0 go_to(r0_c5)']);
  });

  test('work goes on when a robot breaks down', async () => {
    const { metrics } = await play('downtown', {
      settings: { brokenRobot: 'ground_0', breakStep: 100, maxSteps: 700 },
    });
    expect(metrics.completionRate).toBeGreaterThan(0.8);
  });
});

describe('triggers', () => {
  test('a cadence alone calls every 50 steps', async () => {
    const played = await play('downtown', { patternOptions: { triggers: 'cadence' }, settings: { maxSteps: 220 } });
    expect(callSteps(played)).toEqual([0, 50, 100, 150, 200]);
  });

  test('only declared kinds of change call, and triggers in one step make one call', async () => {
    const town = emptyTown({
      team: { aerial: 0, ground: 2 },
      fire: {
        ignitions: [
          { at: 'r0_c3', step: 0 },
          { at: 'r3_c0', step: 0 },
        ],
      },
    });
    const callsWith = async (changes: string) => {
      const { planner } = scripted({ subtasks: [sub('a', 'go_to(r0_c6)'), sub('b', 'go_to(r6_c0)')] });
      return callSteps(await play(town, { planner, patternOptions: { changes } }));
    };
    expect(await callsWith('people,fire')).toEqual([0, 6]);
    const moving = emptyTown({ fire: { ignitions: [{ at: 'r0_c3', step: 0 }] } });
    for (const [changes, steps] of [
      ['urgent', [0, 9]],
      ['fire', [0, 3, 9]],
    ] as const) {
      const { planner } = scripted({ subtasks: [sub('a', 'go_to(r0_c9)')] });
      expect(callSteps(await play(moving, { planner, patternOptions: { changes } }))).toEqual(steps);
    }
  });

  test('a failure calls at once, while other robots are busy, and drops what came after it', async () => {
    const { planner, shown } = scripted({
      subtasks: [sub('a', 'go_to(r9_c9)'), sub('b', 'go_to(r1_c1)'), sub('c', 'go_to(r0_c1)', 'b')],
    });
    await play(emptyTown({ team: { aerial: 0, ground: 2 }, map: { streetsKnown: false } }), { planner });
    expect(shown[1]?.step).toBe(3);
    expect(shown[1]?.text).toMatch(/NO_ROUTE[\s\S]*k3 go_to\(r0_c1\) was dropped with k2/);
  });
});

describe('the paper’s stories', () => {
  test('Fig. 5: a stale report leads to a cancelled escort and a local search', async () => {
    const people = { stepsPerMove: 20, placed: [{ at: 'r9_c0', step: 0, size: 2, route: ['r9_c1'] }] };
    // One flyer keeps looking at the same corner, and at nothing else.
    const hover = defineProtocol({
      name: 'hover',
      description: 'Watches one corner.',
      fits: (capabilities) => capabilities.includes('flies'),
      start:
        () =>
        ({ robot, observation }) =>
          observation.places?.visit(robot, 'r8_c0'),
    });
    const pattern = defineOrchestrator({ name: 'watchful', protocols: [hover] });
    const played = await play(calmTown({ people, team: { aerial: 1, ground: 1 } }), { pattern });
    expect(played.of('decision')[2]).toMatchObject({ step: 21, outcome: { answer: { cancel: ['k1'] } } });
    expect(ordersOf(played).map((order) => order.split('ground_0 ')[1])).toEqual([
      'escort(p1)',
      'local_search(r9_c0, 1)',
      'escort(p2)',
    ]);
    expect(played.metrics.completionRate).toBe(1);
  });

  test('Fig. 7: without staleness, regions are not revisited and a late group is never found', async () => {
    const town = calmTown({ people: { placed: [{ at: 'r6_c6', step: 400, size: 2 }] }, maxSteps: 750 });
    const run = (staleness: boolean) => play(town, { patternOptions: { staleness, cadenceSteps: 50 } });
    const [shown, hidden] = [await run(true), await run(false)];
    expect(shown.metrics.completionRate).toBe(1);
    expect(hidden.metrics.completionRate).toBe(0);
    expect(hidden.of('action').at(-1)?.step).toBeLessThan(400);
  });
});

describe('what a planner is shown', () => {
  test('ages reach it only with staleness', async () => {
    for (const staleness of [true, false]) {
      const { planner, shown } = scripted();
      await play(emptyTown(), { planner, patternOptions: { staleness } });
      expect(/Oldest: r0_c0/.test(shown[0]?.text ?? '')).toBe(staleness);
      expect(shown[0]?.text).not.toContain('survey_');
    }
  });

  test('history changes tokens and not decisions', async () => {
    const run = (history: string) =>
      play('downtown', { planner: withTokenCounts(rulePlanner()), patternOptions: { history } });
    const [summary, full] = [await run('summary'), await run('full')];
    expect(ordersOf(full)).toEqual(ordersOf(summary));
    const sizes = ({ of }: Played) => of('decision').map(({ outcome }) => outcome.calls?.[0]?.inputTokens ?? 0);
    expect(Math.max(...sizes(summary)) / (sizes(summary)[0] as number)).toBeLessThan(2);
    expect(Math.max(...sizes(full)) / (sizes(full)[0] as number)).toBeGreaterThan(10);
  });

  test('spine-ht keeps exploring when asked, and nothing prompts comuros to', async () => {
    const lastRoute = async (pattern: typeof orchestrator) =>
      Number.parseInt(ordersOf(await play(emptyTown(), { pattern })).at(-1) ?? '', 10);
    expect(await lastRoute(spineHt)).toBeGreaterThan(80);
    expect(await lastRoute(comuros)).toBe(0);
  });
});

test('an unknown protocol is named', async () => {
  const outcome = await play(emptyTown(), { patternOptions: { protocols: 'ergodik' } }).then(
    ({ stop }) => stop?.message,
    String,
  );
  expect(outcome).toContain('unknown protocol "ergodik"; did you mean "ergodic"');
});

describe('terms of a subtask', () => {
  const team = { aerial: 1, ground: 1 };

  test.each([
    ['any', 'aerial_0'],
    ['ground', 'ground_0'],
    ['ground_0', 'ground_0'],
  ])('by %s goes to %s', async (by, robot) => {
    const { planner } = scripted({ subtasks: [{ ...sub('a', 'go_to(r0_c5)'), by }] });
    expect(ordersOf(await play(emptyTown({ team }), { planner }))).toEqual([`0 ${robot} go_to(r0_c5)`]);
  });

  test('a higher priority is served first, however far away', async () => {
    const { planner } = scripted({
      subtasks: [sub('a', 'go_to(r0_c1)'), { ...sub('b', 'go_to(r0_c9)'), priority: 1 }],
    });
    const played = await play(emptyTown({ team: { aerial: 1, ground: 0 } }), { planner });
    expect(ordersOf(played)).toEqual(['0 aerial_0 go_to(r0_c9)', '9 aerial_0 go_to(r0_c1)']);
  });

  test('a delegated robot that is named returns to its protocol with no call', async () => {
    const { planner } = scripted({
      delegations: ergodicFor('aerial_0'),
      subtasks: [{ ...sub('a', 'go_to(r0_c5)'), by: 'aerial_0' }, sub('b', 'go_to(r9_c9)')],
    });
    const { of } = await play(emptyTown({ team }), { planner, settings: { maxSteps: 20 } });
    expect(of('request')).toHaveLength(1);
    expect(of('plans').at(-1)).toMatchObject({ step: 5, plans: [{ robot: 'aerial_0', protocol: 'ergodic' }] });
  });

  test.each([
    ['r9_c0', 3, 'aerial'],
    ['r9_c0', 2, 'ground'],
  ])('for a group at %s, the rule with %i drones sends a robot of type %s', async (at, aerial, type) => {
    const people = { placed: [{ at, step: 0, size: 1 }], deadlineSteps: 2000 };
    const { of } = await play(calmTown({ people, team: { aerial, ground: 1 }, maxSteps: 2000 }));
    expect(of('job').find(({ job }) => job.startsWith('escort'))?.by).toContain(type);
  });

  test('the rule leaves a group beside a ground robot to it', async () => {
    const people = { placed: [{ at: 'r0_c1', step: 0, size: 1 }] };
    const { of } = await play(calmTown({ people, team: { aerial: 3, ground: 1 } }));
    expect(of('job')[0]?.by).toBe('ground_0');
  });
});
