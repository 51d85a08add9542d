import type { Journal } from './journal.ts';
import { type Lease, oldestFirst, type TaskRecord } from './record.ts';

function addTo<K, V>(index: Map<K, Set<V>>, key: K, value: V): void {
  const values = index.get(key);
  if (values) values.add(value);
  else index.set(key, new Set<V>().add(value));
}

/** Returns whether that was the key's last value. */
function removeFrom<K, V>(index: Map<K, Set<V>>, key: K, value: V): boolean {
  const values = index.get(key);
  values?.delete(value);
  return values?.size === 0 && index.delete(key);
}

/** Leased tasks, indexed by holder and by the step at which they fall due. */
export class Leases<S, T> {
  readonly #byHolder = new Map<string, Set<TaskRecord<S, T>>>();
  readonly #byExpiry = new Map<number, Set<TaskRecord<S, T>>>();
  /** `undefined` when it has to be worked out again. */
  #earliestStep: number | undefined = Infinity;
  readonly #journal: Journal | undefined;

  constructor(journal: Journal | undefined) {
    this.#journal = journal;
  }

  get earliestExpiryStep(): number {
    if (this.#earliestStep !== undefined) return this.#earliestStep;
    let earliest = Infinity;
    for (const step of this.#byExpiry.keys()) earliest = Math.min(earliest, step);
    this.#earliestStep = earliest;
    return earliest;
  }

  grant(record: TaskRecord<S, T>, lease: Lease): void {
    this.end(record);
    this.#journal?.add(() => this.end(record));
    record.lease = lease;
    record.cachedView = undefined;
    addTo(this.#byHolder, lease.holder, record);
    addTo(this.#byExpiry, lease.expiresAtStep, record);
    if (this.#earliestStep !== undefined) this.#earliestStep = Math.min(this.#earliestStep, lease.expiresAtStep);
  }

  end(record: TaskRecord<S, T>): void {
    const { lease } = record;
    if (!lease) return;
    this.#journal?.add(() => this.grant(record, lease));
    record.lease = undefined;
    record.cachedView = undefined;
    removeFrom(this.#byHolder, lease.holder, record);
    const wasLast = removeFrom(this.#byExpiry, lease.expiresAtStep, record);
    if (wasLast && lease.expiresAtStep === this.#earliestStep) this.#earliestStep = undefined;
  }

  heldBy(holder: string): TaskRecord<S, T>[] {
    const held = this.#byHolder.get(holder);
    return held ? oldestFirst([...held]) : [];
  }

  dueAt(step: number): TaskRecord<S, T>[] {
    const due: TaskRecord<S, T>[] = [];
    for (const [expiry, records] of this.#byExpiry) if (expiry <= step) for (const record of records) due.push(record);
    return oldestFirst(due);
  }
}
