import type { Agent, Draft, Observation, PlannerContext, Request, Roster } from '@teamgraph/core';

export interface ObservationInHand {
  readonly observation: Observation;
  readonly roster: Pick<Roster, 'robot'>;
}

interface Lendable {
  agent: Agent;
  request: { readonly request: Request; readonly context?: PlannerContext };
  observation: ObservationInHand;
  draft: ObservationInHand & { readonly draft: Draft };
}

/** The objects that one call to a program lends it, by number. */
export interface Loan {
  lend<Kind extends keyof Lendable>(kind: Kind, value: Lendable[Kind]): number;
  end(): void;
  /** Makes the same handles valid again. */
  resume(): void;
}

interface Entry {
  readonly kind: string;
  readonly value: unknown;
  readonly loan: Loan;
}

/** Lets a program name the host's objects for as long as the call that they came with lasts. */
export class Handles {
  readonly #lent = new Map<number, Entry>();
  #last = 0;

  open(): Loan {
    const entries = new Map<number, Entry>();
    const loan: Loan = {
      lend: (kind, value) => {
        const entry = { kind, value, loan };
        entries.set(++this.#last, entry);
        this.#lent.set(this.#last, entry);
        return this.#last;
      },
      end: () => {
        for (const handle of entries.keys()) this.#lent.delete(handle);
      },
      resume: () => {
        for (const [handle, entry] of entries) this.#lent.set(handle, entry);
      },
    };
    return loan;
  }

  /** The object, and the loan that anything made from it joins. */
  get<Kind extends keyof Lendable>(kind: Kind, handle: number): [Lendable[Kind], Loan] {
    const entry = this.#lent.get(handle);
    if (entry?.kind !== kind)
      throw new Error(`this ${kind} was used after the turn or request that it came with had ended`);
    return [entry.value as Lendable[Kind], entry.loan];
  }
}
