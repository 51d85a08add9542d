import type { EventOf, TraceEvent, TraceHeader } from '@teamgraph/core';
import type { Call } from '../episode/lanes.ts';
import { EpisodeModel } from '../episode/model.ts';
import type { CallEvent, LiveBatch, PackedTrace } from '../episode/payload.ts';
import { readPart } from '../page/parts.ts';

const POLL_MS = 300;
const WARM_UP_SLICES = 100;

/** An episode in the page. */
export interface Recording {
  readonly model: EpisodeModel;
  /** What tells it from the other one. */
  name: string;
  isLive: boolean;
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
  return { model, name: header.pattern, isLive: false, isTooLong, measures, hasBelief, loadBelief, wholeCall };
}

/** Replays the task graphs a slice at a time between frames, so that a first jump in time need not. */
export async function warmUp({ model }: Recording): Promise<void> {
  for (let slice = 1; slice <= WARM_UP_SLICES; slice++) {
    await new Promise((resolve) => setTimeout(resolve));
    for (const graph of model.graphs.values()) graph.catchUp((model.endMs * slice) / WARM_UP_SLICES);
  }
}

export function liveRecording(header: TraceHeader): Recording {
  const model = new EpisodeModel(header);
  return {
    model,
    name: header.pattern,
    isLive: true,
    isTooLong: false,
    measures: [],
    hasBelief: () => !model.scenes.belief.isEmpty,
    loadBelief: async () => {},
    wholeCall: async (call) => call,
  };
}

/** Takes in a running episode's events until it ends, or its server goes away. */
export async function follow(recording: Recording, onChange: () => void): Promise<void> {
  while (recording.isLive) {
    const batch: LiveBatch = await fetch(`events?from=${recording.model.eventCount}`)
      .then((response) => response.json())
      .catch(() => ({ events: [], isTooLong: false, isLast: true }));
    for (const event of batch.events) recording.model.add(event);
    recording.isLive = !batch.isLast;
    recording.isTooLong = batch.isTooLong;
    if (batch.events.length > 0 || batch.isLast) onChange();
    if (batch.events.length === 0) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** Names two episodes by their patterns or, if those are the same, by the first thing in which they differ. */
export function nameApart(first: Recording, second: Recording): void {
  const factsOf = ({ model: { header } }: Recording): Record<string, unknown> => {
    const { patternOptions, settings, envOptions, plannerSettings, seed, robots, task, planner } = header;
    return Object.assign({ seed, robots, task, planner }, patternOptions, plannerSettings, envOptions, settings);
  };
  if (first.name !== second.name) return;
  const facts = [factsOf(first), factsOf(second)];
  const textOf = (index: number, key: string): string =>
    JSON.stringify(facts[index]?.[key] ?? null).replaceAll('"', '');
  const key = Object.keys(Object.assign({}, ...facts)).find((name) => textOf(0, name) !== textOf(1, name));
  for (const [index, recording] of [first, second].entries()) {
    recording.name += key ? ` ${key}=${textOf(index, key)}` : ` (${index + 1})`;
  }
}
