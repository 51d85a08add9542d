import { readTrace, replayTrace } from '@teamgraph/episodes';
import { expect, test } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { overHttp, overStdio, startHttpServer } from './clients.ts';

const CHORES = ['--env', 'chores.ts', '--pattern', 'individual', '--trace', 'trace.jsonl'];

/** Gives the agent's robot the first job that the reply schema offers. */
function firstJob({ replySchema }) {
  const [[robot, plan]] = Object.entries(replySchema.properties.plans.properties);
  const [job] = plan.properties.jobs.items.enum;
  return { plans: { [robot]: { jobs: [job], actions: [`work(${job})`] } } };
}

async function playToEnd(call) {
  const agents = new Set();
  for (;;) {
    const next = await call('next_request');
    if (next.status === 'ended') return { ...next, agents: [...agents] };
    if (next.status === 'waiting') continue;
    agents.add(next.agent);
    expect(await call('submit_reply', { requestId: next.requestId, reply: firstJob(next) })).toEqual({
      accepted: true,
    });
  }
}

test('a client plays every agent to completion, and the trace replays', async () => {
  const place = scratch();
  const { call } = await overStdio(place, CHORES);
  expect(await playToEnd(call)).toMatchObject({ end: 'completed', agents: ['agent_0', 'agent_1'] });
  expect(readTrace(place.path('trace.jsonl')).header.planner).toBe('mcp');
  expect(await replayTrace(place.path('trace.jsonl'))).toMatchObject({ matches: true });
});

test('a refused reply comes back with its reasons, while the rules play the other agent', async () => {
  const place = scratch();
  const { call } = await overStdio(place, [...CHORES, '--agent', '1']);
  const first = await call('next_request', { facts: true });
  expect(first).toMatchObject({ agent: 'agent_1', facts: { agent: 'agent_1', step: 0 } });
  const submit = (reply, requestId = first.requestId) => call('submit_reply', { requestId, reply });

  expect((await submit({}, 99)).reasons).toEqual([expect.stringContaining('not open')]);
  expect(await submit('no JSON')).toMatchObject({ accepted: false, attemptsLeft: 2 });
  expect(await submit({ plans: { bot_1: { jobs: [], actions: ['fly(c0)'] } } })).toMatchObject({
    reasons: [expect.stringContaining('fly')],
    attemptsLeft: 1,
  });
  expect(await playToEnd(call)).toMatchObject({
    end: 'completed',
    agents: ['agent_1'],
    metrics: { refusedReplies: 2 },
  });
  expect(await replayTrace(place.path('trace.jsonl'))).toMatchObject({ matches: true });
});

test('over HTTP each agent has a client of its own', async () => {
  const place = scratch();
  const { url } = await startHttpServer(place, CHORES);
  const play = async (agent) => playToEnd((await overHttp(place, `${url}/${agent}`)).call);
  expect(await Promise.all(['agent_0', 'agent_1'].map(play))).toMatchObject([
    { end: 'completed', agents: ['agent_0'] },
    { end: 'completed', agents: ['agent_1'] },
  ]);
});

test('the server ends when its client goes, and refuses an agent that does not exist', async () => {
  const { start, run } = scratch();
  const running = start('mcp');
  running.child.stdin?.end();
  expect(await running.ended).toMatchObject({ status: 130, stdout: '' });
  expect(await run('mcp', '--agent', 'agent_7')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('agent_7'),
  });
});
