import { setTimeout } from 'node:timers/promises';
import { VERSION } from '@teamgraph/episodes';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { nanoid } from 'nanoid';
import { type Job, rowId, SweepError } from '../sweep/cell.ts';
import type { Execution } from '../sweep/execution.ts';
import { addSpending, BudgetReached, measures, type Spending } from '../sweep/gate.ts';
import {
  addressOf,
  connect,
  type Delivery,
  KEEP_SECONDS,
  keysOf,
  LEASE_MS,
  parseSpending,
  QUEUE_NAME,
  type QueuedJob,
} from './connection.ts';

const DEFAULT_WAIT_SECONDS = 30;
const POLL_MS = 25;
const CHECK_MS = 1000;
/** Enough that no thread waits, and few enough that neither Redis nor bench grows with the sweep. */
const SPARE_JOBS = 16;
const DELIVERIES_PER_READ = 64;

interface Outstanding {
  readonly job: Job;
  /** The ids of the rows that have not come yet. */
  readonly awaited: Set<string>;
}

/**
 * Feeds a sweep to the queue and collects its rows. Redis is trusted with nothing: the results folder is the record,
 * and a job that Redis no longer has while some of its rows are missing is queued again.
 */
class Dispatcher {
  readonly #execution: Execution;
  readonly #redis: Redis;
  readonly #queue: Queue<QueuedJob>;
  readonly #sweep = nanoid();
  readonly #keys = keysOf(this.#sweep);
  readonly #jobs: Iterator<Job>;
  readonly #outstanding = new Map<string, Outstanding>();
  /** Why each worker that has refused a job did so. */
  readonly #refusals = new Map<string, string>();
  #workers: string[] = [];
  #activeJobs = 0;
  #queued = 0;
  #spent: Spending;
  #budgetReached: string | undefined;
  /** When Redis last answered, and when a worker that could take the jobs was last seen. */
  answeredAtMs = performance.now();
  servedAtMs = performance.now();

  constructor(execution: Execution, redis: Redis) {
    this.#execution = execution;
    this.#redis = redis;
    this.#queue = new Queue(QUEUE_NAME, { connection: redis, streams: { events: { maxLen: 100 } } });
    this.#queue.on('error', () => {});
    this.#jobs = execution.jobs(() => Math.max(SPARE_JOBS / 4, this.#activeJobs));
    this.#spent = execution.spentBefore;
  }

  /** Why no worker is taking the jobs. */
  get obstacle(): string {
    const reasons = [...new Set(this.#workers.map((worker) => this.#refusals.get(worker)))];
    return reasons.length > 0 ? `every worker refuses the jobs: ${reasons.join('; ')}` : 'no worker is attached';
  }

  async run(signal: AbortSignal): Promise<void> {
    for (let checkAtMs = 0; !signal.aborted; ) {
      if (performance.now() >= checkAtMs) {
        await this.#check();
        checkAtMs = performance.now() + CHECK_MS;
      }
      await this.#fill();
      if (this.#outstanding.size === 0 || (this.#budgetReached && this.#activeJobs === 0)) break;
      if (!(await this.#collect())) await setTimeout(POLL_MS);
      this.answeredAtMs = performance.now();
    }
    await this.#settleSpending();
    if (this.#budgetReached) throw new BudgetReached(this.#budgetReached);
  }

  /** Workers drop the jobs of a sweep that is no longer alive. */
  async withdraw(): Promise<void> {
    await this.#redis.del(...Object.values(this.#keys));
    await Promise.all([...this.#outstanding.keys()].map((id) => this.#queue.remove(id)));
  }

  async #fill(): Promise<void> {
    while (!this.#budgetReached && this.#outstanding.size < this.#activeJobs + SPARE_JOBS) {
      const next = this.#jobs.next();
      if (next.done) return;
      const job: Job = next.value;
      const ids = job.portions.flatMap(({ cell, seeds }) => seeds.map((seed) => rowId(cell, seed)));
      const id = `${this.#sweep}-${++this.#queued}`;
      this.#outstanding.set(id, { job, awaited: new Set(ids) });
      await this.#enqueue(id, job);
    }
  }

  async #enqueue(jobId: string, job: Job): Promise<void> {
    const { limits, hangSeconds } = this.#execution;
    const data = { sweep: this.#sweep, version: VERSION, job, limits, hangSeconds };
    await this.#queue.add('episodes', data, { jobId, removeOnComplete: true, removeOnFail: true });
  }

  /** Whether there was anything to collect. */
  async #collect(): Promise<boolean> {
    const texts = (await this.#redis.lpop(this.#keys.deliveries, DELIVERIES_PER_READ)) ?? [];
    for (const text of texts) this.#accept(JSON.parse(text));
    return texts.length > 0;
  }

  #accept(delivery: Delivery): void {
    const { jobId, worker } = delivery;
    if (delivery.type === 'rows') {
      this.servedAtMs = performance.now();
      this.#execution.onRows(delivery.rows);
      const awaited = this.#outstanding.get(jobId)?.awaited;
      for (const { id } of delivery.rows) awaited?.delete(id);
      if (awaited?.size === 0) this.#outstanding.delete(jobId);
    } else if (delivery.type === 'refusal') {
      if (!this.#refusals.has(worker)) this.#execution.onNotice(`worker ${worker} refused a job: ${delivery.text}`);
      this.#refusals.set(worker, delivery.text);
    } else if (delivery.type === 'notice') this.#execution.onNotice(delivery.text);
    else if (delivery.type === 'budget') this.#budgetReached = delivery.text;
    else throw new SweepError(`worker ${worker}: ${delivery.text}`);
  }

  async #check(): Promise<void> {
    await this.#settleSpending();
    await this.#redis.set(this.#keys.alive, 1, 'PX', LEASE_MS);
    this.#workers = (await this.#queue.getWorkers()).map(({ rawname = '' }) => rawname.split(':w:').at(-1) ?? '');
    if (this.#workers.some((worker) => !this.#refusals.has(worker))) this.servedAtMs = performance.now();
    const ids = [...this.#outstanding.keys()];
    const states = await Promise.all(ids.map((id) => this.#queue.getJobState(id)));
    this.#activeJobs = states.filter((state) => state === 'active').length;
    // A job's rows are delivered before it ends, so after this, what a vanished job still owes is truly lost.
    while (await this.#collect());
    for (const [index, id] of ids.entries()) {
      const { job, awaited } = this.#outstanding.get(id) ?? {};
      if (!job || states[index] !== 'unknown' || this.#budgetReached) continue;
      const owed = job.portions.map(({ cell, seeds }) => ({
        cell,
        seeds: seeds.filter((seed) => awaited?.has(rowId(cell, seed))),
      }));
      await this.#enqueue(id, { ...job, portions: owed.filter(({ seeds }) => seeds.length > 0) });
    }
  }

  /** Keeps the totals in the results folder, and gives them back to a server that has lost them. */
  async #settleSpending(): Promise<void> {
    const key = this.#keys.spent;
    const fields = await this.#redis.hgetall(key);
    const isLost = fields.restored === undefined;
    const total = isLost ? addSpending(this.#spent, parseSpending(fields)) : parseSpending(fields);
    if (isLost) {
      const changes = this.#redis.multi().hset(key, 'restored', 1);
      for (const measure of measures) changes.hincrbyfloat(key, measure, this.#spent[measure]);
      await changes.expire(key, KEEP_SECONDS).exec();
    }
    if (total.calls <= this.#spent.calls) return;
    this.#spent = total;
    this.#execution.onSpent(total);
  }
}

/** Gives up on a server that is away, or on there being no worker, after `waitSeconds`, and says so long before. */
async function supervise(
  dispatcher: Dispatcher,
  address: string,
  waitSeconds: number,
  onNotice: Execution['onNotice'],
  signal: AbortSignal,
): Promise<never> {
  for (let said = ''; ; ) {
    await setTimeout(CHECK_MS / 4, undefined, { signal });
    const idleMs = performance.now() - Math.min(dispatcher.answeredAtMs, dispatcher.servedAtMs);
    const isAway = performance.now() - dispatcher.answeredAtMs > 2 * CHECK_MS;
    const trouble = isAway ? `Redis at ${address} does not answer` : `${dispatcher.obstacle} (at ${address})`;
    if (idleMs <= 2 * CHECK_MS) said = '';
    else if (idleMs > waitSeconds * 1000) throw new SweepError(`${trouble}; gave up after ${waitSeconds} s`);
    else if (trouble !== said) {
      said = trouble;
      onNotice(`${trouble}; waiting up to ${waitSeconds} s. Workers are started with "teamgraph worker --queue URL"`);
    }
  }
}

export async function executeOnQueue(
  execution: Execution,
  url: string,
  waitSeconds = DEFAULT_WAIT_SECONDS,
): Promise<void> {
  const redis = await connect(url);
  const dispatcher = new Dispatcher(execution, redis);
  const over = new AbortController();
  const signal = execution.signal ? AbortSignal.any([execution.signal, over.signal]) : over.signal;
  try {
    await Promise.race([
      dispatcher.run(signal),
      supervise(dispatcher, addressOf(url), waitSeconds, execution.onNotice, signal),
    ]);
    signal.throwIfAborted();
  } finally {
    over.abort();
    await Promise.race([dispatcher.withdraw().catch(() => {}), setTimeout(CHECK_MS, undefined, { ref: false })]);
    redis.disconnect();
  }
}
