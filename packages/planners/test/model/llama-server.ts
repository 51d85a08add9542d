import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ensureLlamaServer, ensureModelFile, modelRepository } from './setup.ts';

export interface LlamaServer {
  /** Ends in `/v1`, as OpenAI clients expect. */
  baseUrl: string;
  model: string;
  stop(): Promise<void>;
}

export interface LlamaServerOptions {
  /** Requests served at once, each with a context of its own. Others queue. */
  slots?: number;
  threads?: number;
}

const loopback = '127.0.0.1';
const contextTokensPerSlot = 8192;
const startTimeoutSeconds = 60;
const keptLogCharacters = 2000;

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, loopback);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

function isHealthy(baseUrl: string): Promise<boolean> {
  return fetch(`${baseUrl}/health`, { signal: AbortSignal.timeout(1000) }).then(
    (response) => response.ok,
    () => false,
  );
}

/** Serves a small instruct model on loopback. The first call on a machine downloads what is missing. */
export async function startLlamaServer({
  slots = 1,
  threads = Math.min(4, availableParallelism()),
}: LlamaServerOptions = {}): Promise<LlamaServer> {
  const program = await ensureLlamaServer();
  const modelFile = await ensureModelFile();
  const port = await freePort();
  const settings = {
    '--model': modelFile,
    '--alias': modelRepository,
    '--host': loopback,
    '--port': port,
    '--parallel': slots,
    '--ctx-size': slots * contextTokensPerSlot,
    '--threads': threads,
    '--cache-ram': 2048,
    // conda-forge's build uses no AVX, so 16-bit attention makes generation after a long prompt several times slower.
    '--flash-attn': 'off',
    '--cache-type-k': 'f32',
    '--cache-type-v': 'f32',
  };
  const args = [...Object.entries(settings).flat().map(String), '--cache-prompt'];
  const server = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  await once(server, 'spawn');

  let logTail = '';
  server.stderr.setEncoding('utf8').on('data', (text: string) => {
    logTail = (logTail + text).slice(-keptLogCharacters);
  });
  // On SIGTERM the server would first finish the batch under way, and it has nothing to save.
  const kill = (): boolean => server.kill('SIGKILL');
  process.once('exit', kill);
  let running = true;
  const closed = once(server, 'close').then(() => {
    running = false;
    process.off('exit', kill);
  });
  const stop = (): Promise<void> => {
    kill();
    return closed;
  };

  const baseUrl = `http://${loopback}:${port}/v1`;
  const deadline = AbortSignal.timeout(startTimeoutSeconds * 1000);
  while (running && !deadline.aborted) {
    if (await isHealthy(baseUrl)) return { baseUrl, model: modelRepository, stop };
    await sleep(100);
  }
  const fault = running ? `was not ready after ${startTimeoutSeconds} s` : 'ended before it was ready';
  await stop();
  throw new Error(`${program} ${fault}. Its log ends:\n${logTail}`);
}
