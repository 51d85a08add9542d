import {
  type Episode,
  type EpisodeResult,
  simulate,
  type TraceEvent,
  type World,
  type WorldContext,
} from '@teamgraph/core';
import type { Finding } from './types.ts';

export const MAX_LEAD_UP_EVENTS = 14;

export interface Recording {
  readonly result: EpisodeResult;
  readonly events: readonly TraceEvent[];
  /** Each event as it was when it happened. A plug-in may change its objects later. */
  readonly lines: readonly string[];
}

export async function record(episode: Episode, onEvent?: (event: TraceEvent) => void): Promise<Recording> {
  const events: TraceEvent[] = [];
  const lines: string[] = [];
  const result = await simulate({
    ...episode,
    onEvent(event) {
      events.push(event);
      lines.push(JSON.stringify(event));
      onEvent?.(event);
      episode.onEvent?.(event);
    },
  });
  return { result, events, lines };
}

const plainRecordings = new WeakMap<Episode, Promise<Recording>>();

/** The episode as it runs with nothing watching. Invariants share this one run. */
export function plainRecording(episode: Episode): Promise<Recording> {
  const recording = plainRecordings.get(episode) ?? record(episode);
  plainRecordings.set(episode, recording);
  return recording;
}

/** The episode with some of its world's methods replaced. */
export function withWorld(episode: Episode, replace: (world: World, context: WorldContext) => Partial<World>): Episode {
  const { task } = episode;
  const create = async (context: WorldContext): Promise<World> => {
    const world = await task.create(context);
    const replaced = replace(world, context);
    // A proxy, as a world may be a class with private fields.
    return new Proxy(world, { get: (_, key: keyof World) => replaced[key] ?? world[key]?.bind(world) });
  };
  return { ...episode, task: Object.assign(Object.create(task), { create }) };
}

function concerns(event: TraceEvent, agents: readonly string[]): boolean {
  if (event.type === 'message') return agents.includes(event.from) || event.to.some((id) => agents.includes(id));
  return 'agent' in event && agents.includes(event.agent);
}

/** Each transmission also shows as the message, write or plan that it carries. */
const UNTELLING = new Set<TraceEvent['type']>(['end', 'transmission', 'reception', 'replica']);

/** The last of the events, or of those that concern these agents. */
export function leadUp(events: readonly TraceEvent[], agents?: readonly string[]): TraceEvent[] {
  const isTelling = (event: TraceEvent): boolean =>
    !UNTELLING.has(event.type) && !('cutOff' in event && event.cutOff) && (!agents?.length || concerns(event, agents));
  return events.filter(isTelling).slice(-MAX_LEAD_UP_EVENTS);
}

/** What the loop itself caught: a deadlock, a storm, a send outside the links, a limit, or a plug-in that threw. */
export function stopIn({ result: { stop, stack }, events }: Recording): Finding | undefined {
  if (!stop) return undefined;
  // Whoever else was deciding may be the reason that these agents are stuck.
  const agents = stop.code === 'DEADLOCK' && stop.agents?.length === 1 ? undefined : stop.agents;
  return { code: stop.code, message: stop.message, events: leadUp(events, agents), stack };
}

/** The first event in which two runs differ, with the events that they had in common before it. */
export function firstDifference(
  first: Recording,
  second: Recording,
): Pick<Finding, 'events' | 'difference'> | undefined {
  // Both end with an `end` event, so neither can be a mere prefix of the other.
  const index = first.lines.findIndex((line, at) => line !== second.lines[at]);
  if (index < 0) return undefined;
  const eventOf = ({ lines }: Recording): never => JSON.parse(lines[index] ?? 'null') as never;
  return {
    events: leadUp(first.events.slice(0, index)),
    difference: { index, first: eventOf(first), second: eventOf(second) },
  };
}
