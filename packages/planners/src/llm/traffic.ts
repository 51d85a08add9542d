import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelCall } from '@teamgraph/core';
import pLimit, { type LimitFunction } from 'p-limit';
import type { ChatModel } from './chat.ts';

/** How one HTTP call ended. It has neither field if the call failed for another reason than a rate limit. */
export interface GateReport {
  /** The tokens and cost of a call that got a reply. */
  readonly usage?: Pick<ModelCall, 'inputTokens' | 'outputTokens' | 'cost'>;
  /** The server said to slow down: nobody should call it for this long. */
  readonly backOffSeconds?: number;
}

/** Holds limits across workers and machines. A reply from the cache does not pass it. */
export interface ModelGate {
  /**
   * Awaited before each HTTP call; it may throw `EpisodeStop('budget', ...)`. The function that it gives is called
   * exactly once, when the call has ended.
   */
  acquire(signal?: AbortSignal): Promise<(report: GateReport) => void | Promise<void>>;
}

/** The calls of this whole process to one server: how many run at once, and the pause that they all keep. */
export class Traffic {
  readonly #limit: LimitFunction;
  #resumeAtMs = 0;

  constructor(concurrency: number) {
    this.#limit = pLimit(concurrency);
  }

  set concurrency(concurrency: number) {
    this.#limit.concurrency = concurrency;
  }

  /** Runs `call` when a slot is free and no pause is on. `pausedSeconds` is how long a pause held it up. */
  admit<Value>(call: (pausedSeconds: number) => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    return this.#limit(async () => {
      let pausedMs = 0;
      for (let leftMs = this.#leftMs(); leftMs > 0; leftMs = this.#leftMs()) {
        await sleep(leftMs, undefined, { signal });
        pausedMs += leftMs;
      }
      signal?.throwIfAborted();
      return call(pausedMs / 1000);
    });
  }

  /** Whether this began a pause, and did not just lengthen one. */
  pause(seconds: number): boolean {
    const isNew = this.#leftMs() <= 0;
    this.#resumeAtMs = Math.max(this.#resumeAtMs, performance.now() + seconds * 1000);
    return isNew;
  }

  #leftMs(): number {
    return this.#resumeAtMs - performance.now();
  }
}

const byUrl = new Map<string, Traffic>();
const byChatModel = new WeakMap<ChatModel, Traffic>();

/** The limit given last holds for everybody. */
export function trafficTo(server: string | ChatModel, concurrency: number): Traffic {
  const traffic =
    (typeof server === 'string' ? byUrl.get(server) : byChatModel.get(server)) ?? new Traffic(concurrency);
  traffic.concurrency = concurrency;
  if (typeof server === 'string') byUrl.set(server, traffic);
  else byChatModel.set(server, traffic);
  return traffic;
}
