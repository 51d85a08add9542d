import { TRACE_FORMAT, type TraceEvent, type TraceHeader } from '@teamgraph/core';
import type { LoadedEpisode } from '../episode/load.ts';
import { type EpisodeRecord, recordOf } from '../episode/record.ts';
import { rebaseSource } from '../episode/source.ts';
import { TextWriter } from '../lines.ts';

/** A trace's first line. The paths in `source` lead from the trace's folder. */
export interface RecordedHeader extends TraceHeader, EpisodeRecord {
  readonly fullTrace: boolean;
}

export function traceHeader(
  loaded: LoadedEpisode,
  { seed = 1, fullTrace = true, folder = '.' }: { seed?: number; fullTrace?: boolean; folder?: string } = {},
): RecordedHeader {
  const source = rebaseSource(loaded.source, loaded.folder, folder);
  // A replay needs no planner, and so none of the options that are the planner's alone.
  const others = { ...loaded.episode.patternOptions, ...loaded.envOptions };
  const settings = Object.entries(source.settings).filter(([key]) => key in others || !(key in loaded.plannerOptions));
  return {
    type: 'header',
    ...recordOf(loaded),
    format: TRACE_FORMAT,
    source: { ...source, settings: Object.fromEntries(settings) },
    seed,
    fullTrace,
  };
}

/** Opens its file at the first event, so that an episode that is refused leaves an older trace as it was. */
export class TraceWriter {
  readonly #file: string;
  readonly #header: TraceHeader;
  readonly #isUnbuffered: boolean;
  #writer: TextWriter | undefined;

  /** Unbuffered, it keeps the events that led up to a hang or a crash. */
  constructor(file: string, header: TraceHeader, isUnbuffered = false) {
    this.#isUnbuffered = isUnbuffered;
    this.#file = file;
    this.#header = header;
  }

  write(event: TraceEvent): void {
    if (!this.#writer) {
      this.#writer = new TextWriter(this.#file);
      this.#writer.write(`${JSON.stringify(this.#header)}\n`);
    }
    this.#writer.write(`${JSON.stringify(event)}\n`);
    // What a model was paid for should not wait in memory.
    const wasPaidFor = event.type === 'decision' && event.outcome.calls?.[0]?.measuredSeconds !== undefined;
    if (wasPaidFor || this.#isUnbuffered) this.#writer.flush();
  }

  close(): void {
    this.#writer?.close();
  }
}
