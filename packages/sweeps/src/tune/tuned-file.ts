import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '@teamgraph/core';
import { readTextFile } from '@teamgraph/core/files';
import { type EpisodeSource, rebaseSource } from '@teamgraph/episodes';
import { distinct } from '@teamgraph/statistics';
import { stringify } from 'yaml';
import { writeText } from '../results/write.ts';
import type { CellRecord } from '../sweep/cell.ts';
import type { Experiment } from '../sweep/experiment-file.ts';
import type { Candidate } from './candidates.ts';

const TUNED_FILE = 'tuned.yaml';
const HEADER = '# Written by teamgraph tune';

/** Where the winning settings go. A file that the user has made their own is not replaced. */
export function tunedFileIn(out: string): string {
  const file = join(out, TUNED_FILE);
  if (existsSync(file) && !readTextFile(file).startsWith(HEADER)) {
    throw new InputError('tune did not write this file, and would replace it; give --out another folder', { file });
  }
  return file;
}

/** The keys of a grid that runs these episodes: one value where they agree, and a list where they differ. */
function gridOf(sources: readonly EpisodeSource[]): Record<string, unknown> {
  const flat: Record<string, unknown>[] = sources.map(({ env, task, robots, pattern, planner, metrics, settings }) => ({
    env,
    tasks: task,
    robots,
    patterns: pattern,
    planner,
    metrics,
    ...settings,
  }));
  const entries = distinct(flat.flatMap(Object.keys)).map((key) => {
    const texts = distinct(flat.flatMap((one) => JSON.stringify(one[key]) ?? []));
    const values = texts.map((text) => JSON.parse(text));
    return [key, values.length > 1 ? values : values[0]];
  });
  return Object.fromEntries(entries);
}

export function writeTunedFile(out: string, experiment: Experiment, winner: Candidate, verdict: string): string {
  const records = winner.cells.map(({ record }) => record);
  const gridsBy = (keyOf: (record: CellRecord) => string): Record<string, unknown>[] =>
    distinct(records.map(keyOf)).map((key) => {
      const members = records.filter((record) => keyOf(record) === key);
      return {
        name: members[0]?.grid,
        ...gridOf(members.map(({ source }) => rebaseSource(source, experiment.folder, out))),
      };
    });
  // Grids of one name are how a file gives each team size its own tasks.
  const hasRepeatedNames = distinct(experiment.grids.map(({ name }) => name)).length < experiment.grids.length;
  const grids = gridsBy(({ grid, source }) => JSON.stringify([grid, source.env, hasRepeatedNames && source.robots]));
  const file = tunedFileIn(out);
  const content = { budget: experiment.budget, ...(grids.length > 1 ? { grids } : grids[0]) };
  writeText(file, `${HEADER}. ${verdict}\n${stringify(content)}`);
  return file;
}
