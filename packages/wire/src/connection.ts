import { fileURLToPath } from 'node:url';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { InputError } from '@teamgraph/core';
import { z } from 'zod';

const MAX_QUOTED_CHARACTERS = 300;
/** Indices into the counters that the relay shares. */
const POSTED = 0;
const PID = 1;

export const ERROR_CODES = {
  /** The host could not serve a call. A program that fails for that reason passes the code back. */
  serviceFailed: -32001,
  /** The program refuses a task, a team or an option as the user's mistake. */
  badInput: -32002,
} as const;

export interface ProgramCommand {
  readonly command: string;
  readonly args?: readonly string[];
  /** Where it runs; the current folder when left out. */
  readonly folder?: string | URL;
}

export const errorSchema = z.object({
  code: z.int(),
  message: z.string(),
  data: z.object({ places: z.array(z.string()).optional().describe('As FILE:LINE, the innermost first') }).nullish(),
});

const messageSchema = z.union([
  z.object({
    jsonrpc: z.literal('2.0'),
    id: z.union([z.number(), z.string()]).optional(),
    method: z.string(),
    params: z.unknown().optional(),
  }),
  z.object({ jsonrpc: z.literal('2.0'), id: z.number(), error: errorSchema }),
  z.object({ jsonrpc: z.literal('2.0'), id: z.number(), result: z.unknown() }),
]);

type Settlement = { readonly result: unknown } | { readonly error: unknown };
type Relayed = { readonly line: string } | { readonly ended: string; readonly log: string };

/** Adds places in the user's files to an error's stack, where the command line looks for them. */
export function withPlaces<Failure>(error: Failure, places: readonly string[]): Failure {
  if (error instanceof Error) error.stack = [error.message, ...places.map((place) => `    at ${place}`)].join('\n');
  return error;
}

/** The programs that must not outlive this process. */
const living = new Set<Int32Array>();
process.once('exit', () => {
  for (const counters of living) {
    const pid = Atomics.load(counters, PID);
    try {
      if (pid > 0) process.kill(pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
  }
});

/**
 * One running program, and JSON-RPC 2.0 with it in both directions. A call may block: a pattern's turn takes no real
 * time as far as the virtual clock is concerned, and may await nothing but the agent.
 */
export class Connection {
  /** How long the program may say nothing while a call is waiting. */
  timeoutSeconds: number;
  /** Why it ended. Every later call fails with this. */
  failure: Error | undefined;
  readonly #port: MessagePort;
  readonly #counters = new Int32Array(new SharedArrayBuffer(8));
  readonly #serve: (method: string, params: unknown) => unknown;
  readonly #waiting = new Map<number, { readonly method: string; settle(settlement: Settlement): void }>();
  readonly #label: string;
  #lastId = 0;
  #lastServiceError: unknown;
  #watchdog: NodeJS.Timeout | undefined;

  constructor(
    { command, args = [], folder }: ProgramCommand,
    label: string,
    timeoutSeconds: number,
    serve: (method: string, params: unknown) => unknown,
  ) {
    const { port1, port2: port } = new MessageChannel();
    const cwd = folder instanceof URL ? fileURLToPath(folder) : folder;
    const workerData = { command, args, cwd, port, counters: this.#counters };
    new Worker(new URL('../bridge/relay.mjs', import.meta.url), {
      workerData,
      transferList: [port],
      execArgv: [],
    }).unref();
    this.#port = port1.on('message', (message: Relayed) => this.#receive(message));
    this.#port.unref();
    this.#label = label;
    this.#serve = serve;
    this.timeoutSeconds = timeoutSeconds;
    living.add(this.#counters);
  }

  call(method: string, params: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#request(method, params, (settlement) =>
        'error' in settlement ? reject(settlement.error) : resolve(settlement.result),
      );
      this.#watchdog ??= setTimeout(() => this.#onSilence(), this.timeoutSeconds * 1000);
    });
  }

  callBlocking(method: string, params: unknown): unknown {
    let outcome: Settlement | undefined;
    this.#request(method, params, (settlement) => {
      outcome = settlement;
    });
    while (!outcome) {
      const posted = Atomics.load(this.#counters, POSTED);
      if (this.#receiveOne()) continue;
      if (Atomics.wait(this.#counters, POSTED, posted, this.timeoutSeconds * 1000) === 'timed-out') this.#onSilence();
    }
    if ('error' in outcome) throw outcome.error;
    return outcome.result;
  }

  notify(method: string, params: unknown): void {
    if (!this.failure) this.#send({ method, params });
  }

  /** Ends the program. The calls that are waiting fail with `why`. */
  stop(why: string, isStuck = false): void {
    this.#port.postMessage({ stop: why, isStuck });
  }

  #request(method: string, params: unknown, settle: (settlement: Settlement) => void): void {
    if (this.failure) throw this.failure;
    const id = ++this.#lastId;
    this.#send({ id, method, params });
    this.#waiting.set(id, { method, settle });
  }

  #send(message: object): void {
    this.#port.postMessage({ line: JSON.stringify({ jsonrpc: '2.0', ...message }) });
  }

  #receiveOne(): boolean {
    const received = receiveMessageOnPort(this.#port);
    if (received) this.#receive(received.message);
    return received !== undefined;
  }

  #onSilence(): void {
    // This thread may have been blocked on another program while the reply came.
    if (this.#receiveOne()) return;
    const [oldest] = this.#waiting.values();
    this.stop(`did not answer "${oldest?.method}" within ${this.timeoutSeconds} s`, true);
    this.#watchdog?.refresh();
  }

  #receive(relayed: Relayed): void {
    if ('ended' in relayed) this.#onEnd(relayed.ended, relayed.log);
    else this.#onLine(relayed.line);
    if (this.#waiting.size > 0) {
      this.#watchdog?.refresh();
      return;
    }
    clearTimeout(this.#watchdog);
    this.#watchdog = undefined;
  }

  #onLine(line: string): void {
    const message = parseMessage(line);
    if (message && 'method' in message) {
      this.#answer(message.id, message.method, message.params);
      return;
    }
    const call = message && this.#waiting.get(message.id);
    if (!message || !call) {
      const what = message ? 'a reply that nobody asked for' : 'a line that is not JSON-RPC 2.0';
      this.stop(
        `wrote ${what}: ${JSON.stringify(line.slice(0, MAX_QUOTED_CHARACTERS))}. Logs belong on standard error`,
      );
      return;
    }
    this.#waiting.delete(message.id);
    call.settle('error' in message ? { error: this.#errorFrom(message.error) } : { result: message.result });
  }

  #answer(id: number | string | undefined, method: string, params: unknown): void {
    try {
      const result = this.#serve(method, params) ?? null;
      if (id !== undefined) this.#send({ id, result });
    } catch (error) {
      this.#lastServiceError = error;
      if (id === undefined) this.stop(`made a call that failed: ${(error as Error).message}`);
      else this.#send({ id, error: { code: ERROR_CODES.serviceFailed, message: (error as Error).message } });
    }
  }

  #errorFrom({ code, message, data }: z.infer<typeof errorSchema>): unknown {
    const last = this.#lastServiceError;
    // The loop knows its own errors, such as a send outside the links, by their class.
    const isOurs = code === ERROR_CODES.serviceFailed && last instanceof Error && last.message === message;
    const error = isOurs ? last : code === ERROR_CODES.badInput ? new InputError(message) : new Error(message);
    return withPlaces(error, data?.places ?? []);
  }

  #onEnd(how: string, log: string): void {
    // Python's fault handler lists the frames, the innermost first, when it crashes or is told to end.
    const places = Array.from(log.matchAll(/File "(.+)", line (\d+) in/g), ([, file, line]) => `${file}:${line}`);
    const lastWords = places.length === 0 && how.startsWith('ended') && log.trim().slice(-MAX_QUOTED_CHARACTERS);
    const error = withPlaces(
      new Error(`${this.#label} ${how}${lastWords ? `. Its last words: ${lastWords}` : ''}`),
      places,
    );
    this.failure = error;
    living.delete(this.#counters);
    for (const { settle } of this.#waiting.values()) settle({ error });
    this.#waiting.clear();
  }
}

function parseMessage(line: string): z.infer<typeof messageSchema> | undefined {
  try {
    return messageSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
