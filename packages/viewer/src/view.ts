import { type Environment, InputError, type TraceEvent } from '@teamgraph/core';
import { loadBuiltInEnvironments, openTrace } from '@teamgraph/experiments';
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

function pack(page: Page, file: string, environments: readonly Environment[], notes: string[]): PackedTrace {
  const { header, events: readEvents } = openTrace(file);
  const { metrics: own = [] } = environments.find(({ name }) => name === header.env) ?? {};
  // The page builds the same model, so what it could not read is refused here, where the file can be named.
  const model = new EpisodeModel(header, own);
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
  const metrics = model.metrics();
  const measures = Object.fromEntries(
    own.flatMap(({ name }) => (typeof metrics[name] === 'number' ? [[name, metrics[name]]] : [])),
  );
  return { header, isTooLong, measures, eventParts, callParts };
}

export async function replayPageOf(files: readonly string[]): Promise<ReplayPage> {
  // Built-in ones only: opening a trace must never run code that it names.
  const environments = await loadBuiltInEnvironments();
  const page = new Page('replay');
  const notes: string[] = [];
  const payload: ReplayPayload = { traces: files.map((file) => pack(page, file, environments, notes)) };
  return { html: page.html(payload), notes };
}
