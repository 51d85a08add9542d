// How busy a sweep keeps a model's server, beside the last release. The queue's rows need `redis-server`.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { createRandom } from '@teamgraph/core';
import { mean } from 'simple-statistics';
import { globSync } from 'tinyglobby';
import type { Benchmark, Row } from './measure.ts';
import { RELEASE, releasedBin, todaysBin } from './released.ts';

/** The release takes several times as long over the same sweep, and is stopped after this. */
const RELEASE_SECONDS = 8;
const DECISION = JSON.stringify({ plans: {}, message: { text: 'Carry on.' } });
const REPLY = JSON.stringify({
  choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: DECISION } }],
});

interface Load {
  calls: number;
  busyMs: number;
  firstMs: number;
  lastMs: number;
}

/** A model that takes 0.3 to 0.7 s a call, and leaves every robot to carry on. */
async function startModel(): Promise<{ port: number; load: Load; stop(): void }> {
  const random = createRandom(1, 'latency');
  const load = { calls: 0, busyMs: 0, firstMs: Infinity, lastMs: 0 };
  const server = createServer(async (request, response) => {
    const startMs = performance.now();
    await Promise.all([text(request).catch(() => ''), setTimeout(300 + 400 * random.next())]);
    response.writeHead(200, { 'content-type': 'application/json' }).end(REPLY);
    load.calls++;
    load.firstMs = Math.min(load.firstMs, startMs);
    load.lastMs = performance.now();
    load.busyMs += load.lastMs - startMs;
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return { port: (server.address() as AddressInfo).port, load, stop: () => server.close().closeAllConnections() };
}

async function untilItSays(child: ChildProcess, words: string): Promise<void> {
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream?.on('data', (said) => String(said).includes(words) && resolve(0));
    child.on('error', reject).on('close', () => reject(new Error(`${child.spawnfile} has ended`)));
  });
}

/** The mean number of calls under way, from the first call's start to the last one's end. */
async function measure(
  bin: string,
  concurrency: number,
  seeds: number,
  isQueued: boolean,
): Promise<Load & { chargedMs: number }> {
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  const model = await startModel();
  const children: ChildProcess[] = [];
  const start = (command: string, ...args: string[]): ChildProcess => {
    const child = spawn(command, args, { cwd: folder });
    children.push(child);
    return child;
  };
  const experiment = {
    tasks: 'merom/hh',
    robots: 9,
    patterns: ['individual', 'centralized', 'chain', 'shape'],
    seeds,
    maxCalls: 12,
    planner: 'llm',
    model: 'loopback',
    baseUrl: `http://127.0.0.1:${model.port}/v1`,
    concurrency,
  };
  writeFileSync(join(folder, 'sweep.json'), JSON.stringify(experiment));
  try {
    let where = ['--workers', '2'];
    if (isQueued) {
      const spare = await startModel();
      spare.stop();
      await untilItSays(start('redis-server', '--bind', '127.0.0.1', '--port', `${spare.port}`, '--save', ''), 'Ready');
      where = ['--queue', `redis://127.0.0.1:${spare.port}`];
      const workers = [1, 2].map(() => start(process.execPath, bin, 'worker', ...where, '--workers', '1'));
      await Promise.all(workers.map((worker) => untilItSays(worker, 'waits for jobs')));
    }
    const bench = start(process.execPath, bin, 'bench', 'sweep.json', ...where);
    const [said, ended] = [text(bench.stderr as NodeJS.ReadableStream), once(bench, 'close')];
    const [status] = await (bin === todaysBin ? ended : Promise.race([ended, setTimeout(RELEASE_SECONDS * 1000, [0])]));
    if (status !== 0) throw new Error(await said);
    const calls = globSync('results/sweep/calls/*/*.json', { cwd: folder, absolute: true });
    const chargedMs = 1000 * mean(calls.map((file) => JSON.parse(readFileSync(file, 'utf8')).measuredSeconds));
    return { ...model.load, chargedMs };
  } finally {
    for (const child of children) child.kill('SIGKILL');
    model.stop();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

const benchmark: Benchmark = async () => {
  const rows: Row[] = [];
  const runs = [
    { bin: releasedBin(), concurrency: 8, where: `in ${RELEASE}` },
    { bin: todaysBin, concurrency: 8, where: 'on one machine', least: 7 },
    // In a short sweep the last episodes, which cannot fill the server, weigh more.
    { bin: todaysBin, concurrency: 64, seeds: 32, where: 'on one machine', least: 55 },
    { bin: todaysBin, concurrency: 64, seeds: 96, where: 'on one machine', least: 55 },
    { bin: todaysBin, concurrency: 8, where: 'over the queue', least: 7 },
    { bin: todaysBin, concurrency: 64, seeds: 96, where: 'over the queue', least: 55 },
  ];
  for (const { bin, concurrency, seeds = 6, where, least } of runs) {
    const { calls, busyMs, firstMs, lastMs, chargedMs } = await measure(
      bin,
      concurrency,
      seeds,
      where === 'over the queue',
    );
    const value = busyMs / (lastMs - firstMs);
    rows.push({
      feature: `Calls under way with two workers, ${where}`,
      size: `\`concurrency: ${concurrency}\`, ${calls} calls`,
      value,
      unit: 'on average',
      ...(least && { target: `at least ${least}`, met: value >= least }),
    });
    const feature = 'Time charged to a call beyond the server’s own';
    if (least) rows.push({ feature, size: 'the same', value: chargedMs - busyMs / calls, unit: 'ms' });
  }
  return rows;
};

export default benchmark;
