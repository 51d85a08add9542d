import { oldestFirst, type TaskRecord } from './record.ts';
import type { Store } from './store.ts';
import type { GraphView, TaskView, ViewOptions } from './types.ts';

export const DEFAULT_MAX_EVIDENCE = 5;
const DEFAULT_MAX_TASKS = 50;
const DEFAULT_MAX_HISTORY = 20;

function frozen<Value>(value: Value): Value {
  return Object.freeze(value);
}

const lastOf = <Item>(items: Item[], count: number): Item[] => frozen(items.slice(Math.max(0, items.length - count)));

/** The view of an open task. It is the same object for as long as the task does not change. */
export function viewTask<S, T>(store: Store<S, T>, record: TaskRecord<S, T>, maxEvidence: number): TaskView<S, T> {
  const { cachedView, id, lease } = record;
  if (cachedView?.evidence.length === Math.min(maxEvidence, record.evidence.length)) return cachedView;
  const after = frozen(store.dependencies.awaitedBy(id));
  const evidence = lastOf(record.evidence, maxEvidence);
  const view: TaskView<S, T> = { id, version: record.latest, evidence, after, ready: after.length === 0 };
  if (record.key !== undefined) view.key = record.key;
  if (lease) view.lease = frozen({ holder: lease.holder, expiresAtStep: lease.expiresAtStep });
  if (record.origin) Object.assign(view, record.origin);
  record.cachedView = frozen(view);
  return view;
}

function chooseTasks<S, T>(
  store: Store<S, T>,
  { maxTasks = DEFAULT_MAX_TASKS, include }: ViewOptions,
): TaskRecord<S, T>[] {
  if (!include?.length || store.openCount <= maxTasks) {
    const oldest: TaskRecord<S, T>[] = [];
    for (let record = store.oldestOpen; record && oldest.length < maxTasks; record = record.newer) oldest.push(record);
    return oldest;
  }
  const chosen = new Set<TaskRecord<S, T>>();
  for (const id of include) {
    const record = store.tasks.get(id);
    if (record?.status === 'open') chosen.add(record);
  }
  for (let record = store.oldestOpen; record && chosen.size < maxTasks; record = record.newer) chosen.add(record);
  return oldestFirst([...chosen]);
}

export function viewGraph<S, T>(store: Store<S, T>, options: ViewOptions): GraphView<S, T> {
  const { maxEvidence = DEFAULT_MAX_EVIDENCE, maxHistory = DEFAULT_MAX_HISTORY } = options;
  const tasks = chooseTasks(store, options).map((record) => viewTask(store, record, maxEvidence));
  return frozen({
    tasks: frozen(tasks),
    omittedTasks: store.openCount - tasks.length,
    closedTasks: store.closedCount,
    history: lastOf(store.history, maxHistory),
  });
}

/** Fills an empty store with what a view shows. */
export function loadView<S, T>(store: Store<S, T>, view: GraphView<S, T>): void {
  for (const { id, key, version, evidence, after, ready: _, lease, ...origin } of view.tasks) {
    const record = store.addTask(version, key);
    record.origin = origin;
    for (const item of evidence) store.addEvidence(record, item);
    for (const prerequisite of after) store.addDependency(id, prerequisite);
    // A view does not say who granted a lease or for how long, so a draft lets only its holder release it.
    if (lease) store.leases.grant(record, { ...lease, grantor: lease.holder, steps: 1 });
  }
  store.closedCount = view.closedTasks;
  for (const entry of view.history) store.history.push(entry);
}
