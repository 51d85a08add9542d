import type { Planner } from '@teamgraph/core';
import { runEpisode } from '@teamgraph/episodes';
import { llmPlanner, surrogatePlanner } from '@teamgraph/planners';
import { describe, expect, it } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { encodeDecision } from '../../planners/src/wire/encode.ts';
import { completion, startMockServer } from '../../planners/test/support/mock-server.ts';
import { calibrate, runBench } from '../src/index.ts';

const KNOWN = {
  overlook: 0.08,
  misassign: 0.02,
  falseClaim: 0.05,
  wrongAction: 0.06,
  padWait: 0.1,
  padSteps: 15,
  cutWait: 0.2,
  invalidReply: 0.02,
  randomChoice: 0.5,
  catchSlip: 0.6,
};

/** The LLM planner, against a server whose "model" writes what the surrogate would, invalid replies included. */
async function modelPlaying(profile: object): Promise<Planner> {
  const replies: unknown[] = [];
  const server = await startMockServer(() => completion(replies.length > 1 ? replies.shift() : replies[0]));
  const [surrogate, llm] = [
    surrogatePlanner({ surrogate: profile }),
    llmPlanner({ model: 'known', baseUrl: server.baseUrl }),
  ];
  let lastCall: Promise<unknown> = Promise.resolve();
  const plan: Planner['plan'] = (request, context) => {
    const call = lastCall.then(async () => {
      const { decision = {}, answer, calls = [] } = await surrogate.plan(request, context);
      const reply = answer ?? encodeDecision(decision, request, true);
      replies.splice(0, Infinity, ...calls.map(({ problems }) => (problems ? 'I would say…' : reply)));
      return llm.plan(request, context);
    });
    lastCall = call;
    return call;
  };
  return { ...llm, plan };
}

describe('calibrate', () => {
  it('recovers a known profile from the traces of a server that plays it', { timeout: 600_000 }, async () => {
    const { path } = scratch();
    const planner = await modelPlaying(KNOWN);
    let seed = 0;
    for (const pattern of ['individual', 'shape', 'centralized', 'chain', 'hmas-2']) {
      for (const task of ['merom/hh', 'merom/hl', 'beechwood/hh', 'beechwood/hl']) {
        const trace = path(`traces/${++seed}.jsonl.gz`);
        await runEpisode({ task, robots: 9, pattern, planner, seed, latency: 1, maxCalls: 60, trace });
      }
    }
    const { measured, episodes } = await calibrate({ paths: [path('traces')], out: path('known.yaml') });
    expect(episodes).toBe(20);
    for (const [key, rate] of Object.entries(KNOWN)) {
      const { low = Number.NaN, high = Number.NaN } = measured[key] ?? {};
      // Of ten 95% intervals one often misses narrowly, so each is taken half as wide again.
      const margin = (high - low) / 4;
      expect.soft([key, low > 0, low - margin <= rate && rate <= high + margin]).toEqual([key, true, true]);
    }
    expect(await runEpisode({ planner: 'surrogate', settings: { surrogate: path('known.yaml') } })).toMatchObject({
      surrogate: 'known',
    });
  });

  it('measures a sweep from its recorded calls, and pays for nothing', async () => {
    const server = await startMockServer(() => completion({ plans: {} }));
    const { path } = scratch();
    const experiment = {
      env: path('chores.ts'),
      patterns: 'individual',
      seeds: 2,
      maxSteps: 35,
      planner: 'llm',
      model: 'm',
      baseUrl: server.baseUrl,
    };
    await runBench({ experiment, out: path('out'), workers: 1 });
    const paid = server.received.length;
    const report = await calibrate({ paths: [path('out')], out: path('m.json'), onNotice() {} });
    expect(report).toMatchObject({
      model: 'm',
      episodes: 2,
      decisions: paid,
      measured: { invalidReply: { value: 0 } },
    });
    expect(report.undetermined.catchSlip).toMatch(/too few/);
    expect(server.received).toHaveLength(paid);
    expect(surrogatePlanner({ surrogate: path('m.json') }).settings).toMatchObject({ surrogate: 'm' });
  });

  it('refuses traces with no model in them, and leaves other files alone', async () => {
    const { path, read } = scratch({ 'notes.yaml': 'mine', 'empty/a.txt': '' });
    for (const planner of ['rules', 'surrogate']) {
      await runEpisode({ planner, maxSteps: 5, trace: path('t.jsonl') });
      await expect(calibrate({ paths: [path('t.jsonl')] })).rejects.toThrow(/t\.jsonl: no model planned this episode/);
    }
    await expect(calibrate({ paths: [path('empty')] })).rejects.toThrow(/holds no traces/);
    await expect(calibrate({ paths: [path('t.jsonl')], out: path('notes.yaml') })).rejects.toThrow(/did not write/);
    expect(read('notes.yaml')).toBe('mine');
  });
});
