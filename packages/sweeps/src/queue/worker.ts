import { once } from 'node:events';
import { availableParallelism, hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { VERSION } from '@teamgraph/episodes';
import { type Job as BullJob, DelayedError, Worker } from 'bullmq';
import { admitCall, BudgetReached } from '../sweep/gate.ts';
import { EpisodePool, Refusal } from '../sweep/pool.ts';
import {
  addressOf,
  connect,
  type Delivery,
  KEEP_SECONDS,
  keysOf,
  LEASE_MS,
  QUEUE_NAME,
  type QueuedJob,
  redisLedger,
} from './connection.ts';

/** A job whose worker has been silent for this long goes to another. */
const LOCK_MS = 6000;
/** A refused job waits this long, so that another worker can take it. */
const REFUSAL_DELAY_MS = 200;

export interface QueueWorkerOptions {
  /** A `redis://` URL. */
  readonly queue: string;
  /** Threads; one per core when left out. */
  readonly workers?: number;
  readonly onNotice?: (notice: string) => void;
  /** Ends the worker. The jobs that it holds go to others. */
  readonly signal: AbortSignal;
}

export async function serveQueue(options: QueueWorkerOptions): Promise<void> {
  const { queue, workers: threads = availableParallelism(), onNotice = console.warn, signal } = options;
  const name = `${hostname().replace(/[^\w.-]/g, '')}-${process.pid}`;
  const redis = await connect(queue);
  const pool = await EpisodePool.start(threads);
  const refusals = new Set<string>();

  async function handle(queued: BullJob<QueuedJob>, token?: string): Promise<void> {
    const { sweep, version, job, limits, hangSeconds } = queued.data;
    const keys = keysOf(sweep);
    // Its bench has ended, or will queue it again once it has found a restarted server.
    if (!(await redis.exists(keys.alive))) return;
    const sent: Promise<unknown>[] = [];
    const deliver = (delivery: DistributiveOmit<Delivery, 'jobId' | 'worker'>): void => {
      const text = JSON.stringify({ ...delivery, jobId: queued.id, worker: name });
      // What is lost on the way is missed by bench, and queued again.
      sent.push(
        redis
          .multi()
          .rpush(keys.deliveries, text)
          .expire(keys.deliveries, KEEP_SECONDS)
          .exec()
          .catch(() => {}),
      );
    };
    const orphaned = new AbortController();
    const watch = setInterval(
      () =>
        redis.exists(keys.alive).then(
          (count) => count || orphaned.abort(),
          () => {},
        ),
      LEASE_MS,
    );
    try {
      if (version !== VERSION) throw new Refusal(`it has teamgraph ${VERSION}, and bench has ${version}`);
      await pool.run(job, (rows) => deliver({ type: 'rows', rows }), {
        hangSeconds,
        signal: AbortSignal.any([signal, orphaned.signal]),
        admit: admitCall.bind(null, redisLedger(redis, sweep), limits),
        onNotice: (text) => deliver({ type: 'notice', text }),
      });
    } catch (error) {
      if (signal.aborted || orphaned.signal.aborted) return;
      const { message: text } = error as Error;
      if (!(error instanceof Refusal)) {
        return deliver({ type: error instanceof BudgetReached ? 'budget' : 'failure', text });
      }
      if (!refusals.has(sweep + text)) onNotice(`refused a job: ${text}`);
      refusals.add(sweep + text);
      deliver({ type: 'refusal', text });
      await queued.moveToDelayed(Date.now() + REFUSAL_DELAY_MS, token);
      // Being slow to come back lets the workers that can run it have it.
      await setTimeout(2 * REFUSAL_DELAY_MS);
      throw new DelayedError();
    } finally {
      clearInterval(watch);
      await Promise.all(sent);
    }
  }

  const worker = new Worker<QueuedJob>(QUEUE_NAME, handle, {
    connection: redis,
    name,
    concurrency: threads,
    lockDuration: LOCK_MS,
    stalledInterval: LOCK_MS / 2,
    maxStalledCount: 1000,
  });
  // Lost connections and locks mend themselves, and the first are reported below.
  worker.on('error', () => {});
  let isConnected = true;
  const report = (isNowConnected: boolean, text: string): void => {
    if (isConnected !== isNowConnected && !signal.aborted) onNotice(`${text} Redis at ${addressOf(queue)}`);
    isConnected = isNowConnected;
  };
  redis.on('close', () => report(false, 'waiting to reconnect to')).on('ready', () => report(true, 'reconnected to'));
  onNotice(`worker ${name} waits for jobs from ${addressOf(queue)}, with ${threads} thread(s)`);
  if (!signal.aborted) await once(signal, 'abort');
  await Promise.race([worker.close(), setTimeout(LOCK_MS / 3, undefined, { ref: false })]);
  await worker.disconnect();
  redis.disconnect();
  await pool.close();
}

type DistributiveOmit<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;
