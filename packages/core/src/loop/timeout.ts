export const DEFAULT_TIMEOUT_SECONDS = 300;

/** Waits for a plug-in's promise in real time, but not for ever, and not past a cancellation. */
export async function withTimeout<Value>(
  promise: PromiseLike<Value>,
  seconds: number,
  signal?: AbortSignal,
): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  let onAbort = (): void => {};
  const givenUp = new Promise<never>((_, reject) => {
    onAbort = () => reject(signal?.reason);
    if (seconds === Infinity) return;
    timer = setTimeout(() => reject(new Error(`it did not return within ${seconds} s`)), seconds * 1000);
  });
  signal?.addEventListener('abort', onAbort);
  if (signal?.aborted) onAbort();
  try {
    return await Promise.race([promise, givenUp]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
  }
}

export function isPromise<Value>(value: Value | PromiseLike<Value>): value is PromiseLike<Value> {
  return typeof (value as PromiseLike<Value> | undefined)?.then === 'function';
}
