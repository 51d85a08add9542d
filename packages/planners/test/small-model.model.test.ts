import { type Outcome, simulate, type TraceEvent } from '@teamgraph/core';
import { household } from '@teamgraph/household';
import { builtInPatterns } from '@teamgraph/patterns';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { llmPlanner, replayPlanner } from '../src/index.ts';
import { type LlamaServer, startLlamaServer } from './model/llama-server.ts';

const PATTERNS = ['individual', 'centralized', 'chain', 'shape', 'shared-channel'];
const ROBOTS = 6;
const CALLS_PER_EPISODE = 6;
const AN_HOUR_MS = 3_600_000;

let server: LlamaServer;

beforeAll(async () => {
  server = await startLlamaServer();
}, AN_HOUR_MS);

afterAll(() => server?.stop());

const share = (part: number, whole: number) => `${part} of ${whole} (${Math.round((100 * part) / (whole || 1))}%)`;

test('a real small model ends at least 95% of its decisions in a valid reply', {
  timeout: AN_HOUR_MS,
}, async () => {
  const task = await household.load('merom/hl', household.options?.parse({}));
  const { model, baseUrl } = server;
  const llm = llmPlanner({ model, baseUrl, concurrency: 1, maxOutputTokens: 2000, requestTimeoutSeconds: 280 });
  const outcomes: Outcome[] = [];
  const dryRuns: boolean[] = [];
  const completions: string[] = [];
  // The dry run is only looked at: with `precheck` its failures would be repaired, and counted as invalid replies.
  const plan: typeof llm.plan = async (request, context) => {
    const outcome = await llm.plan(request, context);
    const plans = outcome.decision?.plans?.filter(({ actions }) => actions.length > 0) ?? [];
    if (plans.length > 0) dryRuns.push(request.observation.dryRun?.(plans).length === 0);
    outcomes.push(outcome);
    return outcome;
  };

  for (const pattern of builtInPatterns.filter(({ name }) => PATTERNS.includes(name))) {
    const episode = {
      environment: household,
      task,
      pattern,
      robots: ROBOTS,
      settings: { maxCalls: CALLS_PER_EPISODE },
    };
    const events: TraceEvent[] = [];
    const { end, stop, metrics } = await simulate({
      ...episode,
      planner: { ...llm, plan },
      onEvent: (event) => events.push(event),
    });
    expect(end, stop?.message).not.toBe('error');
    expect((await simulate({ ...episode, planner: replayPlanner(events) })).metrics).toEqual(metrics);
    completions.push(`${pattern.name} ${metrics.completionRate}`);
  }

  const calls = outcomes.flatMap((outcome) => outcome.calls ?? []);
  const valid = outcomes.filter(({ invalid }) => !invalid).length;
  console.log(
    [
      model,
      `Decisions that ended in a valid reply: ${share(valid, outcomes.length)}`,
      `Replies that were valid: ${share(calls.filter(({ problems }) => !problems).length, calls.length)}`,
      `Decisions with actions that passed the dry run: ${share(dryRuns.filter(Boolean).length, dryRuns.length)}`,
      `Completion within ${CALLS_PER_EPISODE} calls: ${completions.join(', ')}`,
      ...calls.flatMap(({ problems = [] }) => problems.map((problem) => `Refused: ${problem}`)),
    ].join('\n'),
  );
  expect(calls.every(({ outputMode, inputTokens }) => outputMode === 'schema' && inputTokens)).toBe(true);
  expect(valid / outcomes.length).toBeGreaterThanOrEqual(0.95);
});
