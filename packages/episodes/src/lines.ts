import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InputError } from '@teamgraph/core';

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

/** The lines of a JSON Lines file that are not blank, one at a time. */
export function* readJsonLines(file: string): Generator<JsonLine> {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new InputError(stats ? 'this is not a file' : 'no such file', { file });
  const descriptor = openSync(file, 'r');
  try {
    let pending = Buffer.alloc(0);
    let offset = 0;
    let line = 0;
    for (let isOver = false; !isOver; ) {
      if (pending.length > MAX_LINE_MIB * 2 ** 20) {
        throw new InputError(`this line is longer than the limit of ${MAX_LINE_MIB} MiB`, { file, line: line + 1 });
      }
      const chunk = Buffer.allocUnsafe(Math.max(CHUNK_BYTES, pending.length * 2));
      const read = readSync(descriptor, chunk, pending.copy(chunk), chunk.length - pending.length, null);
      isOver = read === 0;
      pending = chunk.subarray(0, pending.length + read);
      while (pending.length > 0) {
        const hasLineEnd = pending.includes(LINE_FEED);
        if (!hasLineEnd && !isOver) break;
        const bytes = hasLineEnd ? pending.indexOf(LINE_FEED) + 1 : pending.length;
        const text = pending.toString('utf8', 0, bytes).trim();
        line++;
        if (text) yield { value: parse(text), line, offset, bytes, hasLineEnd };
        offset += bytes;
        pending = pending.subarray(bytes);
      }
    }
  } finally {
    closeSync(descriptor);
  }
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

/** Writes text in large pieces, making the file's folder if need be. */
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
      writeFileSync(this.#descriptor, text);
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
