import type { EventOf, TraceEvent } from '@teamgraph/core';
import { formatSetting } from '@teamgraph/statistics';
import type { Call } from '../episode/lanes.ts';
import { EpisodeModel } from '../episode/model.ts';
import type { CallEvent, PackedTrace } from '../episode/payload.ts';
import { readPart } from '../page/parts.ts';

const WARM_UP_SLICES = 100;

/** An episode in the page. */
export interface Recording {
  readonly model: EpisodeModel;
  /** What tells it from the other one. */
  name: string;
  /** Its value of every setting in which the other one differs. */
  differences: readonly string[];
  isLive: boolean;
  /** It is live, but its server cannot be reached just now. */
  isOffline: boolean;
  isTooLong: boolean;
  readonly measures: PackedTrace['measures'];
  /** Whether it has scenes of what the team believes. */
  hasBelief(): boolean;
  /** Unpacks them into the model, the first time that it is called. */
  loadBelief(): Promise<void>;
  /** The call with its long texts. */
  wholeCall(call: Call): Promise<Call>;
}

export async function unpack(trace: PackedTrace): Promise<Recording> {
  const { header, isTooLong, measures, eventParts, beliefParts, callParts } = trace;
  const model = new EpisodeModel(header);
  for (const part of eventParts.map((number) => readPart<TraceEvent[]>(number))) {
    for (const event of await part) model.add(event);
  }
  for (const [id, unfinished] of trace.unfinished)
    Object.assign(model.robots.get(id) ?? {}, { unfinished: unfinished ?? undefined });
  const unpacked = new Map<number, Promise<CallEvent[]>>();
  const readOnce = (part: number): Promise<CallEvent[]> => {
    const events = unpacked.get(part) ?? readPart<CallEvent[]>(part);
    // Only the latest few are kept: together they may be hundreds of megabytes.
    if (unpacked.size > 8) unpacked.clear();
    unpacked.set(part, events);
    return events;
  };
  const wholeCall = async (call: Call): Promise<Call> => {
    const { id } = call.request;
    const parts = callParts.filter(({ firstId, lastId }) => firstId <= id && id <= lastId);
    const events = (await Promise.all(parts.map(({ part }) => readOnce(part)))).flat().filter((one) => one.id === id);
    return {
      request: events.find((event) => event.type === 'request') ?? call.request,
      decision: events.find((event) => event.type === 'decision'),
    };
  };
  const readBelief = async (): Promise<void> => {
    for (const part of beliefParts)
      for (const delta of await readPart<EventOf<'scene'>[]>(part)) model.scenes.belief.add(delta);
  };
  let belief: Promise<void> | undefined;
  const loadBelief = (): Promise<void> => {
    belief ??= readBelief();
    return belief;
  };
  const hasBelief = (): boolean => beliefParts.length > 0;
  return {
    model,
    name: header.pattern,
    differences: [],
    isLive: false,
    isOffline: false,
    isTooLong,
    measures,
    hasBelief,
    loadBelief,
    wholeCall,
  };
}

/** Replays the task graphs a slice at a time between frames, so that a first jump in time need not. */
export async function warmUp({ model }: Recording): Promise<void> {
  for (let slice = 1; slice <= WARM_UP_SLICES; slice++) {
    await new Promise((resolve) => setTimeout(resolve));
    for (const graph of model.graphs.values()) graph.merged.catchUp((model.endMs * slice) / WARM_UP_SLICES);
  }
}

/** Between two patterns only what was given is compared, since each has defaults of its own. */
function settingsOf({ model: { header } }: Recording, isSamePattern: boolean): Record<string, unknown> {
  const { patternOptions, settings, envOptions, plannerSettings, source, digests, versions } = header;
  const { seed, robots, task, planner, model } = header;
  const given = (source as { settings?: object } | undefined)?.settings;
  if (!isSamePattern) return { ...given };
  const files = Object.entries(digests ?? {}).map(([part, digest]) => [`${part}File`, digest]);
  const code = (versions as { code?: string } | undefined)?.code;
  return Object.assign(
    { task, robots, seed, planner, model, code },
    settings,
    patternOptions,
    envOptions,
    plannerSettings,
    Object.fromEntries(files),
  );
}

/** Finds every difference between two episodes. Two of one pattern are called A and B. */
export function tellApart(first: Recording, second: Recording): void {
  const isSamePattern = first.name === second.name;
  const settings = [settingsOf(first, isSamePattern), settingsOf(second, isSamePattern)] as const;
  const keys = Object.keys({ ...settings[0], ...settings[1] }).filter(
    (key) => JSON.stringify(settings[0][key]) !== JSON.stringify(settings[1][key]),
  );
  // Another task is another file, which goes without saying.
  const named = keys.filter((key) => key !== 'taskFile' || !keys.includes('task'));
  for (const [index, recording] of [first, second].entries()) {
    recording.differences = named.map((key) => formatSetting(key, settings[index]?.[key]));
    if (isSamePattern) recording.name = `${'AB'[index]}: ${recording.name}`;
  }
}
