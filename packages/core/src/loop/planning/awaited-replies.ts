import type { Outcome } from '../../contracts/planner.ts';

/** The shortest real wait, so that a reply stuck in a queue is not polled for in a spin. */
const MIN_WAIT_MS = 5;
/**
 * The clock runs ahead of a measured call by at most this many times the longest reply so far. An attempt may yet fail
 * and go uncharged, and the clock cannot be turned back.
 */
const MAX_LEAD_FACTOR = 2;

/** A planner call whose reply comes in real time. */
export interface AwaitedReply {
  readonly startMs: number;
  /** It cannot end before this virtual time. */
  earliestEndMs: number;
  /** For a measured latency: the real time that it has been charged so far. */
  secondsSoFar?: () => number;
  hasCome: boolean;
  /** The clock waits for it, however long it has taken. */
  isHeld?: boolean;
  /** Puts its end on the clock. */
  readonly settle: () => void;
}

/** Says how far the clock may run ahead of replies that have not come, and waits for them when it may not. */
export class AwaitedReplies {
  readonly #awaited = new Set<AwaitedReply>();
  #longestMeasuredMs = 0;
  #stopWaiting: (() => void) | undefined;

  get isEmpty(): boolean {
    return this.#awaited.size === 0;
  }

  /** The clock must stay short of this time, when a call could end. */
  horizonMs(): number {
    return this.isEmpty ? Infinity : (this.#earliest() as AwaitedReply).earliestEndMs;
  }

  add(reply: AwaitedReply): void {
    this.#awaited.add(reply);
  }

  /** Keeps the clock here until every reply that is awaited now has come. */
  holdAt(timeMs: number): void {
    for (const reply of this.#awaited) {
      reply.earliestEndMs = timeMs;
      reply.isHeld = true;
    }
  }

  /** A reply has come, or a call has begun to say how long it has taken. */
  notify(outcome?: Outcome): void {
    const seconds = Array.isArray(outcome?.calls) ? outcome.calls[0]?.measuredSeconds : undefined;
    if (seconds) this.#longestMeasuredMs = Math.max(this.#longestMeasuredMs, 1000 * seconds);
    this.#stopWaiting?.();
  }

  /**
   * Moves the horizon on towards `wantedMs`, or waits until it may have moved. Modelled calls are settled in the order
   * of their earliest ends, whichever reply came first, so that real time leaves no mark on the trace.
   */
  async advance(wantedMs: number): Promise<void> {
    const earliest = this.#earliest() as AwaitedReply;
    const ready = [...this.#awaited].filter((reply) => reply.hasCome && (reply === earliest || reply.secondsSoFar));
    for (const reply of ready) this.#settle(reply);
    if (ready.length > 0 || earliest.earliestEndMs > wantedMs) return;
    const waitMs =
      earliest.secondsSoFar && !earliest.isHeld
        ? Math.max(MIN_WAIT_MS, wantedMs - earliest.earliestEndMs + 1)
        : Infinity;
    await this.#wait(waitMs);
  }

  /** Waits for every reply, since each was paid for. */
  async drain(): Promise<void> {
    for (const reply of this.#awaited) {
      while (!reply.hasCome) await this.#wait(Infinity);
      this.#settle(reply);
    }
  }

  #settle(reply: AwaitedReply): void {
    this.#awaited.delete(reply);
    reply.settle();
  }

  #earliest(): AwaitedReply | undefined {
    let earliest: AwaitedReply | undefined;
    for (const reply of this.#awaited) {
      if (reply.secondsSoFar && !reply.hasCome && !reply.isHeld) {
        const spentMs = Math.min(1000 * reply.secondsSoFar(), MAX_LEAD_FACTOR * this.#longestMeasuredMs);
        if (reply.startMs + spentMs > reply.earliestEndMs) reply.earliestEndMs = reply.startMs + Math.floor(spentMs);
      }
      if (!earliest || reply.earliestEndMs < earliest.earliestEndMs) earliest = reply;
    }
    return earliest;
  }

  async #wait(maxMs: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#stopWaiting = resolve;
      // A timer holds 31 bits of milliseconds.
      if (maxMs < 2 ** 31) timer = setTimeout(resolve, maxMs);
    });
    clearTimeout(timer);
  }
}
