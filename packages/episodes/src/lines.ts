import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { InputError } from '@teamgraph/core';
import { Gunzip } from 'fflate';

const CHUNK_BYTES = 1 << 16;
const MAX_LINE_MIB = 256;
const LINE_FEED = 0x0a;

export interface JsonLine {
  /** `undefined` if the line is not JSON, as when a crash cut it short. */
  readonly value: unknown;
  /** From 1. */
  readonly line: number;
  readonly offset: number;
  /** With the line end, if it has one. */
  readonly bytes: number;
  readonly hasLineEnd: boolean;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const isGzipped = (file: string): boolean => /\.gz$/i.test(file);

function* readChunks(file: string): Generator<Buffer> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(stats ? 'this is not a file' : 'no such file', { file });
  const descriptor = openSync(file, 'r');
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const bytes = readSync(descriptor, chunk);
      if (bytes === 0) return;
      yield chunk.subarray(0, bytes);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** A file that was cut off is read as far as it goes. Node's own zlib cannot stream without awaiting. */
function* readGzippedChunks(file: string): Generator<Buffer> {
  const inflated: Buffer[] = [];
  const gunzip = new Gunzip((chunk) => inflated.push(Buffer.from(chunk)));
  for (const chunk of readChunks(file)) {
    try {
      gunzip.push(chunk);
    } catch (error) {
      throw new InputError(`its name ends in .gz, but it cannot be unpacked: ${(error as Error).message}`, { file });
    }
    yield* inflated.splice(0);
  }
}

/** The lines of a JSON Lines file that are not blank, one at a time. A name that ends in `.gz` means gzip. */
export function* readJsonLines(file: string): Generator<JsonLine> {
  const parts: Buffer[] = [];
  let bytes = 0;
  let offset = 0;
  let line = 1;
  function* finishLine(hasLineEnd: boolean): Generator<JsonLine> {
    const text = Buffer.concat(parts.splice(0)).toString().trim();
    if (text) yield { value: parse(text), line, offset, bytes, hasLineEnd };
    offset += bytes;
    bytes = 0;
    line++;
  }
  for (const chunk of isGzipped(file) ? readGzippedChunks(file) : readChunks(file)) {
    for (let start = 0; start < chunk.length; ) {
      const lineEnd = chunk.indexOf(LINE_FEED, start) + 1;
      const end = lineEnd || chunk.length;
      parts.push(chunk.subarray(start, end));
      bytes += end - start;
      start = end;
      if (bytes > MAX_LINE_MIB * 2 ** 20) {
        throw new InputError(`this line is longer than the limit of ${MAX_LINE_MIB} MiB`, { file, line });
      }
      if (lineEnd) yield* finishLine(true);
    }
  }
  yield* finishLine(false);
}

/** A file could not be written. Its message is complete. */
export class WriteError extends Error {
  override readonly name = 'WriteError';

  constructor(file: string, cause: unknown) {
    const { code, message } = cause as NodeJS.ErrnoException;
    super(`cannot write ${file}: ${code === 'ENOSPC' ? 'the disk is full' : message}`, { cause });
  }
}

/** `recursive` alone never returns for a folder that cannot be made under one that exists, as in /proc. */
export function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  if (dirname(folder) !== folder) makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
}

/** Writes text in large pieces, making the file's folder if need be. In a `.gz` file each piece is whole gzip. */
export class TextWriter {
  readonly #file: string;
  readonly #descriptor: number;
  #pending = '';

  constructor(file: string, flags: 'w' | 'a' = 'w') {
    this.#file = file;
    try {
      makeFolder(dirname(file));
      this.#descriptor = openSync(file, flags);
    } catch (error) {
      throw new InputError(new WriteError(file, error).message);
    }
  }

  write(text: string): void {
    this.#pending += text;
    if (this.#pending.length >= CHUNK_BYTES) this.flush();
  }

  /** With `durably`, the text also survives a power cut. */
  flush(durably = false): void {
    const text = this.#pending;
    this.#pending = '';
    try {
      if (text) writeFileSync(this.#descriptor, isGzipped(this.#file) ? gzipSync(text) : text);
      if (durably) fsyncSync(this.#descriptor);
    } catch (error) {
      throw new WriteError(this.#file, error);
    }
  }

  close(durably = false): void {
    try {
      this.flush(durably);
    } finally {
      closeSync(this.#descriptor);
    }
  }
}
