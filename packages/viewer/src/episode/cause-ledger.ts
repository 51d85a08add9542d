import type { Cause } from '@teamgraph/core';
import { isTurn, mainCause, type Span } from './lanes.ts';

/** What the turns of one cause have cost, summed over agents. */
export interface CauseCost {
  readonly cause: Cause;
  turns: number;
  /** In R or I. */
  decidingMs: number;
  /** Others' time in W. Time with several causes is shared evenly, as in `waitingCausedSeconds`. */
  waitingMs: number;
}

/** Splits the time spent deciding, and the waiting that it causes, by why each turn came. */
export class CauseLedger {
  readonly #entries = new Map<Cause, CauseCost & { running: number }>();
  #waiting = 0;
  #nowMs = 0;
  /** How many agents are in R or I. */
  deciding = 0;

  get costs(): readonly CauseCost[] {
    return [...this.#entries.values()];
  }

  advance(timeMs: number): void {
    const elapsedMs = timeMs - this.#nowMs;
    this.#nowMs = timeMs;
    if (elapsedMs === 0 || this.deciding === 0) return;
    for (const entry of this.#entries.values()) {
      entry.decidingMs += entry.running * elapsedMs;
      entry.waitingMs += (this.#waiting * elapsedMs * entry.running) / this.deciding;
    }
  }

  move(from: Span | undefined, to: Span): void {
    if (from) this.#count(from, -1);
    this.#count(to, 1);
  }

  #count(span: Span, change: 1 | -1): void {
    if (span.stage === 'W') this.#waiting += change;
    if (!isTurn(span)) return;
    const cause = mainCause(span);
    const entry = this.#entries.get(cause) ?? { cause, turns: 0, decidingMs: 0, waitingMs: 0, running: 0 };
    this.#entries.set(cause, entry);
    this.deciding += change;
    entry.running += change;
    if (change > 0) entry.turns++;
  }
}
