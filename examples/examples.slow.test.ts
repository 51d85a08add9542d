import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { readResults, runBench, runEpisode } from 'teamgraph';
import { checkEnvironment, checkPattern, formatCheck } from 'teamgraph/testing';
import { describe, expect, test } from 'vitest';
import { scratch } from '../packages/episodes/test/support/scratch.ts';
import { rulesOverHttp } from '../packages/planners/test/support/rules-over-http.ts';
import auction from './auction.ts';
import gossip from './gossip.ts';
import hierarchy from './hierarchy.ts';
import orchard from './orchard.ts';
import inspection from './stdio/node-simulator.ts';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

/** Of episodes that must all complete. */
async function meanSteps(options, seeds = 5) {
  let steps = 0;
  for (let seed = 1; seed <= seeds; seed++) {
    const result = await runEpisode({ ...options, seed });
    expect(result.end).toBe('completed');
    steps += result.metrics.steps;
  }
  return steps / seeds;
}

describe.each([auction, hierarchy, gossip])('$name', (pattern) => {
  test('is at most 60 lines', () => {
    expect(
      readFileSync(here(`${pattern.name}.ts`), 'utf8')
        .trimEnd()
        .split('\n').length,
    ).toBeLessThanOrEqual(60);
  });

  test('passes the checks in both worlds', async () => {
    const report = await checkPattern(pattern, { seeds: 1, robots: [3, 12] });
    expect(report.ok && !report.warnings, formatCheck(report)).toBe(true);
  });

  test.each(['merom/hh', 'beechwood/hh'])(
    'moves the heavy cargo of %s in fewer steps than individual',
    async (task) => {
      const alone = await meanSteps({ task, robots: 15, pattern: 'individual' });
      expect(await meanSteps({ task, robots: 15, pattern })).toBeLessThan(0.9 * alone);
    },
  );

  test('completes although a third of its messages are lost', async () => {
    await meanSteps({ task: 'merom/hh', robots: 9, pattern, messageLoss: 0.33 }, 2);
  });

  test.each([
    ['merom/hh', 6000, 'completed'],
    ['downtown', 120, 'step-limit'],
  ])('runs %s under the LLM planner', async (task, maxSteps, end) => {
    const { planner, server } = await rulesOverHttp();
    const result = await runEpisode({ task, maxSteps, robots: 9, pattern, planner });
    expect(result).toMatchObject({ end, metrics: { invalidDecisions: 0, plannerCalls: server.received.length } });
    expect(result.metrics.messages).toBeGreaterThan(0);
  });
});

test('the hierarchy’s links follow its squad size, and only leaders write to the graph', async () => {
  const authors = new Set();
  const onEvent = (event) => event.type === 'graph' && authors.add(event.entry.stamp.author);
  const result = await runEpisode({ task: 'merom/hh', robots: 15, pattern: hierarchy, squadSize: 3, onEvent });
  expect(result.end).toBe('completed');
  expect(authors).toEqual(new Set(['agent_0', 'agent_3']));
});

test('the sweep varies the notify budget, and a budget of 0 silences everybody', async () => {
  const out = scratch().path('results');
  await runBench({ experiment: here('notify-budget.yaml'), out, overrides: { seeds: 1 }, workers: 1 });
  const rows = [...(await readResults(out))];
  expect(rows).toHaveLength(16);
  for (const { settings, metrics } of rows) expect(metrics.messages > 0).toBe(settings.notifyBudget > 0);
});

describe.each([orchard, inspection])('$name', (env) => {
  test('is done sooner by agents that share a graph', async () => {
    const alone = await meanSteps({ env, pattern: 'individual' }, 3);
    expect(await meanSteps({ env, pattern: 'shape' }, 3)).toBeLessThan(alone);
  });

  test('passes the checks', async () => {
    // Each episode of the other starts a process.
    const few = env === orchard ? {} : { robots: 3, patterns: ['centralized', 'lease'] };
    const report = await checkEnvironment(env, { seeds: 1, ...few });
    expect(report.ok, formatCheck(report)).toBe(true);
  });

  test('runs under the LLM planner', async () => {
    const { planner, offSchema } = await rulesOverHttp();
    expect(await runEpisode({ env, pattern: auction, planner })).toMatchObject({ end: 'completed' });
    expect(offSchema).toEqual([]);
  });
});
