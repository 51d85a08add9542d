import { defineEnvironment } from 'teamgraph';
import { checkEnvironment, formatCheck } from 'teamgraph/testing';
import { expect, test } from 'vitest';
import orchard from '../../../examples/orchard.ts';

/** The orchard, with some of its world's methods or of its briefing replaced. */
function spoiled(spoil, briefing = {}) {
  return defineEnvironment({
    ...orchard,
    async load(name, options) {
      const task = await orchard.load(name, options);
      const create = (context) => {
        const world = task.create(context);
        return { ...world, ...spoil(world, context) };
      };
      return { ...task, briefing: { ...task.briefing, ...briefing }, maxSteps: 300, create };
    },
  });
}

const observing = (change) => (world) => ({
  observe(team) {
    const observation = world.observe(team);
    return { ...observation, ...change(observation) };
  },
});
const drafting = (change) =>
  observing((observation) => ({
    draft(options) {
      const draft = observation.draft(options);
      return { cost: draft.cost.bind(draft), add: draft.add.bind(draft), ...change(draft) };
    },
  }));
const withJobs = (change) => observing(({ jobs }) => ({ jobs: jobs.map(change) }));
const renaming = (name) =>
  drafting((draft) => ({
    add: (job, crew) => draft.add(job, crew).map((it) => ({ ...it, action: { ...it.action, ...name } })),
  }));

const snapshotting = (change) => (world) =>
  observing((observation) => {
    const snapshot = () => ({ ...observation, snapshot, ...change(world) });
    return { snapshot };
  })(world);

function slowedByLooking(world) {
  let looks = 0;
  return {
    observe: (team) => ++looks && world.observe(team),
    start: (robot, action) => world.start(robot, looks % 5 === 0 ? { do: 'pick', tree: 'tree_0' } : action),
  };
}

function neverForgetting(world) {
  const first = world.observe(0);
  return observing(() => ({ jobs: first.jobs, job: first.job }))(world);
}

function countingCosts(draft) {
  let calls = 0;
  return { cost: (job, crew) => draft.cost(job, crew) + calls++ };
}

test.each([
  ['ABORT_REPORTED', 'aborted', () => ({ abort() {} })],
  ['OBSERVING_CHANGES_WORLD', 'looked at more often', slowedByLooking],
  ['BAD_OBSERVATION', 'listed twice', observing(({ jobs }) => ({ jobs: [...jobs, ...jobs] }))],
  ['BAD_OBSERVATION', 'job() does not find it', observing(() => ({ job: () => undefined }))],
  ['BAD_OBSERVATION', 'jobs[0].uses: missing', withJobs((job) => ({ ...job, uses: undefined }))],
  ['BAD_OBSERVATION', 'after "dawn"', withJobs((job) => ({ ...job, after: ['dawn'] }))],
  ['BAD_OBSERVATION', 'mean "Picker"', withJobs((job) => ({ ...job, roles: [{ name: 'a', robotTypes: ['Pickr'] }] }))],
  ['BAD_OBSERVATION', 'own robot', observing(() => ({ robot: () => undefined }))],
  ['BAD_OBSERVATION', 'still listed', neverForgetting],
  ['BAD_OBSERVATION', 'jobs.0.tags is a Set', withJobs((job) => ({ ...job, tags: new Set() }))],
  [
    'SNAPSHOT_MOVES',
    'gave other sections',
    snapshotting((world) => ({ describe: () => [{ title: 'Done', text: `${world.progress().completionRate}` }] })),
  ],
  ['SNAPSHOT_DIFFERS', 'must equal', snapshotting(() => ({ jobs: [], job: () => undefined }))],
  ['BAD_DRAFT', 'is NaN', drafting(() => ({ cost: () => Number.NaN }))],
  ['BAD_DRAFT', 'changed the draft', drafting(countingCosts)],
  ['BAD_DRAFT', 'did you mean "pick"', renaming({ do: 'pluck' })],
  ['BAD_PROGRESS', 'at most 1', () => ({ progress: () => ({ completionRate: 50, finished: false }) })],
  ['BAD_STEP_REPORT', 'ended[0]', () => ({ step: () => ({ ended: ['picker_0'] }) })],
  ['NO_PROGRESS', 'No action was planned', drafting(() => ({ cost: () => Infinity }))],
  ['NO_PROGRESS', 'INVALID_TARGET', renaming({ tree: 'oak' })],
  ['NO_PROGRESS', 'see that actions end', () => ({ start() {} })],
  [
    'THROWS_ON_BAD_ACTION',
    'unknown id',
    (world) => ({ start: (robot, action) => action.tree.match(/\d+/).length && world.start(robot, action) }),
  ],
  [
    'NON_DETERMINISTIC',
    'Math.random()',
    (world) => ({
      step: async (steps) => ({ ...(await world.step(steps)), events: [{ name: 'wind', data: Math.random() }] }),
    }),
  ],
])('%s: %s', async (code, words, spoil) => {
  const { failures } = await checkEnvironment(spoiled(spoil), { seeds: 1, patterns: ['individual', 'shape'] });
  expect(failures).toMatchObject([{ code, message: expect.stringContaining(words), trial: { robots: 1 } }]);
});

test('a bad briefing is named by its path', async () => {
  const { failures } = await checkEnvironment(
    spoiled(() => ({}), { stepSeconds: 0 }),
    { seeds: 1 },
  );
  expect(failures).toMatchObject([{ code: 'BAD_BRIEFING', message: expect.stringContaining('briefing.stepSeconds') }]);
});

test.each([
  ['household', 'beechwood/hh', 300],
  ['rescue', 'downtown', 120],
])('%s keeps the contract', async (name, tasks, maxSteps) => {
  const library = await import('teamgraph');
  const report = await checkEnvironment(library[name], { tasks, seeds: [7], robots: 6, settings: { maxSteps } });
  expect(report.ok, formatCheck(report)).toBe(true);
});
