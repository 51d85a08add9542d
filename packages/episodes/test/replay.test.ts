import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { definePattern } from '@teamgraph/core';
import { expect, it, onTestFinished } from 'vitest';
import { z } from 'zod';
import { replayTrace, runEpisode } from '../src/index.ts';
import env from './support/chores.ts';

async function replays(pattern, settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'replay-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const trace = join(folder, 'trace.jsonl');
  expect(await runEpisode({ env, pattern, trace, maxSteps: 1, settings })).toMatchObject({ end: 'step-limit' });
  return (await replayTrace(trace, { env, pattern })).matches;
}

it('replays a question whose rule draws from the agent’s random stream', async () => {
  const turn = async (agent) => {
    await agent.ask({
      instruction: 'Bid.',
      schema: z.object({ bid: z.number() }),
      rule: () => ({ bid: agent.random.next() }),
    });
    await agent.pause(10 * agent.random.next());
  };
  expect(await replays(definePattern({ name: 'dice', turn }))).toBe(true);
});

it('replays a pattern with an option that the planner has too', async () => {
  const pattern = definePattern({
    name: 'sharer',
    options: z.strictObject({ mistakeRate: z.number().default(0) }),
    turn: (agent, { options }) => agent.pause(options.mistakeRate),
  });
  expect(await replays(pattern, { mistakeRate: 0.5 })).toBe(true);
});

it('replays a question that got no answer', async () => {
  const question = { instruction: 'Bid.', schema: z.object({ bid: z.number() }), rule: () => undefined };
  expect(await replays(definePattern({ name: 'mute', turn: (agent) => agent.ask(question) }))).toBe(true);
});
