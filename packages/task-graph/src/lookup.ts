import type { TaskRecord } from './record.ts';
import type { Store } from './store.ts';
import type { GraphRefusal, RefusalCode, Stamp, TaskId, TaskVersion, VersionId } from './types.ts';

/** All that a call needs besides its arguments. */
export interface CallContext<S, T> {
  store: Store<S, T>;
  stamp: Stamp;
  forksStaleWrites: boolean;
  isExecuting: ((holder: string) => boolean) | undefined;
}

/** A version that a call writes to, with its task. */
export interface Target<S, T> {
  record: TaskRecord<S, T>;
  version: TaskVersion<S, T>;
  isStale: boolean;
}

export function refuse(code: RefusalCode, message: string): GraphRefusal<never, never> {
  return { ok: false, code, message };
}

export function refuseClosed(task: TaskId): GraphRefusal<never, never> {
  return refuse('TASK_CLOSED', `Task ${task} is closed.`);
}

function describeReplacement<S, T>(store: Store<S, T>, record: TaskRecord<S, T>): string {
  return `${record.id} was split or joined, and its work goes on in ${store.lineage.awaitedBy(record.id).join(', ')}`;
}

/** An open or replaced task. */
export function findUnclosed<S, T>(store: Store<S, T>, id: TaskId): TaskRecord<S, T> | GraphRefusal<S, T> {
  const record = store.tasks.get(id);
  if (record) return record.status === 'closed' ? refuseClosed(id) : record;
  if (store.wasTask(id)) return refuseClosed(id);
  const owner = store.versions.get(id)?.task;
  return refuse('UNKNOWN_TASK', owner ? `${id} is a version; its task is ${owner}.` : `There is no task ${id}.`);
}

export function findOpen<S, T>(store: Store<S, T>, id: TaskId): TaskRecord<S, T> | GraphRefusal<S, T> {
  const record = findUnclosed(store, id);
  if ('ok' in record || record.status === 'open') return record;
  return refuse('TASK_REPLACED', `Task ${describeReplacement(store, record)}.`);
}

/** The open tasks to wait for in order to come after `ids`. A closed task leaves nothing to wait for. */
export function findPrerequisites<S, T>(store: Store<S, T>, ids: readonly TaskId[]): TaskId[] | GraphRefusal<S, T> {
  const prerequisites: TaskId[] = [];
  for (const id of ids) {
    const record = findUnclosed(store, id);
    if (!('ok' in record)) for (const heir of store.openHeirs(record)) prerequisites.push(heir);
    else if (record.code !== 'TASK_CLOSED') return record;
  }
  return prerequisites;
}

/** Any remembered version of a task that is not closed. */
export function findVersion<S, T>(store: Store<S, T>, id: VersionId): Target<S, T> | GraphRefusal<S, T> {
  const version = store.versions.get(id);
  if (version) {
    const record = findUnclosed(store, version.task);
    if ('ok' in record) return record;
    return { record, version, isStale: record.status !== 'open' || record.latest !== version };
  }
  if (store.wasVersion(id)) {
    return refuse('STALE_VERSION', `Version ${id} is no longer current, and too old to be remembered.`);
  }
  const latest = store.tasks.get(id)?.latest.id;
  const message = latest ? `${id} is a task; its latest version is ${latest}.` : `There is no version ${id}.`;
  return refuse('UNKNOWN_VERSION', message);
}

/** A current version, or a stale one if such writes fork. */
export function findWritable<S, T>(context: CallContext<S, T>, id: VersionId): Target<S, T> | GraphRefusal<S, T> {
  const target = findVersion(context.store, id);
  if ('ok' in target || !target.isStale || context.forksStaleWrites) return target;
  const { record } = target;
  const stale = `Version ${id} is no longer current`;
  if (record.status !== 'open')
    return refuse('STALE_VERSION', `${stale}: ${describeReplacement(context.store, record)}.`);
  const current = record.latest;
  return { ...refuse('STALE_VERSION', `${stale}: ${current.author} moved ${record.id} on to ${current.id}.`), current };
}
