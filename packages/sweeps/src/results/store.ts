import { closeSync, existsSync, openSync, readSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Ending } from '@teamgraph/episodes';
import { readJsonLines, TextWriter } from '@teamgraph/episodes';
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
import { isResult, RESULTS_FILE, SET_ASIDE_FILE } from './folder.ts';

/** The most finished work that a power cut can cost. */
const SYNC_EVERY_MS = 1000;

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

/** Writes a file whole or not at all. */
export function replaceFile(file: string, fill: (writer: TextWriter) => void): void {
  const temporary = `${file}.tmp`;
  const writer = new TextWriter(temporary);
  try {
    try {
      fill(writer);
    } finally {
      writer.close(true);
    }
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/**
 * The rows of one sweep. `results.jsonl` holds each planned row at most once and nothing else. Rows of other settings
 * move to `set-aside.jsonl`, and come back if those settings do. Only each row's position is kept in memory.
 */
export class ResultStore {
  /** How many rows were there already, and how many of other settings were set aside. */
  reused = 0;
  setAside = 0;
  stored = 0;
  readonly #resultsFile: string;
  readonly #setAsideFile: string;
  readonly #plan: SweepPlan;
  readonly #cells = new Map<string, CellSlots>();
  readonly #places: Uint8Array;
  readonly #offsets: Float64Array;
  readonly #lengths: Uint32Array;
  /** Cells whose stored rows bear other labels than they now should. */
  readonly #relabelled = new Set<string>();
  #writer: TextWriter | undefined;
  #size = 0;
  #syncedAtMs = 0;

  constructor(folder: string, plan: SweepPlan) {
    this.#resultsFile = join(folder, RESULTS_FILE);
    this.#setAsideFile = join(folder, SET_ASIDE_FILE);
    this.#plan = plan;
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
  }

  /** Finds the rows that are there, without changing any file. */
  survey(): void {
    for (const [file, place] of [
      [this.#resultsFile, IN_RESULTS],
      [this.#setAsideFile, IN_SET_ASIDE],
    ] as const) {
      if (!existsSync(file)) continue;
      for (const { value: row, offset, bytes, hasLineEnd } of readJsonLines(file)) {
        if (!hasLineEnd || row === undefined) continue;
        const slot = isResult(row) ? this.#slotOf(row.id) : undefined;
        if (slot === undefined && place === IN_RESULTS) this.setAside++;
        // An error may have been an outage, so it is tried again.
        if (slot === undefined || this.#places[slot] !== NOWHERE || (row as StoredResult).end === 'error') continue;
        this.#note(slot, place, offset, bytes);
        const { cell, look } = this.#cells.get(splitRowId((row as StoredResult).id).cellId) as CellSlots;
        if (look !== lookOf(row as StoredResult)) this.#relabelled.add(cell.id);
      }
    }
    this.reused = this.stored;
  }

  /** Makes `results.jsonl` hold just the rows that `survey` accepted, ready for more. */
  open(): void {
    if (this.setAside > 0) this.#moveAside();
    this.#tidy();
    this.#writer = new TextWriter(this.#resultsFile, 'a');
  }

  /** The seeds that a planned cell still lacks, among those from `start` up to `end` in its list. */
  missing({ cell, seeds }: Portion, start = 0, end = seeds.length): number[] {
    const { first } = this.#cells.get(cell.id) as CellSlots;
    return seeds.slice(start, end).filter((_, index) => this.#places[first + start + index] === NOWHERE);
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
  close(): void {
    this.#writer?.close(true);
    this.#writer = undefined;
    if (this.stored === this.#plan.episodes) this.#tidy();
  }

  #slotOf(id: unknown): number | undefined {
    const { cellId, seed } = splitRowId(String(id));
    const slots = this.#cells.get(cellId);
    const index = slots?.indexOfSeed.get(seed);
    return slots && index !== undefined ? slots.first + index : undefined;
  }

  #note(slot: number, place: number, offset: number, bytes: number): void {
    this.#places[slot] = place;
    this.#offsets[slot] = offset;
    this.#lengths[slot] = bytes;
    this.stored++;
  }

  #moveAside(): void {
    const isThere = new Set<unknown>();
    if (existsSync(this.#setAsideFile)) {
      for (const { value } of readJsonLines(this.#setAsideFile))
        if (isResult(value) && value.end !== 'error') isThere.add(value.id);
    }
    const writer = new TextWriter(this.#setAsideFile, 'a');
    try {
      // A kill may have left the file in mid-line.
      if (isThere.size > 0) writer.write('\n');
      for (const { value } of readJsonLines(this.#resultsFile)) {
        const id = isResult(value) ? value.id : undefined;
        const belongs = id !== undefined && (this.#slotOf(id) !== undefined || isThere.has(id));
        if (value !== undefined && !belongs) writer.write(`${JSON.stringify(value)}\n`);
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
    return this.#relabelled.size === 0 && statSync(this.#resultsFile, { throwIfNoEntry: false })?.size === size;
  }

  #tidy(): void {
    if (this.#isTidy()) return;
    const descriptors = [undefined, this.#resultsFile, this.#setAsideFile].map((file) =>
      file && existsSync(file) ? openSync(file, 'r') : undefined,
    );
    replaceFile(this.#resultsFile, (writer) => {
      try {
        this.#copyRows(descriptors, writer);
      } finally {
        for (const descriptor of descriptors) if (descriptor !== undefined) closeSync(descriptor);
      }
    });
    this.#relabelled.clear();
  }

  #copyRows(descriptors: readonly (number | undefined)[], writer: TextWriter): void {
    let slot = -1;
    this.#size = 0;
    this.stored = 0;
    for (const { cell, seeds } of this.#plan.portions) {
      for (const _ of seeds) {
        const descriptor = descriptors[this.#places[++slot] ?? NOWHERE];
        if (descriptor === undefined) continue;
        const buffer = Buffer.allocUnsafe(this.#lengths[slot] ?? 0);
        readSync(descriptor, buffer, 0, buffer.length, this.#offsets[slot] ?? 0);
        let text = buffer.toString().trim();
        if (this.#relabelled.has(cell.id)) text = rowLine(cell, endingIn(JSON.parse(text)));
        writer.write(`${text}\n`);
        const bytes = Buffer.byteLength(text) + 1;
        this.#note(slot, IN_RESULTS, this.#size, bytes);
        this.#size += bytes;
      }
    }
  }
}

const endingIn = ({ seed, end, stop, place, metrics }: StoredResult): Ending => ({ seed, end, stop, place, metrics });
