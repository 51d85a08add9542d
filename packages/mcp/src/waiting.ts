import { type EventEmitter, once } from 'node:events';
import { z } from 'zod';

/** Below the minute after which most clients give up on a call. */
export const waitSeconds = z.number().min(0).max(50).default(20).describe('How long to wait, at most');

/** What `look` finds, now or after one of the emitter's `change` events; `undefined` if the time runs out first. */
export async function waitFor<Found>(
  emitter: EventEmitter,
  look: () => Found | undefined,
  seconds: number,
  cancelled: AbortSignal,
): Promise<Found | undefined> {
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), seconds * 1000);
  const signal = AbortSignal.any([cancelled, over.signal]);
  let found = look();
  while (found === undefined && !signal.aborted) {
    await once(emitter, 'change', { signal }).catch(() => {});
    found = look();
  }
  clearTimeout(timer);
  return found;
}
