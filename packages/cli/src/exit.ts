import { isInputError } from '@teamgraph/core';
import { printError } from './output.ts';

export const EXIT = { done: 0, failed: 1, badInput: 2, interrupted: 130 } as const;

/** Errors whose message says all there is to say. */
const EXPLAINED_ERRORS = ['PluginError', 'WriteError', 'SweepError'];

/** Prints an error that ended a command, and gives the exit status for it. */
export function reportError(error: unknown): number {
  if (!(error instanceof Error)) printError(String(error));
  else if (error.name === 'AbortError') return EXIT.interrupted;
  else if (isInputError(error) || EXPLAINED_ERRORS.includes(error.name)) printError(error.message);
  else printError(error.stack ?? error.message);
  return isInputError(error) ? EXIT.badInput : EXIT.failed;
}

/** npx passes on the Ctrl-C that the terminal has already sent here. */
const ECHO_MS = 500;

/** What has not ended this long after Ctrl-C is cut off. Every file that a command writes can bear that. */
const GRACE_MS = 1500;
const INTERRUPTS = ['SIGINT', 'SIGTERM'];

/**
 * Fires at the first Ctrl-C, so that a command can finish its files. A second one ends the process at once. Ctrl-C then
 * waits for this thread, which must therefore do nothing long without a pause.
 */
export function interruptSignal(controller = new AbortController()): AbortSignal {
  let firstAtMs: number | undefined;
  for (const name of INTERRUPTS) {
    process.on(name, () => {
      firstAtMs ??= performance.now();
      if (performance.now() - firstAtMs > ECHO_MS) process.exit(EXIT.interrupted);
      setTimeout(() => process.exit(EXIT.interrupted), GRACE_MS).unref();
      controller.abort();
    });
  }
  return controller.signal;
}

/** From here on there is nothing to finish, and Ctrl-C ends the process outright. */
export function stopCatchingInterrupts(): void {
  for (const name of INTERRUPTS) process.removeAllListeners(name);
}
