import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom, observationOf, soloJob, teamsOf, timedWorld } from '../src/index.ts';

const visit = (id, more) => soloJob(id, `visit ${id}`, 'Bot', more);
const observation = observationOf({
  jobs: [visit('10', { after: ['done-already'] }), visit('4', { after: ['10'] }), visit('99')],
  robots: [{ id: 'own', place: '0' }],
  actionsFor: ({ id }, { place }) =>
    id === '99' ? undefined : [{ action: { do: 'go', to: id }, steps: Math.abs(id - place), leaves: { place: id } }],
});
const [far, near, impossible] = observation.jobs;

test('a draft lays a job where the last one left the robot', () => {
  const draft = observation.draft({ waits: 'timed' });
  expect(far.after).toEqual([]);
  expect([draft.cost(near, ['own']), draft.cost(impossible, ['own'])]).toEqual([4, Infinity]);
  draft.add(far, ['own']);
  expect(draft.add(near, ['own'])).toEqual([
    { robot: 'own', action: { do: 'go', to: '4' }, startStep: 10, endStep: 16 },
  ]);
});

test('another team’s robot is costed from its report, and gets no actions', () => {
  const draft = observation.draft({ waits: 'timed', reports: [{ id: 'other', place: '9' }] });
  expect([draft.cost(far, ['other']), draft.cost(far, ['unheard-of'])]).toEqual([1, 10]);
  expect(draft.add(far, ['other'])).toEqual([]);
  expect(draft.cost(near, ['other'])).toBe(7);
});

test('teams are whole', () => {
  expect(teamsOf('A', 'B')(4)).toEqual([
    ['A', 'B'],
    ['A', 'B'],
  ]);
  expect(() => teamsOf('A', 'B', 'C')(7)).toThrow('try 6');
});

const worldOf = (seed) =>
  timedWorld({ random: (concern) => createRandom(seed, concern) }, { duration: (_, { steps }) => steps, finish() {} });

test('every action that is not aborted ends on time, however the steps are cut', () => {
  const actions = fc.array(fc.record({ steps: fc.nat(30), isAborted: fc.boolean() }), { maxLength: 6 });
  const property = fc.property(actions, fc.integer({ min: 1, max: 40 }), (given, maxSteps) => {
    const world = worldOf(1);
    for (const [robot, action] of given.entries()) {
      world.start(robot, action);
      if (action.isAborted) world.abort(robot);
    }
    const endSteps = given.map(() => null);
    for (let now = 0; now < 31; ) {
      const { steps, ended } = world.step(maxSteps);
      now += steps;
      for (const { robot } of ended) endSteps[robot] = now;
    }
    expect(endSteps).toEqual(given.map(({ steps, isAborted }) => (isAborted ? null : Math.max(1, steps))));
  });
  fc.assert(property, { seed: 1 });
});

test('a tie goes to either robot, by the seed', () => {
  const winners = Array.from({ length: 20 }, (_, seed) => {
    const world = worldOf(seed);
    for (const robot of ['a', 'b']) world.start(robot, { steps: 1 });
    return world.step(1).ended[0].robot;
  });
  expect(new Set(winners)).toEqual(new Set(['a', 'b']));
});
