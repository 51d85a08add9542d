import type { Outcome, Planner } from '@teamgraph/core';
import { mean } from 'simple-statistics';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { llmPlanner, replayPlanner } from '../src/index.ts';
import { type LlamaServer, startLlamaServer } from './model/llama-server.ts';
import { type Case, play } from './support/episodes.ts';
import { randomPlanner } from './support/random-replies.ts';

const PATTERNS = ['individual', 'centralized', 'chain', 'shape', 'shared-channel'];
const EPISODE = { task: 'merom/hl', robots: 6, latency: 9 };
const RANDOM_SEEDS = 30;
const HOURS_MS = 4 * 3_600_000;

let server: LlamaServer;

beforeAll(async () => {
  server = await startLlamaServer();
}, HOURS_MS);

afterAll(() => server?.stop());

const share = (part: number, whole: number) => `${part} of ${whole}`;

async function randomCompletion(episode: Case): Promise<number> {
  const rates: number[] = [];
  for (let seed = 1; seed <= RANDOM_SEEDS; seed++) {
    rates.push((await play({ ...episode, seed }, randomPlanner())).metrics.completionRate);
  }
  return mean(rates);
}

/** Plays and replays each pattern, prints what came of it, and gives the mean completion. */
async function playPatterns(settings: Partial<Case>): Promise<number> {
  const { model, baseUrl } = server;
  const options = { model, baseUrl, graphRounds: 0, maxOutputTokens: 2000, requestTimeoutSeconds: 280 };
  const llm = llmPlanner({ ...options, extraBody: { seed: 1 } });
  const outcomes: Outcome[] = [];
  const plan: Planner['plan'] = async (request, context) => {
    const outcome = await llm.plan(request, context);
    outcomes.push(outcome);
    return outcome;
  };
  const rates: number[] = [];
  const lines = [`${model}, ${JSON.stringify(settings)}`];
  for (const pattern of PATTERNS) {
    const episode = { ...EPISODE, ...settings, pattern };
    const { end, stop, metrics, events } = await play(episode, { ...llm, plan });
    expect(end, stop?.message).not.toBe('error');
    expect((await play(episode, replayPlanner(events))).metrics).toEqual(metrics);
    rates.push(metrics.completionRate);
    lines.push(`${pattern}: ${metrics.completionRate}; at random ${(await randomCompletion(episode)).toFixed(2)}`);
  }
  const calls = outcomes.flatMap((outcome) => outcome.calls ?? []);
  const valid = outcomes.filter(({ invalid }) => !invalid).length;
  console.log([...lines, `Valid decisions: ${share(valid, outcomes.length)}`].join('\n'));
  expect(calls.every(({ outputMode, inputTokens }) => outputMode === 'schema' && inputTokens)).toBe(true);
  expect(valid / outcomes.length).toBeGreaterThanOrEqual(0.95);
  return mean(rates);
}

test('a real small model completes half of the nodes when it names jobs', { timeout: HOURS_MS }, async () => {
  expect(await playPatterns({ planLevel: 'jobs', maxCalls: 12 })).toBeGreaterThanOrEqual(0.5);
});

test('it gives valid replies when it writes actions', { timeout: HOURS_MS }, async () => {
  await playPatterns({ planLevel: 'actions', maxCalls: 6 });
});
