import { dirname, resolve } from 'node:path';
import { type Episode, type EpisodeResult, type Settings, simulate, type TraceEvent } from '@teamgraph/core';
import { traceHeader } from '../trace/header.ts';
import { TraceWriter } from '../trace/write.ts';
import { type EpisodeChoice, type LoadedEpisode, loadEpisode } from './load.ts';
import { placeIn } from './plugin-file.ts';
import { type EpisodeRecord, recordOf } from './record.ts';
import { portablePath } from './source.ts';

/** How one seed went. */
export interface Ending extends Pick<EpisodeResult, 'seed' | 'end' | 'stop' | 'diagnosis' | 'metrics'> {
  /** Where in the user's own code an error arose, as `file:line`. */
  readonly place?: string;
}

/** An episode's outcome, with all that is needed to run it again. */
export interface Result extends EpisodeRecord, Ending, Pick<EpisodeResult, 'stack'> {}

export interface PlayOptions extends Pick<Episode, 'seed' | 'onEvent' | 'signal'> {
  /** A file to write the trace to, compressed if its name ends in `.gz`. */
  readonly trace?: string;
  /** Whether events also hold what agents were shown, prompts and scenes. True when a trace file is written. */
  readonly fullTrace?: boolean;
}

/** Any setting may also stand beside these keys, as the loop's own do. */
export interface EpisodeOptions extends EpisodeChoice, PlayOptions, Settings {
  readonly mistakeRate?: number;
  readonly countTokens?: boolean;
  readonly model?: string;
  readonly baseUrl?: string;
  readonly mission?: string;
}

export function endingOf(loaded: LoadedEpisode, { seed, end, stop, diagnosis, metrics, stack }: EpisodeResult): Ending {
  const place = stack ? placeIn(stack, loaded.codeFiles) : undefined;
  const where = place?.file && `${portablePath(loaded.folder, place.file)}:${place.line}`;
  return { seed, end, ...(stop && { stop }), ...(where && { place: where }), ...(diagnosis && { diagnosis }), metrics };
}

type Front = 'format' | 'env' | 'task' | 'robots' | 'pattern' | 'planner';

/** What a reader looks for first, which stands before the ending in a result, and what stands after it. */
export function frontAndRest(record: EpisodeRecord): [Pick<EpisodeRecord, Front>, Omit<EpisodeRecord, Front>] {
  const { format, env, task, robots, pattern, planner, ...rest } = record;
  return [{ format, env, task, robots, pattern, planner }, rest];
}

/** Runs one seed of a loaded episode. */
export async function playEpisode(loaded: LoadedEpisode, options: PlayOptions = {}): Promise<Result> {
  const { seed = 1, trace, fullTrace = trace !== undefined, signal } = options;
  const writer =
    trace === undefined
      ? undefined
      : new TraceWriter(
          trace,
          traceHeader(loaded, { seed, fullTrace, folder: dirname(resolve(trace)) }),
          loaded.codeFiles.length > 0,
        );
  const writeAndPassOn = (event: TraceEvent): void => {
    writer?.write(event);
    options.onEvent?.(event);
  };
  try {
    const onEvent = writer ? writeAndPassOn : options.onEvent;
    const result = await simulate({ ...loaded.episode, seed, fullTrace, onEvent, signal });
    const kept = writer?.keptNote;
    const stop = result.stop && kept ? { ...result.stop, message: `${result.stop.message}\n${kept}` } : result.stop;
    // A planner may learn during the episode which of its settings the server takes.
    const [front, rest] = frontAndRest(recordOf(loaded));
    return {
      ...front,
      ...endingOf(loaded, { ...result, stop }),
      ...rest,
      ...(result.stack && { stack: result.stack }),
    };
  } finally {
    writer?.close();
  }
}

/** Runs one episode. Bad input rejects with an `InputError`; a plug-in that fails in it gives `end: 'error'`. */
export async function runEpisode(options: EpisodeOptions = {}): Promise<Result> {
  const { env, task, pattern, planner, robots, metrics, settings, folder, ...others } = options;
  const { seed, trace, fullTrace, onEvent, signal, ...flat } = others;
  const choice = { env, task, pattern, planner, robots, metrics, folder, settings: { ...flat, ...settings } };
  return playEpisode(await loadEpisode(choice), { seed, trace, fullTrace, onEvent, signal });
}
