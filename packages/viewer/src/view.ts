import { type Environment, InputError, type TraceEvent } from '@teamgraph/core';
import { loadBuiltInEnvironments, openTrace } from '@teamgraph/episodes';
import { EpisodeModel } from './episode/model.ts';
import { type CallEvent, MAX_EVENTS, type PackedTrace, type ReplayPayload } from './episode/payload.ts';
import { Page } from './pages.ts';

const EVENTS_PER_PART = 5000;
const SCENES_PER_PART = 500;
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

function batches<Item>(size: number, store: (batch: Item[]) => void): { add(item: Item): void; flush(): void } {
  const items: Item[] = [];
  const flush = (): void => {
    if (items.length > 0) store(items.splice(0));
  };
  return { add: (item) => void (items.push(item) === size && flush()), flush };
}

function pack(page: Page, file: string, environments: readonly Environment[], notes: string[]): PackedTrace {
  const { header, events: readEvents } = openTrace(file);
  const { metrics: own = [] } = environments.find(({ name }) => name === header.env) ?? {};
  // The page builds the same model, so what it could not read is refused here, where the file can be named.
  const model = new EpisodeModel(header, own);
  const [eventParts, beliefParts]: [number[], number[]] = [[], []];
  const callParts: PackedTrace['callParts'][number][] = [];
  const events = batches<TraceEvent>(EVENTS_PER_PART, (batch) => eventParts.push(page.addPart(batch)));
  const beliefs = batches<TraceEvent>(SCENES_PER_PART, (batch) => beliefParts.push(page.addPart(batch)));
  const calls = batches<CallEvent>(CALL_EVENTS_PER_PART, (batch) => {
    const ids = batch.map(({ id }) => id);
    callParts.push({ part: page.addPart(batch), firstId: Math.min(...ids), lastId: Math.max(...ids) });
  });
  let isTooLong = false;
  for (const event of readEvents()) {
    isTooLong = model.eventCount === MAX_EVENTS;
    if (isTooLong) break;
    const number = model.eventCount + 1;
    const isCall = event.type === 'request' || event.type === 'decision';
    let slim = event;
    try {
      if (isCall) slim = withoutTexts(event);
      model.add(slim);
      if (event.type === 'graph' && !model.isReplicated) model.graphs.get(event.graph)?.merged.catchUp(event.timeMs);
    } catch (error) {
      const cause = error instanceof TypeError ? `this ${event.type} event lacks a field` : (error as Error).message;
      throw new InputError(`the trace is damaged at event ${number}: ${cause}`, { file });
    }
    if (isCall) calls.add(event);

    if (event.type === 'scene' && event.layer === 'belief') beliefs.add(event);
    // Plans are shown from the decision that made them.
    else if (event.type !== 'plans') events.add(slim);
  }
  for (const batch of [events, beliefs, calls]) batch.flush();
  if (isTooLong) notes.push(`${file}: the page holds the first ${MAX_EVENTS.toLocaleString('en-US')} events only`);
  else if (!model.end) notes.push(`${file} is cut off before the episode’s end; the page shows it as far as it goes`);
  const metrics = model.metrics();
  const measures = own.flatMap(({ name, style }) => {
    const value = metrics[name];
    return style && typeof value === 'number' ? [{ ...style, value }] : [];
  });
  const unfinished = [...model.robots.values()].map((robot) => [robot.id, robot.unfinished ?? null] as const);
  return { header, isTooLong, measures, unfinished, eventParts, beliefParts, callParts };
}

export async function replayPageOf(files: readonly string[], notices: readonly string[] = []): Promise<ReplayPage> {
  // Built-in ones only: opening a trace must never run code that it names.
  const environments = await loadBuiltInEnvironments();
  const page = new Page('replay');
  const notes = [...notices];
  const payload: ReplayPayload = { notices, traces: files.map((file) => pack(page, file, environments, notes)) };
  return { html: page.html(payload), notes };
}
