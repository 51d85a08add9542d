import type { TraceHeader } from '@teamgraph/core';
import { nanoid } from 'nanoid';
import { EpisodeModel } from '../episode/model.ts';
import type { LiveBatch } from '../episode/payload.ts';
import type { Recording } from './recording.ts';

const RETRY_MS = 500;

export function liveRecording(header: TraceHeader): Recording {
  const model = new EpisodeModel(header);
  return {
    model,
    name: header.pattern,
    differences: [],
    isLive: true,
    isOffline: false,
    isTooLong: false,
    measures: [],
    hasBelief: () => !model.scenes.belief.isEmpty,
    loadBelief: async () => {},
    wholeCall: async (call) => call,
  };
}

/** Takes in a running episode's events until it ends. If the server cannot be reached, it keeps trying. */
export async function follow(recording: Recording, onChange: () => void): Promise<void> {
  const page = nanoid();
  const leave = (): boolean => navigator.sendBeacon(`leave?page=${page}`);
  addEventListener('pagehide', leave);
  while (recording.isLive) {
    const batch: LiveBatch | undefined = await fetch(`events?from=${recording.model.eventCount}&page=${page}`)
      .then((response) => response.json())
      .catch(() => undefined);
    const { events = [], isLast = false, isTooLong = false } = batch ?? {};
    const hasChanged = events.length > 0 || isLast || recording.isOffline !== !batch;
    for (const event of events) recording.model.add(event);
    Object.assign(recording, { isLive: !isLast, isOffline: !batch, isTooLong });
    if (hasChanged) onChange();
    if (!batch) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
  removeEventListener('pagehide', leave);
  leave();
}
