import { setTimeout } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { threadArguments } from '@teamgraph/episodes';
import { type BirpcReturn, createBirpc } from 'birpc';
import { workerUrl } from '../locations.ts';
import type { Job } from './cell.ts';
import {
  type Answer,
  ASSIGNMENT,
  EPISODE,
  type ModelService,
  type PoolFunctions,
  PULSE_CELLS,
  type ThreadFunctions,
  TICKS,
} from './protocol.ts';

const DEFAULT_HANG_SECONDS = 30;
const WATCH_MS = 250;
/** How long episodes that are cancelled have to close their files. */
const GRACE_MS = 500;

export interface RunOptions {
  /** How long an episode may go without any event before its thread is ended. */
  readonly hangSeconds?: number;
  /** For a job that has a `recording`. */
  readonly model?: ModelService;
  readonly onNotice?: (notice: string) => void;
  /** For a job of one episode. */
  readonly trace?: string;
}

/** A thread hung or crashed while it held a job. */
export class ThreadLoss extends Error {
  /** The place in the job, from 1, of the episode that was running; 0 if none was; `undefined` if another job's was. */
  readonly episode: number | undefined;
  /** Whether the thread hung with no other job in it, which leaves no doubt whose fault it was. */
  readonly isProven: boolean;
  readonly code: 'HUNG' | 'CRASHED';

  constructor(loss: Pick<ThreadLoss, 'code' | 'episode' | 'isProven' | 'cause'>) {
    super(loss.cause instanceof Error ? loss.cause.message : String(loss.cause), { cause: loss.cause });
    this.code = loss.code;
    this.episode = loss.episode;
    this.isProven = loss.isProven;
  }
}

interface Held extends RunOptions {
  /** Its model calls that have asked to start, and have not ended. */
  readonly calls: Set<string>;
  reject(error: unknown): void;
}

/** One worker thread, with a watchdog. */
export class EpisodeThread {
  isAlive = true;
  readonly #pulse = new Int32Array(new SharedArrayBuffer(PULSE_CELLS * Int32Array.BYTES_PER_ELEMENT));
  readonly #worker = new Worker(workerUrl, { workerData: this.#pulse, execArgv: threadArguments() });
  readonly #remote: BirpcReturn<ThreadFunctions, PoolFunctions>;
  readonly #held = new Map<number, Held>();
  readonly #watchdog = setInterval(() => this.#watch(), WATCH_MS);
  #assignments = 0;
  #lastTicks = 0;
  /** Counting looks, not seconds, keeps a machine that slept from failing its episodes. */
  #stillLooks = 0;

  constructor() {
    const functions: PoolFunctions = {
      model: (id, method, ...parameters) => this.#serve(id, method, parameters),
      notice: (id, text) => this.#held.get(id)?.onNotice?.(text),
    };
    this.#remote = createBirpc<ThreadFunctions, PoolFunctions>(functions, {
      post: (data) => this.#worker.postMessage(data),
      on: (hear) => this.#worker.on('message', hear),
      timeout: -1,
    });
    this.#worker.on('error', (error) => this.#lose('CRASHED', error));
    this.#worker.on('exit', (status) => this.#lose('CRASHED', `worker exited with code: ${status}`));
  }

  /** How many jobs it holds. */
  get load(): number {
    return this.#held.size;
  }

  /** Rejects with a `ThreadLoss` if the thread does not live to answer. */
  async run(job: Job, options: RunOptions): Promise<Answer> {
    const id = ++this.#assignments;
    const calls = new Set<string>();
    try {
      return await new Promise((resolve, reject) => {
        this.#held.set(id, { ...options, calls, reject });
        this.#remote.run({ id, job, trace: options.trace }).then(resolve, reject);
      });
    } finally {
      this.#held.delete(id);
      await Promise.all([...calls].map((call) => options.model?.release(call)));
    }
  }

  async close(): Promise<void> {
    if (this.isAlive && this.load > 0) {
      await Promise.race([this.#remote.cancel(), setTimeout(GRACE_MS, undefined, { ref: false })]);
    }
    await this.#lose('CRASHED', 'its pool was closed');
  }

  async #serve(id: number, method: keyof ModelService, parameters: unknown[]): Promise<unknown> {
    const held = this.#held.get(id);
    if (!held?.model) return 'its episode has ended';
    const call = String(parameters[0]);
    if (method === 'acquire') held.calls.add(call);
    if (method === 'release') held.calls.delete(call);
    try {
      return await Reflect.apply(held.model[method], held.model, parameters);
    } catch (error) {
      // A full disk, say, is no fault of the episode's, and must not end up in its row.
      held.reject(error);
      throw error;
    }
  }

  #watch(): void {
    const ticks = Atomics.load(this.#pulse, TICKS);
    const isRunning = this.load > 0 && Atomics.load(this.#pulse, EPISODE) > 0;
    this.#stillLooks = isRunning && ticks === this.#lastTicks ? this.#stillLooks + 1 : 0;
    this.#lastTicks = ticks;
    const { hangSeconds = DEFAULT_HANG_SECONDS } = this.#held.get(Atomics.load(this.#pulse, ASSIGNMENT)) ?? {};
    if (this.#stillLooks * WATCH_MS >= hangSeconds * 1000)
      void this.#lose('HUNG', `nothing happened for ${hangSeconds} s`);
  }

  async #lose(code: ThreadLoss['code'], cause: unknown): Promise<void> {
    if (!this.isAlive) return;
    this.isAlive = false;
    clearInterval(this.#watchdog);
    const running = Atomics.load(this.#pulse, ASSIGNMENT);
    for (const [id, { reject }] of this.#held) {
      const othersEpisode = this.#held.has(running) ? undefined : 0;
      const episode = id === running ? Atomics.load(this.#pulse, EPISODE) : othersEpisode;
      reject(new ThreadLoss({ code, cause, episode, isProven: code === 'HUNG' && this.load === 1 }));
    }
    await this.#worker.terminate();
  }
}
