import { Batch } from './batch.ts';
import { unmetNeed } from './check-call.ts';
import { execute, settleLeases } from './execute.ts';
import { refuse } from './lookup.ts';
import type { TaskRecord } from './record.ts';
import { replayEntry } from './replay.ts';
import { type CallEntry, Replica } from './replica.ts';
import { Store } from './store.ts';
import type {
  CallOf,
  GraphCall,
  GraphResult,
  GraphView,
  HeldLease,
  Holdings,
  LogEntry,
  ReplicaEntry,
  Stamp,
  TaskGraphJson,
  TaskGraphOptions,
  TaskId,
  TaskPart,
  TaskSpec,
  TaskState,
  TaskStatus,
  TaskVersion,
  TaskView,
  VersionId,
  ViewOptions,
} from './types.ts';
import { DEFAULT_MAX_EVIDENCE, loadView, viewGraph, viewTask } from './views.ts';

const DEFAULT_STAMP: Stamp = { author: 'user', step: 0, seconds: 0 };

/**
 * A shared graph of versioned tasks. Every call applies whole, or is refused with a code and changes nothing.
 * `S` and `T` type the `data` of specifications and states. A version freezes the two, and does not copy them.
 */
export class TaskGraph<S = unknown, T = unknown> {
  readonly #options: TaskGraphOptions<S, T>;
  /** The state of a graph that is no replica, or the replica, which has its own. */
  readonly #state: Store<S, T> | Replica<S, T>;
  readonly #log: LogEntry<S, T>[] | undefined;
  /** All the calls on a draft make up one batch. */
  #draftBatch: Batch | undefined;

  constructor(options: TaskGraphOptions<S, T> = {}) {
    const { staleWrites = 'refuse', keepHistory = true, replica } = options;
    if (staleWrites !== 'refuse' && staleWrites !== 'fork') {
      throw new RangeError(`staleWrites must be "refuse" or "fork", not ${JSON.stringify(staleWrites)}.`);
    }
    this.#options = options;
    this.#state = replica === undefined ? new Store(keepHistory) : new Replica(replica, options);
    this.#log = keepHistory && replica === undefined ? [] : undefined;
  }

  /** Rebuilds a graph from log entries. `options` govern later calls only. */
  static fromLog<S = unknown, T = unknown>(
    entries: Iterable<LogEntry<S, T>>,
    options?: TaskGraphOptions<S, T>,
  ): TaskGraph<S, T> {
    const graph = new TaskGraph(options);
    let number = 0;
    for (const entry of entries) {
      number++;
      if (!graph.replay(entry)) {
        throw new Error(`Entry ${number} of the task graph's log is damaged, or does not follow from those before it.`);
      }
    }
    return graph;
  }

  static fromJSON<S = unknown, T = unknown>(
    json: TaskGraphJson<S, T>,
    options?: TaskGraphOptions<S, T>,
  ): TaskGraph<S, T> {
    const isReplica = json?.format === 2 && typeof json.replica === 'string';
    if ((json?.format !== 1 && !isReplica) || !Array.isArray(json.log)) {
      const expected = 'an object with "format": 1 and a "log" list, or with "format": 2 and a "replica" too';
      throw new Error(`Not a saved task graph: expected ${expected}.`);
    }
    const graph = TaskGraph.fromLog(json.log, { staleWrites: json.staleWrites, replica: json.replica, ...options });
    if (isReplica) graph.#replica.advanceTo(json.step ?? 0);
    return graph;
  }

  /**
   * A scratch graph of a view's tasks that names what it makes `$1`, `$2`, ... Every call tried on it, refused ones
   * too, in order, is a batch for the real graph.
   */
  static draft<S, T>(view: GraphView<S, T>, options?: TaskGraphOptions<S, T>): TaskGraph<S, T> {
    const draft = new TaskGraph({ ...options, replica: undefined });
    loadView(draft.#store, view);
    draft.#draftBatch = new Batch();
    draft.#store.naming = draft.#draftBatch.draftNaming();
    return draft;
  }

  apply(call: GraphCall<S, T>, stamp: Stamp = DEFAULT_STAMP): GraphResult<S, T> {
    return this.#applyIn(this.#draftBatch ?? new Batch(), call, stamp);
  }

  /** Applies calls in order, each on its own. `$n` in place of an id names the n-th version that they make. */
  applyBatch(calls: readonly GraphCall<S, T>[], stamp: Stamp = DEFAULT_STAMP): GraphResult<S, T>[] {
    const batch = this.#draftBatch ?? new Batch();
    return calls.map((call) => this.#applyIn(batch, call, stamp));
  }

  open(spec: TaskSpec<S>, options?: Omit<CallOf<'open', S, T>, 'op' | 'spec'>, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'open', spec, ...options }, stamp);
  }

  edit(version: VersionId, spec: TaskSpec<S>, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'edit', version, spec }, stamp);
  }

  update(version: VersionId, state: TaskState<T>, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'update', version, state }, stamp);
  }

  split(version: VersionId, parts: TaskPart<S, T>[], stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'split', version, parts }, stamp);
  }

  join(versions: VersionId[], result: TaskPart<S, T>, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'join', versions, ...result }, stamp);
  }

  close(task: TaskId, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'close', task }, stamp);
  }

  attach(version: VersionId, source: string, payload: string, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'attach', version, source, payload }, stamp);
  }

  depend(task: TaskId, on: TaskId, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'depend', task, on }, stamp);
  }

  lease(task: TaskId, terms: Omit<CallOf<'lease'>, 'op' | 'task'>, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'lease', task, ...terms }, stamp);
  }

  release(task: TaskId, stamp?: Stamp): GraphResult<S, T> {
    return this.apply({ op: 'release', task }, stamp);
  }

  /**
   * Drops the leases that are due at `step` and returns them. Those of executing holders are renewed instead. A replica
   * dates its renewals by `seconds`.
   */
  expireLeases(step: number, seconds?: number): HeldLease[] {
    if (this.#state instanceof Replica) return this.#state.expireLeases(step, seconds);
    if (step < this.#store.leases.earliestExpiryStep) return [];
    const entry = settleLeases(this.#store, step, this.#options.isExecuting);
    this.#write(entry);
    return [...entry.expired];
  }

  get nextLeaseExpiryStep(): number | undefined {
    const step = this.#state instanceof Replica ? this.#state.nextLeaseStep : this.#state.leases.earliestExpiryStep;
    return step === Infinity ? undefined : step;
  }

  /** Takes in other replicas' entries, in any order and with gaps or repeats. Gives those that were new. */
  receive(entries: readonly ReplicaEntry<S, T>[]): ReplicaEntry<S, T>[] {
    return this.#replica.receive(entries);
  }

  /** Applies what was received, and so calls `onConflict`. Every read and write does this first. */
  merge(): void {
    this.#replica.merge();
  }

  /** What this replica has, in short, for another's `entriesMissingFrom`. */
  holdings(): Holdings {
    return this.#replica.entries.holdings();
  }

  entriesMissingFrom(holdings: Holdings): ReplicaEntry<S, T>[] {
    return this.#replica.entries.missingFrom(holdings);
  }

  /** How many entries this replica has, its own included. */
  get entryCount(): number {
    return this.#replica.entries.size;
  }

  /** Gives each of two replicas what it lacks of the other's entries, and merges both. */
  exchange(other: TaskGraph<S, T>): void {
    this.#replica.refuseNamesake(other.#replica);
    other.receive(this.entriesMissingFrom(other.holdings()));
    this.receive(other.entriesMissingFrom(this.holdings()));
    this.merge();
    other.merge();
  }

  /** An open task. */
  task(id: TaskId): TaskView<S, T> | undefined {
    return this.#viewIfOpen(this.#store.tasks.get(id));
  }

  /** The open task that has this key. */
  byKey(key: string): TaskView<S, T> | undefined {
    return this.#viewIfOpen(this.#store.keys.get(key));
  }

  leasedBy(holder: string): TaskView<S, T>[] {
    return this.#store.leases.heldBy(holder).map((record) => viewTask(this.#store, record, DEFAULT_MAX_EVIDENCE));
  }

  status(id: TaskId): TaskStatus | undefined {
    return this.#store.tasks.get(id)?.status ?? (this.#store.wasTask(id) ? 'closed' : undefined);
  }

  isClosed(id: TaskId): boolean {
    return this.status(id) === 'closed';
  }

  /** Any version that is remembered, current or not. */
  version(id: VersionId): TaskVersion<S, T> | undefined {
    return this.#store.versions.get(id);
  }

  /** An immutable snapshot of bounded size. */
  view(options: ViewOptions = {}): GraphView<S, T> {
    return viewGraph(this.#store, options);
  }

  /** Repeats the next entry of another graph's log, to follow that graph. False if it does not come out as recorded. */
  replay(entry: LogEntry<S, T>): boolean {
    if (this.#state instanceof Replica) return this.#state.replay(entry);
    const isAsRecorded = replayEntry(this.#store, entry);
    if (isAsRecorded) this.#log?.push(entry);
    return isAsRecorded;
  }

  /** Every call, applied or refused, and every expiry. Empty with `keepHistory: false`. A replica's is its entries. */
  get log(): readonly LogEntry<S, T>[] {
    return this.#state instanceof Replica ? this.#state.log : (this.#log ?? []);
  }

  /** A separate graph, as this one was when its log had `logLength` entries. */
  stateAt(logLength: number): TaskGraph<S, T> {
    const { log, staleWrites, replica } = this.toJSON();
    if (!Number.isInteger(logLength) || logLength < 0 || logLength > log.length) {
      throw new RangeError(`The log has ${log.length} entries, so there is no state at ${logLength}.`);
    }
    return TaskGraph.fromLog(log.slice(0, logLength), { staleWrites, replica });
  }

  toJSON(): TaskGraphJson<S, T> {
    const { staleWrites = 'refuse', replica } = this.#options;
    if (replica !== undefined) return { format: 2, staleWrites, replica, step: this.#replica.step, log: this.log };
    if (!this.#log) throw new Error('With keepHistory: false there is no log. Store the entries given to onEntry.');
    return { format: 1, staleWrites, log: [...this.#log] };
  }

  get #store(): Store<S, T> {
    return this.#state instanceof Replica ? this.#state.merge() : this.#state;
  }

  get #replica(): Replica<S, T> {
    if (this.#state instanceof Replica) return this.#state;
    throw new Error('This task graph is no replica. Make it with a name, as in new TaskGraph({ replica: "ann" }).');
  }

  #viewIfOpen(record: TaskRecord<S, T> | undefined): TaskView<S, T> | undefined {
    return record?.status === 'open' ? viewTask(this.#store, record, DEFAULT_MAX_EVIDENCE) : undefined;
  }

  #applyIn(batch: Batch, given: GraphCall<S, T>, { author, step, seconds }: Stamp): GraphResult<S, T> {
    const stamp = { author, step, seconds };
    const need = unmetNeed(given);
    const { call, refusal } = need
      ? { call: given, refusal: refuse('INVALID_CALL', `The call needs ${need}.`) }
      : batch.resolve(given);
    const entry = refusal ? { kind: 'call' as const, call, stamp, result: refusal } : this.#execute(call, stamp);
    batch.record(call, entry.result);
    if (entry.result.ok) Object.freeze(entry.result.made);
    this.#write(entry);
    return entry.result;
  }

  #execute(call: GraphCall<S, T>, stamp: Stamp): CallEntry<S, T> {
    const store = this.#state;
    if (store instanceof Replica) return store.write(call, stamp);
    if (this.#draftBatch) store.naming = this.#draftBatch.draftNaming();
    const { staleWrites, isExecuting } = this.#options;
    const result = execute({ store, stamp, forksStaleWrites: staleWrites === 'fork', isExecuting }, call);
    return { kind: 'call', call, stamp, result };
  }

  #write(entry: LogEntry<S, T>): void {
    this.#log?.push(entry);
    this.#options.onEntry?.(entry);
  }
}
