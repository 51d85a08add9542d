// How long one episode waits for a model in real time, beside the virtual time in which any agent was deciding.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createRandom, readTrace, type TraceEvent } from 'teamgraph';
import type { Benchmark, Row } from './measure.ts';
import { RELEASE, releasedBin, todaysBin } from './released.ts';

const MAX_RATIO = 1.25;
const AGENTS = 5;
/** Three turns of every agent, with the interruptions that each brings. */
const STEPS = 1500;

function decidingSeconds(events: readonly TraceEvent[]): number {
  const deciding = new Set<string>();
  let totalMs = 0;
  let lastMs = 0;
  for (const event of events) {
    if (deciding.size > 0) totalMs += event.timeMs - lastMs;
    lastMs = event.timeMs;
    if (event.type !== 'stage') continue;
    if (event.stage === 'R' || event.stage === 'I') deciding.add(event.agent);
    else deciding.delete(event.agent);
  }
  return totalMs / 1000;
}

/** Against a model that takes 0.3 to 0.7 s a call, and notifies the next two agents whenever it may. */
async function measure(bin: string, latency: string): Promise<{ ratio: number; calls: number }> {
  const random = createRandom(1, 'latency');
  const span = { firstMs: Infinity, lastMs: 0, calls: 0 };
  const server = createServer(async (request, response) => {
    span.firstMs = Math.min(span.firstMs, performance.now());
    const [body] = await Promise.all([json(request), setTimeout(300 + 400 * random.next())]);
    const { messages, response_format } = body as { messages: unknown; response_format: unknown };
    const index = Number(/You are agent_(\d+)/.exec(JSON.stringify(messages))?.[1]);
    const mayNotify = JSON.stringify(response_format).includes('"notify"');
    const notify = mayNotify ? [1, 2].map((ahead) => `agent_${(index + ahead) % AGENTS}`) : undefined;
    const content = JSON.stringify({ plans: {}, graph: [], notify });
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ choices: [{ finish_reason: 'stop', message: { role: 'assistant', content } }] }));
    span.lastMs = performance.now();
    span.calls++;
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const folder = mkdtempSync(join(tmpdir(), 'teamgraph-'));
  try {
    const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
    const episode = ['--pattern', 'shape', '--robots', `${3 * AGENTS}`, '--max-steps', `${STEPS}`];
    const model = ['--planner', 'llm', '--model', 'loopback', '--base-url', baseUrl];
    const settings = ['concurrency=8', `latency=${latency}`, 'latencyMedianSeconds=0.5', 'latencySigma=0.25'];
    const args = [...episode, ...model, ...settings.flatMap((setting) => ['--set', setting]), '--trace', 'trace.jsonl'];
    await promisify(execFile)(process.execPath, [bin, 'run', ...args], { cwd: folder });
    const { events } = await readTrace(join(folder, 'trace.jsonl'));
    return { ratio: (span.lastMs - span.firstMs) / 1000 / decidingSeconds(events), calls: span.calls };
  } finally {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true });
  }
}

const benchmark: Benchmark = async () => {
  const rows: Row[] = [];
  const runs = [
    { bin: releasedBin(), latency: 'measured', where: ` in ${RELEASE}` },
    { bin: todaysBin, latency: 'measured', where: '', hasTarget: true },
    { bin: todaysBin, latency: 'seeded', where: '' },
  ];
  for (const { bin, latency, where, hasTarget } of runs) {
    const { ratio, calls } = await measure(bin, latency);
    rows.push({
      feature: `Real time from first call to last reply ÷ virtual time deciding${where}`,
      size: `\`shape\`, 15 robots, ${calls} calls, \`latency: ${latency}\``,
      value: ratio,
      unit: '×',
      ...(hasTarget && { target: `at most ${MAX_RATIO}×`, met: ratio <= MAX_RATIO }),
    });
  }
  return rows;
};

export default benchmark;
