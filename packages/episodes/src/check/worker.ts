import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { describeEvent } from '@teamgraph/testing';
import type { CheckReport } from './report.ts';
import { type CheckJob, runCheck, type Underway } from './run-check.ts';

/** A string is an event. Messages leave at once, so the last of them arrive even if the thread then hangs. */
export type WorkerMessage =
  | string
  | { readonly type: 'ready' }
  | { readonly type: 'trial'; readonly underway: Underway }
  | { readonly type: 'report'; readonly report: CheckReport }
  | { readonly type: 'error'; readonly error: Pick<Error, 'name' | 'message' | 'stack'> };

const port = parentPort as MessagePort;
const post = (message: WorkerMessage): void => port.postMessage(message);

// Leaving by itself runs the thread's exit handlers, which end any child process.
port.on('message', () => process.exit());

post({ type: 'ready' });
runCheck(workerData as CheckJob, {
  onTrial: (underway) => post({ type: 'trial', underway }),
  onEvent: (event) => post(describeEvent(event)),
}).then(
  (report) => post({ type: 'report', report }),
  ({ name, message, stack }: Error) => post({ type: 'error', error: { name, message, stack } }),
);
