import { conflictOf } from './conflicts.ts';
import { clockAfter, compareHeaders, EntrySet, unmetEntryNeed } from './entries.ts';
import { execute, settleLeases } from './execute.ts';
import { Journal } from './journal.ts';
import { refuse } from './lookup.ts';
import type { Lease } from './record.ts';
import { type Naming, Store } from './store.ts';
import type {
  Conflict,
  EntryHeader,
  GraphCall,
  GraphResult,
  HeldLease,
  LogEntry,
  ReplicaEntry,
  Stamp,
  TaskGraphOptions,
} from './types.ts';

export type CallEntry<S, T> = Extract<LogEntry<S, T>, { kind: 'call' }>;

interface Applied<S, T> {
  readonly entry: ReplicaEntry<S, T>;
  readonly result: GraphResult<S, T>;
  /** The journal's length once it had applied. */
  readonly journalLength: number;
}

/** Ids come from the entry alone, so they mean the same on every replica, wherever the entry falls in the order. */
function namingFor({ replica, sequence }: EntryHeader): Naming {
  let made = 0;
  return {
    nextVersionId: () => (made++ === 0 ? `q${sequence}@${replica}` : `q${sequence}.${made}@${replica}`),
    taskId: (firstVersion, key) => (key === undefined ? `k${firstVersion.slice(1)}` : `k:${key}`),
  };
}

/** Half way through its term, so that word of a renewal has time to travel. */
const renewalStepOf = ({ expiresAtStep, steps }: Lease): number => expiresAtStep - Math.floor(steps / 2);

/**
 * One copy of a replicated graph. Its state is what its entries give when applied in their one order, with leases
 * lapsed up to its step. A late entry rolls back only those that come after it, once for all that arrived together.
 */
export class Replica<S, T> {
  readonly entries = new EntrySet<S, T>();
  step = 0;
  readonly #name: string;
  readonly #options: TaskGraphOptions<S, T>;
  readonly #journal = new Journal();
  readonly #store = new Store<S, T>(true, this.#journal);
  readonly #applied: Applied<S, T>[] = [];
  #unmerged: ReplicaEntry<S, T>[] = [];

  constructor(name: string, options: TaskGraphOptions<S, T>) {
    if (typeof name !== 'string' || name === '') {
      throw new RangeError(`replica must be a name, not ${JSON.stringify(name)}.`);
    }
    if (options.keepHistory === false) {
      throw new RangeError('A replica keeps its entries for the others, so it cannot have keepHistory: false.');
    }
    this.#name = name;
    this.#options = options;
  }

  /** Applies a well-formed call after all that is known. One that is refused, or opens a known key, does not travel. */
  write(call: GraphCall<S, T>, stamp: Stamp): CallEntry<S, T> {
    this.merge();
    const replica = this.#name;
    const count = this.#applied.length;
    const clock = clockAfter(this.#applied.at(-1)?.entry.header, replica, stamp.seconds);
    const header: EntryHeader = { replica, sequence: this.entries.lastSequenceOf(replica) + 1, clock };
    if (this.#options.staleWrites === 'fork') header.forks = true;
    const entry = { header, call, stamp };
    const need = unmetEntryNeed(entry);
    if (need) return { kind: 'call', call, stamp, result: refuse('INVALID_CALL', `The call needs ${need}.`) };
    this.#rollBack(count);
    const result = this.#apply(entry);
    const travels = result.ok && !result.existed;
    if (!travels) this.#rollBack(count);
    this.#lapse(this.step);
    if (!travels) return { kind: 'call', call, stamp, result };
    this.entries.add(entry);
    this.#options.onWrite?.(entry);
    return { kind: 'call', call, stamp, result, header };
  }

  receive(entries: readonly ReplicaEntry<S, T>[]): ReplicaEntry<S, T>[] {
    for (const [index, entry] of entries.entries()) {
      const need = unmetEntryNeed(entry);
      if (need) throw new TypeError(`Entry ${index + 1} of those received needs ${need}. None was taken.`);
    }
    const fresh: ReplicaEntry<S, T>[] = [];
    for (const entry of entries) {
      if (this.entries.has(entry)) continue;
      this.entries.add(entry);
      this.#unmerged.push(entry);
      fresh.push(entry);
    }
    return fresh;
  }

  /** Takes a log entry. One without a header changed nothing, or else is from a graph that is no replica. */
  replay(entry: LogEntry<S, T>): boolean {
    if (entry?.kind !== 'call') return false;
    const { header, call, stamp, result } = entry;
    if (!header) return result?.ok === false || result?.existed === true;
    const isWhole = !unmetEntryNeed({ header, call, stamp });
    if (isWhole) this.receive([{ header, call, stamp }]);
    return isWhole;
  }

  /** Brings the store up to date with the entries, and gives it. */
  merge(): Store<S, T> {
    if (this.#unmerged.length === 0) return this.#store;
    const arrived = this.#unmerged.sort((a, b) => compareHeaders(a.header, b.header));
    this.#unmerged = [];
    const { header: earliest } = arrived[0] as ReplicaEntry<S, T>;
    const undone = this.#rollBack(
      1 + this.#applied.findLastIndex(({ entry }) => compareHeaders(entry.header, earliest) < 0),
    );
    const again: (Pick<Applied<S, T>, 'entry'> & Partial<Applied<S, T>>)[] = [
      ...undone,
      ...arrived.map((entry) => ({ entry })),
    ];
    const conflicts: Conflict<S, T>[] = [];
    for (const { entry, result: before } of again.sort((a, b) => compareHeaders(a.entry.header, b.entry.header))) {
      const after = this.#apply(entry);
      const conflict = before && conflictOf(this.#name, entry, before, after);
      if (conflict) conflicts.push(conflict);
    }
    this.#lapse(this.step);
    for (const conflict of conflicts) this.#options.onConflict?.(conflict);
    return this.merge();
  }

  /** Renews this replica's own leases while it is executing. All others lapse unless word of a renewal has come. */
  expireLeases(step: number, seconds: number | undefined): HeldLease[] {
    const holder = this.#name;
    const due = this.merge()
      .leases.heldBy(holder)
      .flatMap(({ id, lease }) =>
        lease && renewalStepOf(lease) <= step ? { op: 'lease' as const, task: id, steps: lease.steps } : [],
      );
    if (due.length > 0 && this.#options.isExecuting?.(holder)) {
      const stamp = { author: holder, step, seconds: seconds ?? this.#applied.at(-1)?.entry.stamp.seconds ?? 0 };
      for (const call of due) {
        const entry = this.write(call, stamp);
        this.#options.onEntry?.(entry);
      }
    }
    return this.advanceTo(step);
  }

  advanceTo(step: number): HeldLease[] {
    this.merge();
    this.step = Math.max(this.step, step);
    return this.#lapse(this.step);
  }

  /** When a lease next lapses, or one of its own is to be renewed. */
  get nextLeaseStep(): number {
    const { leases } = this.merge();
    const renewalSteps = leases.heldBy(this.#name).map(({ lease }) => renewalStepOf(lease as Lease));
    return Math.min(leases.earliestExpiryStep, ...renewalSteps.filter((step) => step > this.step));
  }

  get log(): CallEntry<S, T>[] {
    this.merge();
    return this.#applied.map(({ entry: { header, call, stamp }, result }) => ({
      kind: 'call',
      call,
      stamp,
      result,
      header,
    }));
  }

  refuseNamesake(other: Replica<S, T>): void {
    if (other !== this && other.#name === this.#name) {
      throw new Error(`Both replicas are called "${this.#name}". Each replica needs its own name.`);
    }
  }

  #apply(entry: ReplicaEntry<S, T>): GraphResult<S, T> {
    const { header, call, stamp } = entry;
    const store = this.#store;
    this.#lapse(stamp.step);
    store.naming = namingFor(header);
    const result = execute({ store, stamp, forksStaleWrites: header.forks === true, isExecuting: undefined }, call);
    this.#applied.push({ entry, result, journalLength: this.#journal.length });
    return result;
  }

  /** Keeps the first `count` entries and no lapse after them. Gives the others. */
  #rollBack(count: number): Applied<S, T>[] {
    this.#journal.rollBack(this.#applied[count - 1]?.journalLength ?? 0);
    return this.#applied.splice(count);
  }

  /** Each lease lapses at its own step, so the history does not depend on when a replica looked. */
  #lapse(step: number): HeldLease[] {
    const { leases } = this.#store;
    const lapsed: HeldLease[] = [];
    while (leases.earliestExpiryStep <= step) {
      for (const held of settleLeases(this.#store, leases.earliestExpiryStep, undefined).expired) lapsed.push(held);
    }
    return lapsed;
  }
}
