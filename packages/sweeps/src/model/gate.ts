import type { GateReport } from '@teamgraph/planners';
import { SweepError } from '../sweep/cell.ts';

const measures = ['calls', 'tokens', 'cost'] as const;
export type Spending = Readonly<Record<(typeof measures)[number], number>>;
export const NOTHING_SPENT: Spending = { calls: 0, tokens: 0, cost: 0 };

export interface ModelLimits {
  readonly budget: Partial<Spending>;
  /** Most calls under way at once, in all and to each server. */
  readonly concurrency: number;
  readonly serverConcurrency: ReadonlyMap<string, number>;
}

interface Call {
  readonly servers: readonly string[];
  answer(refusal?: string): void;
}

function add(first: Spending, second: Spending, times = 1): Spending {
  return {
    calls: first.calls + times * second.calls,
    tokens: first.tokens + Math.round(times * second.tokens),
    cost: first.cost + times * second.cost,
  };
}

/**
 * Decides when each model call of a sweep may start, on whichever thread or machine. A call is on record as spent
 * before it is let through, so a sweep that is killed has spent no more than its folder says.
 */
export class CallGate {
  /** Why no more calls are let through. */
  closedBecause: string | undefined;
  /** Set if it closed because the budget can no longer be kept. */
  failure: unknown;
  readonly #limits: ModelLimits;
  readonly #save: (total: Spending) => void;
  readonly #waiting = new Map<string, Call>();
  readonly #underWay = new Map<string, Call>();
  #spent: Spending;
  #saved: Spending;
  /** How many pauses that servers have asked for are still running. */
  #pauses = 0;
  #isDue = false;

  constructor(limits: ModelLimits, spentBefore: Spending, save: (total: Spending) => void) {
    this.#limits = limits;
    this.#spent = this.#saved = spentBefore;
    this.#save = save;
  }

  /** A call whose end is not known counts as an average one. */
  get total(): Spending {
    return add(this.#spent, this.#averageCall(), this.#underWay.size);
  }

  /** How many more episodes that each use this much the budget would pay for. */
  affordable(episode: Spending): number {
    const { budget } = this.#limits;
    const limited = measures.filter((measure) => episode[measure] > 0);
    return Math.min(...limited.map((one) => ((budget[one] ?? Infinity) - this.#spent[one]) / episode[one]));
  }

  /** Resolves when the call may start, or with the reason that it never will. */
  acquire(id: string, servers: readonly string[]): Promise<string | undefined> {
    return new Promise((answer) => {
      this.#waiting.set(id, { servers, answer });
      this.#admitSoon();
    });
  }

  /** Without a report the call was cut off, and may have been paid for. */
  release(id: string, report?: GateReport): void {
    this.#waiting.delete(id);
    if (!this.#underWay.delete(id)) return;
    const { usage, backOffSeconds = 0 } = report ?? {};
    if (!report) this.#spent = add(this.#spent, this.#averageCall());
    if (usage) this.#count(usage);
    if (backOffSeconds > 0) this.#pause(backOffSeconds);
    this.#admitSoon();
  }

  /** Refuses every call that has not started. */
  close(reason: string): void {
    this.closedBecause ??= reason;
    this.#admit();
  }

  #pause(seconds: number): void {
    this.#pauses++;
    setTimeout(() => {
      this.#pauses--;
      this.#admitSoon();
    }, seconds * 1000).unref();
  }

  #count({ inputTokens, outputTokens, cost }: NonNullable<GateReport['usage']>): void {
    this.#spent = add(this.#spent, { calls: 1, tokens: (inputTokens ?? 0) + (outputTokens ?? 0), cost: cost ?? 0 });
    const { budget } = this.#limits;
    if ((inputTokens === null || outputTokens === null) && (budget.tokens ?? budget.cost) !== undefined) {
      this.#fail(
        new SweepError('the server reports no token counts, so the budget cannot be kept; limit calls instead'),
      );
    }
  }

  #fail(error: unknown): void {
    this.failure ??= error;
    this.closedBecause ??= (error as Error).message;
  }

  #averageCall(): Spending {
    const { calls, tokens, cost } = this.#spent;
    return { calls: 1, tokens: tokens / (calls || 1), cost: cost / (calls || 1) };
  }

  /** All that happens in one turn of the event loop then shares one write to the disk. */
  #admitSoon(): void {
    if (!this.#isDue) setImmediate(() => this.#admit());
    this.#isDue = true;
  }

  #admit(): void {
    this.#isDue = false;
    const { budget } = this.#limits;
    const usedUp = measures.find((measure) => this.#spent[measure] >= (budget[measure] ?? Infinity));
    if (usedUp && this.#waiting.size > 0)
      this.closedBecause ??= `the budget for ${usedUp}, ${budget[usedUp]}, is used up. Raise it to go on.`;
    const answered = new Map<string, Call>();
    for (const [id, call] of this.#waiting) {
      if (this.closedBecause === undefined) {
        if (!this.#hasRoom()) break;
        if (!call.servers.every((server) => this.#hasRoomAt(server))) continue;
        this.#underWay.set(id, call);
      }
      this.#waiting.delete(id);
      answered.set(id, call);
    }
    this.#record();
    for (const [id, call] of answered) {
      if (this.closedBecause !== undefined) this.#underWay.delete(id);
      call.answer(this.closedBecause);
    }
    if (this.closedBecause !== undefined && this.#waiting.size > 0) this.#admitSoon();
  }

  #record(): void {
    const { total } = this;
    if (measures.every((measure) => total[measure] === this.#saved[measure])) return;
    try {
      this.#save(total);
      this.#saved = total;
    } catch (error) {
      this.#fail(error);
    }
  }

  #hasRoom(): boolean {
    const { budget, concurrency } = this.#limits;
    if (this.#underWay.size >= concurrency || this.#pauses > 0) return false;
    if (this.#underWay.size === 0) return true;
    // Where the calls under way are likely to use up a limit, or their size is not known yet, the next waits to see.
    const { total } = this;
    const isKnown = (measure: keyof Spending): boolean => measure === 'calls' || this.#spent.calls > 0;
    return measures.every((one) => budget[one] === undefined || (isKnown(one) && total[one] < budget[one]));
  }

  #hasRoomAt(server: string): boolean {
    const there = [...this.#underWay.values()].filter(({ servers }) => servers.includes(server));
    return there.length < (this.#limits.serverConcurrency.get(server) ?? Infinity);
  }
}
