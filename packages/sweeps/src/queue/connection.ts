import { InputError } from '@teamgraph/core';
import { Redis } from 'ioredis';
import { type Job, SweepError } from '../sweep/cell.ts';
import type { Answer, ModelService } from '../sweep/protocol.ts';

/** Jobs that wait for a model have a queue of their own, since a worker takes any number of those. */
export const QUEUE_NAMES = { computing: 'teamgraph', waiting: 'teamgraph-model' } as const;
const KEY_PREFIX = 'teamgraph';
/** Whatever a killed process leaves in Redis goes after this long. */
const KEEP_SECONDS = 24 * 3600;
/** A sweep or a model call whose owner has been silent for this long is taken for dead. */
export const LEASE_MS = 15_000;
const RECONNECT_MS = 250;
const CONNECT_SECONDS = 10;
const MESSAGES_PER_READ = 64;
/** The first that can pop many items of a list at once. */
const LEAST_VERSION = '6.2';

/** A BullMQ job's data. */
export interface QueuedJob {
  readonly sweep: string;
  readonly version: string;
  readonly job: Job;
  readonly hangSeconds?: number;
}

/** A worker's use of its sweep's `ModelService`. It is sent again until it is answered. */
export interface ServiceRequest {
  readonly type: 'request';
  readonly id: string;
  readonly method: keyof ModelService;
  readonly parameters: readonly unknown[];
}

export interface ServiceReply {
  readonly id: string;
  readonly value?: unknown;
}

export type DeliveryContent = Answer | ServiceRequest | { readonly type: 'notice'; readonly text: string };

/** What workers put on a sweep's list. */
export type Delivery = DeliveryContent & { readonly jobId: string; readonly worker: string };

export const keys = {
  /** A sorted set of each worker's name and threads, by when it was last heard from. */
  workers: `${KEY_PREFIX}:attached`,
  alive: (sweep: string): string => `${KEY_PREFIX}:${sweep}:alive`,
  deliveries: (sweep: string): string => `${KEY_PREFIX}:${sweep}:deliveries`,
  replies: (worker: string): string => `${KEY_PREFIX}:${worker}:replies`,
};

/** The server's address and database number, without the password. */
export function addressOf(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed?.hostname || !['redis:', 'rediss:'].includes(parsed.protocol) || !/^\/?\d*$/.test(parsed.pathname)) {
    throw new InputError('the queue must be a URL such as redis://127.0.0.1:6379');
  }
  return `${parsed.protocol}//${parsed.host}${parsed.pathname.replace(/^\/$/, '')}`;
}

function requireUsable(info: string): void {
  const version = info.match(/^redis_version:(\S+)/m)?.[1] ?? LEAST_VERSION;
  if (version.localeCompare(LEAST_VERSION, 'en', { numeric: true }) < 0) {
    throw new Error(`it has version ${version}, and ${LEAST_VERSION} or later is needed`);
  }
  if (/^cluster_enabled:1/m.test(info)) throw new Error('it runs in cluster mode, and a single server is needed');
}

/** Fails at once if the server does not answer or will not do. Later it reconnects for ever, and commands wait. */
export async function connect(url: string, waitSeconds = CONNECT_SECONDS): Promise<Redis> {
  const address = addressOf(url);
  let firstError: Error | undefined;
  let isReached = false;
  const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_MS });
  redis.on('error', (error: Error) => {
    firstError ??= error;
  });
  // A server that accepts the connection and says nothing must not hang the command either.
  const timer = setTimeout(() => redis.disconnect(), Math.min(waitSeconds, CONNECT_SECONDS) * 1000);
  try {
    await redis.connect();
    isReached = true;
    requireUsable(await redis.info());
    // Such as a database number that the server does not have.
    if (firstError) throw firstError;
    return redis;
  } catch (error) {
    redis.disconnect();
    const { message } = firstError ?? (error as Error);
    throw new SweepError(`cannot ${isReached ? 'use' : 'reach'} Redis at ${address}: ${message}`);
  } finally {
    clearTimeout(timer);
  }
}

/** The server's time, so that the machines' clocks need not agree. */
export async function serverSeconds(redis: Redis): Promise<number> {
  return Number((await redis.time())[0]);
}

export async function send(redis: Redis, list: string, message: Delivery | ServiceReply): Promise<void> {
  await Promise.all([redis.rpush(list, JSON.stringify(message)), redis.expire(list, KEEP_SECONDS)]);
}

/** Takes the next messages off a list. With `waitSeconds` it blocks the connection until there is one. */
export async function receive<Message>(redis: Redis, list: string, waitSeconds?: number): Promise<Message[]> {
  const first = waitSeconds === undefined ? null : await redis.blpop(list, waitSeconds);
  const more = (await redis.lpop(list, MESSAGES_PER_READ)) ?? [];
  return [...(first?.slice(1) ?? []), ...more].map((text) => JSON.parse(text));
}
