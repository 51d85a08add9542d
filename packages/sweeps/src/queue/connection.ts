import { InputError } from '@teamgraph/core';
import { Redis } from 'ioredis';
import { nanoid } from 'nanoid';
import { type FinishedRow, type Job, SweepError } from '../sweep/cell.ts';
import { type Ledger, type ModelLimits, measures, type Spending } from '../sweep/gate.ts';

export const QUEUE_NAME = 'teamgraph';
const KEY_PREFIX = 'teamgraph';
/** Whatever a killed process leaves in Redis goes after this long. */
export const KEEP_SECONDS = 24 * 3600;
/** A sweep or a model call whose owner has been silent for this long is taken for dead. */
export const LEASE_MS = 15_000;
const RECONNECT_MS = 250;

/** A BullMQ job's data. */
export interface QueuedJob {
  readonly sweep: string;
  readonly version: string;
  readonly job: Job;
  readonly limits: ModelLimits;
  readonly hangSeconds?: number;
}

/** What workers put on a sweep's list. */
export type Delivery = { readonly jobId: string; readonly worker: string } & (
  | { readonly type: 'rows'; readonly rows: readonly FinishedRow[] }
  | { readonly type: 'refusal' | 'budget' | 'failure' | 'notice'; readonly text: string }
);

/** The Redis keys of one run of `bench`. */
export function keysOf(sweep: string): Record<'alive' | 'deliveries' | 'spent' | 'calls' | 'pause', string> {
  const key = (name: string): string => `${KEY_PREFIX}:${sweep}:${name}`;
  return {
    alive: key('alive'),
    deliveries: key('deliveries'),
    spent: key('spent'),
    calls: key('calls'),
    pause: key('pause'),
  };
}

/** The server's address, without the password. */
export function addressOf(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.hostname || !['redis:', 'rediss:'].includes(parsed.protocol)) {
    throw new InputError('the queue must be a URL such as redis://127.0.0.1:6379');
  }
  return `${parsed.protocol}//${parsed.host}`;
}

/** Fails at once if the server does not answer. Later it reconnects for ever, and commands wait for that. */
export async function connect(url: string): Promise<Redis> {
  const address = addressOf(url);
  let firstError: Error | undefined;
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_MS });
  redis.on('error', (error: Error) => {
    firstError ??= error;
  });
  // A server that accepts the connection and says nothing must not hang the command either.
  const timer = setTimeout(() => redis.disconnect(), redis.options.connectTimeout);
  try {
    await redis.connect();
    await redis.ping();
    return redis;
  } catch (error) {
    redis.disconnect();
    throw new SweepError(`cannot reach Redis at ${address}: ${(firstError ?? (error as Error)).message}`);
  } finally {
    clearTimeout(timer);
  }
}

export function parseSpending(fields: Record<string, string>): Spending {
  return { calls: Number(fields.calls ?? 0), tokens: Number(fields.tokens ?? 0), cost: Number(fields.cost ?? 0) };
}

/** The ledger of a sweep on many machines. Times are the server's, so that their clocks need not agree. */
export function redisLedger(redis: Redis, sweep: string): Ledger {
  const keys = keysOf(sweep);
  const hold = async (call: string): Promise<number> => {
    const nowMs = Number((await redis.time())[0]) * 1000;
    await redis
      .multi()
      .zadd(keys.calls, nowMs + LEASE_MS, call)
      .expire(keys.calls, KEEP_SECONDS)
      .exec();
    return redis.zcount(keys.calls, nowMs, '+inf');
  };
  return {
    async enter() {
      const call = nanoid();
      const others = (await hold(call)) - 1;
      const renewal = setInterval(() => hold(call).catch(() => {}), LEASE_MS / 3).unref();
      const leave = async (added?: Spending, pauseSeconds?: number): Promise<void> => {
        clearInterval(renewal);
        const changes = redis.multi().zrem(keys.calls, call);
        if (added) for (const measure of measures) changes.hincrbyfloat(keys.spent, measure, added[measure]);
        if (pauseSeconds) changes.set(keys.pause, 1, 'PX', Math.ceil(pauseSeconds * 1000));
        await changes.expire(keys.spent, KEEP_SECONDS).exec();
      };
      const [fields, pause] = await Promise.all([redis.hgetall(keys.spent), redis.exists(keys.pause)]);
      // After a restart that lost the totals, nothing is spent until bench has put them back.
      return { others, spent: parseSpending(fields), isPaused: pause > 0 || fields.restored === undefined, leave };
    },
  };
}
