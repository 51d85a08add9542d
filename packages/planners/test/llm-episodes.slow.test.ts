import { type Environment, type Episode, type Planner, simulate, type TraceEvent } from '@teamgraph/core';
import { household } from '@teamgraph/household';
import { builtInPatterns } from '@teamgraph/patterns';
import { rescue } from '@teamgraph/rescue';
import { describe, expect, test } from 'vitest';
import { replayPlanner, rulePlanner, withTokenCounts } from '../src/index.ts';
import { rulesOverHttp } from './support/rules-over-http.ts';

async function episodeOf(environment: Environment, task: string, name: string, robots: number) {
  const pattern = builtInPatterns.find((candidate) => candidate.name === name);
  if (!pattern) throw new Error(`no pattern ${name}`);
  return { environment, task: await environment.load(task, environment.options?.parse({}) ?? {}), pattern, robots };
}

async function run(episode: Omit<Episode, 'planner'>, planner: Planner) {
  const events: TraceEvent[] = [];
  return { ...(await simulate({ ...episode, planner, onEvent: (event) => events.push(event) })), events };
}

describe.each(['individual', 'centralized', 'chain', 'shape', 'shared-channel', 'lease', 'orchestrator'])(
  '%s',
  (name) => {
    test.each([
      ['household', household, 'merom/hh', 6000, 'actions'],
      ['household', household, 'merom/hh', 6000, 'jobs'],
      ['rescue', rescue, 'downtown', 60, 'actions'],
      ['rescue', rescue, 'downtown', 60, 'jobs'],
    ] as const)(
      'runs over HTTP in the %s (case %#), and replays with the server gone',
      async (world, environment, task, maxSteps, planLevel) => {
        const episode = { ...(await episodeOf(environment, task, name, 6)), settings: { maxSteps, planLevel } };
        const { planner, server, offSchema } = await rulesOverHttp();
        const recorded = await run(episode, planner);
        await server.stop();

        expect(recorded.stop).toBeUndefined();
        expect(offSchema).toEqual([]);
        expect(recorded.metrics).toMatchObject({ invalidDecisions: 0, plannerCalls: server.received.length });
        if (world === 'household' && name !== 'individual') expect(recorded.end).toBe('completed');
        const replayed = await run(episode, replayPlanner(JSON.parse(JSON.stringify(recorded.events))));
        expect(replayed.metrics).toEqual(recorded.metrics);
        expect(replayed.events).toEqual(recorded.events);
      },
    );
  },
);

async function meanPromptTokens(task: string): Promise<number> {
  const { end, metrics } = await run(await episodeOf(household, task, 'shape', 9), withTokenCounts(rulePlanner()));
  expect(end).toBe('completed');
  return (metrics.inputTokens ?? Number.NaN) / metrics.plannerCalls;
}

test('prompts do not grow with the mission', async () => {
  const [short, long] = [50, 200].map((nodes) => meanPromptTokens(`generated:nodes=${nodes},p=5,c=2/3`));
  expect((await long) / (await short)).toBeLessThanOrEqual(1.1);
});

test('counting tokens changes nothing else', async () => {
  const episode = await episodeOf(household, 'merom/hh', 'shape', 9);
  const { metrics } = await run(episode, withTokenCounts(rulePlanner()));
  expect({ ...metrics, inputTokens: null, outputTokens: null }).toEqual((await run(episode, rulePlanner())).metrics);
});
