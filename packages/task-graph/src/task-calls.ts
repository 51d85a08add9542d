import { type CallContext, findOpen, findPrerequisites, findUnclosed, findVersion, refuse } from './lookup.ts';
import type { Lease } from './record.ts';
import type { CallOf, GraphOp, GraphRefusal, GraphResult, GraphSuccess, TaskId } from './types.ts';

function succeed<S, T>({ store, stamp }: CallContext<S, T>, op: GraphOp, changed: TaskId[]): GraphSuccess {
  if (changed.length > 0) store.addHistory(op, changed, stamp);
  return { ok: true, made: [] };
}

function refuseHeld(task: TaskId, { holder, expiresAtStep }: Lease): GraphRefusal<never, never> {
  return refuse('LEASE_HELD', `${holder} holds ${task} until step ${expiresAtStep}, or for longer if still executing.`);
}

export function close<S, T>(context: CallContext<S, T>, call: CallOf<'close'>): GraphResult<S, T> {
  const record = findUnclosed(context.store, call.task);
  return 'ok' in record ? record : succeed(context, 'close', context.store.close(record));
}

export function attach<S, T>(context: CallContext<S, T>, call: CallOf<'attach'>): GraphResult<S, T> {
  const target = findVersion(context.store, call.version);
  if ('ok' in target) return target;
  const { author, step, seconds } = context.stamp;
  const { version, source, payload } = call;
  const evidence = Object.freeze({ version, source, payload, author, step, seconds });
  return succeed(context, 'attach', context.store.addEvidence(target.record, evidence) ? [target.record.id] : []);
}

export function depend<S, T>(context: CallContext<S, T>, { task, on }: CallOf<'depend'>): GraphResult<S, T> {
  const { store } = context;
  const record = findOpen(store, task);
  if ('ok' in record) return record;
  const prerequisites = findPrerequisites(store, [on]);
  if ('ok' in prerequisites) return prerequisites;
  if (store.dependencies.firstReached(prerequisites, [task])) {
    return refuse('CYCLE', `${task} cannot wait for ${on}, which cannot finish before ${task} does.`);
  }
  const added = prerequisites.filter((prerequisite) => store.addDependency(task, prerequisite));
  return succeed(context, 'depend', added.length > 0 ? [task, on] : []);
}

export function lease<S, T>(context: CallContext<S, T>, call: CallOf<'lease'>): GraphResult<S, T> {
  const { store, stamp } = context;
  const record = findOpen(store, call.task);
  if ('ok' in record) return record;
  const { steps, holder = stamp.author } = call;
  const held = record.lease;
  if (held && held.holder !== holder && held.holder !== call.from) {
    if (stamp.step < held.expiresAtStep || context.isExecuting?.(held.holder)) return refuseHeld(record.id, held);
  }
  store.leases.grant(record, { holder, grantor: stamp.author, steps, expiresAtStep: stamp.step + steps });
  return succeed(context, 'lease', [record.id]);
}

export function release<S, T>(context: CallContext<S, T>, call: CallOf<'release'>): GraphResult<S, T> {
  const record = findOpen(context.store, call.task);
  if ('ok' in record) return record;
  const held = record.lease;
  const { author } = context.stamp;
  if (held && held.holder !== author && held.grantor !== author) return refuseHeld(record.id, held);
  context.store.leases.end(record);
  return succeed(context, 'release', held ? [record.id] : []);
}
