import { SingleBar } from 'cli-progress';
import { printNote } from './output.ts';

/** Off a terminal there is no bar, only a line this often. */
const LOG_EVERY_MS = 10_000;

export interface Progress {
  update(done: number, total: number): void;
  /** Prints a line without tearing the bar. */
  note(text: string): void;
  stop(): void;
}

export function startProgress(things: string): Progress {
  const format = `{bar} {value}/{total} ${things}, {eta_formatted} left`;
  const bar = new SingleBar({
    format,
    clearOnComplete: true,
    etaBuffer: 200,
    linewrap: true,
    barCompleteChar: '█',
    barIncompleteChar: '░',
  });
  let loggedAtMs = performance.now();
  return {
    update(done, total) {
      if (process.stderr.isTTY) return bar.isActive ? bar.update(done) : bar.start(total, done);
      if (performance.now() - loggedAtMs < LOG_EVERY_MS) return;
      loggedAtMs = performance.now();
      printNote(`${done}/${total} ${things}`);
    },
    note(text) {
      bar.stop();
      printNote(text);
    },
    stop: () => bar.stop(),
  };
}
