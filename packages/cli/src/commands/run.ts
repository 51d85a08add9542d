import { type LoadedEpisode, loadEpisode, playEpisode, type Result } from '@teamgraph/episodes';
import { playGuarded } from '@teamgraph/sweeps';
import { type Command, Option } from 'commander';
import { addEpisodeOptions, addHangOption, type EpisodeFlags, episodeChoiceOf } from '../episode-options.ts';
import { interruptSignal } from '../exit.ts';
import { printNote } from '../output.ts';
import { printResult } from '../print-result.ts';

interface RunFlags extends EpisodeFlags {
  readonly trace?: string;
  readonly hangSeconds?: number;
  readonly watch?: boolean;
  readonly json?: boolean;
}

const MAX_UNGUARDED_ROBOTS = 30;

/** Any other episode may hang, or keep Ctrl-C waiting through one long step, and so is worth a thread's start. */
function isKnownToBeResponsive({ codeFiles, source, episode }: LoadedEpisode): boolean {
  const isBuiltInTask = episode.environment.tasks?.includes(source.task ?? '') === true;
  return codeFiles.length === 0 && isBuiltInTask && (source.robots ?? 0) <= MAX_UNGUARDED_ROBOTS;
}

async function run(flags: RunFlags): Promise<void> {
  const loaded = await loadEpisode(episodeChoiceOf(flags), { onNotice: printNote });
  for (const note of loaded.notes) printNote(`note: ${note}`);
  const { seed, trace, hangSeconds } = flags;
  // A watched episode has no thread of its own, so Ctrl-C is left to end the process outright if it might have to wait.
  const signal = flags.watch && !isKnownToBeResponsive(loaded) ? new AbortController().signal : interruptSignal();
  const show = (result: Result): void =>
    printResult(result, { json: flags.json, extraMetrics: loaded.episode.metrics?.map(({ name }) => name) });
  if (flags.watch) return (await import('../watch.ts')).playWatched(loaded, { seed, trace, signal }, show);
  const play = isKnownToBeResponsive(loaded) ? playEpisode : playGuarded;
  show(await play(loaded, { seed, trace, hangSeconds, signal, onNotice: printNote }));
}

export function register(program: Command): void {
  addHangOption(addEpisodeOptions(program.command('run').description('run one episode')))
    .option('--trace <file>', 'write the trace, for replay and view')
    .addOption(new Option('--watch', 'show it live in a browser, served on loopback').conflicts('hangSeconds'))
    .option('--json', 'print the result as JSON')
    .action(run);
}
