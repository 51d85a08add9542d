import { expect, test } from 'vitest';
import { z } from 'zod';
import { definePattern, definePlanner, simulate, simulator } from '../src/index.ts';
import { finish, plan, work, workshop } from './harness.ts';

const episodeOf = (pattern) => ({
  environment: { name: 'toy' },
  task: workshop(),
  pattern: definePattern({ name: 'tested', ...pattern }),
  planner: definePlanner({ name: 'quiet', plan: () => ({ decision: {} }) }),
  robots: 3,
  settings: { maxSteps: 200 },
});

test('each seed of a simulator comes out as it does alone, in any order and at once', async () => {
  const episode = episodeOf({
    async turn(agent) {
      await agent.decide();
      return plan(agent, work(1 + agent.random.integer(100)), finish());
    },
  });
  const seeds = [3, 1, 2, 3];
  const alone = [];
  for (const seed of seeds) alone.push(await simulate({ ...episode, seed }));
  expect(new Set(alone.map(({ metrics }) => metrics.steps)).size).toBe(3);
  expect(await Promise.all(seeds.map(simulator(episode)))).toEqual(alone);
});

test('nothing that a pattern or a caller changes in one episode reaches the next', async () => {
  const simulateSeed = simulator(
    episodeOf({
      options: z.strictObject({ seen: z.array(z.string()).default(() => []) }),
      turn(agent, { options }) {
        options.seen.push(`${agent.roster.teams.length} ${agent.loop.planLength}`);
        if (agent.index === 2) {
          agent.roster.teams.pop();
          agent.loop.planLength = 5;
        }
        return plan(agent, finish());
      },
    }),
  );
  const first = await simulateSeed(1);
  expect(first.patternOptions.seen).toEqual(['3 6', '3 6', '3 6']);
  const asItWas = structuredClone(first);
  first.settings.maxSteps = 1;
  expect(await simulateSeed(1)).toEqual(asItWas);
});

test('bad settings are refused at once, and a bad seed when it is given', async () => {
  const episode = episodeOf({ turn: () => [] });
  expect(() => simulator({ ...episode, settings: { maxSteps: 0 } })).toThrow('maxSteps');
  await expect(simulator(episode)(1.5)).rejects.toThrow('seed must be a whole number');
});
