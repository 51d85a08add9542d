import { isInputError } from './input/input-error.ts';
import type { Stop } from './trace/events.ts';

/** Ends the episode from inside a plug-in, for example as `budget` when a spending limit is reached. */
export class EpisodeStop extends Error {
  override readonly name = 'EpisodeStop';
  readonly end: 'budget' | 'deadlock' | 'error';
  readonly stop: Stop;
  /** For a replay: the clock had run on to this time before the call's failure came to light. */
  readonly atMs: number | undefined;

  constructor(end: EpisodeStop['end'], stop: Stop, options?: ErrorOptions & { readonly atMs?: number }) {
    super(stop.message, options);
    this.end = end;
    this.stop = stop;
    this.atMs = options?.atMs;
  }
}

/** The stop for something that a plug-in threw, which becomes its `cause`. */
export function pluginFailure(plugin: string, error: unknown, agent?: string): EpisodeStop {
  const message = `${plugin} failed${agent ? ` for ${agent}` : ''}: ${error instanceof Error ? error.message : error}`;
  // Some options can be judged only once the episode runs.
  const code = isInputError(error) ? 'BAD_INPUT' : 'PLUGIN_FAILED';
  const stop = { code, message, plugin, agents: agent ? [agent] : undefined };
  return new EpisodeStop('error', stop, { cause: error });
}
