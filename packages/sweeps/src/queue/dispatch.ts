import { setTimeout } from 'node:timers/promises';
import { VERSION } from '@teamgraph/episodes';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { nanoid } from 'nanoid';
import { callsModel, type FinishedRow, type Job, rowId, SweepError } from '../sweep/cell.ts';
import { CallWithheld, type Runner } from '../sweep/pool.ts';
import type { RunOptions } from '../sweep/thread.ts';
import {
  addressOf,
  connect,
  type Delivery,
  keys,
  LEASE_MS,
  QUEUE_NAMES,
  type QueuedJob,
  receive,
  send,
  serverSeconds,
} from './connection.ts';
import { RemoteCalls } from './remote-calls.ts';

const DEFAULT_WAIT_SECONDS = 30;
const CHECK_MS = 1000;
/** A worker that has not been heard from for this long is no longer attached. */
const PRESENCE_SECONDS = 4;
/** Enough that no thread waits, and few enough that neither Redis nor bench grows with the sweep. */
const SPARE_JOBS = 16;

interface Outstanding extends RunOptions {
  readonly job: Job;
  /** The ids of the rows that have not come yet. */
  readonly awaited: Set<string>;
  onRows(rows: readonly FinishedRow[]): void;
  resolve(): void;
  reject(error: unknown): void;
}

/**
 * Feeds jobs to the queue, collects their rows, and answers their workers. Redis is trusted with nothing: the results
 * folder is the record, and a job that Redis no longer has while some of its rows are missing is queued again.
 */
class Dispatcher implements Runner {
  threads = 1;
  readonly #redis: Redis;
  /** A second connection, which waits for deliveries. */
  readonly #listener: Redis;
  readonly #address: string;
  readonly #onNotice: (notice: string) => void;
  readonly #queues: Record<keyof typeof QUEUE_NAMES, Queue<QueuedJob>>;
  readonly #sweep = nanoid();
  readonly #outstanding = new Map<string, Outstanding>();
  readonly #calls = new RemoteCalls();
  /** Why each worker that has refused a job did so. */
  readonly #refusals = new Map<string, string>();
  readonly #ended = new AbortController();
  #workers: string[] = [];
  #queued = 0;
  #withdrawal: Promise<void> | undefined;
  /** When Redis last answered, and when a worker that could take the jobs was last seen. */
  #answeredAtMs = performance.now();
  #servedAtMs = performance.now();

  constructor(redis: Redis, address: string, onNotice: (notice: string) => void, waitSeconds: number) {
    this.#redis = redis;
    this.#listener = redis.duplicate().on('error', () => {});
    this.#address = address;
    this.#onNotice = onNotice;
    const open = (name: string): Queue<QueuedJob> =>
      new Queue<QueuedJob>(name, { connection: redis, streams: { events: { maxLen: 100 } } }).on('error', () => {});
    this.#queues = { computing: open(QUEUE_NAMES.computing), waiting: open(QUEUE_NAMES.waiting) };
    for (const work of [this.#listen(), this.#supervise(waitSeconds)]) work.catch((error) => this.#end(error));
  }

  get jobSlots(): number {
    return this.threads + SPARE_JOBS;
  }

  async run(job: Job, onRows: Outstanding['onRows'], options: RunOptions = {}): Promise<void> {
    this.#ended.signal.throwIfAborted();
    const id = `${this.#sweep}-${++this.#queued}`;
    const awaited = new Set(job.portions.flatMap(({ cell, seeds }) => seeds.map((seed) => rowId(cell, seed))));
    await new Promise<void>((resolve, reject) => {
      this.#outstanding.set(id, { ...options, job, awaited, onRows, resolve, reject });
      this.#enqueue(id).catch((error) => this.#end(error));
    }).finally(() => this.#outstanding.delete(id));
  }

  async close(): Promise<void> {
    this.#end(new SweepError('the sweep was stopped'));
    await Promise.race([this.#withdrawal, setTimeout(CHECK_MS, undefined, { ref: false })]);
    this.#redis.disconnect();
    this.#listener.disconnect();
  }

  #end(error: Error): void {
    if (this.#ended.signal.aborted) return;
    const isExplained = error instanceof SweepError;
    this.#ended.abort(isExplained ? error : new SweepError(`cannot use Redis at ${this.#address}: ${error.message}`));
    this.#withdrawal = this.#withdraw().catch(() => {});
    this.#calls.cutOff(0);
    for (const { reject } of this.#outstanding.values()) reject(this.#ended.signal.reason);
  }

  /** Workers drop the jobs of a sweep that is no longer alive. */
  async #withdraw(): Promise<void> {
    const removals = [...this.#outstanding].map(([id, { job }]) => this.#queueFor(job).remove(id));
    await Promise.all([this.#redis.del(keys.alive(this.#sweep), keys.deliveries(this.#sweep)), ...removals]);
  }

  #queueFor(job: Job): Queue<QueuedJob> {
    return this.#queues[callsModel(job) ? 'waiting' : 'computing'];
  }

  /** Queues what a job still owes. */
  async #enqueue(jobId: string): Promise<void> {
    const outstanding = this.#outstanding.get(jobId);
    if (!outstanding?.awaited.size) return;
    const { job, awaited, hangSeconds } = outstanding;
    const portions = job.portions
      .map(({ cell, seeds }) => ({ cell, seeds: seeds.filter((seed) => awaited.has(rowId(cell, seed))) }))
      .filter(({ seeds }) => seeds.length > 0);
    const data = { sweep: this.#sweep, version: VERSION, job: { ...job, portions }, hangSeconds };
    await this.#queueFor(job).add('episodes', data, { jobId, removeOnComplete: true, removeOnFail: true });
  }

  async #listen(): Promise<void> {
    for (let checkAtMs = 0; !this.#ended.signal.aborted; this.#answeredAtMs = performance.now()) {
      if (performance.now() >= checkAtMs) {
        await this.#check();
        checkAtMs = performance.now() + CHECK_MS;
      }
      await this.#collect(CHECK_MS / 4000);
    }
  }

  /** Whether there was anything to collect. */
  async #collect(waitSeconds?: number): Promise<boolean> {
    const deliveries = await receive<Delivery>(this.#listener, keys.deliveries(this.#sweep), waitSeconds);
    for (const delivery of deliveries) if (!this.#ended.signal.aborted) this.#accept(delivery);
    return deliveries.length > 0;
  }

  #accept(delivery: Delivery): void {
    const { jobId, worker } = delivery;
    const outstanding = this.#outstanding.get(jobId);
    if (delivery.type === 'request') {
      this.#calls
        .serve(delivery, outstanding?.model)
        .then((value) => send(this.#redis, keys.replies(worker), { id: delivery.id, value }))
        .catch((error) => this.#end(error));
    } else if (delivery.type === 'rows') {
      this.#servedAtMs = performance.now();
      try {
        outstanding?.onRows(delivery.rows.filter(({ id }) => outstanding.awaited.delete(id)));
      } catch (error) {
        outstanding?.reject(error);
      }
      if (outstanding?.awaited.size === 0) outstanding.resolve();
    } else if (delivery.type === 'refusal') {
      if (!this.#refusals.has(worker)) this.#onNotice(`worker ${worker} refused a job: ${delivery.text}`);
      this.#refusals.set(worker, delivery.text);
    } else if (delivery.type === 'notice') outstanding?.onNotice?.(delivery.text);
    else if (delivery.type === 'withheld') outstanding?.reject(new CallWithheld(delivery.text));
    else outstanding?.reject(new SweepError(`worker ${worker}: ${delivery.text}`));
  }

  async #check(): Promise<void> {
    const redis = this.#redis;
    await redis.set(keys.alive(this.#sweep), 1, 'PX', LEASE_MS);
    const present = await redis.zrangebyscore(keys.workers, (await serverSeconds(redis)) - PRESENCE_SECONDS, '+inf');
    const workers: [name: string, threads: number][] = present.map((text) => JSON.parse(text));
    this.#workers = workers.map(([name]) => name);
    this.threads = workers.reduce((sum, [, threads]) => sum + threads, 0) || 1;
    if (this.#workers.some((worker) => !this.#refusals.has(worker))) this.#servedAtMs = performance.now();
    const jobs = [...this.#outstanding];
    const states = await Promise.all(jobs.map(([id, { job }]) => this.#queueFor(job).getJobState(id)));
    // A job's rows are delivered before it ends, so after this, what a vanished job still owes is truly lost.
    while (await this.#collect());
    this.#calls.cutOff(LEASE_MS);
    for (const [index, [id]] of jobs.entries()) if (states[index] === 'unknown') await this.#enqueue(id);
  }

  /** Gives up on a server that is away, or on there being no worker, after `waitSeconds`, and says so long before. */
  async #supervise(waitSeconds: number): Promise<never> {
    for (let said = ''; ; ) {
      await setTimeout(CHECK_MS / 4, undefined, { signal: this.#ended.signal });
      const idleMs = performance.now() - Math.min(this.#answeredAtMs, this.#servedAtMs);
      const trouble = this.#trouble();
      if (idleMs <= 2 * CHECK_MS) said = '';
      else if (idleMs > waitSeconds * 1000) throw new SweepError(`${trouble}; gave up after ${waitSeconds} s`);
      else if (trouble !== said) {
        said = trouble;
        const advice = 'Workers are started with "teamgraph worker --queue URL", with the same database number';
        this.#onNotice(`${trouble}; waiting up to ${waitSeconds} s. ${advice}`);
      }
    }
  }

  #trouble(): string {
    if (performance.now() - this.#answeredAtMs > 2 * CHECK_MS) return `Redis at ${this.#address} does not answer`;
    const reasons = [...new Set(this.#workers.map((worker) => this.#refusals.get(worker)))];
    const where = `at ${this.#address}, database ${this.#redis.options.db}`;
    return reasons.length > 0
      ? `every worker refuses the jobs: ${reasons.join('; ')} (${where})`
      : `no worker is attached (${where})`;
  }
}

export async function startDispatcher(
  url: string,
  onNotice: (notice: string) => void,
  waitSeconds = DEFAULT_WAIT_SECONDS,
): Promise<Runner> {
  return new Dispatcher(await connect(url, waitSeconds), addressOf(url), onNotice, waitSeconds);
}
