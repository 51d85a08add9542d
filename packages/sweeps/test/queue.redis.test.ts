import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { patiently, patternSource, scratch } from '../../episodes/test/support/scratch.ts';
import { completion, startMockServer } from '../../planners/test/support/mock-server.ts';

const RESULTS = 'out/results.jsonl';

/** A server of the test's own, on loopback. It keeps nothing over a restart. */
async function startRedis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  let server: ChildProcess | undefined;
  const start = async () => {
    const started = spawn('redis-server', ['--port', String(port), '--bind', '127.0.0.1', '--save', '']);
    server = started;
    await once(started, 'spawn');
    let log = '';
    started.stdout.on('data', (text) => {
      log += text;
    });
    await vi.waitUntil(() => log.includes('Ready to accept'), patiently);
  };
  const stop = async () => {
    const running = server;
    server = undefined;
    if (running?.kill('SIGKILL')) await once(running, 'close');
  };
  onTestFinished(stop);
  await start();
  return { url: `redis://127.0.0.1:${port}`, start, stop };
}

async function attach({ start }: ReturnType<typeof scratch>, url: string) {
  const worker = start('worker', '--queue', url, '--workers', '1');
  await vi.waitUntil(() => worker.stderr().includes('waits for jobs'), patiently);
  return worker;
}

describe('a sweep on a queue', () => {
  it('has every row of 10,000 once, though a worker and bench are killed and Redis restarts', {
    timeout: 600_000,
  }, async () => {
    const redis = await startRedis();
    const place = scratch({ 'e.yaml': 'env: ./chores.ts\npatterns: [individual, chain]\nseeds: 5000' });
    expect((await place.run('bench', 'e.yaml', '--out', 'calm')).status).toBe(0);
    const reached = (share: number) =>
      vi.waitUntil(() => place.size(RESULTS) >= share * place.size('calm/results.jsonl'), patiently);
    const [victim] = await Promise.all([1, 2, 3].map(() => attach(place, redis.url)));
    const bench = () => place.start('bench', 'e.yaml', '--out', 'out', '--queue', redis.url);

    const first = bench();
    await reached(0.1);
    first.child.kill('SIGKILL');
    expect((await first.ended).status).toBeNull();
    const second = bench();
    await reached(0.3);
    await redis.stop();
    await vi.waitUntil(() => second.stderr().includes('does not answer'), patiently);
    await redis.start();
    await reached(0.7);
    victim?.child.kill('SIGKILL');
    expect(await second.ended).toMatchObject({ status: 0 });
    expect(place.lines(RESULTS)).toHaveLength(10_000);
    expect(place.read(RESULTS) === place.read('calm/results.jsonl')).toBe(true);
  });

  it('says so when no worker is attached, or the server is away, and shows no password', async () => {
    const redis = await startRedis();
    const { run } = scratch({ 'e.yaml': 'env: ./chores.ts' });
    expect(await run('bench', 'e.yaml', '--queue', redis.url, '--wait-seconds', '3')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/no worker is attached.*gave up/),
    });
    await redis.stop();
    for (const command of [['bench', 'e.yaml'], ['worker']]) {
      const { status, stderr } = await run(...command, '--queue', redis.url.replace('//', '//:hush@'));
      expect([status, stderr]).toEqual([1, expect.stringContaining(`cannot reach Redis at ${redis.url}`)]);
      expect(stderr).not.toContain('hush');
    }
  });

  it('is refused by a worker whose plug-in differs, and done by one whose does not', async () => {
    const redis = await startRedis();
    const here = scratch({ 'e.yaml': 'env: ./chores.ts\npatterns: ./mine.ts\nseeds: 30', 'mine.ts': patternSource() });
    const other = await attach(scratch({ 'mine.ts': patternSource('await agent.pause(1);') }), redis.url);
    const refused = await here.run('bench', 'e.yaml', '--out', 'out', '--queue', redis.url, '--wait-seconds', '3');
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/every worker refuses.*pattern file/) });
    expect(other.stderr()).toMatch(/refused a job.*pattern file/);
    expect(here.lines(RESULTS)).toEqual([]);
    await attach(here, redis.url);
    expect((await here.run('bench', 'e.yaml', '--out', 'out', '--queue', redis.url)).status).toBe(0);
    await here.run('bench', 'e.yaml', '--out', 'calm');
    expect(here.read(RESULTS)).toBe(here.read('calm/results.jsonl'));
    other.child.kill('SIGINT');
    expect((await other.ended).status).toBe(130);
  });

  it('holds limits on a model over all workers, and puts neither key nor code in Redis', async () => {
    const redis = await startRedis();
    const load = { now: 0, most: 0 };
    const server = await startMockServer(async () => {
      load.most = Math.max(load.most, ++load.now);
      await setTimeout(30);
      load.now--;
      return completion({});
    });
    vi.stubEnv('SWEEP_KEY', 'secret-of-the-test');
    const experiment = {
      env: './chores.ts',
      seeds: 3,
      maxSteps: 15,
      planner: 'llm',
      model: 'm',
      baseUrl: server.baseUrl,
      apiKeyVariable: 'SWEEP_KEY',
      concurrency: 1,
    };
    const place = scratch({ 'e.json': JSON.stringify(experiment) });
    const client = new Redis(redis.url);
    const monitor = await client.monitor();
    let commands = '';
    monitor.on('monitor', (_, words) => {
      commands += words.join(' ');
    });
    await Promise.all([1, 2].map(() => attach(place, redis.url)));
    const bench = (...more: string[]) =>
      place.run('bench', 'e.json', '--out', 'out', '--queue', redis.url, '--json', ...more);

    expect(JSON.parse((await bench('--budget-calls', '7')).stdout)).toMatchObject({
      stopped: expect.stringContaining('calls'),
      spent: { calls: 7 },
    });
    expect(server.received).toHaveLength(7);
    const { spent } = JSON.parse((await bench()).stdout);
    monitor.disconnect();
    client.disconnect();
    const calls = place.lines(RESULTS).map((line) => JSON.parse(line).metrics.plannerCalls);
    expect(calls).toHaveLength(3);
    expect([spent.calls, server.received.length]).toEqual(Array(2).fill(calls.reduce((sum, count) => sum + count)));
    expect(load.most).toBe(1);
    expect(server.received[0]?.headers.authorization).toContain('secret-of-the-test');
    expect(commands).toContain('./chores.ts');
    expect(commands + place.read(RESULTS)).not.toMatch(/secret-of-the-test|defineEnvironment/);
  });
});
