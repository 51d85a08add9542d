import { availableParallelism } from 'node:os';
import { portablePath } from '@teamgraph/episodes';
import { limitsOf, openGate, serviceFor } from '../model/account.ts';
import { type Estimate, usePerEpisode } from '../model/estimate.ts';
import { OutageWatch } from '../model/outage.ts';
import { modeRefusalIn } from '../model/output-modes.ts';
import { writeManifest } from '../results/manifest.ts';
import type { ResultStore } from '../results/store.ts';
import { type FinishedRow, type Job, type Portion, SweepError, usesModel } from './cell.ts';
import { batchedJobs, modelJobs, runJobs } from './jobs.ts';
import { CallWithheld, EpisodePool, Refusal, type Runner } from './pool.ts';
import type { ModelService } from './protocol.ts';

/** Episodes compute between their calls and end at different times, so more are open than there may be calls. */
const EPISODES_PER_CALL_SLOT = 3;
/** Episodes that have yet to ask for a call. A crowd of them would delay the replies to others, which are being timed. */
const STARTS_PER_THREAD = 2;

export interface ExecutionOptions {
  /** The results folder. */
  readonly out: string;
  /** Threads; one per core when left out. */
  readonly workers?: number;
  /** A `redis://` URL. Workers attached to it run the episodes. */
  readonly queue?: string;
  /** How long to wait for a queue's server or a first worker. */
  readonly waitSeconds?: number;
  /** How long an episode may go without any event. */
  readonly hangSeconds?: number;
  readonly onProgress?: (stored: number, episodes: number) => void;
  readonly onNotice?: (notice: string) => void;
  /** Stops the sweep, which keeps what is finished and rejects. */
  readonly signal?: AbortSignal;
}

async function startRunner(options: ExecutionOptions): Promise<Runner> {
  const { queue, workers = availableParallelism(), waitSeconds, onNotice = console.warn } = options;
  if (queue === undefined) return new EpisodePool(workers);
  return (await import('../queue/dispatch.ts')).startDispatcher(queue, onNotice, waitSeconds);
}

/** Fills stores, one after another, with one set of workers and the spending and recorded calls of one folder. */
export class Execution {
  readonly #options: ExecutionOptions;
  readonly #estimate: Estimate | undefined;
  readonly #onNotice: (notice: string) => void;
  readonly #stores = new Set<ResultStore>();
  #closing: Promise<void> | undefined;
  #runner: Promise<Runner> | undefined;

  /** Whoever makes one holds the lock of `options.out`, and closes it in the end. */
  constructor(options: ExecutionOptions, estimate?: Estimate) {
    const { onNotice = console.warn, signal } = options;
    const said = new Set<string>();
    this.#options = options;
    this.#estimate = estimate;
    // Each thread would say the same of one server.
    this.#onNotice = (notice) => {
      if (!said.has(notice)) onNotice(notice);
      said.add(notice);
    };
    signal?.addEventListener('abort', () => this.close(), { once: true });
  }

  /** Runs the episodes that a store lacks, of all or of some. It gives the reason if some are still to run. */
  async fill(store: ResultStore, among?: readonly Portion[]): Promise<string | undefined> {
    const { signal } = this.#options;
    await store.open(signal);
    try {
      writeManifest(store.folder, store.plan, this.#options.out);
      const pending = store.pending(among);
      if (pending.length === 0) return undefined;
      this.#runner ??= startRunner(this.#options);
      const runner = await this.#runner;
      signal?.throwIfAborted();
      const withoutModel = pending.filter(({ cell }) => !usesModel(cell));
      const jobs = batchedJobs(withoutModel, folderOf(store), () => runner.threads);
      const run = (job: Job): Promise<void> => runner.run(job, (rows) => this.#store(store, rows), this.#runOptions());
      await runJobs(jobs, () => runner.jobSlots, run);
      const withModel = pending.filter(({ cell }) => usesModel(cell));
      return withModel.length > 0 ? await this.#runWithModel(runner, store, withModel) : undefined;
    } catch (error) {
      await this.close();
      signal?.throwIfAborted();
      throw error instanceof Refusal
        ? new SweepError(`something changed after the sweep began: ${error.message}`)
        : error;
    } finally {
      await store.close(signal);
    }
  }

  async close(): Promise<void> {
    this.#closing ??= this.#runner?.then((runner) => runner.close()).catch(() => {});
    await this.#closing;
  }

  #runOptions(): Pick<ExecutionOptions, 'hangSeconds' | 'onNotice'> {
    return { hangSeconds: this.#options.hangSeconds, onNotice: this.#onNotice };
  }

  #store(store: ResultStore, rows: readonly FinishedRow[]): void {
    store.add(rows);
    const stored = [...this.#stores.add(store)].reduce((sum, one) => sum + one.stored, 0);
    this.#options.onProgress?.(stored, store.plan.episodes);
  }

  /** Whatever stops it, the calls under way have been paid for, and so are left to finish and be recorded. */
  async #runWithModel(runner: Runner, store: ResultStore, pending: readonly Portion[]): Promise<string | undefined> {
    const { out } = this.#options;
    const cells = store.plan.portions.map(({ cell }) => cell).filter(usesModel);
    const limits = limitsOf(cells, store.plan.experiment.budget);
    const gate = openGate(out, limits);
    const outage = new OutageWatch();
    const perEpisode = usePerEpisode(this.#estimate);
    const playing = new Set<Job>();
    const slots = (): number =>
      Math.min(
        EPISODES_PER_CALL_SLOT * limits.concurrency,
        playing.size + STARTS_PER_THREAD * runner.threads,
        // Near the end of a budget, a few episodes that finish are worth more than many that are begun.
        gate.affordable(perEpisode),
      );
    let interruption: unknown;
    const interrupt = (error: Error): void => {
      if (!(error instanceof CallWithheld)) interruption ??= error;
      gate.close(error.message);
    };
    function* jobs(): Generator<Job> {
      for (const job of modelJobs(pending, folderOf(store))) {
        if (gate.closedBecause !== undefined) return;
        if (!job.portions.some(({ cell }) => outage.skips(cell))) yield job;
      }
    }
    const run = async (job: Job, onSlotsChanged: () => void): Promise<void> => {
      const { cell } = job.portions[0] as Portion;
      const onRows = (rows: readonly FinishedRow[]): void => {
        for (const row of rows) {
          const refusal = modeRefusalIn(row, cell);
          if (refusal) throw refusal;
          this.#store(store, [row]);
          outage.note(cell, row.error);
        }
      };
      const service = serviceFor(cell, gate, out);
      const acquire: ModelService['acquire'] = (call) => {
        playing.add(job);
        onSlotsChanged();
        return service.acquire(call);
      };
      await runner.run(job, onRows, { ...this.#runOptions(), model: { ...service, acquire } }).catch(interrupt);
      playing.delete(job);
    };
    await runJobs(jobs(), slots, run);
    const stopped = gate.closedBecause ?? outage.verdict;
    gate.close('the sweep has ended');
    if (gate.failure ?? interruption) throw gate.failure ?? interruption;
    if (outage.verdict && cells.every((cell) => outage.isFailing(cell))) throw new SweepError(outage.verdict);
    return stopped;
  }
}

function folderOf({ plan }: ResultStore): string {
  return portablePath('.', plan.experiment.folder);
}
