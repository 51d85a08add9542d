import { closeSync, fdatasyncSync, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { InputError } from '@teamgraph/core';
import { WriteError } from '@teamgraph/episodes';
import type { GraphCall } from '@teamgraph/task-graph';
import { nanoid } from 'nanoid';
import { z } from 'zod';

const entrySchema = z.object({
  id: z.string(),
  /** How many entries its writer had read, which shows whether one has gone missing since. */
  seen: z.int(),
  unixSeconds: z.number(),
  author: z.string(),
  /** In the first entry: how many entries the saved graph's own log had. */
  startsAfter: z.int().optional(),
  call: z.custom<GraphCall>().optional(),
  notify: z.array(z.string()).optional(),
});

/** An entry with neither a call nor a notification only lets time pass, so that leases lapse. */
export type JournalEntry = z.infer<typeof entrySchema>;
export type JournalContent = Omit<JournalEntry, 'id' | 'seen' | 'unixSeconds'>;

function parseEntry(line: string): JournalEntry | undefined {
  try {
    return entrySchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/**
 * A file to which any number of processes append. The system puts their lines in one order, and each process acts on a
 * line only when it reads it back. So they all agree with no lock, which a killed process would leave behind.
 */
export class Journal {
  readonly #file: string;
  readonly #descriptor: number;
  #readBytes = 0;
  #readEntries = 0;

  constructor(file: string) {
    this.#file = file;
    try {
      this.#descriptor = openSync(file, 'a+');
    } catch (error) {
      throw new InputError(new WriteError(file, error).message);
    }
  }

  /** Returns the entry's id once it is on disk. */
  append(content: JournalContent): string {
    const entry = { id: nanoid(), seen: this.#readEntries, unixSeconds: Date.now() / 1000, ...content };
    try {
      // The first line end closes whatever a crash or a full disk left half written.
      writeFileSync(this.#descriptor, `\n${JSON.stringify(entry)}\n`);
      fdatasyncSync(this.#descriptor);
    } catch (error) {
      throw new WriteError(this.#file, error);
    }
    return entry.id;
  }

  /** The entries since the last call. A half-written one was never acknowledged, and is passed over. */
  readNew(): JournalEntry[] {
    const unread = Buffer.alloc(fstatSync(this.#descriptor).size - this.#readBytes);
    readSync(this.#descriptor, unread, { position: this.#readBytes });
    const wholeBytes = unread.lastIndexOf('\n') + 1;
    const lines = unread.toString('utf8', 0, wholeBytes).split('\n');
    const entries = lines.flatMap((line) => (line && parseEntry(line)) || []);
    const gap = entries.find(({ seen }, index) => seen > this.#readEntries + index);
    if (gap) throw new InputError(`it is damaged: an entry before "${gap.id}" is missing`, { file: this.#file });
    this.#readBytes += wholeBytes;
    this.#readEntries += entries.length;
    return entries;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
