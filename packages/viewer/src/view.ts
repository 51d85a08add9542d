import { InputError, type TraceEvent } from '@teamgraph/core';
import { openTrace } from '@teamgraph/experiments';
import { EpisodeModel } from './episode/model.ts';
import { type CallEvent, MAX_EVENTS, type PackedTrace, type ReplayPayload } from './episode/payload.ts';
import { Page } from './pages.ts';

const EVENTS_PER_PART = 10_000;
const CALL_EVENTS_PER_PART = 200;

export interface ReplayPage {
  readonly html: string;
  /** What the reader should know, such as that a trace is cut off. The page says the same. */
  readonly notes: readonly string[];
}

function withoutTexts(event: CallEvent): CallEvent {
  if (event.type === 'request') return { ...event, shown: undefined };
  const calls = event.outcome.calls?.map((call) => ({ ...call, record: undefined }));
  return { ...event, outcome: { calls, invalid: event.outcome.invalid } };
}

function pack(page: Page, file: string, notes: string[]): PackedTrace {
  const { header, events: readEvents } = openTrace(file);
  // The page builds the same model, so what it could not read is refused here, where the file can be named.
  const model = new EpisodeModel(header);
  const eventParts: number[] = [];
  const callParts: PackedTrace['callParts'][number][] = [];
  const events: TraceEvent[] = [];
  const calls: CallEvent[] = [];
  const storeEvents = (): void => void eventParts.push(page.addPart(events.splice(0)));
  const storeCalls = (): void => {
    const ids = calls.map(({ id }) => id);
    callParts.push({ part: page.addPart(calls.splice(0)), firstId: Math.min(...ids), lastId: Math.max(...ids) });
  };
  let isTooLong = false;
  for (const event of readEvents()) {
    isTooLong = model.eventCount === MAX_EVENTS;
    if (isTooLong) break;
    const number = model.eventCount + 1;
    const isCall = event.type === 'request' || event.type === 'decision';
    try {
      const slim = isCall ? withoutTexts(event) : event;
      model.add(slim);
      events.push(slim);
    } catch (error) {
      const cause = error instanceof TypeError ? `this ${event.type} event lacks a field` : (error as Error).message;
      throw new InputError(`the trace is damaged at event ${number}: ${cause}`, { file });
    }
    if (isCall && calls.push(event) === CALL_EVENTS_PER_PART) storeCalls();
    if (events.length === EVENTS_PER_PART) storeEvents();
  }
  storeEvents();
  if (calls.length > 0) storeCalls();
  if (isTooLong) notes.push(`${file}: the page holds the first ${MAX_EVENTS.toLocaleString('en-US')} events only`);
  else if (!model.end) notes.push(`${file} is cut off before the episode’s end; the page shows it as far as it goes`);
  return { header, isTooLong, eventParts, callParts };
}

export function replayPageOf(files: readonly string[]): ReplayPage {
  const page = new Page('replay');
  const notes: string[] = [];
  const payload: ReplayPayload = { traces: files.map((file) => pack(page, file, notes)) };
  return { html: page.html(payload), notes };
}
