import type { CallContext } from './lookup.ts';
import type { Store } from './store.ts';
import { attach, close, depend, lease, release } from './task-calls.ts';
import type { GraphCall, GraphResult, HeldLease, LogEntry } from './types.ts';
import { join, open, revise, split } from './version-calls.ts';

/** Runs a well-formed call. Each makes all of its checks before its first change. */
export function execute<S, T>(context: CallContext<S, T>, call: GraphCall<S, T>): GraphResult<S, T> {
  switch (call.op) {
    case 'open':
      return open(context, call);
    case 'edit':
    case 'update':
      return revise(context, call);
    case 'split':
      return split(context, call);
    case 'join':
      return join(context, call);
    case 'close':
      return close(context, call);
    case 'attach':
      return attach(context, call);
    case 'depend':
      return depend(context, call);
    case 'lease':
      return lease(context, call);
    case 'release':
      return release(context, call);
  }
}

/** Renews or drops every lease that is due. */
export function settleLeases<S, T>(
  store: Store<S, T>,
  step: number,
  isExecuting: ((holder: string) => boolean) | undefined,
): Extract<LogEntry, { kind: 'expiry' }> {
  const expired: HeldLease[] = [];
  const renewed: HeldLease[] = [];
  // The host gives only a step here, so a lapse takes the time of the change before it.
  const seconds = store.history.at(-1)?.seconds ?? 0;
  for (const record of store.leases.dueAt(step)) {
    const { id: task, lease: due } = record;
    if (!due) continue;
    const { holder } = due;
    if (isExecuting?.(holder)) {
      store.leases.grant(record, { ...due, expiresAtStep: step + due.steps });
      renewed.push({ task, holder });
    } else {
      store.leases.end(record);
      store.addHistory('expire', [task], { author: holder, step, seconds });
      expired.push({ task, holder });
    }
  }
  return { kind: 'expiry', step, expired, renewed };
}
