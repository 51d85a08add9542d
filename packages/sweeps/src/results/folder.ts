import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, type Json, RESULT_FORMAT } from '@teamgraph/core';
import { readDataFile } from '@teamgraph/core/files';
import { readJsonLines } from '@teamgraph/episodes';
import type { TableOptions } from '@teamgraph/statistics';
import { z } from 'zod';
import type { StoredResult } from '../sweep/cell.ts';
import { budgetSchema, type Experiment, tableOptionsSchema } from '../sweep/experiment-file.ts';
import type { LeftOut } from '../sweep/grid.ts';

export const RESULTS_FILE = 'results.jsonl';
export const MANIFEST_FILE = 'manifest.json';
export const SET_ASIDE_FILE = 'set-aside.jsonl';
export const SPENDING_FILE = 'spending.json';
export const CALLS_FOLDER = 'calls';

/** What a results folder says of the experiment that last wrote it. */
export interface Manifest {
  readonly name: string;
  readonly description?: string;
  /** The experiment's folder, seen from the results folder. */
  readonly folder: string;
  /** The keys that the user gave over the experiment's own, as far as they change its episodes. */
  readonly overrides?: Readonly<Record<string, Json>>;
  /** The limits that its model calls kept to. */
  readonly budget?: Experiment['budget'];
  /** The folder that holds its recorded calls and its spending, if that is another. */
  readonly account?: string;
  /** How many rows the finished sweep has. */
  readonly episodes: number;
  readonly leftOut: readonly LeftOut[];
  readonly table: TableOptions;
  readonly gridTables: Readonly<Record<string, TableOptions>>;
}

const manifestSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  folder: z.string(),
  overrides: z.record(z.string(), z.json()).optional(),
  budget: budgetSchema.optional(),
  account: z.string().optional(),
  episodes: z.int(),
  leftOut: z.array(z.object({ task: z.string(), reason: z.string() })),
  table: tableOptionsSchema,
  gridTables: z.record(z.string(), tableOptionsSchema),
});

/** A results folder, or a file of results, which `run --json` can make too. */
export function resultsFileOf(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  const file = join(path, RESULTS_FILE);
  if (!existsSync(file)) throw new InputError(`holds no ${RESULTS_FILE}; "bench --out" writes one`, { file: path });
  return file;
}

export function readManifest(path: string): Manifest | undefined {
  const file = join(dirname(resultsFileOf(path)), MANIFEST_FILE);
  return existsSync(file) ? readDataFile(file, manifestSchema).value : undefined;
}

export function isResult(value: unknown): value is StoredResult {
  const row = value as Partial<StoredResult> | null | undefined;
  return (
    row?.format === RESULT_FORMAT &&
    typeof row.pattern === 'string' &&
    typeof row.seed === 'number' &&
    typeof row.end === 'string' &&
    typeof row.metrics === 'object' &&
    row.metrics !== null
  );
}

/** Every whole row, one at a time. A last line that a crash cut short is not one. */
export function* readResults(path: string): Generator<StoredResult> {
  const file = resultsFileOf(path);
  for (const { value, line, hasLineEnd } of readJsonLines(file)) {
    if (isResult(value)) yield value;
    else if (hasLineEnd || value !== undefined) {
      throw new InputError(`this line is not a result of format ${RESULT_FORMAT}`, { file, line });
    }
  }
}
