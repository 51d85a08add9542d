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
  /** Others' time in X while the world stood still, shared in the same way. */
  frozenMs: number;
}

/** Splits the time spent deciding, and what it costs the others, by why each turn came. */
export class CauseCosts {
  readonly #entries = new Map<Cause, CauseCost & { running: number }>();
  #waiting = 0;
  #executing = 0;
  #nowMs = 0;
  /** How many agents are in R or I. */
  deciding = 0;

  get costs(): readonly CauseCost[] {
    return [...this.#entries.values()];
  }

  advance(timeMs: number, worldStops: boolean): void {
    const elapsedMs = timeMs - this.#nowMs;
    this.#nowMs = timeMs;
    if (elapsedMs === 0 || this.deciding === 0) return;
    for (const entry of this.#entries.values()) {
      entry.decidingMs += entry.running * elapsedMs;
      entry.waitingMs += (this.#waiting * elapsedMs * entry.running) / this.deciding;
      if (worldStops) entry.frozenMs += (this.#executing * elapsedMs * entry.running) / this.deciding;
    }
  }

  move(from: Span | undefined, to: Span): void {
    if (from) this.#count(from, -1);
    this.#count(to, 1);
  }

  #count(span: Span, change: 1 | -1): void {
    if (span.stage === 'W') this.#waiting += change;
    if (span.stage === 'X') this.#executing += change;
    if (!isTurn(span)) return;
    const cause = mainCause(span);
    const entry = this.#entries.get(cause) ?? { cause, turns: 0, decidingMs: 0, waitingMs: 0, frozenMs: 0, running: 0 };
    this.#entries.set(cause, entry);
    this.deciding += change;
    entry.running += change;
    if (change > 0) entry.turns++;
  }
}
