import { computeMetrics, type Metrics, type Stop } from '@teamgraph/core';
import type { EpisodeRecord, Identity } from '@teamgraph/episodes';
import { type Ending, frontAndRest } from '@teamgraph/episodes';
import type { Sample } from '@teamgraph/statistics';

/** What every row of a cell holds. `task` and `pattern` are their labels, where they have any. */
export interface CellRecord extends EpisodeRecord, Pick<Sample, 'grid' | 'axes' | 'patternAxes'> {}

/** One combination of a grid's values, to be run with every seed. It is plain data. */
export interface Cell {
  /** A digest of `identity`. */
  readonly id: string;
  readonly identity: Identity;
  readonly record: CellRecord;
}

/** A line of `results.jsonl`. The paths in its `source` lead from the experiment's folder. */
export interface StoredResult extends CellRecord, Ending {
  /** Its cell's id and its seed. */
  readonly id: string;
}

export function rowId(cell: Pick<Cell, 'id'>, seed: number): string {
  return `${cell.id}-${seed}`;
}

const wrappers = new WeakMap<CellRecord, { readonly before: string; readonly after: string }>();

const membersOf = (value: object): string => JSON.stringify(value).slice(1, -1);

/** A result with an id. Most of it is the same for every seed, and is written only once. */
export function rowLine(cell: Cell, ending: Ending): string {
  let wrapper = wrappers.get(cell.record);
  if (!wrapper) {
    const [front, rest] = frontAndRest(cell.record);
    wrapper = { before: membersOf(front), after: membersOf(rest) };
    wrappers.set(cell.record, wrapper);
  }
  return `{${wrapper.before},${membersOf(ending)},${wrapper.after},"id":${JSON.stringify(rowId(cell, ending.seed))}}`;
}

export function splitRowId(id: string): { cellId: string; seed: number } {
  const dash = id.indexOf('-');
  return { cellId: id.slice(0, dash), seed: Number(id.slice(dash + 1)) };
}

/** Some seeds of one cell. */
export interface Portion {
  readonly cell: Cell;
  readonly seeds: readonly number[];
}

/** An episode's row, ready to be stored. */
export interface FinishedRow {
  readonly id: string;
  readonly line: string;
  readonly isError: boolean;
}

export function finishedRow(cell: Cell, ending: Ending): FinishedRow {
  return { id: rowId(cell, ending.seed), line: rowLine(cell, ending), isError: ending.end === 'error' };
}

/** The row of an episode that left no result, and so no measure. */
export function failedRow(cell: Cell, seed: number, stop: Stop): FinishedRow {
  const unknown = Object.fromEntries(Object.keys(computeMetrics([])).map((name) => [name, null]));
  return finishedRow(cell, { seed, end: 'error', stop, metrics: unknown as unknown as Metrics });
}

/** The code of a `stop` for an episode whose world refused its robots or its seed. */
export const BAD_INPUT = 'BAD_INPUT';

/** Episodes for a worker. It is plain data, with no code and no key. */
export interface Job {
  /** The experiment's folder, and the one for recorded model calls, from the working directory. */
  readonly folder: string;
  readonly callsFolder?: string;
  readonly portions: readonly Portion[];
}

/** The job's episodes from place `start` up to `end`. */
export function sliceJob(job: Job, start: number, end = Infinity): Job {
  let first = 0;
  const portions = job.portions.flatMap(({ cell, seeds }) => {
    const kept = seeds.slice(Math.max(0, start - first), Math.max(0, end - first));
    first += seeds.length;
    return kept.length > 0 ? [{ cell, seeds: kept }] : [];
  });
  return { ...job, portions };
}

export function usesModel({ record }: Cell): boolean {
  return record.source.planner === 'llm';
}

/** A sweep cannot go on. Its message is complete, and what was finished is kept. */
export class SweepError extends Error {
  override readonly name = 'SweepError';
}
