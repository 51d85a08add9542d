import { runQueueWorker } from '@teamgraph/sweeps';
import type { Command } from 'commander';
import { MAX_WORKERS, wholeNumber } from '../episode-options.ts';
import { EXIT, interruptSignal } from '../exit.ts';
import { printNote } from '../output.ts';

async function worker(flags: { queue: string; workers?: number }): Promise<void> {
  await runQueueWorker({ ...flags, onNotice: printNote, signal: interruptSignal() });
  // A connection to a server that has gone away may still be retrying.
  process.exit(EXIT.interrupted);
}

export function register(program: Command): void {
  program
    .command('worker')
    .description('run episodes for a bench on another machine, until Ctrl-C')
    .requiredOption('--queue <url>', 'the Redis server, such as redis://127.0.0.1:6379')
    .option('--workers <n>', 'threads (default: one per core)', wholeNumber(1, MAX_WORKERS))
    .action(worker);
}
