import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { scratch } from '../../episodes/test/support/scratch.ts';
import { completion, failure, startMockServer } from '../../planners/test/support/mock-server.ts';
import { type BenchOptions, type BenchPreview, readResults, rerunRow, runBench } from '../src/index.ts';

/** Every call is 100 tokens in and 20 out, and so costs 0.12. */
async function modelSweep(respond: (index: number) => ReturnType<typeof completion> | undefined = () => undefined) {
  const load = { now: 0, most: 0 };
  const server = await startMockServer(async (_, index) => {
    load.most = Math.max(load.most, ++load.now);
    await setTimeout(15);
    load.now--;
    return respond(index) ?? completion({});
  });
  const { path, read } = scratch();
  const experiment = {
    env: path('chores.ts'),
    patterns: 'individual',
    seeds: 4,
    maxSteps: 15,
    latency: 1,
    planner: 'llm',
    model: 'm',
    baseUrl: server.baseUrl,
    inputPrice: 1000,
    outputPrice: 1000,
  };
  const bench = (options: Partial<BenchOptions> = {}) =>
    runBench({ experiment, out: path('out'), workers: 2, ...options });
  const rows = () => [...readResults(path('out'))];
  return {
    server,
    load,
    path,
    read,
    bench,
    rows,
    paidFor: () => rows().reduce((sum, { metrics }) => sum + metrics.plannerCalls, 0),
  };
}

describe('a sweep with a model', () => {
  it('estimates before any call, and keeps one limit on concurrency over all workers', async () => {
    const { bench, server, load, rows } = await modelSweep();
    let seen: [BenchPreview, number] | undefined;
    const onPreview = (preview: BenchPreview) => {
      seen = [preview, server.received.length];
      return true;
    };
    await bench({ overrides: { concurrency: 1 }, onPreview });
    const [{ estimate } = { estimate: undefined }, calls] = seen ?? [];
    expect(calls).toBe(0);
    expect(estimate?.calls).toBeGreaterThanOrEqual(8);
    expect(estimate?.cost).toBeCloseTo(((estimate?.inputTokens ?? 0) + (estimate?.outputTokens ?? 0)) / 1000);
    expect(load.most).toBe(1);
    expect(rows().map(({ model, end }) => [model, end])).toEqual(Array(4).fill(['m', 'step-limit']));
  });

  it('stops at its budget, stores no cut-off episode, and goes on without paying twice', async () => {
    const { bench, server, rows, paidFor, path } = await modelSweep();
    expect(await bench({ budget: { cost: 1 } })).toMatchObject({
      stopped: expect.stringContaining('cost'),
      spent: { calls: 9 },
    });
    expect(server.received).toHaveLength(9);
    expect(rows().filter(({ end }) => end !== 'step-limit')).toEqual([]);
    expect((await bench()).stopped).toBeUndefined();
    expect(rows()).toHaveLength(4);
    expect(await rerunRow(path('out'), 2)).toMatchObject({ matches: true });
    expect(server.received).toHaveLength(paidFor());
  });

  it('asks afresh for each repeat, and not at all for a second folder with the same cache', async () => {
    const { bench, server, path, read, paidFor } = await modelSweep();
    const overrides = { seeds: 1, repeat: [1, 2, 3], cache: path('cache') };
    await bench({ overrides });
    await bench({ overrides, out: path('again') });
    expect(server.received).toHaveLength(paidFor());
    expect(read('again/results.jsonl')).toBe(read('out/results.jsonl'));
  });

  it('takes up an episode that an outage ended', async () => {
    const { bench, server, rows, paidFor } = await modelSweep((index) =>
      index === 5 ? failure(401, 'no') : undefined,
    );
    await bench();
    expect(rows().filter(({ end }) => end === 'error')).toHaveLength(1);
    expect(await bench()).toMatchObject({ ran: 1, reused: 3 });
    expect(server.received).toHaveLength(paidFor() + 1);
  });

  it('gives up on a server that refuses everything', async () => {
    const { bench } = await modelSweep(() => failure(401, 'bad key'));
    await expect(bench({ overrides: { seeds: 100 } })).rejects.toThrow(/10 episodes in a row failed.*refused access/);
  });
});
