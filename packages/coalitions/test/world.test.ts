import { coalitions, defineCoalitionsTask } from '@teamgraph/coalitions';
import { jobFact } from '@teamgraph/core';
import { scheduler } from '@teamgraph/patterns';
import { expect, test } from 'vitest';
import { doing, onALine, play, scripted } from './support.ts';

const A = [1, 0];
const B = [0, 1];
const AB = [1, 1];
const apart = { teams: [['robot_0'], ['robot_1']] };
const endsOf = (episode) => Object.fromEntries(episode.of('job').map(({ job, step }) => [job, step]));

test('a job starts when its last robot has come, and the mission ends when all are at the end', async () => {
  // robot_0 is at job_1 from 10 to 15 and reaches job_2 at 25, where robot_1 has waited since 20. Both are back at 52.
  const instance = onALine(
    [A, B],
    [
      [10, A, 5],
      [20, AB, 7],
    ],
  );
  const episode = await play(instance, scripted({ robot_0: doing(1, 2), robot_1: doing(2) }), { latency: 0 });
  expect(endsOf(episode)).toEqual({ job_1: 15, job_2: 32 });
  expect(episode).toMatchObject({ end: 'completed', metrics: { steps: 52, boundSteps: 47, efficiency: 47 / 52 } });
});

test('one robot may bring several skills, and waits for a predecessor', async () => {
  const instance = onALine(
    [A, AB],
    [
      [10, A, 30],
      [20, AB, 7],
    ],
    [[1, 2]],
  );
  const episode = await play(instance, scripted({ robot_0: doing(1), robot_1: doing(2) }));
  expect(endsOf(episode)).toEqual({ job_1: 40, job_2: 47 });
});

test('a trip is rounded up, and takes at least a step', async () => {
  const episode = await play(
    onALine(
      [A],
      [
        [2.1, A, 5],
        [2.1, A, 5],
      ],
    ),
    scripted({ robot_0: doing(1, 2) }),
  );
  expect(endsOf(episode)).toEqual({ job_1: 8, job_2: 14 });
});

test.each([
  ['NO_CREW', { robot_0: doing(1) }],
  ['TOO_FAR', { robot_0: doing(1).slice(1) }],
  ['NO_SKILL', { robot_1: doing(2) }],
  ['INVALID_TARGET', { robot_0: doing(9) }],
  ['ALREADY_DONE', { robot_0: [...doing(2), { do: 'work', job: 'job_2' }] }],
  ['TAKEN', { robot_0: doing(2), robot_2: [{ do: 'wait', steps: 2 }, ...doing(2)] }],
])('an action fails with %s', async (code, script) => {
  const { metrics } = await play(
    onALine(
      [A, B, A],
      [
        [10, AB, 5],
        [20, A, 7],
      ],
    ),
    scripted(script),
  );
  expect(metrics.failedActions).toEqual({ [code]: 1 });
});

test('a job is started again after a robot of its crew breaks down', async () => {
  const episode = await play(onALine([A, A], [[10, A, 50]]), scheduler, { brokenRobot: 'robot_0', breakStep: 30 });
  expect(endsOf(episode)).toEqual({ job_1: 90 });
  expect(episode.end).toBe('completed');
});

test.each([
  ['given', ['job_2']],
  ['local', ['job_1', 'job_2']],
])('under knowledge %s, a team that was elsewhere knows of %j', async (knowledge, jobs) => {
  const known = new Map();
  const look = ({ id, observation }) =>
    known.set(
      id,
      observation.jobs.map((job) => job.id),
    );
  await play(
    onALine(
      [A, B],
      [
        [10, A, 5],
        [20, B, 7],
      ],
    ),
    scripted({ robot_0: doing(1) }, look),
    { ...apart, knowledge },
  );
  expect(Object.fromEntries(known)).toEqual({ agent_0: ['job_2'], agent_1: jobs });
});

test.each([
  ['given', 'apart', apart, 125],
  ['local', 'one team', {}, 125],
  ['local', 'apart', apart, 130],
])(
  'under knowledge %s, %s, an idle robot goes to the end on what its team knows',
  async (knowledge, _, teams, steps) => {
    // job_1 lasts from 90 to 120, and robot_1 is idle from 15. The end is 5 from job_1 and 10 from job_2.
    const instance = onALine(
      [A, B],
      [
        [90, A, 30],
        [10, B, 5],
      ],
      null,
      95,
    );
    instance.T_t[2][3] = 10;
    const script = scripted({ robot_0: doing(1), robot_1: doing(2) });
    const { end, metrics } = await play(instance, script, { ...teams, knowledge, latency: 0 });
    expect([end, metrics.steps]).toEqual(['completed', steps]);
  },
);

async function localWorld() {
  const robots = ['A', 'B'].map((type, team) => ({ id: `robot_${team}`, type, team }));
  const task = defineCoalitionsTask(
    onALine(
      [A, B],
      [
        [10, A, 5],
        [20, B, 7],
      ],
    ),
  );
  return task.create({ robots, teams: robots.map((robot) => [robot]), knowledge: 'local', varyLayout: false });
}

test('a team learns from facts, and an earlier observation stays as it was', async () => {
  const world = await localWorld();
  const before = world.observe(1);
  const fact = jobFact('job_1', 'done', 15);
  expect(world.learn(1, [fact, jobFact('nothing', 'done', 3)])).toEqual([fact]);
  expect(world.learn(1, [fact])).toEqual([]);
  expect(world.observe(1)).toMatchObject({ facts: [fact], jobs: [{ id: 'job_2' }] });
  expect(before.jobs).toHaveLength(2);
});

test('a team is none the wiser when the last job starts out of its sight, and its robot still obeys', async () => {
  const world = await localWorld();
  const act = async (robot, action, maxSteps = 100) => {
    world.start(robot, action);
    await world.step(maxSteps);
  };
  for (const action of doing(1)) await act('robot_0', action);
  const [trip, job] = doing(2);
  await act('robot_1', trip);
  await act('robot_1', job, 1);
  expect(world.observe(0).robot('robot_0')).toMatchObject({ place: 'job_1', positionMetres: [10, 0] });
  await act('robot_0', trip, 1);
  expect(world.observe(0).robot('robot_0').place).toBe('job_2');
});

test('a robot out of contact reports when contact returns', async () => {
  const world = await localWorld();
  world.setContact('robot_0', false);
  for (const action of doing(1)) {
    world.start('robot_0', action);
    await world.step(100);
  }
  expect(world.positionOf('robot_0')).toEqual([10, 0]);
  expect([world.observe(0).robot('robot_0').place, world.observe(0).jobs.length]).toEqual(['start', 2]);
  world.setContact('robot_0', true);
  expect([world.observe(0).robot('robot_0').place, world.observe(0).jobs.length]).toEqual(['job_1', 1]);
});

test('with varyLayout each seed has its own layout', async () => {
  const bounds = async (varyLayout) => {
    const episodes = await Promise.all(
      [1, 2, 3].map((seed) => play('coalitions/small', scripted({}), { seed, varyLayout, maxSteps: 1 })),
    );
    return new Set(episodes.map(({ metrics }) => metrics.boundSteps)).size;
  };
  expect([await bounds(false), await bounds(true)]).toEqual([1, 3]);
});

test('a generated task takes any number of robots, in teams of three', async () => {
  const task = await coalitions.load('coalitions:jobs=5,skills=4,skillsPerRobot=1', {});
  expect(task.teams(7).map(({ length }) => length)).toEqual([3, 3, 1]);
  expect(task.teams(1)).toEqual([['ABCD']]);
});
