import { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import type { TimedReply } from './chat.ts';

interface Watch {
  retries: number;
  hasFailed: boolean;
  lastStartMs: number;
}

interface RequestEvent {
  readonly request: object;
  readonly response?: { readonly statusCode: number };
}

const currentWatch = new AsyncLocalStorage<Watch>();
const watches = new WeakMap<object, Watch>();

function onStart({ request }: RequestEvent): void {
  const watch = currentWatch.getStore();
  if (!watch) return;
  watches.set(request, watch);
  if (watch.hasFailed) Object.assign(watch, { retries: watch.retries + 1, lastStartMs: performance.now() });
  watch.hasFailed = false;
}

function onEnd({ request, response }: RequestEvent): void {
  const watch = watches.get(request);
  if (watch && (!response || response.statusCode >= 400)) watch.hasFailed = true;
}

const listeners = {
  'undici:request:create': onStart,
  'undici:request:headers': onEnd,
  'undici:request:error': onEnd,
  'http.client.request.start': onStart,
  'http.client.response.finish': onEnd,
  'http.client.request.error': onEnd,
};
for (const [name, listener] of Object.entries(listeners)) subscribe(name, (event) => listener(event as RequestEvent));

/**
 * Many chat models retry by themselves whatever `maxRetries` a call gives, and tell nobody. Node reports their HTTP
 * requests, so the reply is timed from the last one that followed a failure.
 */
export async function withInnerRetriesApart(call: () => Promise<TimedReply>): Promise<TimedReply> {
  const watch = { retries: 0, hasFailed: false, lastStartMs: 0 };
  const reply = await currentWatch.run(watch, call);
  if (watch.retries === 0) return reply;
  return { ...reply, innerRetries: watch.retries, workSeconds: (performance.now() - watch.lastStartMs) / 1000 };
}
