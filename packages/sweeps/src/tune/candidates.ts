import { InputError, type Json, type Place, requireName } from '@teamgraph/core';
import { replacesKey } from '@teamgraph/episodes';
import { distinct } from '@teamgraph/statistics';
import type { Cell, CellRecord } from '../sweep/cell.ts';
import { type Experiment, experimentKeys, type GridData } from '../sweep/experiment-file.ts';
import type { SweepPlan } from '../sweep/plan.ts';
import { isRange } from '../sweep/ranges.ts';
import type { Space } from './propose.ts';

/** One setting: a pattern and a planner with a value for each searched axis. */
export interface Candidate {
  readonly choices: Readonly<Record<string, Json>>;
  /** One for each task, team size, grid and combination of the axes that are averaged over. */
  readonly cells: readonly Cell[];
}

/** These say which model is called and what it costs, and so have no default to compare with. */
const MODEL_KEYS = [
  'model',
  'baseUrl',
  'agentModels',
  'apiKeyVariable',
  'inputPrice',
  'cachedInputPrice',
  'outputPrice',
];

const axesOf = ({ axes, patternAxes }: CellRecord): Record<string, Json> => ({ ...axes, ...patternAxes });

/** The axes that are conditions to do well under, and not choices, as the rows spell them. */
export function averagedAxes({ portions }: SweepPlan, names: readonly string[] = [], place: Place = {}): string[] {
  const swept = distinct(portions.flatMap(({ cell }) => Object.keys(axesOf(cell.record))));
  return names.map((name) => requireName('axis', name, swept, place));
}

/** A record's values of the axes that are averaged over. */
export function conditionAxes(record: CellRecord, averaged: readonly string[]): Record<string, Json> {
  return Object.fromEntries(Object.entries(axesOf(record)).filter(([key]) => averaged.includes(key)));
}

/** The plan's cells by setting, in the file's order. Every setting must meet the same conditions. */
export function candidatesOf({ portions }: SweepPlan, averaged: readonly string[]): Candidate[] {
  const candidates = new Map<string, { choices: Candidate['choices']; cells: Cell[] }>();
  const conditions = new Set<string>();
  for (const { cell } of portions) {
    const { record } = cell;
    const searched = Object.entries(axesOf(record)).filter(([key]) => !averaged.includes(key));
    const choices = { pattern: record.pattern, planner: record.planner, ...Object.fromEntries(searched) };
    const key = JSON.stringify(choices);
    const candidate = candidates.get(key) ?? { choices, cells: [] as Cell[] };
    candidates.set(key, candidate);
    candidate.cells.push(cell);
    conditions.add(
      JSON.stringify([record.grid, record.env, record.task, record.robots, conditionAxes(record, averaged)]),
    );
  }
  const partial = [...candidates.values()].find(({ cells }) => cells.length !== conditions.size);
  if (partial) {
    const cause = `${JSON.stringify(partial.choices)} runs in ${partial.cells.length} of ${conditions.size} conditions`;
    throw new InputError(
      `every setting must run on all tasks, but ${cause}; give every grid the same patterns and axes`,
    );
  }
  return [...candidates.values()];
}

export function spaceOf(candidates: readonly Candidate[]): Space {
  const dimensions = distinct(candidates.flatMap(({ choices }) => Object.keys(choices))).map((key) => {
    const texts = candidates.map(({ choices }) => JSON.stringify(choices[key] ?? null));
    const values = distinct(texts);
    const numbers = values.filter((text) => Number.isFinite(Number(text))).sort((a, b) => Number(a) - Number(b));
    const places = new Map(distinct([...numbers, ...values]).map((text, place) => [text, place]));
    return { places: texts.map((text) => places.get(text) ?? 0), isOrdered: numbers.length > 2 };
  });
  return {
    points: candidates.map((_, index) => dimensions.map(({ places }) => places[index] ?? 0)),
    isOrdered: dimensions.map(({ isOrdered }) => isOrdered),
  };
}

/** The experiment with its searched axes left out, so that its first candidate is the defaults. */
export function withDefaults(experiment: Experiment, searched: readonly string[]): Experiment {
  const isSearched = ([key, value]: [string, unknown]): boolean =>
    !experimentKeys.includes(key) &&
    (Array.isArray(value) || isRange(value)) &&
    searched.some((axis) => axis.toLowerCase() === key.toLowerCase()) &&
    !MODEL_KEYS.some((name) => replacesKey(name, key));
  const unswept = <Scope extends object>(scope: Scope): Scope =>
    Object.fromEntries(Object.entries(scope).filter((entry) => !isSearched(entry))) as Scope;
  const grids = experiment.grids.map((grid) => {
    const { patterns, variants } = grid.data;
    const data: GridData = {
      ...unswept(grid.data),
      patterns: patterns?.map(unswept),
      variants: variants?.map(unswept),
    };
    return { ...grid, data: { ...data, table: undefined } };
  });
  return { ...experiment, table: undefined, grids };
}
