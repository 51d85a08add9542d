import { expect, test } from 'vitest';
import { household } from '../src/index.ts';
import { open, play, save } from './harness.ts';

function activity(goal, { objects = '', init = '' } = {}) {
  return save({
    'tidying.bddl': `(define (problem tidying_up-0) (:domain d)
  (:objects pear.n.01_1 pear.n.01_2 - pear.n.01
    pear.n.01_3 - pear.n.01
    bowl.n.01_1 bowl.n.01_2 - bowl.n.01  lamp.n.02_1 - lamp.n.02  dust.n.01_1 - dust.n.01
    cabinet.n.01_1 - cabinet.n.01  table.n.02_1 - table.n.02  floor.n.01_1 - floor.n.01
    agent.n.01_1 - agent.n.01 ${objects})
  (:init (inroom cabinet.n.01_1 kitchen) (inroom table.n.02_1 dining_room) (inroom floor.n.01_1 kitchen)
    (ontop pear.n.01_1 table.n.02_1) (onfloor pear.n.01_2 floor.n.01_1) (inside pear.n.01_3 bowl.n.01_1)
    (inside bowl.n.01_1 cabinet.n.01_1) (ontop bowl.n.01_2 table.n.02_1) (ontop lamp.n.02_1 table.n.02_1)
    (covered table.n.02_1 dust.n.01_1) (ontop agent.n.01_1 floor.n.01_1) ${init})
  (:goal ${goal}))`,
  });
}

test.each([
  '(forall (?p - pear.n.01) (inside ?p bowl.n.01_2))',
  '(and (forall (?p - pear.n.01) (inside ?p cabinet.n.01_1)) (not (open cabinet.n.01_1)))',
  '(and (inside pear.n.01_1 bowl.n.01_2) (inside pear.n.01_1 cabinet.n.01_1))',
  '(and (forpairs (?p - pear.n.01) (?b - bowl.n.01) (inside ?p ?b)) (under bowl.n.01_1 table.n.02_1))',
  '(forn (2) (?p - pear.n.01) (onfloor ?p floor.n.01_1))',
  '(and (nextto pear.n.01_1 pear.n.01_2) (touching pear.n.01_2 pear.n.01_3) (ontop pear.n.01_3 table.n.02_1))',
  '(and (toggled_on lamp.n.02_1) (nextto lamp.n.02_1 cabinet.n.01_1) (open cabinet.n.01_1))',
  '(forall (?p - pear.n.01) (imply (inside ?p bowl.n.01_1) (not (inside ?p cabinet.n.01_1))))',
  '(inside bowl.n.01_1 pear.n.01_3)',
  '(ontop table.n.02_1 floor.n.01_1)',
  '(and (nextto table.n.02_1 cabinet.n.01_1) (nextto cabinet.n.01_1 pear.n.01_2))',
])('robots bring about %s', async (goal) => {
  for (const heavyShare of [0, 1]) {
    const task = await household.load(activity(goal), { heavyShare });
    for (const robots of [3, 9]) {
      const { end, metrics } = await play(task, { robots, seed: robots });
      expect({ end, completionRate: metrics.completionRate }).toEqual({ end: 'completed', completionRate: 1 });
      expect(metrics.steps).toBeGreaterThan(0);
    }
  }
});

test('the goal is judged on the current state, however it is met', async () => {
  const goal =
    '(and (exists (?b - bowl.n.01) (inside pear.n.01_1 ?b)) (not (open cabinet.n.01_1)) (toggled_on lamp.n.02_1))';
  const task = await household.load(activity(goal), { heavyShare: 0 });
  expect(task.notes).toEqual([expect.stringContaining('(not (open cabinet.n.01_1)) holds at step 0')]);
  const { run, world } = open(task);
  const goals = () => world.observe(0).jobs.map((job) => job.goal);
  run('drone_0', 'navigate_to pear_1', 'grasp pear_1', 'place_inside bowl_2');
  expect(world.progress().completionRate).toBe(0.5);
  expect(goals()).not.toContainEqual(expect.stringContaining('pear_1'));
  run('drone_0', 'grasp pear_1', 'toggle_on lamp_1', 'navigate_to cabinet_1', 'open cabinet_1');
  expect(goals()).toContainEqual(expect.stringContaining('pear_1'));
  run('drone_0', 'place_inside bowl_1');
  expect(world.progress()).toEqual({ completionRate: 2 / 3, finished: false });
  expect(goals()).toEqual(['(not (open cabinet_1))']);
  run('drone_0', 'close cabinet_1');
  expect(world.progress()).toEqual({ completionRate: 1, finished: true });
});

test('each seed lays out its own house, unless layoutSeed fixes one', async () => {
  const file = activity('(inside pear.n.01_1 cabinet.n.01_1)');
  const scene = async (options, seed) => open(await household.load(file, options), { seed }).world.scene('truth');
  expect(await scene({}, 2)).not.toEqual(await scene({}, 3));
  expect(await scene({ layoutSeed: 2 }, 3)).toEqual(await scene({}, 2));
  expect((await household.load(file, { heavyShare: 0.5 })).info).toMatchObject({ objects: 6, heavyObjects: 3 });
});

test('an object may have a robot’s kind of name', async () => {
  const file = activity('(ontop drone.n.04_1 table.n.02_1)', { objects: 'drone.n.04_1 - drone.n.04' });
  expect((await play(file, { robots: 9 })).end).toBe('completed');
});

test('forpairs over 12 by 12 objects becomes 12 jobs', async () => {
  const names = (kind) => Array.from({ length: 12 }, (_, index) => `${kind}_${index}`).join(' ');
  const objects = `${names('egg')} - egg ${names('nest')} - nest`;
  const task = await household.load(activity('(forpairs (?e - egg) (?n - nest) (inside ?e ?n))', { objects }), {});
  expect(task.info).toMatchObject({ nodes: 12, P: 12 });
  expect((await play(task, { robots: 9 })).end).toBe('completed');
});

test.each([
  ['(and (cooked pear.n.01_1) (frozen pear.n.01_2))', /tidying.bddl:11:15: the goal needs "cooked", "frozen"/],
  ['(ontop pear.n.01_9 table.n.02_1)', /tidying.bddl:11:17: "pear.n.01_9" is not a declared object/],
  ['(nextto agent.n.01_1 table.n.02_1)', 'the robots stand in for the agent'],
  ['(and (ontop pear.n.01_1 bowl.n.01_1) (ontop pear.n.01_1 bowl.n.01_2))', 'cannot be made to hold'],
  ['(forn (4) (?p - pear.n.01) (ontop ?p table.n.02_1))', 'too few objects'],
])('%s is refused at load', (goal, message) => {
  expect(() => household.load(activity(goal), {})).toThrow(message);
});

test.each([
  '(and (inside pear.n.01_3 bowl.n.01_1) (inside pear.n.01_3 lamp.n.02_1))',
  '(and (inside pear.n.01_3 bowl.n.01_1) (not (inside pear.n.01_3 cabinet.n.01_1)))',
  `(and (forall (?p - pear.n.01) (and (touching ?p table.n.02_1) (not (touching ?p floor.n.01_1))))
    (not (ontop pear.n.01_2 table.n.02_1)) (nextto pear.n.01_1 pear.n.01_3))`,
  '(and (not (touching pear.n.01_2 floor.n.01_1)) (exists (?s - shelf) (ontop pear.n.01_1 ?s)))',
])('a goal that needs a carrier moved, or another way of touching, is met: %s', async (goal) => {
  const file = activity(goal, { objects: 'shelf_* - shelf', init: '(inroom shelf_* kitchen)' });
  expect((await play(file, { robots: 9 })).end).toBe('completed');
});
