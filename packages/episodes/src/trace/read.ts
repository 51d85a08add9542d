import { InputError, TRACE_FORMAT, type TraceEvent } from '@teamgraph/core';
import { readJsonLines } from '../lines.ts';
import type { RecordedHeader } from './header.ts';
import { Repeats } from './repeats.ts';

export interface Trace {
  readonly header: RecordedHeader;
  readonly events: readonly TraceEvent[];
  /** The file stops before the episode's end, as after a crash or Ctrl-C. */
  readonly cutOff: boolean;
}

export interface TraceStream {
  readonly header: RecordedHeader;
  /** Reads the file afresh each time, in flat memory. It was cut off if the last event is not `end`. */
  events(): Generator<TraceEvent>;
}

function readHeader(file: string): RecordedHeader {
  const [first] = readJsonLines(file);
  if (!first) throw new InputError('the file is empty', { file });
  const header = first.value as Partial<RecordedHeader> | null | undefined;
  const place = { file, line: first.line };
  if (header?.type !== 'header') throw new InputError('not a trace: it does not start with a header line', place);
  if (header.format !== 1 && header.format !== TRACE_FORMAT) {
    throw new InputError(`a trace of format ${header.format}; this version reads formats 1 to ${TRACE_FORMAT}`, place);
  }
  return header as RecordedHeader;
}

function* readEvents(file: string, { format }: RecordedHeader): Generator<TraceEvent> {
  const repeats = format === 1 ? undefined : new Repeats();
  const lines = readJsonLines(file);
  lines.next();
  for (const { value, line, hasLineEnd } of lines) {
    if (value === undefined && !hasLineEnd) return;
    const event = value as Partial<TraceEvent> | null | undefined;
    if (typeof event?.type !== 'string' || typeof event.timeMs !== 'number' || typeof event.step !== 'number') {
      const cause = value === undefined ? 'this line is not JSON' : 'an event needs a type, a timeMs and a step';
      throw new InputError(`the trace is damaged: ${cause}`, { file, line });
    }
    try {
      repeats?.unpack(event);
    } catch (error) {
      const cause = error instanceof RangeError ? error.message : 'its pieces do not fit the lines before it';
      throw new InputError(`the trace is damaged: ${cause}`, { file, line });
    }
    yield event as TraceEvent;
  }
}

export function openTrace(file: string): TraceStream {
  const header = readHeader(file);
  return { header, events: () => readEvents(file, header) };
}

/** A whole trace, or as much of it as was written. */
export function readTrace(file: string): Trace {
  const header = readHeader(file);
  const events = [...readEvents(file, header)];
  return { header, events, cutOff: events.at(-1)?.type !== 'end' };
}
