import { freeze, produce } from 'immer';
import { type CallContext, findPrerequisites, findWritable, refuse, refuseClosed, type Target } from './lookup.ts';
import type { Origin, TaskRecord } from './record.ts';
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
  const task = kept?.id ?? store.nextTaskId(id);
  const version = Object.freeze({ id, task, spec, state, op, parents, author, step, seconds });
  if (!kept) return store.addTask(version, key);
  store.addVersion(kept, version);
  return kept;
}

function succeed<S, T>(context: CallContext<S, T>, records: TaskRecord<S, T>[], isForked: boolean): GraphSuccess {
  const made = records.map(({ id, latest }) => ({ task: id, version: latest.id }));
  const tasks = records.map(({ id }) => id);
  context.store.addHistory((records[0] as TaskRecord<S, T>).latest.op, tasks, context.stamp);
  return isForked ? { ok: true, made, forked: true } : { ok: true, made };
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
  const resultIds = results.map(({ id }) => id);
  const prerequisites: TaskId[] = [];
  const dependents: TaskId[] = [];
  for (const { record, isStale } of inputs) {
    for (const id of dependencies.awaitedBy(record.id)) prerequisites.push(id);
    if (!isStale) for (const id of dependencies.waitersOf(record.id)) dependents.push(id);
  }
  for (const { record, isStale } of inputs) {
    if (isStale) continue;
    if (!results.includes(record)) store.replace(record, resultIds);
    else if (results.length > 1) {
      for (const ancestor of lineage.waitersOf(record.id)) for (const id of resultIds) lineage.add(ancestor, id);
    }
  }
  // Edges between the inputs of a join end with it.
  const isOutside = (id: TaskId, result: TaskId): boolean =>
    id !== result && store.tasks.get(id)?.status !== 'replaced';
  for (const result of results) {
    for (const id of prerequisites) if (isOutside(id, result.id)) store.addDependency(result.id, id);
    for (const id of dependents) if (isOutside(id, result.id)) store.addDependency(id, result.id);
    const isNew = result.id !== inputs[0]?.record.id;
    if (isNew || origin.joinedFrom) result.origin = result.origin ? { ...result.origin, ...origin } : origin;
  }
}

export function open<S, T>(context: CallContext<S, T>, call: CallOf<'open', S, T>): GraphResult<S, T> {
  const { store } = context;
  const known = call.key === undefined ? undefined : store.keys.get(call.key);
  if (known?.status === 'closed') return refuseClosed(`${known.id}, which has the key "${known.key}",`);
  if (known) return { ok: true, made: [{ task: known.id, version: known.latest.id }], existed: true };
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
  const named = call.parts.filter(({ task }) => task !== undefined);
  const foreign = named.find(({ task }) => task !== record.id);
  if (foreign) {
    const message = `A part can keep the identity ${record.id} or leave "task" out; it cannot take ${foreign.task}.`;
    return refuse('FOREIGN_IDENTITY', message);
  }
  if (named.length > 1) return refuse('REPEATED_IDENTITY', `Only one part can keep the identity ${record.id}.`);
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
  const prerequisites = joinedFrom.flatMap((id) => dependencies.awaitedBy(id)).filter((id) => !isConsumed(id));
  const looped = dependencies.firstReached(prerequisites, joinedFrom.filter(isConsumed));
  if (looped) {
    return refuse('CYCLE', `The result would wait for itself: an input waits for a task that waits for ${looped}.`);
  }
  const result = makeVersion(context, 'join', [...call.versions], call, kept?.isStale ? undefined : kept?.record);
  Object.freeze(joinedFrom);
  handOver(context, inputs, [result], { joinedFrom });
  return succeed(context, [result], !joinedFrom.every(isConsumed));
}
