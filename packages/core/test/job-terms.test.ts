import { builtInPatterns, individual, lease, scheduler } from '@teamgraph/patterns';
import { rulePlanner } from '@teamgraph/planners';
import { expect, test } from 'vitest';
import { createRandom, jobFact, observationOf, simulate, soloJob, teamsOf, timedWorld } from '../src/index.ts';

const SHEDS = ['a', 'b', 'c', 'd'];

/** Each shed has a lamp to light. A walk takes 10 steps, and `d` comes after `c`. */
function sheds(context, jobTerms) {
  const dark = new Set(SHEDS);
  const places = new Map();
  return timedWorld(context, {
    jobTerms,
    search: { places: [...SHEDS, 'well'], visit: (shed) => ({ do: 'walk', shed }) },
    duration: (_robot, action) => (action.do === 'walk' ? 10 : 1),
    finish(robot, { do: verb, shed }) {
      if (verb === 'walk') return void places.set(robot, shed);
      return places.get(robot) === shed && dark.delete(shed)
        ? { jobsDone: [shed] }
        : { error: { code: 'NO', message: 'no' } };
    },
    progress: () => ({ completionRate: 1 - dark.size / 4, finished: dark.size === 0 }),
    observe: (team) =>
      observationOf({
        jobs: [...dark].map((shed) => soloJob(shed, `light ${shed}`, 'Bot', { after: shed === 'd' ? ['c'] : [] })),
        robots: context.teams[team].map(({ id }) => ({ id, place: places.get(id) ?? 'gate' })),
        actionsFor: ({ id: shed }) => [
          { action: { do: 'walk', shed }, steps: 10, leaves: { place: shed } },
          { action: { do: 'light', shed }, steps: 1 },
        ],
      }),
  });
}

function open(jobTerms, knowledge = 'local') {
  const teams = [0, 1].map((team) => [{ id: `bot_${team}`, type: 'Bot', team }]);
  const world = sheds(
    { knowledge, teams, robots: teams.flat(), random: (concern) => createRandom(1, concern) },
    jobTerms,
  );
  const run = (robot, verb, shed) => {
    world.start(robot, { do: verb, shed });
    for (;;) {
      const report = world.step(100);
      if (report.ended.length > 0) return report;
    }
  };
  return {
    world,
    run,
    jobs: (team) =>
      world
        .observe(team)
        .jobs.map(({ id }) => id)
        .join(' '),
  };
}

function play(jobTerms, pattern, settings) {
  const actions = ['walk', 'light'].map((name) => ({ name, description: name, arguments: { shed: { kind: 'id' } } }));
  const briefing = {
    mission: 'Light.',
    rules: [],
    robotTypes: [{ name: 'Bot', description: '' }],
    actions,
    stepSeconds: 1,
    idleSteps: 30,
  };
  const task = {
    name: 'sheds',
    briefing,
    defaultRobots: 2,
    teams: teamsOf('Bot'),
    create: (context) => sheds(context, jobTerms),
  };
  return simulate({ environment: { name: 'sheds' }, task, pattern, planner: rulePlanner(), settings });
}

test('a team learns that a job is done by being told, by going there or by trying it', () => {
  const { world, run, jobs } = open();
  for (const shed of ['a', 'b', 'c']) for (const verb of ['walk', 'light']) run('bot_0', verb, shed);
  expect([jobs(0), jobs(1)]).toEqual(['d', 'a b c d']);
  const [first] = world.observe(0).facts;
  expect(world.learn(1, [first, jobFact('d', 'done', 5)])).toEqual([jobFact('a', 'done', 11)]);
  expect(world.learn(1, [first])).toEqual([]);
  run('bot_1', 'walk', 'b');
  expect(world.observe(1).job('d').after).toEqual(['c']);
  run('bot_1', 'light', 'c');
  expect(jobs(1)).toBe('d');
});

test('an arrival reaches one team, and brings the jobs after it', () => {
  const terms = { c: { releaseStep: 7, announcedTo: 3 } };
  const { world, jobs } = open(terms);
  expect(jobs(1)).toBe('a b');
  expect(world.step(100)).toMatchObject({ steps: 7, changes: [{ kind: 'job', teams: [1] }] });
  expect([jobs(0), jobs(1)]).toEqual(['a b', 'a b c d']);
  const given = open(terms, 'given');
  given.world.step(100);
  expect(given.jobs(0)).toBe('a b c d');
});

test('a late job is lost with those after it, and earns nothing if it is done all the same', async () => {
  const { world, run } = open({ c: { deadlineStep: 10 } }, 'given');
  expect(run('bot_0', 'walk', 'c').jobsLost).toEqual(['c', 'd']);
  expect(run('bot_0', 'light', 'c').jobsDone).toEqual([]);
  expect(world.progress().completionRate).toBe(0);
  const { end, metrics } = await play({ c: { deadlineStep: 10 } }, scheduler);
  expect([end, metrics.completionRate]).toEqual(['jobs-lost', 0.5]);
  expect((await play({ c: { deadlineStep: 11 } }, scheduler)).end).toBe('completed');
});

test('a hidden job is searched for', async () => {
  const terms = { b: { hiddenAt: 'well' } };
  const { run, jobs } = open(terms);
  expect(jobs(0)).toBe('a c d search:a search:b search:c search:d search:well');
  expect(run('bot_0', 'walk', 'well').changes).toMatchObject([{ kind: 'found', teams: [0] }]);
  expect(jobs(0)).toBe('a b c d');
  const steps = async (pattern, knowledge) => (await play(terms, pattern, { knowledge })).metrics.steps;
  expect(await steps(lease, 'local')).toBeGreaterThan(await steps(lease, 'given'));
  expect(await steps(individual, 'local')).toBeGreaterThan(await steps(lease, 'local'));
});

// Under `convention`, a job that one team finds may be the share of another, which is never told.
test.each(builtInPatterns.filter(({ name }) => name !== 'convention').map((pattern) => [pattern.name, pattern]))(
  '%s completes under local knowledge',
  async (_, pattern) => {
    const terms = { a: { hiddenAt: 'well' }, c: { releaseStep: 20, announcedTo: 'random' } };
    expect((await play(terms, pattern, { knowledge: 'local' })).end).toBe('completed');
  },
);

test.each([
  [{ c: { releaseStep: 9 }, d: { deadlineStep: 9 } }, 'the deadline of d, step 9, is not after the release of c'],
  [{ a: { hiddenAt: 'moon' } }, 'a is hidden where no robot can go'],
  [{ e: { releaseStep: 1 } }, 'unknown job "e"'],
  [{ a: { releaseStep: 1.5 } }, 'releaseStep of a must be a whole number'],
])('%j is refused', (terms, message) => {
  expect(() => open(terms)).toThrow(message);
});
