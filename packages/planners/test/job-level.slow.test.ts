import { jobSignatures, plansForJobs, type Request } from '@teamgraph/core';
import { builtInPatterns } from '@teamgraph/patterns';
import { expect, test } from 'vitest';
import { rulePlanner, withTokenCounts } from '../src/index.ts';
import { type Case, play } from './support/episodes.ts';
import { randomPlanner } from './support/random-replies.ts';

const TASKS = ['merom', 'beechwood'].flatMap((scene) => ['ll', 'lh', 'hl', 'hh'].map((kind) => `${scene}/${kind}`));

test.each(builtInPatterns.map(({ name }) => name))(
  '%s completes the eight tasks at the level of jobs',
  async (pattern) => {
    for (const task of TASKS) {
      const { end } = await play({ task, pattern, robots: 9, planLevel: 'jobs' }, rulePlanner());
      expect(end, task).toBe('completed');
    }
  },
);

test.each([
  ['jobs', 1500],
  ['actions', 2500],
] as const)('a shape prompt at 9 robots and the level of %s averages at most %i tokens', async (planLevel, most) => {
  for (const task of TASKS) {
    const { metrics } = await play({ task, pattern: 'shape', robots: 9, planLevel }, withTokenCounts(rulePlanner()));
    expect((metrics.inputTokens ?? Number.NaN) / metrics.plannerCalls, task).toBeLessThanOrEqual(most);
  }
});

/** What is wrong with the first and the last crew that the schema admits for each job. */
function unrunnable(request: Request): string[] {
  return jobSignatures(request).flatMap(({ parameters: [jobs, ...roles] }) =>
    (jobs?.choices ?? []).flatMap((job) =>
      [0, -1].flatMap((at) => {
        const crew = roles.map(({ choices }) => choices?.at(at) ?? '').map((id) => (id === 'partner' ? null : id));
        const plans = plansForJobs(request, [{ job, crew }]);
        const isWhole = !crew.includes(null) && request.observation.job(job)?.after.length === 0;
        const faults = isWhole ? (request.observation.dryRun?.(plans) ?? []) : [];
        return plans.some((plan) => plan.jobs?.length)
          ? faults
          : `${job} by ${crew} at step ${request.step} gives no plan`;
      }),
    ),
  );
}

test.each<Case>([
  { task: 'merom/hh', pattern: 'shape', robots: 9 },
  { task: 'merom/hl', pattern: 'centralized', robots: 6, waits: 'until', replan: 'job' },
  { task: 'beechwood/hh', pattern: 'shared-channel', robots: 6, teams: 'by-type' },
  { task: 'beechwood/linked-heavy', pattern: 'chain', robots: 6, teams: 'single' },
  { task: 'merom/lh', pattern: 'lease', robots: 9, knowledge: 'local' },
  { task: 'merom/hh', pattern: 'hmas-2', robots: 6, teams: 'per-robot' },
  { task: 'merom/hh', pattern: 'dmas', robots: 6 },
  { task: 'merom/hl', pattern: 'roco', robots: 6 },
  { task: 'merom/hh', pattern: 'coela', robots: 6, profile: 'field', latency: 2 },
  { task: 'downtown', pattern: 'shape', maxSteps: 60 },
  { task: 'coalitions/small', pattern: 'individual' },
  { task: 'coalitions/medium', pattern: 'shape', teams: 'by-type' },
])('every reply that the schema admits is valid and can run: %j', async (given) => {
  const faults: string[] = [];
  for (const seed of [1, 2]) {
    const episode = { ...given, seed, planLevel: 'jobs', maxCalls: 40 } as const;
    const check = (request: Request) => request.wants.plans && faults.push(...unrunnable(request));
    const { end, stop, metrics } = await play(episode, randomPlanner(), check);
    expect(end, stop?.message).not.toBe('error');
    expect(metrics.failedActions).not.toHaveProperty('INVALID_ACTION');
  }
  expect(faults).toEqual([]);
});
