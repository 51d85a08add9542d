import { unmetNeed } from './check-call.ts';
import { execute, settleLeases } from './execute.ts';
import type { Store } from './store.ts';
import type { LogEntry } from './types.ts';

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/**
 * Repeats a log entry, and returns whether it came out as recorded. What the first run was told from outside (who was
 * executing, whether writes fork) is read from the entry, so a replay needs none of that run's options.
 */
export function replayEntry<S, T>(store: Store<S, T>, entry: LogEntry<S, T>): boolean {
  if (entry?.kind === 'expiry') {
    const executing = new Set(entry.renewed?.map(({ holder }) => holder));
    const { expired } = settleLeases(store, entry.step, (holder) => executing.has(holder));
    return isSame(
      expired.map(({ task }) => task),
      entry.expired?.map(({ task }) => task),
    );
  }
  if (entry?.kind !== 'call' || !entry.stamp || !entry.result) return false;
  const { call, stamp, result } = entry;
  if (!result.ok) return true;
  if (unmetNeed(call)) return false;
  // A graph without history may have forgotten a closed task's key, and given it out again.
  if (call.op === 'open' && call.key !== undefined && !result.existed) store.keys.delete(call.key);
  const again = execute({ store, stamp, forksStaleWrites: result.forked === true, isExecuting: undefined }, call);
  return (
    again.ok &&
    again.made.length === result.made?.length &&
    again.made.every(({ task, version }, at) => task === result.made[at]?.task && version === result.made[at].version)
  );
}
