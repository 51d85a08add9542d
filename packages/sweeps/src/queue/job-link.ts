import { setTimeout } from 'node:timers/promises';
import type { Job as BullJob } from 'bullmq';
import type { Redis } from 'ioredis';
import { nanoid } from 'nanoid';
import { type ModelService, remoteService } from '../sweep/protocol.ts';
import { type DeliveryContent, keys, type QueuedJob, type ServiceRequest, send } from './connection.ts';

/** A job whose worker has been silent for this long goes to another. */
export const LOCK_MS = 6000;
const RESEND_MS = 2000;
/** A bench that has found a restarted server is back well within this many resends. */
const MAX_RESENDS_TO_NOBODY = 3;

export interface WorkerLine {
  readonly name: string;
  readonly redis: Redis;
  /** Who waits for the reply to each request. */
  readonly listeners: Map<string, (value: unknown) => void>;
  /** Fires when the worker ends. */
  readonly signal: AbortSignal;
}

/** A worker's line to the bench of one job. Every model call needs that bench's leave, so none is made without it. */
export class JobLink {
  /** The job has gone to another worker, or its bench has ended. */
  isLost = false;
  readonly service: ModelService;
  readonly #line: WorkerLine;
  readonly #queued: BullJob<QueuedJob>;
  readonly #token: string;
  readonly #heartbeats = new Map<string, NodeJS.Timeout>();
  #lastDelivery: Promise<void> = Promise.resolve();

  constructor(line: WorkerLine, queued: BullJob<QueuedJob>, token: string) {
    this.#line = line;
    this.#queued = queued;
    this.#token = token;
    const remote = remoteService((method, ...parameters) =>
      this.#ask({ type: 'request', id: nanoid(), method, parameters }),
    );
    this.service = {
      read: remote.read,
      write: async (digest, json, stale) => (await remote.write(digest, json, stale)) ?? json,
      acquire: (call) => this.#acquire(call, remote),
      release: (call, report) => {
        clearInterval(this.#heartbeats.get(call));
        this.#heartbeats.delete(call);
        return remote.release(call, report);
      },
    };
  }

  /** What is lost on the way is missed by bench, and queued again. */
  deliver(content: DeliveryContent): void {
    const { name: worker, redis } = this.#line;
    const delivery = { ...content, jobId: String(this.#queued.id), worker };
    this.#lastDelivery = send(redis, keys.deliveries(this.#queued.data.sweep), delivery).catch(() => {});
  }

  async isSweepAlive(): Promise<boolean> {
    return (await this.#line.redis.exists(keys.alive(this.#queued.data.sweep))) > 0;
  }

  /** Resolves once all that was delivered is in Redis. */
  close(): Promise<void> {
    for (const heartbeat of this.#heartbeats.values()) clearInterval(heartbeat);
    return this.#lastDelivery;
  }

  async #acquire(call: string, remote: ModelService): Promise<string | undefined> {
    const refusal = this.isLost ? undefined : await remote.acquire(call);
    if (refusal !== undefined) return refusal;
    // A worker that was paused may have been given leave before its job went to another.
    this.isLost ||= !(await this.#queued.extendLock(this.#token, LOCK_MS).catch(() => 0));
    if (this.isLost) {
      await remote.release(call, {});
      return 'the worker has lost the job';
    }
    const heartbeat = (): void => this.deliver({ type: 'request', id: '', method: 'acquire', parameters: [call] });
    this.#heartbeats.set(call, setInterval(heartbeat, RESEND_MS));
    return undefined;
  }

  /** Gives `undefined` if nobody is left to answer. */
  async #ask(request: ServiceRequest): Promise<unknown> {
    const { listeners, signal } = this.#line;
    const reply = new Promise<{ value: unknown }>((resolve) =>
      listeners.set(request.id, (value) => resolve({ value })),
    );
    try {
      for (let toNobody = 0; toNobody < MAX_RESENDS_TO_NOBODY; ) {
        this.deliver(request);
        if (signal.aborted) break;
        const answered = await Promise.race([reply, setTimeout(RESEND_MS, undefined, { ref: false })]);
        if (answered) return answered.value;
        toNobody = (await this.isSweepAlive()) ? 0 : toNobody + 1;
      }
      this.isLost = true;
      return undefined;
    } finally {
      listeners.delete(request.id);
    }
  }
}
