import {
  defineEnvironment,
  definePattern,
  observationOf,
  openJobs,
  ownFocus,
  releaseUndoable,
  runEpisode,
  soloJob,
  teamsOf,
  timedWorld,
} from 'teamgraph';
import { checkPattern } from 'teamgraph/testing';
import { expect, test } from 'vitest';
import auction from './auction.ts';

/** A parcel passes down a line of fixed arms. Each hop is for one arm only, although all are of one type. */
const line = defineEnvironment({
  name: 'line',
  tasks: ['parcel'],
  load: (name) => ({
    name,
    defaultRobots: 3,
    maxSteps: 100,
    teams: teamsOf('Arm'),
    briefing: {
      mission: 'Pass the parcel on.',
      rules: [],
      robotTypes: [{ name: 'Arm', description: 'Fixed.' }],
      actions: [{ name: 'pass', description: 'Pass the parcel on.', arguments: {} }],
      stepSeconds: 1,
      idleSteps: 5,
    },
    create(context) {
      const arms = context.robots.map(({ id }) => id);
      let at = 0;
      return timedWorld(context, {
        duration: () => 1,
        finish: (robot) =>
          robot === arms[at] ? { jobsDone: [arms[at++]] } : { error: { code: 'NOT_HERE', message: '' } },
        progress: () => ({ completionRate: at / arms.length, finished: at === arms.length }),
        observe: (team) =>
          observationOf({
            jobs: arms
              .map((arm, hop) => soloJob(arm, 'pass', 'Arm', { uses: ['parcel'], after: arms.slice(0, hop) }))
              .slice(at),
            robots: context.teams[team].map(({ id }) => ({ id, place: id })),
            actionsFor: (job, robot) => (job.id === robot.id ? [{ action: { do: 'pass' }, steps: 1 }] : undefined),
          }),
      });
    },
  }),
});

/** Agent 0 gives the whole route to whoever can begin it. */
const blindDealer = ({ releases = false, hasFocus = true }) =>
  definePattern({
    name: 'blind-dealer',
    async turn(agent) {
      if (releases) releaseUndoable(agent, agent.others);
      const [next] = openJobs(agent);
      if (agent.index === 0 && next) {
        const taker = agent.group.find(({ robots }) => robots[0].id === next.id).id;
        const intents = agent.observation.jobs.map(({ id }) => ({ kind: 'assign', job: id, agent: taker }));
        agent.adopt(intents);
        agent.send(agent.others, { intents });
      }
      return (await agent.decide({ focus: hasFocus ? ownFocus(agent) : undefined })).plans;
    },
  });

test('the auction gives an arm only the hops that it can do, and completes', async () => {
  const assigned = [];
  const onEvent = (event) =>
    event.type === 'message' && assigned.push(...(event.intents ?? event.content?.intents ?? []));
  expect((await runEpisode({ env: line, robots: 4, pattern: auction, onEvent })).end).toBe('completed');
  expect(assigned.length).toBeGreaterThan(0);
  for (const { job, agent } of assigned) expect(job.at(-1)).toBe(agent.at(-1));
});

test.each([{ releases: true }, { hasFocus: false }])(
  'an assignment that cannot be done gives way, with %o',
  async (how) => {
    expect((await runEpisode({ env: line, pattern: blindDealer(how) })).end).toBe('completed');
  },
);

test('the check fails a pattern that stalls on such an assignment', async () => {
  const keeper = definePattern({
    name: 'keeper',
    async turn(agent) {
      agent.adopt(agent.observation.jobs.map(({ id }) => ({ kind: 'claim', job: id, agent: 'agent_0' })));
      return (await agent.decide()).plans;
    },
  });
  const codesOf = async (pattern) =>
    (await checkPattern(pattern, { env: line, robots: 3, seeds: 1 })).failures.map(({ code }) => code);
  expect(await codesOf(keeper)).toEqual(['STALLED']);
  expect(await codesOf(blindDealer({}))).toHaveLength(1);
});
