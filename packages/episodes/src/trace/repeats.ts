import type { TraceEvent } from '@teamgraph/core';

// A long field of an event mostly repeats that field in an earlier event, so its JSON is stored as the difference.

/** New text, or a stretch of an earlier text: of the same agent's last one (0), or of the very last one (1). */
type Piece = string | readonly [source: number, start: number, length: number];
type Fields = Record<string, unknown>;

const PIECES_KEY = '$pieces';
/** Shorter fields stay as they are. This is part of the format: they are no source for later ones. */
const MIN_FIELD_CHARACTERS = 100;
const MAX_FIELD_CHARACTERS = 2 ** 28;
/** A shorter stretch takes as much room to refer to as to write. */
const MIN_COPY_CHARACTERS = 24;
/** How far from its own position a stretch is looked for, so that the work is linear in the text. */
const SEARCH_CHARACTERS = 32_768;
/** Where a stretch may start: at a line of text, or at a member of a list or mapping. */
const BOUNDARY = /\\n|[{[,]/g;

function commonLength(text: string, at: number, source: string, start: number): number {
  let length = 0;
  for (let step = 4096; step >= 1; step /= 8) {
    const matches = (): boolean =>
      at + length + step <= text.length &&
      text.slice(at + length, at + length + step) === source.slice(start + length, start + length + step);
    while (matches()) length += step;
  }
  return length;
}

function longestCopy(text: string, at: number, sources: readonly string[]): Exclude<Piece, string> | undefined {
  if (at + MIN_COPY_CHARACTERS > text.length) return undefined;
  const opening = text.slice(at, at + MIN_COPY_CHARACTERS);
  const from = Math.max(0, at - SEARCH_CHARACTERS);
  let best: [number, number, number] | undefined;
  sources.forEach((source, index) => {
    const found = source.slice(from, at + SEARCH_CHARACTERS).indexOf(opening);
    const length = found < 0 ? 0 : commonLength(text, at, source, from + found);
    if (length > (best?.[2] ?? 0)) best = [index, from + found, length];
  });
  return best;
}

function piecesOf(text: string, sources: readonly string[]): Piece[] {
  const pieces: Piece[] = [];
  let done = 0;
  for (let at = 0; at < text.length; ) {
    const copy = longestCopy(text, at, sources);
    if (!copy) {
      BOUNDARY.lastIndex = at;
      at = BOUNDARY.test(text) ? BOUNDARY.lastIndex : text.length;
      continue;
    }
    const [source, start, length] = copy;
    let back = 0;
    while (at - back > done && back < start && text[at - back - 1] === sources[source]?.[start - back - 1]) back++;
    if (at - back > done) pieces.push(text.slice(done, at - back));
    pieces.push([source, start - back, length + back]);
    at += length;
    done = at;
  }
  return done < text.length ? [...pieces, text.slice(done)] : pieces;
}

function textOf(pieces: readonly Piece[], sources: readonly string[]): string {
  let text = '';
  for (const piece of pieces) {
    if (typeof piece === 'string') text += piece;
    else {
      const [source, start, length] = piece;
      const copied = sources[source]?.slice(start, start + length);
      if (copied?.length !== length) throw new RangeError('it repeats text that no earlier line has');
      text += copied;
    }
    if (text.length > MAX_FIELD_CHARACTERS) throw new RangeError('a field is longer than the limit of 256 MiB');
  }
  return text;
}

const isPieces = (value: unknown): value is { [PIECES_KEY]: Piece[] } => Array.isArray((value as Fields)?.[PIECES_KEY]);

/** The latest long fields of one trace, which its writer and its reader keep alike. */
export class Repeats {
  readonly #latest = new Map<string, string>();

  #slots(event: Fields, field: string): string[] {
    const speaker = [event.agent, event.from, event.layer].find((name) => typeof name === 'string');
    return [`${event.type}.${field}.${speaker}`, `${event.type}.${field}`];
  }

  #sources(slots: readonly string[]): string[] {
    return slots.map((slot) => this.#latest.get(slot) ?? '');
  }

  #remember(slots: readonly string[], text: string): void {
    for (const slot of slots) this.#latest.set(slot, text);
  }

  /** The event as it is stored. */
  pack(event: TraceEvent): Fields {
    const stored: Fields = { ...event };
    for (const [field, value] of Object.entries(stored)) {
      const text = typeof value === 'object' ? JSON.stringify(value) : '';
      if (text.length < MIN_FIELD_CHARACTERS && !isPieces(value)) continue;
      const slots = this.#slots(stored, field);
      const pieces = piecesOf(text, this.#sources(slots));
      // A user's own data may look like pieces, and is then stored as pieces so that it comes back as it was.
      if (isPieces(value) || JSON.stringify(pieces).length < text.length * 0.75)
        stored[field] = { [PIECES_KEY]: pieces };
      this.#remember(slots, text);
    }
    return stored;
  }

  /** Restores a stored event in place. Throws if its pieces do not fit. */
  unpack(stored: Fields): void {
    for (const [field, value] of Object.entries(stored)) {
      if (typeof value !== 'object') continue;
      const slots = this.#slots(stored, field);
      const text = isPieces(value) ? textOf(value[PIECES_KEY], this.#sources(slots)) : JSON.stringify(value);
      if (isPieces(value)) stored[field] = JSON.parse(text);
      if (isPieces(value) || text.length >= MIN_FIELD_CHARACTERS) this.#remember(slots, text);
    }
  }
}
