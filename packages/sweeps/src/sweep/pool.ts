import { once } from 'node:events';
import { basename, resolve } from 'node:path';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { isPluginFile, placeIn, threadArguments } from '@teamgraph/episodes';
import type { Piscina } from 'piscina';
import { workerUrl } from '../locations.ts';
import { type FinishedRow, failedRow, type Job, type Portion, SweepError, sliceJob, usesModel } from './cell.ts';
import type { Release } from './gate.ts';
import { type Answer, type Assignment, EPISODE, type PortMessage, TICKS } from './protocol.ts';

const DEFAULT_HANG_SECONDS = 30;
const WATCH_MS = 250;

export interface RunOptions {
  /** How long an episode may go without any event before its thread is ended. */
  readonly hangSeconds?: number;
  /** Lets one more model call start. If it throws, so does the run. */
  readonly admit?: (signal: AbortSignal) => Promise<Release>;
  readonly onNotice?: (notice: string) => void;
  readonly signal?: AbortSignal;
  /** For a job of one episode. */
  readonly trace?: string;
}

/** A worker does not have the same code or files as whoever planned the job. */
export class Refusal extends SweepError {}

/** A thread was lost. `episode` is the running one's place in the job, from 1, or 0 if none was running. */
class Casualty extends Error {
  readonly code: 'HUNG' | 'CRASHED';
  readonly episode: number;

  constructor(code: Casualty['code'], episode: number, message: string) {
    super(message);
    this.code = code;
    this.episode = episode;
  }
}

function pluginFilesOf(cell: Portion['cell']): string[] {
  const { env, pattern, planner, metrics = [] } = cell.record.source;
  return [env, pattern, planner, ...metrics].filter((reference) => typeof reference === 'string').filter(isPluginFile);
}

/** The plug-in's line that threw, as in a callback that nobody awaited. */
function whereIn({ folder, portions }: Job, error: unknown): string {
  const files = portions.flatMap(({ cell }) => pluginFilesOf(cell)).map((file) => resolve(folder, file));
  const place = error instanceof Error ? placeIn(error.stack ?? '', files) : undefined;
  return place?.file ? ` at ${basename(place.file)}:${place.line}` : '';
}

function casualtyRow({ cell, seeds: [seed = 0] }: Portion, { code, message }: Casualty): FinishedRow {
  const plugin = pluginFilesOf(cell).join(' or ') || `pattern "${cell.record.pattern}"`;
  return failedRow(cell, seed, { code, plugin, message: `${plugin} ${message}` });
}

/** Answers a thread's requests to call a model until its port closes, and then frees what it still held. */
async function serveGate(
  port: MessagePort,
  { admit, onNotice }: RunOptions,
  fail: (error: unknown) => void,
): Promise<void> {
  const closed = new AbortController();
  const held = new Map<number, Release>();
  const handle = async (message: PortMessage): Promise<void> => {
    if (message.type === 'notice') return onNotice?.(message.text);
    if (message.type === 'release') {
      const release = held.get(message.call);
      held.delete(message.call);
      return release?.(message.report);
    }
    const release = await admit?.(closed.signal);
    if (closed.signal.aborted) return release?.({});
    if (release) held.set(message.call, release);
    port.postMessage(message.call);
  };
  port.on('message', (message) => handle(message).catch((error) => closed.signal.aborted || fail(error)));
  await once(port, 'close');
  closed.abort();
  await Promise.all([...held.values()].map((release) => release({})));
}

/** Worker threads, with a watchdog: a plug-in that hangs or crashes its thread fails its own episode and no other. */
export class EpisodePool {
  readonly #threads: Piscina<Assignment, Answer>;

  private constructor(threads: Piscina<Assignment, Answer>) {
    // A thread that dies between jobs, of a timer that a plug-in left, is replaced and has cost nothing.
    this.#threads = threads.on('error', () => {});
  }

  static async start(threads: number): Promise<EpisodePool> {
    const { Piscina } = await import('piscina');
    return new EpisodePool(
      new Piscina({
        filename: workerUrl.href,
        minThreads: threads,
        maxThreads: threads,
        atomics: 'disabled',
        recordTiming: false,
        execArgv: threadArguments(),
      }),
    );
  }

  /** Runs every episode of the job, one after another, and hands over rows as they come. */
  async run(job: Job, onRows: (rows: FinishedRow[]) => void, options: RunOptions = {}): Promise<void> {
    for (let rest = job; rest.portions.length > 0; ) {
      try {
        const rows = await this.#runSlice(rest, options);
        onRows(rows);
        rest = sliceJob(rest, rows.length);
      } catch (error) {
        if (!(error instanceof Casualty)) throw error;
        const place = Math.max(0, error.episode - 1);
        await this.run(sliceJob(rest, 0, place), onRows, options);
        onRows(await this.#judge(sliceJob(rest, place, place + 1), error, options));
        rest = sliceJob(rest, place + 1);
      }
    }
  }

  close(): Promise<void> {
    return this.#threads.destroy();
  }

  /** An earlier episode may have left what crashed the thread, so the suspect gets a fresh one to itself. */
  async #judge(suspect: Job, casualty: Casualty, options: RunOptions): Promise<FinishedRow[]> {
    try {
      if (casualty.code === 'HUNG') throw casualty;
      return await this.#runSlice(suspect, options);
    } catch (error) {
      if (!(error instanceof Casualty)) throw error;
      return suspect.portions.map((portion) => casualtyRow(portion, error));
    }
  }

  async #runSlice(job: Job, options: RunOptions): Promise<FinishedRow[]> {
    const { hangSeconds = DEFAULT_HANG_SECONDS, signal, trace } = options;
    signal?.throwIfAborted();
    const pulse = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
    const stop = new AbortController();
    const cancel = (): void => stop.abort(signal?.reason);
    signal?.addEventListener('abort', cancel);
    let lastReading = '';
    // Counting looks, not seconds, keeps a machine that slept from failing its episodes.
    let stillLooks = 0;
    const watchdog = setInterval(() => {
      const episode = Atomics.load(pulse, EPISODE);
      const reading = `${episode} ${Atomics.load(pulse, TICKS)}`;
      stillLooks = episode > 0 && reading === lastReading ? stillLooks + 1 : 0;
      lastReading = reading;
      if (stillLooks * WATCH_MS < hangSeconds * 1000) return;
      stop.abort(new Casualty('HUNG', episode, `did not return: nothing happened for ${hangSeconds} s`));
    }, WATCH_MS);
    const channel = job.portions.some(({ cell }) => usesModel(cell)) ? new MessageChannel() : undefined;
    const serving = channel && serveGate(channel.port1, options, (error) => stop.abort(error));
    let answer: Answer;
    try {
      const transferList = channel ? [channel.port2] : [];
      answer = await this.#threads.run({ job, pulse, trace, port: channel?.port2 }, {
        signal: stop.signal,
        transferList,
      } as never);
    } catch (error) {
      channel?.port1.close();
      stop.signal.throwIfAborted();
      const cause = error instanceof Error ? error.message : String(error);
      throw new Casualty('CRASHED', Atomics.load(pulse, EPISODE), `crashed its worker${whereIn(job, error)}: ${cause}`);
    } finally {
      clearInterval(watchdog);
      signal?.removeEventListener('abort', cancel);
      await serving;
    }
    if ('rows' in answer) return answer.rows;
    throw 'refusal' in answer ? new Refusal(answer.refusal) : new SweepError(answer.failure);
  }
}
