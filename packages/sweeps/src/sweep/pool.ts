import { basename, resolve } from 'node:path';
import { placeIn, pluginFilesOf } from '@teamgraph/episodes';
import { callsModel, type FinishedRow, failedRow, type Job, type Portion, SweepError, sliceJob } from './cell.ts';
import { EpisodeThread, type RunOptions, ThreadLoss } from './thread.ts';

/** A worker does not have the same code or files as whoever planned the job. */
export class Refusal extends SweepError {}

/** An episode needed a model call that was not let through. It has no row, and can go on from its recorded calls. */
export class CallWithheld extends SweepError {}

const errorTypes = { refusal: Refusal, withheld: CallWithheld, failure: SweepError } as const;

/** Whatever runs jobs: this machine's threads, or the workers on a queue. */
export interface Runner {
  /** How many threads it has, and how many jobs without a model keep them busy. */
  readonly threads: number;
  readonly jobSlots: number;
  /** Runs every episode of the job, and hands over rows as they come. */
  run(job: Job, onRows: (rows: readonly FinishedRow[]) => void, options?: RunOptions): Promise<void>;
  /** The jobs under way then reject. */
  close(): Promise<void>;
}

function lossRow(
  { cell, seeds: [seed = 0] }: Portion,
  folder: string,
  { code, message, cause }: ThreadLoss,
): FinishedRow {
  const files = pluginFilesOf(cell.record.source);
  const plugin = files.join(' or ') || `pattern "${cell.record.pattern}"`;
  // The plug-in's line that threw, as in a callback that nobody awaited.
  const place = placeIn(
    (cause as Error | undefined)?.stack ?? '',
    files.map((file) => resolve(folder, file)),
  );
  const where = place?.file ? ` at ${basename(place.file)}:${place.line}` : '';
  const what = code === 'HUNG' ? 'did not return' : `crashed its worker${where}`;
  return failedRow(cell, seed, { code, plugin, message: `${plugin} ${what}: ${message}` });
}

/**
 * Worker threads, in which a plug-in that hangs or crashes fails its own episode and no other. Episodes that wait for a
 * model share threads with each other, but never with those that compute, which would add to their measured latency.
 */
export class EpisodePool implements Runner {
  readonly threads: number;
  readonly jobSlots: number;
  readonly #started = new Map<EpisodeThread, 'computing' | 'waiting' | 'isolating'>();
  #closing: Promise<unknown> | undefined;

  constructor(threads: number) {
    this.threads = this.jobSlots = threads;
  }

  async run(job: Job, onRows: (rows: readonly FinishedRow[]) => void, options: RunOptions = {}): Promise<void> {
    for (let rest = job; rest.portions.length > 0; ) {
      try {
        const rows = await this.#runSlice(this.#threadFor(rest), rest, options);
        onRows(rows);
        rest = sliceJob(rest, rows.length);
      } catch (error) {
        if (!(error instanceof ThreadLoss)) throw error;
        if (error.episode === undefined) continue;
        const place = Math.max(0, error.episode - 1);
        await this.run(sliceJob(rest, 0, place), onRows, options);
        onRows(await this.#isolate(sliceJob(rest, place, place + 1), error, options));
        rest = sliceJob(rest, place + 1);
      }
    }
  }

  async close(): Promise<void> {
    this.#closing ??= Promise.all([...this.#started.keys()].map((thread) => thread.close()));
    await this.#closing;
  }

  #start(use: 'computing' | 'waiting' | 'isolating'): EpisodeThread {
    if (this.#closing) throw new SweepError('the workers were stopped');
    const thread = new EpisodeThread();
    this.#started.set(thread, use);
    return thread;
  }

  #threadFor(job: Job): EpisodeThread {
    for (const thread of this.#started.keys()) if (!thread.isAlive) this.#started.delete(thread);
    const use = callsModel(job) ? 'waiting' : 'computing';
    const threads = [...this.#started.keys()].filter((thread) => this.#started.get(thread) === use);
    const [idlest] = threads.sort((first, second) => first.load - second.load);
    const willDo = idlest && (idlest.load === 0 || (use === 'waiting' && threads.length >= this.threads));
    return willDo && !this.#closing ? idlest : this.#start(use);
  }

  /** Another episode may have left what ended the thread, so the suspect gets a fresh one to itself. */
  async #isolate(suspect: Job, loss: ThreadLoss, options: RunOptions): Promise<FinishedRow[]> {
    const blame = (proof: ThreadLoss): FinishedRow[] =>
      suspect.portions.map((portion) => lossRow(portion, suspect.folder, proof));
    if (loss.isProven) return blame(loss);
    const thread = this.#start('isolating');
    try {
      return await this.#runSlice(thread, suspect, options);
    } catch (error) {
      if (error instanceof ThreadLoss) return blame(error);
      throw error;
    } finally {
      await thread.close();
    }
  }

  async #runSlice(thread: EpisodeThread, job: Job, options: RunOptions): Promise<FinishedRow[]> {
    const answer = await thread.run(job, options).finally(() => {
      if (this.#closing) throw new SweepError('the workers were stopped');
    });
    if (answer.type === 'rows') return answer.rows;
    throw new errorTypes[answer.type](answer.text);
  }
}
