import { describe, expect, test } from 'vitest';
import { flat, flatTask, open, parseAction, TEAM } from './harness.ts';

const task = flatTask();
const twoTeams = { layout: [TEAM, TEAM] };

describe('navigate_to', () => {
  test('takes 10 steps a metre to the nearest spot in reach', () => {
    const { run, shapeOf } = open(task, { layout: [['RidgebackUr', 'Jackal']] });
    // The crate's edge is at 4.85, so an arm of radius 0.35 has a gap of 0.7 at 3.8.
    expect(run('arm_0', 'navigate_to crate').steps).toBe(18);
    expect(shapeOf('arm_0')).toMatchObject({ x: 3.8, y: 1 });
    expect(run('arm_0', 'navigate_to crate').steps).toBe(1);
  });

  test('moves the robot on arrival, and an aborted trip is never reported', () => {
    const { world, shapeOf } = open(task);
    const start = shapeOf('arm_0');
    world.start('arm_0', parseAction('navigate_to shelf'));
    expect(world.step(30)).toMatchObject({ steps: 30, ended: [] });
    world.abort('arm_0');
    expect(world.step(500)).toMatchObject({ steps: 500, ended: [] });
    expect(shapeOf('arm_0')).toBe(start);
  });

  test('goes where the agent believes the target to be', () => {
    const { run, shapeOf } = open(
      flatTask({ objects: { cup: { weight: 'light', on: 'bench' }, crate: { weight: 'heavy', at: [5, 1] } } }),
      twoTeams,
    );
    run('drone_1', 'navigate_to cup', 'grasp cup', 'navigate_to east', 'place_on_top east', 'grasp cup');
    run('drone_1', 'navigate_to shelf');
    run('drone_0', 'navigate_to cup');
    expect(shapeOf('drone_0').y).toBeGreaterThan(3.5);
  });

  test('gives two robots that want one spot a spot each', () => {
    const { together, shapeOf } = open(task, twoTeams);
    expect(together({ arm_0: 'navigate_to shelf', arm_1: 'navigate_to shelf' }).errors).toEqual({});
    const [a, b] = [shapeOf('arm_0'), shapeOf('arm_1')];
    expect(Math.hypot(a.x - b.x, a.y - b.y)).toBeGreaterThanOrEqual(0.7);
  });

  /** A closet with floor for one carrier. */
  const cramped = flatTask({
    scene: { ...flat, rooms: { ...flat.rooms, closet: { x: [12, 13.2], y: [0, 1.2] } } },
  });

  test('makes an idle, empty robot give way', () => {
    const { run, world } = open(cramped, twoTeams);
    run('jackal_1', 'navigate_to closet');
    expect(run('jackal_0', 'navigate_to closet').error).toBeUndefined();
    expect(world.observe(1).robot('jackal_1').place).toBe('east');
  });

  test('names a robot in the way only if the agent sees it', () => {
    const { run } = open(cramped, { ...twoTeams, busy: ['jackal_1'] });
    run('jackal_1', 'navigate_to closet');
    const unseen = run('jackal_0', 'navigate_to closet');
    expect(unseen).toMatchObject({ steps: 1, error: { code: 'NO_SPACE' } });
    expect(unseen.error.message).not.toContain('jackal_1');
    run('drone_0', 'navigate_to closet');
    expect(run('jackal_0', 'navigate_to closet').error.message).toContain('jackal_1');
  });

  test('always lets a carrier dock at an arm', () => {
    const { run, world } = open(cramped, { busy: ['arm_0'] });
    run('arm_0', 'navigate_to closet');
    expect(run('jackal_0', 'navigate_to arm_0').error).toBeUndefined();
    expect(world.holds('arm_0', 'near', 'jackal_0')).toBe('jackal_0');
  });
});

describe('typed errors', () => {
  const loaded = [
    ['arm_0', 'navigate_to crate', 'grasp crate'],
    ['jackal_0', 'navigate_to arm_0'],
    ['arm_0', 'load_onto jackal_0'],
  ];
  const withCup = ['drone_0', 'navigate_to cup', 'grasp cup'];
  test.each([
    ['NO_ARM', [['jackal_0', 'grasp cup']]],
    ['CANNOT_LIFT', [['drone_0', 'navigate_to crate', 'grasp crate']]],
    ['CANNOT_LIFT', [...loaded, ['drone_0', 'navigate_to jackal_0', 'unload_from jackal_0']]],
    ['HAND_FULL', [[...withCup, 'grasp cup']]],
    ['HAND_EMPTY', [['arm_0', 'navigate_to desk', 'place_on_top desk']]],
    ['OBJECT_CLAIMED', [withCup, ['arm_0', 'navigate_to cup', 'grasp cup']]],
    ['OBJECT_CLAIMED', [...loaded, ['arm_0', 'grasp crate']]],
    ['TOO_FAR', [['arm_0', 'grasp crate']]],
    ['BASE_LOCKED', [['arm_0', 'navigate_to cup', 'grasp cup', 'navigate_to desk']]],
    ['CARRIER_FULL', [...loaded, [...withCup, 'navigate_to jackal_0', 'load_onto jackal_0']]],
    ['CARRIER_EMPTY', [['arm_0', 'navigate_to jackal_0', 'unload_from jackal_0']]],
    ['INVALID_TARGET', [['arm_0', 'navigate_to moon']]],
    ['INVALID_TARGET', [['arm_0', 'grasp desk']]],
    ['INVALID_TARGET', [[...withCup, 'load_onto arm_0']]],
    ['INVALID_TARGET', [[...withCup, 'place_on_top cup']]],
  ])('%s (case %#), in one step, and foreseen by a dry run', (code, turns) => {
    const { run, world } = open(task);
    const [robot, ...texts] = turns.at(-1);
    for (const turn of turns.slice(0, -1)) expect(run(...turn).error).toBeUndefined();
    const foreseen = world.observe(0).dryRun([{ robot, actions: texts.map(parseAction) }]);
    expect(run(robot, ...texts)).toMatchObject({ steps: 1, error: { code } });
    expect(foreseen).toEqual([expect.stringContaining(code)]);
  });

  test('do not name a holder in another room', () => {
    const { run } = open(task, twoTeams);
    run('drone_1', 'navigate_to cup', 'grasp cup', 'navigate_to bench');
    const { error } = run('drone_0', 'grasp cup');
    expect(error.code).toBe('TOO_FAR');
    expect(error.message).not.toContain('drone_1');
  });
});

test('a race for an object has one winner, and favours no agent', () => {
  const wins = { drone_0: 0, drone_1: 0 };
  for (let seed = 1; seed <= 200; seed++) {
    const { together } = open(task, { ...twoTeams, seed });
    together({ drone_0: 'navigate_to cup', drone_1: 'navigate_to cup' });
    const { errors } = together({ drone_0: 'grasp cup', drone_1: 'grasp cup' });
    expect(Object.values(errors).map(({ code }) => code)).toEqual(['OBJECT_CLAIMED']);
    wins[errors.drone_0 ? 'drone_1' : 'drone_0']++;
  }
  expect(Math.min(wins.drone_0, wins.drone_1)).toBeGreaterThan(75);
});

test('a node is credited after its predecessors, and stays so', () => {
  const { run, world } = open(task);
  expect(run('drone_0', 'navigate_to cup', 'grasp cup', 'navigate_to bench', 'place_on_top bench').jobsDone).toEqual(
    [],
  );
  expect(world.observe(0).job('b').after).toEqual(['a']);
  const { jobsDone } = run('drone_0', 'grasp cup', 'navigate_to shelf', 'place_on_top shelf');
  expect(jobsDone).toEqual([{ job: 'a', by: 'drone_0', evidence: expect.stringContaining('(ontop cup shelf)') }]);
  run('drone_0', 'grasp cup');
  expect(world.progress()).toEqual({ completionRate: 1 / 3, finished: false });
  expect(world.observe(0).jobs).toMatchObject([{ id: 'b', after: [], heldBy: ['drone_0'] }, { id: 'c' }]);
});

describe('what an agent knows', () => {
  test('is what its robots saw, and what credited goals imply', () => {
    const { run, told, world } = open(task, twoTeams);
    run('drone_1', 'navigate_to cup', 'grasp cup');
    expect(told(0)).toContain('cup (light): with drone_1');
    run('drone_1', 'navigate_to bench', 'place_on_top bench');
    expect(told(0)).toContain('cup (light): was with drone_1, now elsewhere');
    expect(world.observe(0).robot('drone_1').place).toBe('west');
    run('drone_1', 'grasp cup', 'navigate_to shelf', 'place_on_top shelf', 'grasp cup');
    expect(told(0)).toContain('cup (light): on shelf');
    expect(world.holds('drone_0', 'loaded', 'drone_1')).toBeUndefined();
  });

  test('leads to a search once cargo has been missing for long', () => {
    const { run, world } = open(task, twoTeams);
    run('drone_1', 'navigate_to cup', 'grasp cup', 'navigate_to bench', 'place_on_top bench');
    const draft = () => world.observe(0).draft({ waits: 'timed' });
    expect(draft().cost(world.observe(0).job('a'), ['drone_0'])).toBe(Infinity);
    world.step(600);
    const search = draft().add(world.observe(0).job('a'), ['drone_0']);
    expect(search.map(({ action }) => action)).toEqual([parseAction('navigate_to east')]);
  });

  test('changes for a partner that docks, but not for a robot that passes by', () => {
    const { run } = open(task, { layout: [['RidgebackUr'], ['Jackal'], ['Crazyflie']] });
    run('arm_0', 'navigate_to crate', 'grasp crate');
    expect(run('jackal_0', 'navigate_to desk').changes).toEqual([]);
    expect(run('drone_0', 'navigate_to arm_0').changes).toEqual([]);
    expect(run('jackal_0', 'navigate_to arm_0').changes).toMatchObject([{ teams: [0] }]);
    expect(run('arm_0', 'load_onto jackal_0').changes).toMatchObject([{ teams: [1] }]);
  });
});

test('a robot that breaks down drops its load, and others take over its kind of job', () => {
  const { run, world } = open(task);
  run('drone_0', 'navigate_to cup', 'grasp cup', 'navigate_to bench');
  world.breakDown('drone_0');
  expect(
    world
      .observe(0)
      .job('a')
      .roles.map(({ name }) => name),
  ).toEqual(['arm', 'carrier']);
  expect(run('arm_0', 'navigate_to cup', 'grasp cup').error).toBeUndefined();
});

test('a closed container must be opened, and its contents move with it', () => {
  const { run, world } = open(
    flatTask({
      objects: { box: { weight: 'light', at: [5, 3], door: 'closed' }, cup: { weight: 'light', inside: 'box' } },
      nodes: [{ id: 'a', goal: '(ontop cup shelf)' }],
    }),
  );
  expect(run('drone_0', 'navigate_to cup', 'grasp cup').error.code).toBe('CLOSED');
  run('drone_0', 'grasp box', 'navigate_to shelf', 'place_under shelf', 'open box', 'grasp cup', 'place_on_top shelf');
  expect(world.progress().finished).toBe(true);
});

test('a dry run finds a wait that is too short, and one that never ends', () => {
  const observation = open(task).world.observe(0);
  const rehearse = (pause) =>
    observation.dryRun([
      {
        robot: 'arm_0',
        actions: [
          parseAction('navigate_to crate'),
          parseAction('grasp crate'),
          pause,
          parseAction('load_onto jackal_0'),
        ],
      },
      { robot: 'jackal_0', actions: ['wait 20', 'navigate_to arm_0'].map(parseAction) },
    ]);
  expect(rehearse(parseAction('wait 2'))).toEqual([expect.stringContaining('TOO_FAR')]);
  expect(rehearse(parseAction('wait 40'))).toEqual([]);
  expect(rehearse({ do: 'wait_until', condition: 'near', target: 'jackal_0' })).toEqual([]);
  expect(rehearse({ do: 'wait_until', condition: 'loaded', target: 'jackal_0' })).toEqual([
    expect.stringContaining('WAIT_EXPIRED'),
  ]);
});
