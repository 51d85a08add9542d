import type { Journal } from './journal.ts';
import { Leases } from './leases.ts';
import { Links } from './links.ts';
import { type Origin, TaskRecord } from './record.ts';
import type { Evidence, GraphOp, HistoryEntry, Stamp, TaskId, TaskStatus, TaskVersion, VersionId } from './types.ts';

/** Without history, at least this many of the latest closed tasks, old versions, changes and attachments are kept. */
const RECENT_WINDOW = 1024;

const evidenceKey = ({ version, source, payload }: Evidence): string =>
  `${version} ${source.length} ${source}${payload}`;

/** Names what calls make, where serial numbers will not do. */
export interface Naming {
  nextVersionId(): VersionId;
  taskId(firstVersion: VersionId, key: string | undefined): TaskId;
}

function isIssued(id: string, prefix: string, issued: number): boolean {
  const serial = Number(id.slice(1));
  return Number.isInteger(serial) && serial >= 1 && serial <= issued && id === prefix + serial;
}

/** The graph's state, and the changes that keep its indexes in step. It checks nothing: the calls do. */
export class Store<S, T> {
  readonly tasks = new Map<TaskId, TaskRecord<S, T>>();
  readonly versions = new Map<VersionId, TaskVersion<S, T>>();
  readonly keys = new Map<string, TaskRecord<S, T>>();
  /** From an open task to its open prerequisites. */
  readonly dependencies: Links;
  /** From a replaced task to the unclosed tasks that were made from it. */
  readonly lineage: Links;
  readonly leases: Leases<S, T>;
  readonly history: HistoryEntry[] = [];
  oldestOpen: TaskRecord<S, T> | undefined;
  openCount = 0;
  closedCount = 0;
  /** Set in a draft and in a replica. */
  naming: Naming | undefined;
  /** Set in a replica, which takes changes back when earlier ones arrive. */
  readonly journal: Journal | undefined;
  #newestOpen: TaskRecord<S, T> | undefined;
  #taskCount = 0;
  #versionCount = 0;
  readonly #keepsAll: boolean;
  readonly #retiredVersions: VersionId[] = [];
  readonly #closedTasks: TaskRecord<S, T>[] = [];

  constructor(keepsAll: boolean, journal?: Journal) {
    this.#keepsAll = keepsAll;
    this.journal = journal;
    this.dependencies = new Links(journal);
    this.lineage = new Links(journal);
    this.leases = new Leases(journal);
  }

  /** Ids are serial, so one that is missing yet was issued belongs to a task that closed and was forgotten. */
  wasTask(id: TaskId): boolean {
    return !this.naming && isIssued(id, 'k', this.#taskCount);
  }

  wasVersion(id: VersionId): boolean {
    return isIssued(id, 'q', this.#versionCount);
  }

  nextVersionId(): VersionId {
    return this.naming?.nextVersionId() ?? `q${++this.#versionCount}`;
  }

  /** The id of the next task to be added, given that of its first version. */
  nextTaskId(firstVersion: VersionId, key: string | undefined): TaskId {
    return this.naming?.taskId(firstVersion, key) ?? `k${this.#taskCount + 1}`;
  }

  addTask(first: TaskVersion<S, T>, key?: string): TaskRecord<S, T> {
    const record = new TaskRecord(++this.#taskCount, first);
    this.tasks.set(record.id, record);
    this.rememberVersion(first);
    if (key !== undefined) this.keys.set(key, record);
    record.key = key;
    this.#link(record, this.#newestOpen, undefined);
    this.journal?.add(() => {
      this.#unlink(record);
      this.#forget(record);
      this.#taskCount--;
    });
    return record;
  }

  rememberVersion(version: TaskVersion<S, T>): void {
    this.versions.set(version.id, version);
    this.journal?.add(() => this.versions.delete(version.id));
  }

  addVersion(record: TaskRecord<S, T>, version: TaskVersion<S, T>): void {
    this.#retire(record.latest);
    this.rememberVersion(version);
    this.#set(record, 'latest', version);
  }

  addOrigin(record: TaskRecord<S, T>, origin: Origin): void {
    this.#set(record, 'origin', { ...record.origin, ...origin });
  }

  /** Returns whether the evidence is new. */
  addEvidence(record: TaskRecord<S, T>, evidence: Evidence): boolean {
    record.evidenceKeys ??= new Set();
    const key = evidenceKey(evidence);
    if (record.evidenceKeys.has(key)) return false;
    record.evidenceKeys.add(key);
    this.journal?.add(() => {
      record.evidenceKeys?.delete(key);
      record.evidence.pop();
      record.cachedView = undefined;
    });
    record.cachedView = undefined;
    for (const old of this.#append(record.evidence, evidence) ?? []) record.evidenceKeys.delete(evidenceKey(old));
    return true;
  }

  /** Returns whether the edge is new. */
  addDependency(task: TaskId, on: TaskId): boolean {
    this.#invalidateView(task);
    return this.dependencies.add(task, on);
  }

  addHistory(op: GraphOp | 'expire', tasks: TaskId[], { author, step, seconds }: Stamp): void {
    Object.freeze(tasks);
    this.#append(this.history, Object.freeze({ op, tasks, author, step, seconds }));
    this.journal?.add(() => this.history.pop());
  }

  /** The open tasks that stand for a task: itself, or those that were made from it. */
  openHeirs(record: TaskRecord<S, T>): TaskId[] {
    if (record.status === 'open') return [record.id];
    return [...this.lineage.reach([record.id])].filter((id) => this.tasks.get(id)?.status === 'open');
  }

  replace(record: TaskRecord<S, T>, heirs: readonly TaskId[]): void {
    this.#endAs(record, 'replaced');
    for (const heir of heirs) this.lineage.add(record.id, heir);
  }

  /** Closes a task and every replaced task that waited only for it. Returns them all. */
  close(first: TaskRecord<S, T>): TaskId[] {
    const closing = [first];
    for (const record of closing) {
      this.#endAs(record, 'closed');
      this.#set(record, 'evidenceKeys', undefined);
      this.closedCount++;
      this.journal?.add(() => this.closedCount--);
      const ancestors = this.lineage.waitersOf(record.id);
      this.lineage.remove(record.id);
      for (const id of ancestors) {
        const ancestor = this.tasks.get(id);
        if (ancestor && !this.lineage.isWaiting(id)) closing.push(ancestor);
      }
      if (!this.#keepsAll) for (const old of this.#append(this.#closedTasks, record) ?? []) this.#forget(old);
    }
    return closing.map((record) => record.id);
  }

  #set<Key extends keyof TaskRecord>(record: TaskRecord<S, T>, key: Key, value: TaskRecord<S, T>[Key]): void {
    const old = record[key];
    this.journal?.add(() => this.#set(record, key, old));
    record[key] = value;
    record.cachedView = undefined;
  }

  #link(record: TaskRecord<S, T>, older: TaskRecord<S, T> | undefined, newer: TaskRecord<S, T> | undefined): void {
    record.older = older;
    record.newer = newer;
    if (older) older.newer = record;
    else this.oldestOpen = record;
    if (newer) newer.older = record;
    else this.#newestOpen = record;
    this.openCount++;
  }

  #unlink(record: TaskRecord<S, T>): void {
    const { older, newer } = record;
    if (older) older.newer = newer;
    else this.oldestOpen = newer;
    if (newer) newer.older = older;
    else this.#newestOpen = older;
    record.older = record.newer = undefined;
    this.openCount--;
  }

  #endAs(record: TaskRecord<S, T>, status: Exclude<TaskStatus, 'open'>): void {
    const { older, newer, status: was } = record;
    this.#set(record, 'status', status);
    if (was !== 'open') return;
    this.#unlink(record);
    this.journal?.add(() => this.#link(record, older, newer));
    this.leases.end(record);
    for (const dependent of this.dependencies.waitersOf(record.id)) this.#invalidateView(dependent);
    this.dependencies.remove(record.id);
    this.#retire(record.latest);
  }

  #invalidateView(id: TaskId): void {
    const record = this.tasks.get(id);
    if (record) this.#set(record, 'cachedView', undefined);
  }

  #retire(version: TaskVersion<S, T>): void {
    if (this.#keepsAll) return;
    for (const old of this.#append(this.#retiredVersions, version.id) ?? []) this.versions.delete(old);
  }

  #forget(record: TaskRecord<S, T>): void {
    this.tasks.delete(record.id);
    if (record.key !== undefined && this.keys.get(record.key) === record) this.keys.delete(record.key);
  }

  /** Appends to a list and returns what fell out of the window. Dropping half at once keeps the mean cost constant. */
  #append<Item>(list: Item[], item: Item): Item[] | undefined {
    const length = list.push(item);
    return this.#keepsAll || length < 2 * RECENT_WINDOW ? undefined : list.splice(0, RECENT_WINDOW);
  }
}
