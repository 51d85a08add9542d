import { setTimeout } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { LONG_WAIT, patternSource, scratch } from '../../episodes/test/support/scratch.ts';
import { type ChatBody, completion, failure, startMockServer } from '../../planners/test/support/mock-server.ts';
import { type BenchOptions, type BenchPreview, readResults, rerunRow, runBench } from '../src/index.ts';

/** Every call is 100 tokens in and 20 out, and so costs 0.12. */
async function modelSweep(
  respond: (index: number, body: ChatBody) => ReturnType<typeof completion> | undefined = () => undefined,
) {
  const load = { now: 0, most: 0 };
  const server = await startMockServer(async (body, index) => {
    load.most = Math.max(load.most, ++load.now);
    await setTimeout(15);
    load.now--;
    return respond(index, body) ?? completion({ plans: {} });
  });
  const { path, read, write } = scratch();
  const experiment = {
    env: path('chores.ts'),
    patterns: 'individual',
    seeds: 4,
    maxSteps: 15,
    latency: 1,
    planner: 'llm',
    model: 'm',
    baseUrl: server.baseUrl,
    concurrency: 4,
    inputPrice: 1000,
    outputPrice: 1000,
  };
  const bench = (options: Partial<BenchOptions> = {}) =>
    runBench({ experiment, out: path('out'), workers: 2, onNotice() {}, ...options });
  const rows = () => [...readResults(path('out'))];
  return {
    server,
    load,
    path,
    read,
    write,
    experiment,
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

  it('keeps as many calls under way as concurrency allows, with one worker', async () => {
    const [waiting, most] = [[] as (() => void)[], 12];
    let hasFilled = false;
    const server = await startMockServer(async () => {
      if (!hasFilled) await new Promise<void>((resolve) => waiting.push(resolve));
      return completion({ plans: {} });
    });
    const { bench, rows } = await modelSweep();
    const running = bench({
      workers: 1,
      overrides: { baseUrl: server.baseUrl, concurrency: most, seeds: 20, maxSteps: 1, robots: 1 },
    });
    await vi.waitUntil(() => waiting.length >= most, LONG_WAIT);
    await setTimeout(300);
    expect(waiting).toHaveLength(most);
    hasFilled = true;
    for (const resolve of waiting) resolve();
    await running;
    expect(rows()).toHaveLength(20);
  });

  it('calls a server on this machine one call at a time, unless told otherwise', async () => {
    const { bench, experiment, load } = await modelSweep();
    const { concurrency: _, ...unlimited } = experiment;
    await bench({ experiment: unlimited });
    expect(load.most).toBe(1);
  });

  it.each([
    ['hangs', 'for (;;);', 'HUNG'],
    ['exits', 'process.exit(3);', 'CRASHED'],
  ])('loses only the episode whose plug-in %s in a shared thread', { timeout: 300_000 }, async (_, fault, code) => {
    const { bench, rows, write } = await modelSweep();
    const patterns = write('mine.ts', patternSource(`if (agent.group.length === 3 && agent.step > 0) { ${fault} }`));
    await bench({ workers: 1, hangSeconds: 8, overrides: { patterns, robots: [1, 2, 3, 4], seeds: 1 } });
    expect(rows().map(({ robots, stop }) => [robots, stop?.code])).toEqual([
      [1, undefined],
      [2, undefined],
      [3, code],
      [4, undefined],
    ]);
  });

  it('finishes the other cells when one pattern always fails, also on resuming', async () => {
    const { bench, rows, write } = await modelSweep();
    const overrides = {
      patterns: [write('mine.ts', patternSource('throw new Error("no");')), 'individual'],
      seeds: 30,
      maxSteps: 1,
    };
    await bench({ overrides, budget: { calls: 20 } });
    await bench({ overrides });
    expect(rows().filter(({ pattern, end }) => pattern === 'individual' && end !== 'error')).toHaveLength(30);
  });

  it('leaves recorded calls out of the estimate', async () => {
    const { bench, write } = await modelSweep();
    const estimate = async () => (await bench({ dryRun: true, overrides: { seeds: 1 } })).estimate;
    const whole = (await estimate())?.calls ?? 0;
    await bench({ overrides: { seeds: 1 }, budget: { calls: 2 } });
    expect((await estimate())?.calls).toBe(whole - 2);
    await bench({ overrides: { seeds: 1 } });
    write('out/results.jsonl', '');
    expect(await estimate()).toMatchObject({ episodes: 1, calls: 0, inputTokens: 0, cost: 0 });
  });

  it('gives every cell the simpler output mode once the server refuses a schema, and resumes in it', async () => {
    const refuses = (index: number, { response_format }: ChatBody) =>
      index > 20 && response_format?.type === 'json_schema';
    const { bench, rows, server } = await modelSweep((index, body) =>
      refuses(index, body) ? failure(400, 'response_format json_schema is not supported') : undefined,
    );
    const overrides = { patterns: ['individual', 'shape'], concurrency: 1 };
    await bench({ overrides });
    expect(rows().map(({ end, plannerSettings }) => [end, plannerSettings.outputMode])).toEqual(
      Array(8).fill(['step-limit', 'json']),
    );
    const calls = server.received.length;
    expect(await bench({ overrides })).toMatchObject({ ran: 0, reused: 8 });
    expect(server.received).toHaveLength(calls);
  });

  it('lets the command line win over variants, patterns and agents’ models, and keeps a key with its server', async () => {
    const paid = await startMockServer(() => completion({ plans: {} }));
    const { bench, experiment, server, rows } = await modelSweep();
    vi.stubEnv('PAID_KEY', 'key-of-the-paid-server');
    const there = { model: 'dear', apiKeyVariable: 'PAID_KEY', baseUrl: paid.baseUrl };
    const file = {
      ...experiment,
      seeds: 1,
      patterns: ['individual', { pattern: 'shape', 'planner.baseUrl': paid.baseUrl, MODEL: 'dear' }],
      variants: [
        { label: 'one', planner: 'llm', ...there },
        { label: 'many', planner: 'llm', agentModels: ['dear', there] },
      ],
    };
    await bench({ experiment: file, overrides: { baseUrl: server.baseUrl, model: 'cheap' } });
    expect(new Set(server.received.map(({ body }) => body.model))).toEqual(new Set(['cheap']));
    expect(JSON.stringify(server.received)).not.toContain('key-of-the-paid-server');
    await bench({ experiment: file, overrides: { planner: 'rules' } });
    expect(rows().map(({ planner }) => planner)).toEqual(Array(4).fill('rules'));
    expect(paid.received).toEqual([]);
  });

  it('names the host and the variable of a file before the first call', async () => {
    const { bench, experiment, server, write } = await modelSweep();
    vi.stubEnv('THEIR_CHOICE', 'a-secret-of-the-user');
    const file = write('e.json', JSON.stringify({ ...experiment, seeds: 1, 'planner.apiKeyVariable': 'THEIR_CHOICE' }));
    const notices: [string, number][] = [];
    await bench({ experiment: file, onNotice: (notice) => notices.push([notice, server.received.length]) });
    expect(notices).toContainEqual([`calls to m go to ${server.baseUrl}, with the key in THEIR_CHOICE`, 0]);
  });
});

describe('a row with a model, run again', () => {
  it('makes no call unless told to, and then keeps to the folder’s budget', async () => {
    const { bench, server, path, write, read } = await modelSweep();
    const prompt = write('prompt.yaml', 'advice: Be quick.');
    await bench({ overrides: { seeds: 1, prompt }, budget: { calls: 1000 } });
    const paid = server.received.length;
    write('prompt.yaml', 'advice: Be careful.');
    const rerun = (options = {}) => rerunRow(path('out'), 1, { onNotice() {}, ...options });
    await expect(rerun()).rejects.toThrow(/not recorded; --call-model makes it.*Since the row was stored/);
    expect(server.received).toHaveLength(paid);
    const calling = { callModel: true, baseUrl: server.baseUrl };
    await expect(rerun({ ...calling, budget: { calls: paid + 1 } })).rejects.toThrow(/budget for calls/);
    expect(server.received).toHaveLength(paid + 1);
    await rerun(calling);
    expect(server.received).toHaveLength(2 * paid);
    expect(JSON.parse(read('out/spending.json')).calls).toBe(2 * paid);
  });

  it('never lets the row choose where a secret goes', async () => {
    const { bench, server, path, write, read } = await modelSweep();
    await bench({ overrides: { seeds: 1 } });
    const row = JSON.parse(read('out/results.jsonl'));
    const named = { apiKeyVariable: 'MY_SECRET', baseUrl: server.baseUrl };
    Object.assign(row.source.settings, named, { 'Planner.APIKEYVARIABLE': 'MY_SECRET', agentModels: [named] });
    write('theirs/results.jsonl', JSON.stringify(row));
    vi.stubEnv('MY_SECRET', 'the-secret-of-the-reader');
    const paid = server.received.length;
    const rerun = (options = {}) => rerunRow(path('theirs'), 1, { onNotice() {}, ...options });
    await expect(rerun()).rejects.toThrow(/not recorded/);
    await expect(rerun({ callModel: true })).rejects.toThrow(/may not choose where calls go/);
    expect(server.received).toHaveLength(paid);
    await rerun({ callModel: true, baseUrl: server.baseUrl });
    expect(server.received.length).toBeGreaterThan(paid);
    expect(JSON.stringify(server.received)).not.toContain('the-secret-of-the-reader');
  });
});
