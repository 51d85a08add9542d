import { loadEpisode, playEpisode, playGuarded } from '@teamgraph/experiments';
import type { Command } from 'commander';
import { addEpisodeOptions, addHangOption, type EpisodeFlags, episodeChoiceOf } from '../episode-options.ts';
import { interruptSignal } from '../exit.ts';
import { printNote } from '../output.ts';
import { printResult } from '../print-result.ts';

interface RunFlags extends EpisodeFlags {
  readonly trace?: string;
  readonly hangSeconds?: number;
  readonly json?: boolean;
}

async function run(flags: RunFlags): Promise<void> {
  const loaded = await loadEpisode(episodeChoiceOf(flags), { onNotice: printNote });
  for (const note of loaded.notes) printNote(`note: ${note}`);
  const { seed, trace, hangSeconds } = flags;
  const signal = interruptSignal();
  // Only the user's own code is worth the time that a thread takes to start.
  const play = loaded.codeFiles.length > 0 ? playGuarded : playEpisode;
  const result = await play(loaded, { seed, trace, hangSeconds, signal, onNotice: printNote });
  printResult(result, { json: flags.json, extraMetrics: loaded.episode.metrics?.map(({ name }) => name) });
}

export function register(program: Command): void {
  addHangOption(addEpisodeOptions(program.command('run').description('run one episode')))
    .option('--trace <file>', 'write the trace, for replay and view')
    .option('--json', 'print the result as JSON')
    .action(run);
}
