import { readFileSync } from 'node:fs';
import { builtInPatterns } from '@teamgraph/patterns';
import { describe, expect, test } from 'vitest';
import { defineHousehold, defineRobotType, defineScene, household } from '../src/index.ts';
import { EIGHT, flat, flatTask, open, play, save, TEAM } from './harness.ts';

const STUDY_PATTERNS = builtInPatterns.filter(({ name }) =>
  ['individual', 'centralized', 'chain', 'shape', 'shared-channel'].includes(name),
);

describe('the built-in tasks', () => {
  test.each(EIGHT)('%s has the P and C of the study', async (name) => {
    const { info, notes } = await household.load(name.toUpperCase(), {});
    expect(info).toMatchObject({ nodes: 10, edges: 10, P: name.at(-2) === 'h' ? 5 : 1 });
    expect(info.C).toBeCloseTo(name.at(-1) === 'h' ? 2 / 3 : 1 / 3, 5);
    expect(notes).toEqual([]);
  });

  test.each(household.tasks)('one team finishes %s with no failed action', async (name) => {
    for (const settings of [{}, { waits: 'until', planLength: 'unlimited', precheck: true }]) {
      expect(await play(name, { settings })).toMatchObject({ end: 'completed', failures: [] });
    }
  });

  test('a route of ten heavy jobs takes one plan when robots can wait for each other', async () => {
    const { metrics } = await play('merom/lh', { settings: { waits: 'until', planLength: 'unlimited' } });
    expect(metrics).toMatchObject({ completionRate: 1, plannerCalls: 1 });
  });

  test.each(STUDY_PATTERNS)('$name finishes each at 9 and 15 robots, mixed and by type', async (pattern) => {
    for (const name of EIGHT) {
      for (const robots of [9, 15]) {
        for (const teams of ['mixed', 'by-type']) {
          const { end } = await play(name, { pattern, robots, settings: { teams } });
          expect(end, `${name}, ${robots} robots, ${teams}`).toBe('completed');
        }
      }
    }
  });

  test.each(['merom/hh', 'beechwood/hh'])(
    'in %s, 15 robots start in the living room, drones above Jackals',
    async (name) => {
      const { world, robots } = open(await household.load(name, {}), { layout: Array(5).fill(TEAM) });
      const report = (id) => world.observe(0).robot(id);
      expect(new Set(robots.map(({ id }) => report(id).place))).toEqual(new Set(['living_room']));
      for (let team = 0; team < 5; team++) {
        expect(report(`drone_${team}`).positionMetres).toEqual(report(`jackal_${team}`).positionMetres);
      }
    },
  );

  test.each(EIGHT)('in %s, no spot reaches consecutive supports, but for the known positions', async (name) => {
    const { world, shapeOf } = open(await household.load(name, {}));
    const observation = world.observe(0);
    const supportOf = ({ goal }) => shapeOf(goal.match(/(\w+)\)$/)[1]);
    const roomOf = ({ x, y }) =>
      world
        .scene('truth')
        .find(
          (area) =>
            area.role === 'area' && Math.abs(area.x - x) < area.width / 2 && Math.abs(area.y - y) < area.height / 2,
        );
    for (const job of observation.jobs.filter(({ after }) => after.length > 0)) {
      const [a, b] = [supportOf(observation.job(job.after[0])), supportOf(job)];
      if (roomOf(a) !== roomOf(b) || ['bookcase fridge', 'armchair breakfast_table'].includes(`${a.id} ${b.id}`))
        continue;
      const apart = (axis, side) => Math.max(0, Math.abs(a[axis] - b[axis]) - (a[side] + b[side]) / 2);
      expect(Math.hypot(apart('x', 'width'), apart('y', 'height')), `${a.id}, ${b.id}`).toBeGreaterThan(2.4);
    }
  });
});

test('P and C of a graph with a join, worked out by hand', () => {
  // Layers {a, c}, {b}: P = 3/2. Edges into a, b, b need one type and that into c two: C = (3·1/3 + 2/3) / 4.
  const { info } = flatTask({
    nodes: [
      { id: 'b', goal: '(ontop cup bench)', after: ['a', 'c'] },
      { id: 'a', goal: '(ontop cup shelf)' },
      { id: 'c', goal: '(ontop crate shelf)' },
    ],
  });
  expect(info).toMatchObject({ P: 1.5, edges: 4, layers: 2 });
  expect(info.C).toBeCloseTo(5 / 12, 5);
});

test('a goal that holds at step 0 is noted, and earns no progress', () => {
  const task = flatTask({
    objects: { cup: { weight: 'light', on: 'shelf' } },
    nodes: [
      { id: 'a', goal: '(ontop cup shelf)' },
      { id: 'b', goal: '(ontop cup bench)', after: 'a' },
      { id: 'c', goal: '(ontop cup shelf)', after: 'b' },
    ],
  });
  expect(task.notes).toEqual(['a, (ontop cup shelf), holds at step 0 and earns no progress']);
  const { world, run } = open(task);
  expect(world.progress().completionRate).toBe(0);
  run('drone_0', 'navigate_to cup', 'grasp cup', 'navigate_to bench', 'place_on_top bench');
  expect(world.progress().completionRate).toBe(0.5);
});

test('a node may be any BDDL condition, and only its second branch need hold', async () => {
  const task = flatTask({
    objects: { cup: { weight: 'light', at: [5, 3], type: 'dish' }, pan: { weight: 'heavy', on: 'desk', type: 'dish' } },
    nodes: [
      { id: 'a', goal: '(or (ontop cup shelf) (ontop cup bench))' },
      { id: 'b', goal: '(forall (?d - dish) (under ?d desk))', after: 'a' },
    ],
  });
  const { run, world } = open(task);
  run('drone_0', 'navigate_to cup', 'grasp cup', 'navigate_to bench', 'place_on_top bench');
  expect(world.observe(0).jobs.map(({ id }) => id)).toEqual(['b/1', 'b/2']);
  expect((await play(task)).end).toBe('completed');
});

test('a robot type and a scene of one’s own', async () => {
  const forklift = defineRobotType({ name: 'Forklift', radiusMetres: 0.6, lifts: 'heavy', stepsPerMetre: 20 });
  const task = flatTask({ name: 'depot', scene: defineScene(flat), robotTypes: [forklift, 'crazyflie'] });
  expect(task.info.C).toBe(0.5);
  expect(await defineHousehold({ name: 'mine', tasks: [task] }).load('Depot', {})).toBe(task);
  expect(await play(task, { robots: 4 })).toMatchObject({ end: 'completed' });
  expect(() => defineRobotType({ name: 'Mule', radiusMetres: 1, lifts: 'light', carries: true })).toThrow('not both');
});

describe('task files', () => {
  const clean = `scene: merom
objects:
  box: { weight: heavy, on: armchair }
nodes:
  - { id: a, goal: (ontop box fridge) }
  - { id: b, goal: (ontop box bookcase), after: [a] }
`;

  test('may name scene and robot files beside them, which count as their files', async () => {
    const text = `robotTypes: [ox.yaml]\n${clean.replace('merom', 'home.yaml')}`;
    const scene = readFileSync(new URL('../scenes/merom.yaml', import.meta.url), 'utf8');
    const file = save({
      'task.yaml': text,
      'home.yaml': scene,
      'ox.yaml': 'name: Ox\nradiusMetres: 0.4\nlifts: heavy',
    });
    const task = await household.load(file, {});
    expect(task.files.map((path) => path.split('/').at(-1))).toEqual(['task.yaml', 'home.yaml', 'ox.yaml']);
    expect((await play(task)).end).toBe('completed');
  });

  test('read the same with a BOM, CRLF and other letter case', async () => {
    const messy = `\uFEFF${clean.replace('on: armchair', 'On: ArmChair').replace('(ontop box f', '(ONTOP Box F').replace('[a]', '[A]').replaceAll('\n', '\r\n\r\n')}`;
    const [a, b] = await Promise.all([clean, messy].map((text) => play(save({ 'task.yaml': text }))));
    expect(b.metrics).toEqual(a.metrics);
  });

  test.each([
    [
      'box fridge',
      'box frige',
      /task.yaml:5:31: the goal of a: "frige" is not a declared object. The nearest is "fridge"/,
    ],
    ['ontop box fridge', 'cooked box', /:5:20: the goal needs "cooked"/],
    ['ontop box fridge', 'ontop box', /:5:20: "ontop" takes 2/],
    ['ontop box fridge', 'ontop armchair fridge', /:5:.*armchair is fixed in place/],
    ['ontop box fridge', 'open fridge', /:5:.*fridge has no door/],
    ['[a]', '[aa]', /:6:.*unknown node "aa"; did you mean "a"/],
    ['fridge) }', 'fridge), after: b }', /a after b after a/],
    ['id: b', 'id: a', /:6:.*"a" is used twice/],
    ['merom', 'merum', /:1:8: unknown scene "merum"; did you mean "merom"/],
    ['on: armchair', 'on: armchiar', /:3:.*did you mean "armchair"/],
    ['on: armchair', 'on: box', /:3:.*rests on itself/],
    ['on: armchair', 'at: [40, 40]', /:3:.*in no room/],
    [', on: armchair', '', /:3:.*exactly one of at, on/],
    ['  box:', '  fridge:', /:3:.*"fridge" is used twice/],
    ['  box:', '  big box:', /:3:.*an id starts with a letter/],
    ['weight', 'wieght', /:3:.*did you mean "weight"/],
    ['objects:', 'robotTypes: [Crazyflie, Jackal]\nobjects:', /no robot can do a.*lifts heavy objects/],
  ])('"%s" written as "%s" is refused with the cause and place', (right, wrong, message) => {
    expect(() => household.load(save({ 'task.yaml': clean.replace(right, wrong) }), {})).toThrow(message);
  });
});

test('a scene is refused if its rooms overlap, or leave no way to a support', () => {
  const rooms = { ...flat.rooms, attic: { x: [5, 7], y: [5, 7] } };
  expect(() => flatTask({ scene: { ...flat, rooms } })).toThrow('west and attic overlap');
  const furniture = { ...flat.furniture, shelf: { at: [9, 3], size: [5, 5] } };
  expect(() => flatTask({ scene: { ...flat, furniture } })).toThrow('no spot in reach of shelf');
});

test('robots that make no team, cannot do the task or do not fit are refused', async () => {
  await expect(play('merom/hh', { robots: 7 })).rejects.toThrow(/7 robots.*6/);
  await expect(play('merom/hh', { settings: { teams: [['RidgebackUr', 'Crazyflie']] } })).rejects.toThrow(
    'needs a Jackal',
  );
  await expect(play('merom/hh', { robots: 600 })).rejects.toThrow('has room for only');
});

describe('nodes with no order between them', () => {
  const objects = {
    cup: { weight: 'light', at: [5, 3] },
    pan: { weight: 'light', at: [3, 3] },
    tray: { weight: 'light', at: [4, 4] },
  };
  const taskOf = (...goals) => flatTask({ objects, nodes: goals.map((goal, index) => ({ id: `n${index}`, goal })) });
  const orderOf = (task) =>
    open(task)
      .world.observe(0)
      .jobs.map(({ id, after }) => [id, ...after].join(' '));

  test('take turns where one moves what another uses, and leave P(T) as it is', () => {
    const task = taskOf('(ontop cup tray)', '(ontop pan tray)', '(ontop tray shelf)', '(ontop cup desk)');
    expect(orderOf(task)).toEqual(['n0', 'n1', 'n2 n0 n1', 'n3 n0 n2']);
    expect(task.info.P).toBe(4);
  });

  test.each(builtInPatterns)('$name finishes two that want the same objects elsewhere', async (pattern) => {
    const task = taskOf('(and (ontop cup shelf) (ontop pan desk))', '(and (ontop cup desk) (ontop pan shelf))');
    expect((await play(task, { pattern })).end).toBe('completed');
  });
});
