import { VERSION } from '@teamgraph/episodes';
import { Command, CommanderError } from 'commander';
import { EXIT, reportError } from './exit.ts';
import { harmless } from './output.ts';

/** Each file adds its command to the program. Only the one that is asked for is loaded. */
const commands: Readonly<Record<string, () => Promise<{ register(program: Command): void }>>> = {
  run: () => import('./commands/run.ts'),
  bench: () => import('./commands/bench.ts'),
  tune: () => import('./commands/tune.ts'),
  calibrate: () => import('./commands/calibrate.ts'),
  report: () => import('./commands/report.ts'),
  view: () => import('./commands/view.ts'),
  worker: () => import('./commands/worker.ts'),
  rerun: () => import('./commands/rerun.ts'),
  export: () => import('./commands/export.ts'),
  replay: () => import('./commands/replay.ts'),
  prompt: () => import('./commands/prompt.ts'),
  mcp: () => import('./commands/mcp.ts'),
  check: () => import('./commands/check.ts'),
  task: () => import('./commands/task.ts'),
  list: () => import('./commands/list.ts'),
  schema: () => import('./commands/schema.ts'),
  init: () => import('./commands/init.ts'),
};

const program = new Command('teamgraph')
  .description('Compose collaboration patterns for teams of robots, and measure their overhead exactly')
  .version(VERSION)
  .configureOutput({ outputError: (text, write) => write(harmless(text)) })
  .exitOverride();

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

// Whatever a plug-in logs must not get among the JSON.
if (process.argv.includes('--json')) globalThis.console = new console.Console(process.stderr);

const [, , asked = ''] = process.argv;
try {
  for (const [name, load] of Object.entries(commands)) {
    if (name === asked || !Object.hasOwn(commands, asked)) (await load()).register(program);
  }
  if (asked === '') program.outputHelp();
  else await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.badInput;
  else process.exitCode = reportError(error);
}
