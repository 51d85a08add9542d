import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError, type Outcome, type Planner, type Request, type TraceEvent, validate } from '@teamgraph/core';
import { replayPlanner } from '@teamgraph/planners';
import { z } from 'zod';
import { choiceFrom, type EpisodeChoice, type LoadedEpisode, loadEpisode } from '../episode/load.ts';
import { announceCode } from '../episode/plugin-file.ts';
import { differences, identityOf, recordOf } from '../episode/record.ts';
import { playEpisode, type Result } from '../episode/run-episode.ts';
import type { FlatSettings } from '../episode/setting-keys.ts';
import { openTrace } from './read.ts';

export interface ReplayReport {
  /** Whether the trace is whole, and the episode came out the same in every event. */
  readonly matches: boolean;
  /** How many events matched. */
  readonly events: number;
  /** The trace stops before the episode's end. */
  readonly cutOff: boolean;
  /** The first pair of events that differ. Either is `null` if its side had ended. */
  readonly difference?: { readonly recorded: TraceEvent | null; readonly replayed: TraceEvent | null };
  /** Versions and files that are not as they were, which may explain a difference. */
  readonly changes: readonly string[];
  /** Only when it matches. */
  readonly result?: Result;
}

export interface ReplayOptions extends Pick<EpisodeChoice, 'env' | 'task' | 'pattern' | 'metrics'> {
  /** Hears which code files the trace names, before they are loaded. */
  readonly onNotice?: (notice: string) => void;
  /** Gets each request as the planner had it, with the recorded outcome, for as long as the episode matches. */
  readonly onDecision?: (request: Request, outcome: Outcome) => void;
}

const reference = z.string().nullable();
const headerSchema = z.object({
  seed: z.int(),
  source: z.object({
    env: reference,
    task: reference,
    pattern: reference,
    settings: z.record(z.string(), z.unknown()),
  }),
  versions: z.object({}),
});

function isSame(recorded: TraceEvent | null, replayed: TraceEvent): boolean {
  const text = JSON.stringify(replayed);
  // Another tool may have put the keys in another order.
  return JSON.stringify(recorded) === text || isDeepStrictEqual(recorded, JSON.parse(text));
}

/** Whether `now` has all that `then` has, and perhaps further keys. */
function covers(now: unknown, then: unknown): boolean {
  if (typeof then !== 'object' || then === null || typeof now !== 'object' || now === null) return now === then;
  if (Array.isArray(then) && then.length !== (now as unknown[]).length) return false;
  return Object.entries(then).every(([key, value]) => covers((now as Record<string, unknown>)[key], value));
}

/** Another release may word what agents are shown in another way, and record more of each event. */
function agreesWith(recorded: TraceEvent | null, replayed: TraceEvent): boolean {
  return recorded !== null && covers({ ...JSON.parse(JSON.stringify(replayed)), shown: 0 }, { ...recorded, shown: 0 });
}

/** Loads the episode with the world's options as they were, even where a default has changed since. */
async function loadAsRecorded(choice: EpisodeChoice, recorded: FlatSettings = {}): Promise<LoadedEpisode> {
  const loaded = await loadEpisode(choice);
  // Text is left alone, since a path among the options leads from another folder.
  const changed = Object.entries(recorded).filter(
    ([key, value]) => ['boolean', 'number'].includes(typeof value) && (loaded.envOptions[key] ?? value) !== value,
  );
  if (changed.length === 0) return loaded;
  const restored = Object.fromEntries(changed.map(([key, value]) => [`env.${key}`, value]));
  return loadEpisode({ ...choice, settings: { ...choice.settings, ...restored } });
}

/**
 * Runs a traced episode again from its recorded decisions, with no model, and compares every event. The options give
 * the plug-ins that were objects, or files that have moved.
 */
export async function replayTrace(
  file: string,
  { onNotice = console.warn, onDecision, ...overrides }: ReplayOptions = {},
): Promise<ReplayReport> {
  const { header, events } = openTrace(file);
  validate(headerSchema, header, () => ({ file, line: 1 }));
  let cutOff = true;
  const recordedTypes = new Set<string>();
  function* notingEnd(): Generator<TraceEvent> {
    for (const event of events()) {
      cutOff = event.type !== 'end';
      recordedTypes.add(event.type);
      if (event.type === 'decision' && !event.outcome) throw new InputError('a decision has no outcome', { file });
      yield event;
    }
  }
  const like = { name: header.planner, version: header.versions.planner, settings: header.plannerSettings };
  const replaying = replayPlanner(notingEnd(), like);
  const stop = new AbortController();
  const plan: Planner['plan'] = (request, context) => {
    const outcome = replaying.plan(request, context) as Outcome;
    if (!stop.signal.aborted) onDecision?.(request, outcome);
    return outcome;
  };
  const planner = { ...replaying, plan };
  const choice = choiceFrom(header.source, dirname(file), { ...overrides, planner });
  announceCode(choice, file, onNotice);
  const loaded = await loadAsRecorded(choice, header.envOptions);
  const { type: _type, seed, fullTrace, ...then } = header;
  const now = recordOf(loaded);
  // The planner's own files are not loaded, and paths among the options lead from another folder.
  const { planner: _planner, settings: _settings, ...digests } = then.digests ?? {};
  const changes = differences(
    identityOf({ ...now, versions: then.versions, digests: { ...now.digests, ...digests } }),
    identityOf(now),
  );

  const isOfOtherCode = then.versions.code !== now.versions.code;
  const recordedEvents = events();
  let matched = 0;
  let difference: ReplayReport['difference'];
  const compare = (replayed: TraceEvent): void => {
    const isNewKind = isOfOtherCode && !recordedTypes.has(replayed.type) && replayed.type !== 'end';
    if (stop.signal.aborted || isNewKind) return;
    const recorded: TraceEvent | null = recordedEvents.next().value ?? null;
    if ((isOfOtherCode ? agreesWith : isSame)(recorded, replayed)) matched++;
    else {
      difference = { recorded, replayed };
      stop.abort();
    }
  };
  const result = await playEpisode(loaded, { seed, fullTrace, onEvent: compare, signal: stop.signal }).catch(
    (error) => {
      if (error !== stop.signal.reason) throw error;
      return undefined;
    },
  );
  const [leftOver] = recordedEvents;
  if (leftOver) difference ??= { recorded: leftOver, replayed: null };
  // Where the recording stopped, a replay runs out of events or of decisions. Neither is a difference.
  const lacksDecision = difference?.recorded && cutOff && ranOutOfDecisions(difference.replayed);
  if (cutOff && (difference?.recorded === null || lacksDecision)) difference = undefined;
  const matches = !cutOff && !difference;
  return { matches, events: matched, cutOff, difference, changes, result: matches ? result : undefined };
}

/** An episode that a planner stops is wound up at once. */
function ranOutOfDecisions(event: TraceEvent | null): boolean {
  return event?.type === 'end' ? event.stop?.code === 'REPLAY_DIVERGED' : event !== null && 'cutOff' in event;
}
