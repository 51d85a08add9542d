import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { type Ending, makeFolder, TextWriter } from '@teamgraph/episodes';
import {
  type Cell,
  type CellRecord,
  type FinishedRow,
  type Portion,
  rowLine,
  type StoredResult,
  splitRowId,
} from '../sweep/cell.ts';
import type { SweepPlan } from '../sweep/plan.ts';
import { RESULTS_FILE, SET_ASIDE_FILE } from './folder.ts';
import { refuseForeignManifest } from './manifest.ts';
import { ownRows } from './own-rows.ts';
import { Replacement } from './write.ts';

/** The most finished work that a power cut can cost. */
const SYNC_EVERY_MS = 1000;
/** So that Ctrl-C is heard while a large file is rewritten. */
const ROWS_BETWEEN_PAUSES = 5000;

/** Where a planned row lies. */
const NOWHERE = 0;
const IN_RESULTS = 1;
const IN_SET_ASIDE = 2;

interface CellSlots {
  readonly cell: Cell;
  readonly look: string;
  readonly first: number;
  readonly indexOfSeed: ReadonlyMap<number, number>;
}

/** What may change in an experiment file without changing any outcome. */
const lookOf = ({ task, pattern, grid, axes, patternAxes, source }: CellRecord): string =>
  JSON.stringify([task, pattern, grid, axes, patternAxes, source]);

/**
 * The rows of one sweep. `results.jsonl` holds each planned row at most once and nothing else. Rows of other settings
 * move to `set-aside.jsonl`, and come back if those settings do. Only each row's position is kept in memory.
 */
export class ResultStore {
  /** How many rows were there already, and how many of other settings were set aside. */
  reused = 0;
  setAside = 0;
  stored = 0;
  readonly folder: string;
  readonly plan: SweepPlan;
  readonly #resultsFile: string;
  readonly #setAsideFile: string;
  readonly #surveyedStamp: string;
  readonly #cells = new Map<string, CellSlots>();
  readonly #places: Uint8Array;
  readonly #offsets: Float64Array;
  readonly #lengths: Uint32Array;
  /** Cells whose stored rows bear other labels than they now should, or lack their line end. */
  readonly #rewritten = new Set<string>();
  #writer: TextWriter | undefined;
  #hasBeenOpen = false;
  #size = 0;
  #syncedAtMs = 0;

  /** Finds the rows that are there, without changing any file. */
  constructor(folder: string, plan: SweepPlan) {
    this.folder = folder;
    this.#resultsFile = join(folder, RESULTS_FILE);
    this.#setAsideFile = join(folder, SET_ASIDE_FILE);
    this.plan = plan;
    this.#places = new Uint8Array(plan.episodes);
    this.#offsets = new Float64Array(plan.episodes);
    this.#lengths = new Uint32Array(plan.episodes);
    const indices = new Map<readonly number[], Map<number, number>>();
    let first = 0;
    for (const { cell, seeds } of plan.portions) {
      const indexOfSeed = indices.get(seeds) ?? new Map(seeds.map((seed, index) => [seed, index]));
      indices.set(seeds, indexOfSeed);
      this.#cells.set(cell.id, { cell, look: lookOf(cell.record), first, indexOfSeed });
      first += seeds.length;
    }
    refuseForeignManifest(folder);
    this.#surveyedStamp = this.#stamp();
    this.#survey();
  }

  /** Whether no other sweep has written here since the rows were found. */
  isUpToDate(): boolean {
    return this.#surveyedStamp === this.#stamp();
  }

  #stamp(): string {
    const files = [this.#resultsFile, this.#setAsideFile].map((file) => statSync(file, { throwIfNoEntry: false }));
    return files.map((stats) => `${stats?.size} ${stats?.mtimeMs}`).join();
  }

  #survey(): void {
    for (const [file, place] of [
      [this.#resultsFile, IN_RESULTS],
      [this.#setAsideFile, IN_SET_ASIDE],
    ] as const) {
      for (const { value: row, offset, bytes, hasLineEnd } of ownRows(file)) {
        const slot = this.#slotOf(row.id);
        if (slot === undefined && place === IN_RESULTS) this.setAside++;
        // An error may have been an outage, so it is tried again.
        if (slot === undefined || this.#places[slot] !== NOWHERE || row.end === 'error') continue;
        this.#note(slot, place, offset, bytes);
        const { cell, look } = this.#cells.get(splitRowId(row.id).cellId) as CellSlots;
        if (look !== lookOf(row) || !hasLineEnd) this.#rewritten.add(cell.id);
      }
    }
    this.reused = this.stored;
  }

  /** Makes `results.jsonl` hold just the rows that were accepted, ready for more. */
  async open(signal?: AbortSignal): Promise<void> {
    makeFolder(this.folder);
    if (!this.#hasBeenOpen) {
      if (this.setAside > 0) await this.#moveAside(signal);
      await this.#tidy(signal);
    }
    this.#hasBeenOpen = true;
    this.#writer = new TextWriter(this.#resultsFile, 'a');
  }

  /** Those of the episodes that are not stored yet. */
  pending(among = this.plan.portions): Portion[] {
    return among.flatMap(({ cell, seeds }) => {
      const missing = seeds.filter((seed) => this.#places[this.#slotIn(cell.id, seed) ?? -1] === NOWHERE);
      return missing.length > 0 ? [{ cell, seeds: missing }] : [];
    });
  }

  /** The rows of episodes that have been stored, once the store has been open. */
  read(portions: readonly Portion[]): StoredResult[] {
    const descriptor = openSync(this.#resultsFile, 'r');
    try {
      const slots = portions.flatMap(({ cell, seeds }) => seeds.flatMap((seed) => this.#slotIn(cell.id, seed) ?? []));
      return slots.map((slot) => JSON.parse(this.#textAt(descriptor, slot)));
    } finally {
      closeSync(descriptor);
    }
  }

  /** Rows that are stored already, as a queue may deliver, are ignored. */
  add(rows: readonly FinishedRow[]): void {
    const added: [slot: number, bytes: number][] = [];
    for (const { id, line } of rows) {
      const slot = this.#slotOf(id);
      if (slot === undefined || this.#places[slot] !== NOWHERE) continue;
      const bytes = Buffer.byteLength(line) + 1;
      added.push([slot, bytes]);
      this.#writer?.write(`${line}\n`);
    }
    const isDue = performance.now() - this.#syncedAtMs >= SYNC_EVERY_MS;
    this.#writer?.flush(isDue);
    if (isDue) this.#syncedAtMs = performance.now();
    // Only now, since a full disk may have refused them.
    for (const [slot, bytes] of added) {
      this.#note(slot, IN_RESULTS, this.#size, bytes);
      this.#size += bytes;
    }
  }

  /** A finished sweep's rows are put in the experiment's order, so that the file is the same however it came about. */
  async close(signal?: AbortSignal): Promise<void> {
    this.#writer?.close(true);
    this.#writer = undefined;
    if (this.stored === this.plan.episodes) await this.#tidy(signal);
  }

  #slotOf(id: string): number | undefined {
    const { cellId, seed } = splitRowId(id);
    return this.#slotIn(cellId, seed);
  }

  #slotIn(cellId: string, seed: number): number | undefined {
    const slots = this.#cells.get(cellId);
    const index = slots?.indexOfSeed.get(seed);
    return slots && index !== undefined ? slots.first + index : undefined;
  }

  #textAt(descriptor: number, slot: number): string {
    const buffer = Buffer.allocUnsafe(this.#lengths[slot] ?? 0);
    readSync(descriptor, buffer, 0, buffer.length, this.#offsets[slot] ?? 0);
    return buffer.toString().trim();
  }

  #note(slot: number, place: number, offset: number, bytes: number): void {
    this.#places[slot] = place;
    this.#offsets[slot] = offset;
    this.#lengths[slot] = bytes;
    this.stored++;
  }

  async #moveAside(signal: AbortSignal | undefined): Promise<void> {
    const isThere = new Set<string>();
    for (const { value, line } of ownRows(this.#setAsideFile)) {
      if (value.end !== 'error') isThere.add(value.id);
      if (line % ROWS_BETWEEN_PAUSES === 0) await setImmediate(undefined, { signal });
    }
    const isEmpty = !statSync(this.#setAsideFile, { throwIfNoEntry: false })?.size;
    const writer = new TextWriter(this.#setAsideFile, 'a');
    try {
      // A kill may have left the file in mid-line.
      if (!isEmpty) writer.write('\n');
      for (const { value, line } of ownRows(this.#resultsFile)) {
        if (this.#slotOf(value.id) === undefined && !isThere.has(value.id)) writer.write(`${JSON.stringify(value)}\n`);
        if (line % ROWS_BETWEEN_PAUSES === 0) await setImmediate(undefined, { signal });
      }
    } finally {
      writer.close(true);
    }
  }

  #isTidy(): boolean {
    let size = 0;
    for (const [slot, place] of this.#places.entries()) {
      if (place === NOWHERE) continue;
      if (place !== IN_RESULTS || this.#offsets[slot] !== size) return false;
      size += this.#lengths[slot] ?? 0;
    }
    this.#size = size;
    return this.#rewritten.size === 0 && statSync(this.#resultsFile, { throwIfNoEntry: false })?.size === size;
  }

  async #tidy(signal: AbortSignal | undefined): Promise<void> {
    if (this.#isTidy()) return;
    const descriptors = [undefined, this.#resultsFile, this.#setAsideFile].map((file) =>
      file && existsSync(file) ? openSync(file, 'r') : undefined,
    );
    const replacement = new Replacement(this.#resultsFile);
    try {
      try {
        await this.#copyRows(descriptors, replacement.writer, signal);
      } finally {
        for (const descriptor of descriptors) if (descriptor !== undefined) closeSync(descriptor);
      }
      replacement.commit();
    } finally {
      replacement.discard();
    }
    this.#rewritten.clear();
  }

  async #copyRows(
    descriptors: readonly (number | undefined)[],
    writer: TextWriter,
    signal?: AbortSignal,
  ): Promise<void> {
    let slot = -1;
    this.#size = 0;
    this.stored = 0;
    for (const { cell, seeds } of this.plan.portions) {
      for (const _ of seeds) {
        const descriptor = descriptors[this.#places[++slot] ?? NOWHERE];
        if (descriptor === undefined) continue;
        if ((this.stored + 1) % ROWS_BETWEEN_PAUSES === 0) await setImmediate(undefined, { signal });
        let text = this.#textAt(descriptor, slot);
        if (this.#rewritten.has(cell.id)) text = rowLine(cell, endingIn(JSON.parse(text)));
        writer.write(`${text}\n`);
        const bytes = Buffer.byteLength(text) + 1;
        this.#note(slot, IN_RESULTS, this.#size, bytes);
        this.#size += bytes;
      }
    }
  }
}

const endingIn = ({ seed, end, stop, place, diagnosis, metrics }: StoredResult): Ending => ({
  seed,
  end,
  stop,
  place,
  diagnosis,
  metrics,
});
