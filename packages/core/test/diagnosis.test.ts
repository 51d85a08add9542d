import { definePattern, observationOf, simulate, soloJob, timedWorld } from '@teamgraph/core';
import { expect, test } from 'vitest';

const briefing = {
  mission: 'Paint the wall, then varnish it.',
  rules: [],
  robotTypes: ['Painter', 'Sweeper'].map((name) => ({ name, description: '' })),
  actions: [{ name: 'paint', description: '', arguments: {} }],
  stepSeconds: 1,
  idleSteps: 10,
};
const wall = soloJob('wall', 'paint the wall', 'Painter');
const varnish = soloJob('varnish', 'varnish it', 'Painter', { after: ['wall'] });
const paint = [{ robot: 'painter_0', actions: [{ do: 'paint' }], jobs: ['wall'] }];

/** agent_0 has a painter, and agent_1 a sweeper. */
function play(turn, { knowing = [0, 1], steps = 1, effect = { jobsDone: ['wall'] }, more = {}, ...settings } = {}) {
  const create = (context) => {
    let isDone = false;
    const world = timedWorld(context, {
      duration: () => steps,
      finish() {
        isDone = effect.jobsDone !== undefined;
        return effect;
      },
      progress: () => ({ completionRate: Number(isDone), finished: isDone }),
      observe: (team) =>
        observationOf({
          jobs: knowing.includes(team) ? [wall, varnish] : [],
          robots: context.teams[team].map(({ id }) => ({ id, place: 'here' })),
          actionsFor: () => [{ action: { do: 'paint' }, steps }],
        }),
    });
    return { ...world, ...(typeof more === 'function' ? more(world) : more) };
  };
  const task = { name: 'wall', briefing, defaultRobots: 2, teams: () => [['Painter'], ['Sweeper']], create };
  const events = [];
  return simulate({
    environment: { name: 'walls' },
    task,
    pattern: definePattern({ name: 'test', turn }),
    planner: { kind: 'planner', name: 'none', plan: () => ({ decision: {} }) },
    settings: { maxSteps: 25, ...settings },
    onEvent: (event) => events.push(event),
  }).then((result) => ({ ...result, last: events.at(-1) }));
}

const rest = () => [];
const painting = ({ index }) => (index === 0 ? paint : []);
const truly = (job) => ({ unfinishedJobs: () => [job, varnish] });
const saying = (kind, agent, say) => (self) => {
  if (self.index === 0 && self.step === 10) say(self, [{ kind, job: 'wall', agent }]);
};
const byMessage = (agent, intents) => agent.send(agent.others, { intents });

test.each([
  ['not-taken', rest, {}, 'nobody took it'],
  ['no-fit-robot', rest, { brokenRobot: 'painter_0' }, 'No working robot can fill its role "Painter"'],
  ['under-way', painting, { steps: 100 }, 'painter_0 at paint()'],
  [
    'failing',
    painting,
    { effect: { error: { code: 'WET', message: 'It is wet.' } } },
    'paint() of painter_0 gave WET: It is wet.',
  ],
  ['never-heard-of', rest, { knowing: [], more: truly(wall) }, 'No agent had heard of it'],
  ['never-heard-of', rest, { knowing: [1] }, 'Only agent_1 had heard of it'],
  ['not-released', rest, { knowing: [], more: truly({ ...wall, releaseStep: 90 }) }, 'only at step 90'],
  ['misassigned', saying('assign', 'agent_1', byMessage), {}, 'assigned to agent_1, whose robots cannot do it'],
  [
    'held',
    saying('claim', 'agent_0', byMessage),
    { silentAgent: 0, silentStep: 15 },
    'agent_0 (silent) since second 10',
  ],
  [
    'held',
    saying('claim', 'agent_0', (agent, intents) => agent.board().post('Mine.', intents)),
    {},
    'agent_0 since second 10',
  ],
  ['held', rest, { more: truly({ ...wall, heldBy: ['sweeper_0'] }) }, 'held by agent_1, and sweeper_0 has'],
])('a job is left as %s', async (cause, turn, options, text) => {
  const { diagnosis, last } = await play(turn, options);
  expect(diagnosis).toMatchObject([{ job: 'wall', cause, text: expect.stringContaining(text) }]);
  expect(last.diagnosis).toEqual(diagnosis);
});

test.each([0, 0.3])('a claim in a graph holds a job, at a loss of %d', async (messageLoss) => {
  const inGraph = (agent, intents) =>
    agent.graph().apply({ op: 'open', spec: { goal: 'paint' }, state: { note: '', data: { intents } } });
  const { diagnosis } = await play(saying('claim', 'agent_0', inGraph), { messageLoss });
  expect(diagnosis).toMatchObject([{ cause: 'held', agents: ['agent_0'] }]);
});

test('lost jobs are past their deadline', async () => {
  const more = (world) => ({
    step: (maxSteps) => ({ ...world.step(maxSteps), jobsLost: ['wall', 'varnish'] }),
  });
  const { diagnosis } = await play(rest, { more, maxSteps: 4 });
  expect(diagnosis).toMatchObject(
    ['wall', 'varnish'].map((job) => ({ job, cause: 'past-deadline', text: expect.stringContaining('step 4') })),
  );
});

test('a completed episode has no diagnosis', async () => {
  expect(await play(painting)).not.toHaveProperty('diagnosis');
});
