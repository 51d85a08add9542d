import { freeze, produce } from 'immer';
import { type CallContext, findPrerequisites, findWritable, refuse, refuseClosed, type Target } from './lookup.ts';
import type { Origin, TaskRecord } from './record.ts';
import type { Store } from './store.ts';
import type { CallOf, GraphResult, GraphSuccess, TaskId, TaskPart, TaskVersion, VersionId } from './types.ts';

const EMPTY_STATE = Object.freeze({ note: '' });

/** Makes the next version of `kept`, or else the first version of a new task. */
function makeVersion<S, T>(
  { store, stamp }: CallContext<S, T>,
  op: TaskVersion['op'],
  parents: VersionId[],
  part: TaskPart<S, T>,
  kept: TaskRecord<S, T> | undefined,
  key?: string,
): TaskRecord<S, T> {
  const id = store.nextVersionId();
  const { author, step, seconds } = stamp;
  const spec = freeze(part.spec, true);
  const state = freeze(part.state, true) ?? kept?.latest.state ?? EMPTY_STATE;
  Object.freeze(parents);
  const task = kept?.id ?? store.nextTaskId(id, key);
  const version = Object.freeze({ id, task, spec, state, op, parents, author, step, seconds });
  if (!kept) return store.addTask(version, key);
  store.addVersion(kept, version);
  return kept;
}

function idsOf<S, T>(records: readonly TaskRecord<S, T>[]): TaskId[] {
  return records.map(({ id }) => id);
}

function succeed<S, T>(context: CallContext<S, T>, records: TaskRecord<S, T>[], isForked: boolean): GraphSuccess {
  const made = records.map(({ id, latest }) => ({ task: id, version: latest.id }));
  context.store.addHistory((records[0] as TaskRecord<S, T>).latest.op, idsOf(records), context.stamp);
  return isForked ? { ok: true, made, forked: true } : { ok: true, made };
}

interface Edges {
  readonly prerequisites: readonly TaskId[];
  readonly dependents: readonly TaskId[];
}

function edgesOf<S, T>({ dependencies }: Store<S, T>, inputs: readonly Target<S, T>[]): Edges {
  return {
    prerequisites: inputs.flatMap(({ record }) => dependencies.awaitedBy(record.id)),
    dependents: inputs.flatMap(({ record, isStale }) => (isStale ? [] : dependencies.waitersOf(record.id))),
  };
}

function inherit<S, T>(store: Store<S, T>, heir: TaskId, { prerequisites, dependents }: Edges): void {
  // Edges between the inputs of a join end with it.
  const isOutside = (id: TaskId): boolean => id !== heir && store.tasks.get(id)?.status !== 'replaced';
  for (const id of prerequisites) if (isOutside(id)) store.addDependency(heir, id);
  for (const id of dependents) if (isOutside(id)) store.addDependency(id, heir);
}

/**
 * Gives the results of a split, join or fork the relations of its inputs. They inherit every prerequisite. An input
 * that was current also hands over the tasks that waited for it, and is replaced unless a result kept its identity.
 */
function handOver<S, T>(
  { store }: CallContext<S, T>,
  inputs: readonly Target<S, T>[],
  results: readonly TaskRecord<S, T>[],
  origin: Origin,
): void {
  const { dependencies, lineage } = store;
  const resultIds = idsOf(results);
  const edges = dependencies.isUnused ? undefined : edgesOf(store, inputs);
  for (const { record, isStale } of inputs) {
    if (isStale) continue;
    if (!results.includes(record)) store.replace(record, resultIds);
    else if (results.length > 1) {
      for (const ancestor of lineage.waitersOf(record.id)) for (const id of resultIds) lineage.add(ancestor, id);
    }
  }
  for (const result of results) {
    if (edges) inherit(store, result.id, edges);
    const isNew = result.id !== inputs[0]?.record.id;
    if (isNew || origin.joinedFrom) store.addOrigin(result, origin);
  }
}

/** Of two replicas that opened one key apart, the later made a version that was never current. Writes to it are stale. */
function rememberRival<S, T>({ store, stamp }: CallContext<S, T>, call: CallOf<'open', S, T>, task: TaskId): void {
  const { spec, state = EMPTY_STATE } = call;
  store.rememberVersion(
    freeze({ id: store.nextVersionId(), task, spec, state, op: 'open', parents: [], ...stamp }, true),
  );
}

export function open<S, T>(context: CallContext<S, T>, call: CallOf<'open', S, T>): GraphResult<S, T> {
  const { store } = context;
  const known = call.key === undefined ? undefined : store.keys.get(call.key);
  if (known?.status === 'closed') return refuseClosed(`${known.id}, which has the key "${known.key}",`);
  if (known) {
    if (store.journal) rememberRival(context, call, known.id);
    return { ok: true, made: [{ task: known.id, version: known.latest.id }], existed: true };
  }
  const prerequisites = findPrerequisites(store, call.after ?? []);
  if ('ok' in prerequisites) return prerequisites;
  const record = makeVersion(context, 'open', [], call, undefined, call.key);
  for (const prerequisite of prerequisites) store.addDependency(record.id, prerequisite);
  return succeed(context, [record], false);
}

export function revise<S, T>(context: CallContext<S, T>, call: CallOf<'edit' | 'update', S, T>): GraphResult<S, T> {
  const target = findWritable(context, call.version);
  if ('ok' in target) return target;
  const { record, version, isStale } = target;
  const part = produce<TaskPart>(Object.freeze({ spec: version.spec, state: version.state }), (draft) => {
    if (call.op === 'edit') draft.spec = call.spec;
    else draft.state = call.state;
  }) as TaskPart<S, T>;
  const result = makeVersion(context, call.op, [version.id], part, isStale ? undefined : record);
  if (isStale) handOver(context, [target], [result], { forkedFrom: record.id });
  return succeed(context, [result], isStale);
}

export function split<S, T>(context: CallContext<S, T>, call: CallOf<'split', S, T>): GraphResult<S, T> {
  const target = findWritable(context, call.version);
  if ('ok' in target) return target;
  const { record, version, isStale } = target;
  let named = 0;
  for (const { task } of call.parts) {
    if (task === record.id) named++;
    if (task === undefined || task === record.id) continue;
    const message = `A part can keep the identity ${record.id} or leave "task" out; it cannot take ${task}.`;
    return refuse('FOREIGN_IDENTITY', message);
  }
  if (named > 1) return refuse('REPEATED_IDENTITY', `Only one part can keep the identity ${record.id}.`);
  const results = call.parts.map((part) =>
    makeVersion(context, 'split', [version.id], part, part.task === undefined || isStale ? undefined : record),
  );
  handOver(context, [target], results, isStale ? { forkedFrom: record.id } : { splitFrom: record.id });
  return succeed(context, results, isStale);
}

export function join<S, T>(context: CallContext<S, T>, call: CallOf<'join', S, T>): GraphResult<S, T> {
  const byTask = new Map<TaskId, Target<S, T>>();
  for (const id of call.versions) {
    const input = findWritable(context, id);
    if ('ok' in input) return input;
    const task = input.record.id;
    if (byTask.has(task)) return refuse('REPEATED_IDENTITY', `Two inputs of the join are versions of ${task}.`);
    byTask.set(task, input);
  }
  const inputs = [...byTask.values()];
  const joinedFrom = [...byTask.keys()];
  const kept = call.task === undefined ? undefined : byTask.get(call.task);
  if (call.task !== undefined && !kept) {
    const choices = joinedFrom.join(', ');
    return refuse('FOREIGN_IDENTITY', `The result can keep one of ${choices} or leave "task" out, not ${call.task}.`);
  }
  const { dependencies } = context.store;
  const isConsumed = (id: TaskId): boolean => byTask.get(id)?.isStale === false;
  const looped =
    !dependencies.isUnused &&
    dependencies.firstReached(
      edgesOf(context.store, inputs).prerequisites.filter((id) => !isConsumed(id)),
      joinedFrom.filter(isConsumed),
    );
  if (looped) {
    return refuse('CYCLE', `The result would wait for itself: an input waits for a task that waits for ${looped}.`);
  }
  const result = makeVersion(context, 'join', [...call.versions], call, kept?.isStale ? undefined : kept?.record);
  Object.freeze(joinedFrom);
  handOver(context, inputs, [result], { joinedFrom });
  return succeed(context, [result], !joinedFrom.every(isConsumed));
}
