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

/** A result with an id. */
export function rowLine(cell: Cell, ending: Ending): string {
  const [front, rest] = frontAndRest(cell.record);
  return JSON.stringify({ ...front, ...ending, ...rest, id: rowId(cell, ending.seed) });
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
  /** Why it ended as an error, if it did. */
  readonly error?: Stop;
}

export function finishedRow(cell: Cell, ending: Ending): FinishedRow {
  return {
    id: rowId(cell, ending.seed),
    line: rowLine(cell, ending),
    error: ending.end === 'error' ? ending.stop : undefined,
  };
}

/** The row of an episode that left no result, and so no measure. */
export function failedRow(cell: Cell, seed: number, stop: Stop): FinishedRow {
  const unknown = Object.fromEntries(Object.keys(computeMetrics([])).map((name) => [name, null]));
  return finishedRow(cell, { seed, end: 'error', stop, metrics: unknown as unknown as Metrics });
}

/** The code of a `stop` for an episode whose world refused its robots or its seed. */
export const BAD_INPUT = 'BAD_INPUT';

/** The code of a `stop` for an episode that needed a model call, and was not allowed it. */
export const CALL_WITHHELD = 'CALL_WITHHELD';

/** Episodes for a worker. It is plain data, with no code and no key. */
export interface Job {
  /** The experiment's folder, from the working directory. */
  readonly folder: string;
  /** Whether model calls are added to a results folder's recorded ones, or only played from there, with no key. */
  readonly recording?: 'extend' | 'play';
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

export function usesModel({ record }: Pick<Cell, 'record'>): boolean {
  return record.source.planner === 'llm';
}

/** Such a job is one episode. */
export function callsModel({ portions }: Job): boolean {
  return portions.some(({ cell }) => usesModel(cell));
}

/** A sweep cannot go on. Its message is complete, and what was finished is kept. */
export class SweepError extends Error {
  override readonly name = 'SweepError';
}
