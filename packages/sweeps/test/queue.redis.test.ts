import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { LONG_WAIT, patternSource, scratch } from '../../episodes/test/support/scratch.ts';
import { completion, startMockServer } from '../../planners/test/support/mock-server.ts';

const RESULTS = 'out/results.jsonl';

/** A server of the test's own, on loopback. It keeps nothing over a restart. */
async function startRedis(...options: string[]) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  let server: ChildProcess | undefined;
  const start = async () => {
    const started = spawn('redis-server', ['--port', String(port), '--bind', '127.0.0.1', '--save', '', ...options], {
      cwd: scratch().folder,
    });
    server = started;
    await once(started, 'spawn');
    let log = '';
    started.stdout.on('data', (text) => {
      log += text;
    });
    await vi.waitUntil(() => log.includes('Ready to accept'), LONG_WAIT);
  };
  const stop = async () => {
    const running = server;
    server = undefined;
    if (running?.kill('SIGKILL')) await once(running, 'close');
  };
  onTestFinished(stop);
  await start();
  return { port, url: `redis://127.0.0.1:${port}`, start, stop };
}

async function attach({ start }: ReturnType<typeof scratch>, url: string) {
  const worker = start('worker', '--queue', url, '--workers', '1');
  await vi.waitUntil(() => worker.stderr().includes('waits for jobs'), LONG_WAIT);
  return worker;
}

/** The server holds its replies until `heldUntil` calls have been under way at once. */
async function modelQueue(settings: object, heldUntil = 0) {
  const { url } = await startRedis();
  const load = { now: 0, most: 0 };
  const server = await startMockServer(async () => {
    load.most = Math.max(load.most, ++load.now);
    await vi.waitUntil(() => load.most >= heldUntil, LONG_WAIT);
    await setTimeout(100);
    load.now--;
    return completion({ plans: {} });
  });
  const experiment = {
    env: './chores.ts',
    patterns: 'individual',
    maxSteps: 15,
    latency: 1,
    planner: 'llm',
    model: 'm',
  };
  const place = scratch({ 'e.json': JSON.stringify({ ...experiment, baseUrl: server.baseUrl, ...settings }) });
  return { url, load, server, place, bench: () => place.start('bench', 'e.json', '--out', 'out', '--queue', url) };
}

describe('a sweep on a queue', () => {
  it('has every row of 10,000 once, though a worker and bench are killed and Redis restarts', {
    timeout: 600_000,
  }, async () => {
    const redis = await startRedis();
    const place = scratch({ 'e.yaml': 'env: ./chores.ts\npatterns: [individual, chain]\nseeds: 5000' });
    expect((await place.run('bench', 'e.yaml', '--out', 'calm')).status).toBe(0);
    const reached = (share: number) =>
      vi.waitUntil(() => place.size(RESULTS) >= share * place.size('calm/results.jsonl'), LONG_WAIT);
    const [victim] = await Promise.all([1, 2, 3].map(() => attach(place, redis.url)));
    const bench = () => place.start('bench', 'e.yaml', '--out', 'out', '--queue', redis.url);

    const first = bench();
    await reached(0.1);
    first.child.kill('SIGKILL');
    expect((await first.ended).status).toBeNull();
    const second = bench();
    await reached(0.3);
    await redis.stop();
    await vi.waitUntil(() => second.stderr().includes('does not answer'), LONG_WAIT);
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
      return completion({ plans: {} });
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

  it.each(['SIGKILL', 'SIGHUP'] as const)(
    'keeps to its budget over a bench that gets %s, and one that resumes',
    async (signal) => {
      const { place, server, bench, url } = await modelQueue({ seeds: 40, concurrency: 4, budget: { calls: 60 } });
      await attach(place, url);
      const first = bench();
      await vi.waitUntil(() => server.received.length >= 20, LONG_WAIT);
      first.child.kill(signal);
      await first.ended;
      await setTimeout(1000);
      expect(server.received.length).toBeLessThanOrEqual(JSON.parse(place.read('out/spending.json')).calls);
      expect(await bench().ended).toMatchObject({ status: 0, stderr: expect.stringContaining('is used up') });
      expect(server.received.length).toBeGreaterThan(55);
      expect(server.received.length).toBeLessThanOrEqual(60);
    },
  );

  it('makes no more calls for a job that it has lost, and the next worker goes on from the recorded ones', async () => {
    const { place, server, bench, url } = await modelQueue({
      seeds: 1,
      robots: 1,
      maxSteps: 400,
      apiKeyVariable: 'WHO',
    });
    const callsBy = (name: string) =>
      server.received.filter(({ headers }) => headers.authorization?.endsWith(name)).length;
    vi.stubEnv('WHO', 'first');
    const first = await attach(place, url);
    const running = bench();
    await vi.waitUntil(() => callsBy('first') >= 3, LONG_WAIT);
    first.child.kill('SIGSTOP');
    vi.stubEnv('WHO', 'second');
    await attach(scratch(), url);
    await vi.waitUntil(() => callsBy('second') > 0, LONG_WAIT);
    const beforeWaking = callsBy('first');
    first.child.kill('SIGCONT');
    expect((await running.ended).status).toBe(0);
    // It may have been stopped between getting leave for a call and sending it.
    expect(callsBy('first')).toBeLessThanOrEqual(beforeWaking + 1);
    const { plannerCalls } = JSON.parse(place.read(RESULTS)).metrics;
    expect(plannerCalls).toBeGreaterThan(10);
    expect(server.received.length).toBeLessThanOrEqual(plannerCalls + 1);
    expect((await place.run('rerun', 'out', '1')).status).toBe(0);
  });

  it('shares one worker thread among as many calls as concurrency allows', async () => {
    const { place, load, bench, url } = await modelQueue({ seeds: 12, robots: 1, maxSteps: 1, concurrency: 12 }, 12);
    await attach(place, url);
    expect((await bench().ended).status).toBe(0);
    expect(load.most).toBe(12);
  });
});

describe('a server that is not as expected', () => {
  const sweepOn = (url: string) =>
    scratch({ 'e.yaml': 'env: ./chores.ts' }).run('bench', 'e.yaml', '--queue', url, '--wait-seconds', '3');
  const clearError = (cause: RegExp) => ({
    status: 1,
    stderr: expect.toSatisfy((text) => cause.test(text) && !/^\s+at /m.test(text)),
  });

  it.each([
    [['--cluster-enabled', 'yes'], /cannot use Redis at .*cluster mode/],
    [['--maxmemory', '1'], /cannot use Redis at .*OOM/],
    [['--user', 'default', 'on', 'nopass', '~*', '+@all', '-@scripting'], /cannot use Redis at .*NOPERM/],
  ])('is named, with the cause, when started with %j', async (options, cause) => {
    const { url } = await startRedis(...options);
    expect(await sweepOn(url)).toMatchObject(clearError(cause));
  });

  it('is refused when too old', async () => {
    const { port } = await startRedis();
    const older = (text: string) =>
      text.replace(/redis_version:\d+\.\d/, (found) => found.replace(/\d/g, '0').replace('0.', '5.'));
    const proxy = createServer((client) => {
      const server = connect(port, '127.0.0.1').setEncoding('latin1');
      server.on('data', (text: string) => client.write(older(text), 'latin1'));
      client
        .on('error', () => {})
        .on('close', () => server.destroy())
        .pipe(server);
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void proxy.close());
    await once(proxy, 'listening');
    const url = `redis://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
    expect(await sweepOn(url)).toMatchObject(clearError(/version 0*5\.0.*6\.2 or later/));
  });

  it('works without CLIENT LIST, and takes no worker on another database for its own', async () => {
    const { url } = await startRedis('--user', 'default', 'on', 'nopass', '~*', '+@all', '-client|list');
    const place = scratch({ 'e.yaml': 'env: ./chores.ts' });
    await attach(place, `${url}/1`);
    expect(await sweepOn(url)).toMatchObject(clearError(/no worker is attached.*database 0.*gave up/));
    expect(await sweepOn(`${url}/99`)).toMatchObject(clearError(/out of range/));
    expect((await place.run('bench', 'e.yaml', '--queue', `${url}/1`)).status).toBe(0);
  });
});
