import { once } from 'node:events';
import { availableParallelism, hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { VERSION } from '@teamgraph/episodes';
import { type Job as BullJob, DelayedError, Worker } from 'bullmq';
import type { Redis } from 'ioredis';
import { nanoid } from 'nanoid';
import { type FinishedRow, SweepError } from '../sweep/cell.ts';
import { CallWithheld, EpisodePool, Refusal } from '../sweep/pool.ts';
import {
  addressOf,
  connect,
  keys,
  LEASE_MS,
  QUEUE_NAMES,
  type QueuedJob,
  receive,
  type ServiceReply,
  serverSeconds,
} from './connection.ts';
import { JobLink, LOCK_MS, type WorkerLine } from './job-link.ts';

/** A refused job waits this long, so that another worker can take it. */
const REFUSAL_DELAY_MS = 200;
/** Each bench limits its own, by its `concurrency`. */
const MAX_WAITING_JOBS = 10_000;
const PRESENCE_MS = 1000;
const CLOSE_MS = 1000;

export interface QueueWorkerOptions {
  /** A `redis://` URL. */
  readonly queue: string;
  /** Threads; one per core when left out. */
  readonly workers?: number;
  readonly onNotice?: (notice: string) => void;
  /** Ends the worker. The jobs that it holds go to others. */
  readonly signal: AbortSignal;
}

/** `tell` says each thing once. */
async function handle(
  queued: BullJob<QueuedJob>,
  token: string,
  line: WorkerLine,
  pool: EpisodePool,
  tell: (text: string) => void,
): Promise<void> {
  const { version, job, hangSeconds } = queued.data;
  const link = new JobLink(line, queued, token);
  // Its bench has ended, or will queue it again once it has found a restarted server.
  if (!(await link.isSweepAlive())) return;
  const onRows = (rows: readonly FinishedRow[]): void => link.deliver({ type: 'rows', rows: [...rows] });
  const onNotice = (text: string): void => link.deliver({ type: 'notice', text });
  try {
    if (version !== VERSION) throw new Refusal(`it has teamgraph ${VERSION}, and bench has ${version}`);
    await pool.run(job, onRows, { hangSeconds, model: link.service, onNotice });
  } catch (error) {
    if (line.signal.aborted || link.isLost) return;
    const { message: text } = error as Error;
    if (!(error instanceof Refusal))
      return link.deliver({ type: error instanceof CallWithheld ? 'withheld' : 'failure', text });
    tell(`refused a job: ${text}`);
    link.deliver({ type: 'refusal', text });
    await queued.moveToDelayed(Date.now() + REFUSAL_DELAY_MS, token);
    // Being slow to come back lets the workers that can run it have it.
    await setTimeout(2 * REFUSAL_DELAY_MS);
    throw new DelayedError();
  } finally {
    await link.close();
  }
}

async function announce({ name, redis }: WorkerLine, threads: number): Promise<void> {
  const now = await serverSeconds(redis);
  await redis.zadd(keys.workers, now, JSON.stringify([name, threads]));
  await redis.zremrangebyscore(keys.workers, '-inf', now - LEASE_MS / 1000);
}

async function passOnReplies({ name, listeners }: WorkerLine, listener: Redis): Promise<void> {
  for (const { id, value } of await receive<ServiceReply>(listener, keys.replies(name), PRESENCE_MS / 1000)) {
    listeners.get(id)?.(value);
  }
}

export async function serveQueue(options: QueueWorkerOptions): Promise<void> {
  const { queue, workers: threads = availableParallelism(), onNotice = console.warn, signal } = options;
  const name = `${hostname()}-${process.pid}-${nanoid(4)}`;
  const address = addressOf(queue);
  const redis = await connect(queue);
  const line: WorkerLine = { name, redis, listeners: new Map(), signal };
  await announce(line, threads).catch((error: Error) => {
    redis.disconnect();
    throw new SweepError(`cannot use Redis at ${address}: ${error.message}`);
  });

  let lastTold = '';
  const tell = (text: string): void => {
    if (text !== lastTold && !signal.aborted) onNotice(text);
    lastTold = text;
  };
  // Lost connections and locks mend themselves, but a command that the server refuses is worth knowing of.
  const onError = (error: Error): void => {
    if (error.name === 'ReplyError') tell(`Redis at ${address} refuses a command: ${error.message}`);
  };
  const repeat = async (work: () => Promise<unknown>): Promise<void> => {
    while (!signal.aborted) await work().catch((error) => setTimeout(PRESENCE_MS, onError(error), { ref: false }));
  };
  const listener = redis.duplicate().on('error', onError);
  void repeat(() => passOnReplies(line, listener));
  void repeat(() => setTimeout(PRESENCE_MS, undefined, { signal }).then(() => announce(line, threads)));
  redis.on('close', () => tell(`waiting to reconnect to Redis at ${address}`));
  redis.on('ready', () => tell(`reconnected to Redis at ${address}`));

  const pool = new EpisodePool(threads);
  const serve = (queueName: string, concurrency: number): Worker<QueuedJob> =>
    new Worker<QueuedJob>(queueName, (queued, token = '') => handle(queued, token, line, pool, tell), {
      connection: redis,
      concurrency,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS / 2,
      maxStalledCount: 1000,
    }).on('error', onError);
  const workers = [serve(QUEUE_NAMES.computing, threads), serve(QUEUE_NAMES.waiting, MAX_WAITING_JOBS)];
  onNotice(`worker ${name} waits for jobs from ${address}, with ${threads} thread(s)`);
  if (!signal.aborted) await once(signal, 'abort');
  const closing = Promise.all([pool.close(), ...workers.map((worker) => worker.close())]);
  await Promise.race([closing, setTimeout(CLOSE_MS, undefined, { ref: false })]);
  await Promise.all(workers.map((worker) => worker.disconnect()));
  listener.disconnect();
  redis.disconnect();
}
