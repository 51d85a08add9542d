import { TRACE_FORMAT, type TraceHeader } from '@teamgraph/core';
import type { LoadedEpisode } from '../episode/load.ts';
import { type EpisodeRecord, recordOf } from '../episode/record.ts';
import { splitKey } from '../episode/setting-keys.ts';
import { rebaseSource } from '../episode/source.ts';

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
  const settings = Object.entries(source.settings).filter(
    ([key]) => splitKey(key)[0] !== 'planner' && (key in others || !(key in loaded.plannerOptions)),
  );
  return {
    type: 'header',
    ...recordOf(loaded),
    format: TRACE_FORMAT,
    source: { ...source, settings: Object.fromEntries(settings) },
    seed,
    fullTrace,
  };
}
