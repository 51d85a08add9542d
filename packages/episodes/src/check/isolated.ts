import { once } from 'node:events';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { MAX_LEAD_UP_EVENTS } from '@teamgraph/testing';
import { isPluginFile, placeIn, pluginFiles } from '../episode/plugin-file.ts';
import { checkWorkerUrl, threadArguments } from '../locations.ts';
import type { CheckFailure, CheckOptions, CheckReport } from './report.ts';
import { type CheckJob, placeText, type Underway } from './run-check.ts';
import type { WorkerMessage } from './worker.ts';

const WATCH_MS = 250;
/** How long a thread gets to leave by itself. */
const GRACE_MS = 500;
/** Compiling a plug-in and its imports gives no events, and is slow on a busy machine. */
const MIN_LOADING_SECONDS = 30;

/** Why the thread gave no report. */
interface Loss extends Pick<CheckFailure, 'code' | 'message'> {
  readonly stack?: string;
}

async function dismiss(worker: Worker): Promise<void> {
  if (worker.threadId < 0) return;
  worker.postMessage('leave');
  await once(worker, 'exit', { signal: AbortSignal.timeout(GRACE_MS) }).catch(() => worker.terminate());
}

/** Runs the check in a thread of its own, so that a plug-in that spins or exits fails the check and not the caller. */
export async function runCheckIsolated(
  job: CheckJob & { readonly subject: string },
  onTrial: CheckOptions['onTrial'],
): Promise<CheckReport> {
  const { hangSeconds } = job.options;
  const worker = new Worker(checkWorkerUrl, { workerData: job, execArgv: threadArguments(), stdout: true });
  // Whatever a plug-in logs must not get among the report.
  worker.stdout.on('data', (chunk) => process.stderr.write(chunk));
  let underway: Underway | undefined;
  let cases = 0;
  let events: string[] = [];
  // Counting looks, not seconds, keeps a machine that slept from failing a check. Start-up is not counted.
  let stillLooks = -Infinity;
  let watchdog: NodeJS.Timeout | undefined;
  const outcome = new Promise<CheckReport | Loss>((settle, reject) => {
    const crash = (cause: string, stack?: string): void =>
      settle({ code: 'CRASHED', message: `It crashed its thread: ${cause}`, stack });
    worker.on('error', (error) => crash(error?.message ?? String(error), error?.stack));
    worker.on('exit', (status) => crash(`it exited with status ${status}`));
    worker.on('message', (message: WorkerMessage) => {
      stillLooks = 0;
      if (typeof message === 'string') {
        if (events.push(message) > MAX_LEAD_UP_EVENTS) events.shift();
      } else if (message.type === 'trial') {
        [underway, events, cases] = [message.underway, [], cases + 1];
        onTrial?.(underway.trial);
      } else if (message.type === 'report') settle(message.report);
      else if (message.type === 'error') reject(Object.assign(new Error(), message.error));
    });
    watchdog = setInterval(() => {
      const seconds = underway ? hangSeconds : Math.max(hangSeconds, MIN_LOADING_SECONDS);
      if (++stillLooks * WATCH_MS < seconds * 1000) return;
      const when = underway ? 'after the last of these events' : 'while it was loading';
      const message = `It did not return: nothing happened for ${seconds} s ${when}. Look for an endless loop, or raise --hang-seconds.`;
      settle({ code: 'HUNG', message });
    }, WATCH_MS);
  });
  const ending = await outcome.finally(() => {
    clearInterval(watchdog);
    return dismiss(worker);
  });
  if ('ok' in ending) return ending;
  const { name, ...where } = underway ?? { name: job.subject };
  const { stack = '', ...loss } = ending;
  const files = isPluginFile(job.subject) ? await pluginFiles(resolve(job.subject)) : [];
  const failure = { ...loss, ...where, place: placeText(placeIn(stack, files)), events };
  return { ok: false, kind: job.kind, name, cases, failures: [failure] };
}
