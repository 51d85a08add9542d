import { jobFact } from '@teamgraph/core';
import { centralized, individual, lease, scheduler, shape } from '@teamgraph/patterns';
import { describe, expect, test } from 'vitest';
import { defineHouseholdTask, formatHouseholdTask, generateTask, household } from '../src/index.ts';
import { flat, flatTask, open, play, save, TEAM } from './harness.ts';

const LOCAL = { layout: [TEAM, TEAM], settings: { knowledge: 'local' } };
const CARRY_CUP = ['navigate_to cup', 'grasp cup', 'navigate_to shelf', 'place_on_top shelf'];
const jobsOf = ({ world }, team) =>
  world
    .observe(team)
    .jobs.map(({ id }) => id)
    .join(' ');
const timed = (a, b = {}, c = {}) =>
  flatTask({
    nodes: [
      { id: 'a', goal: '(ontop cup shelf)', ...a },
      { id: 'b', goal: '(ontop cup bench)', after: ['a'], ...b },
      { id: 'c', goal: '(ontop crate shelf)', ...c },
    ],
  });
const hiding = () =>
  flatTask({ objects: { cup: { weight: 'light', at: [9, 3], hidden: true }, crate: { weight: 'heavy', at: [5, 1] } } });

describe('local knowledge', () => {
  test('a team learns of a done job by being told, or by seeing its object', () => {
    for (const learn of [
      ({ world }) => world.learn(1, JSON.parse(JSON.stringify(world.observe(0).facts))),
      ({ world }) => world.learn(1, [jobFact('a', 'done', 1000)]),
      ({ run }) => run('drone_1', 'navigate_to east'),
    ]) {
      const game = open(flatTask(), LOCAL);
      game.run('drone_0', ...CARRY_CUP);
      expect([jobsOf(game, 0), jobsOf(game, 1)]).toEqual(['b c', 'a b c']);
      expect(game.told(1)).not.toContain('on shelf');
      learn(game);
      expect(jobsOf(game, 1)).toBe('b c');
      expect(game.told(1)).toContain('on shelf');
      expect(game.world.learn(1, game.world.observe(0).facts)).toEqual([]);
    }
  });

  test('the newest fact wins, and one that was never true teaches nothing', () => {
    const game = open(flatTask(), LOCAL);
    const { world, run } = game;
    run('drone_0', ...CARRY_CUP);
    const older = world.observe(0).facts;
    run('drone_0', 'grasp cup', 'navigate_to bench', 'place_on_top bench');
    const newer = world.observe(0).facts;
    const guesses = newer.map((fact) => ({ ...fact, value: 'elsewhere' }));
    expect(world.learn(1, [...guesses, jobFact('c', 'done', 3), jobFact('z', 'open', 0)])).toEqual([]);
    expect(world.learn(1, newer)).toEqual(newer);
    expect(world.learn(1, older)).toEqual([]);
    expect(world.observe(1).facts).toEqual(newer);
  });

  test('what a robot does out of contact is known only when contact returns', () => {
    const game = open(flatTask(), LOCAL);
    const before = game.world.observe(0).robot('drone_0');
    game.world.setContact('drone_0', false);
    game.run('drone_0', ...CARRY_CUP);
    expect(jobsOf(game, 0)).toBe('a b c');
    expect(game.world.observe(0).robot('drone_0').place).toBe(before.place);
    expect(game.world.positionOf('drone_0')[0]).toBeGreaterThan(9);
    game.world.setContact('drone_0', true);
    expect(jobsOf(game, 0)).toBe('b c');
  });
});

test.each(['given', 'local'])('a snapshot holds still with %s knowledge', (knowledge) => {
  const { world, run } = open(flatTask(), { ...LOCAL, settings: { knowledge } });
  run('drone_0', 'navigate_to cup');
  const read = (observation) => ({
    jobs: observation.jobs,
    facts: observation.facts,
    robots: ['drone_0', 'drone_1', 'arm_0'].map((id) => observation.robot(id)),
    text: observation.describe(),
    actions: observation.draft({ waits: 'timed' }).add(observation.job('c'), ['arm_0', 'jackal_0']),
    problems: observation.dryRun([{ robot: 'drone_0', actions: [{ do: 'grasp', target: 'cup' }] }]),
    seen: observation.places.lastSeenStep('east'),
  });
  const snapshot = world.observe(0).snapshot();
  const then = read(world.observe(0));
  run('drone_0', ...CARRY_CUP);
  run('arm_1', 'navigate_to crate', 'grasp crate');
  world.breakDown('drone_0');
  world.breakDown('drone_1');
  expect(read(snapshot)).toEqual(then);
  expect(read(world.observe(0))).not.toEqual(then);
});

describe('hidden objects', () => {
  test('nothing shows where one is until a robot enters its room', () => {
    const game = open(hiding(), LOCAL);
    expect(game.told(0)).toMatch(/cup.*not found yet/);
    expect(game.run('drone_0', 'navigate_to cup').error.code).toBe('NOT_FOUND');
    expect(game.run('drone_0', 'navigate_to east').changes).toMatchObject([{ kind: 'found', teams: [0] }]);
    game.world.learn(1, game.world.observe(0).facts);
    expect(game.run('drone_1', 'navigate_to cup', 'grasp cup').error).toBeUndefined();
    expect(open(hiding()).run('drone_0', 'navigate_to cup', 'grasp cup').error).toBeUndefined();
  });

  test('where it is makes no difference to a team that has not found it', () => {
    const scene = { ...flat, rooms: { ...flat.rooms, north: { x: [0, 6], y: [6, 12] } } };
    const [first, second] = [
      [9, 3],
      [3, 9],
    ].map((at) => {
      const objects = { cup: { weight: 'light', at, hidden: true }, crate: { weight: 'heavy', at: [5, 1] } };
      const observation = open(flatTask({ scene, objects }), LOCAL).world.observe(0);
      const draft = observation.draft({ waits: 'until' });
      return [
        observation.describe(),
        draft.cost(observation.job('a'), ['drone_0']),
        draft.add(observation.job('a'), ['drone_0']),
      ];
    });
    expect(first).toEqual(second);
  });
});

describe('arrivals and deadlines', () => {
  test('a node is unknown until its release, and then known to the team that is told', () => {
    const game = open(timed({ releaseStep: 30, announcedTo: 3 }), LOCAL);
    expect(jobsOf(game, 1)).toBe('c');
    expect(game.world.step(1000)).toMatchObject({ steps: 30, changes: [{ kind: 'job', teams: [1], urgent: true }] });
    expect([jobsOf(game, 0), jobsOf(game, 1)]).toEqual(['c', 'a b c']);
    game.world.learn(0, game.world.observe(1).facts);
    expect(game.world.observe(0).jobs).toMatchObject([{ id: 'a', releaseStep: 30 }, { id: 'b' }, { id: 'c' }]);
  });

  test('a node that holds early is credited at its release', () => {
    const { world, run } = open(timed({ releaseStep: 500 }));
    expect(run('drone_0', ...CARRY_CUP).jobsDone).toEqual([]);
    expect(world.step(1000).jobsDone).toMatchObject([{ job: 'a', by: null }]);
  });

  test('a node may be done at its deadline, and one step later is lost with those after it', async () => {
    const game = open(flatTask());
    const steps = CARRY_CUP.reduce((sum, action) => sum + game.run('drone_0', action).steps, 0);
    expect(open(timed({ deadlineStep: steps })).run('drone_0', ...CARRY_CUP).jobsDone).toMatchObject([{ job: 'a' }]);
    const late = open(timed({ deadlineStep: steps - 1 }));
    expect(late.run('drone_0', ...CARRY_CUP).jobsDone).toEqual([]);
    expect(jobsOf(late, 0)).toBe('c');
    const { end, metrics } = await play(timed({ deadlineStep: 5 }));
    expect([end, metrics.completionRate]).toEqual(['jobs-lost', 1 / 3]);
  });

  test.each([
    [
      '  - { id: a, goal: (ontop cup fridge), releaseStep: 90, deadlineStep: 80 }',
      /:5:\d+: the deadline of a, step 80, is not after its release, step 90/,
    ],
    [
      '  - { id: a, goal: (ontop cup fridge), releaseStep: 90 }\n  - { id: b, goal: (ontop cup bookcase), deadlineStep: 90 }',
      /:6:\d+: the deadline of b, step 90, is not after the release of a node that it waits for/,
    ],
  ])('an impossible deadline is refused with its line: %#', (nodes, message) => {
    const file = save({
      'late.yaml': `scene: merom\nobjects:\n  cup: { weight: light, at: [0, 0] }\nnodes:\n${nodes}`,
    });
    expect(() => household.load(file, {})).toThrow(message);
  });
});

test('an object that is hidden where no robot can go is refused with its line', () => {
  const scene = { ...flat, rooms: { ...flat.rooms, niche: { x: [12, 12.5], y: [0, 0.5] } } };
  const objects = { anvil: { weight: 'heavy', at: [12.2, 0.2], hidden: true } };
  const text = formatHouseholdTask({ objects, scene, nodes: [{ id: 'a', goal: '(ontop anvil desk)' }] });
  expect(() => household.load(save({ 'niche.yaml': text }), {})).toThrow(
    /:2:\d+: anvil is hidden where no robot can go/,
  );
});

test('varyLayout draws new places for each seed, and never meets a goal by that', () => {
  const task = flatTask({ objects: { cup: { weight: 'light', on: 'desk' }, crate: { weight: 'heavy', at: [5, 1] } } });
  const games = Array.from({ length: 12 }, (_, seed) => open(task, { seed, settings: { varyLayout: true } }));
  for (const id of ['crate', 'arm_0'])
    expect(new Set(games.map(({ shapeOf }) => shapeOf(id).x)).size).toBeGreaterThan(8);
  expect(games.map((game) => jobsOf(game, 0))).toEqual(Array(12).fill('a b c'));
});

test('slower robots take as much longer as their speeds say', async () => {
  const settings = { robotMetresPerSecond: 0.5, handActionSeconds: 5 };
  const [quick, slow] = [open(flatTask()), open(flatTask(), { settings })];
  const trip = quick.run('drone_0', 'navigate_to cup').steps;
  expect(Math.ceil(slow.run('drone_0', 'navigate_to cup').steps / 4)).toBe(trip);
  expect(slow.run('drone_0', 'grasp cup').steps).toBe(100);
  expect(await play(flatTask(), { settings })).toMatchObject({ end: 'completed', failures: [] });
});

test('one seed gives every pattern the same layout, arrivals and failures', async () => {
  const task = defineHouseholdTask(generateTask({ nodes: 6, P: 6, arrivals: 1, hidden: 0.5, robots: 6 }));
  const episodeOf = async (pattern, seed) => {
    const seen = { scene: undefined, arrivals: [], firstTries: new Map() };
    const watched = {
      ...task,
      create(context) {
        const world = task.create(context);
        const step = world.step.bind(world);
        seen.scene = world.scene('truth');
        world.step = (maxSteps) => {
          const report = step(maxSteps);
          seen.arrivals.push(...(report.changes ?? []).filter(({ kind }) => kind === 'job'));
          return report;
        };
        return world;
      },
    };
    const onEvent = ({ type, robot, action, error }) => {
      const key = JSON.stringify([robot, action]);
      if (type === 'action' && !seen.firstTries.has(key)) seen.firstTries.set(key, error?.code);
    };
    const settings = { knowledge: 'local', varyLayout: true, actionFailureRate: 0.3 };
    expect((await play(watched, { pattern, seed, settings, onEvent })).end).toBe('completed');
    return seen;
  };
  // Patterns give a job to different robots, so one seed may leave two of them no slip in common.
  const seeds = [4, 5, 6, 7];
  const firsts = await Promise.all(seeds.map((seed) => episodeOf(shape, seed)));
  for (const pattern of [individual, centralized, lease]) {
    let commonSlips = 0;
    for (const [at, first] of firsts.entries()) {
      expect(first.arrivals).toHaveLength(6);
      const { scene, arrivals, firstTries } = await episodeOf(pattern, seeds[at]);
      expect({ scene, arrivals }).toEqual({ scene: first.scene, arrivals: first.arrivals });
      const shared = [...firstTries].filter(
        ([key, code]) => first.firstTries.has(key) && code !== 'ABORTED' && first.firstTries.get(key) !== 'ABORTED',
      );
      const slips = shared.filter(([, code]) => code === 'ACTION_FAILED');
      expect(shared.filter(([key]) => first.firstTries.get(key) === 'ACTION_FAILED')).toEqual(slips);
      commonSlips += slips.length;
    }
    expect(commonSlips).toBeGreaterThan(0);
  }
  expect(firsts[1].scene).not.toEqual(firsts[0].scene);
});

test.each([shape, lease, scheduler].map((pattern) => [pattern.name, pattern]))(
  '%s brings heavy cargo to a place that has room for one robot',
  async (_, pattern) => {
    const rooms = { ...flat.rooms, nook: { x: [12, 13.1], y: [0, 1.6] } };
    const furniture = { ...flat.furniture, ledge: { at: [12.55, 0.2], size: [1.1, 0.4] } };
    const task = flatTask({ scene: { ...flat, rooms, furniture }, nodes: [{ id: 'a', goal: '(ontop crate ledge)' }] });
    for (const robots of [3, 9]) expect((await play(task, { pattern, robots })).end).toBe('completed');
  },
);

test('the bound of one carry is what a lone drone takes', async () => {
  const task = defineHouseholdTask({
    scene: {
      rooms: { hall: { x: [0, 20], y: [0, 4] } },
      furniture: { desk: { at: [18, 2], size: [1, 1] } },
      starts: [[1, 2]],
    },
    robotTypes: ['Crazyflie'],
    objects: { cup: { weight: 'light', at: [5, 2] } },
    nodes: [{ id: 'a', goal: '(ontop cup desk)' }],
  });
  // 15.7 m to within 0.8 m of the desk's edge, a grasp and a placing.
  expect((await play(task, { pattern: scheduler })).metrics).toMatchObject({ boundSteps: 159, steps: 159 });
});
