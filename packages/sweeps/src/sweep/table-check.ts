import { isDeepStrictEqual } from 'node:util';
import { computeMetrics, InputError, type Path, type Place, requireName } from '@teamgraph/core';
import {
  axisNames,
  betterFor,
  defaultMetrics,
  dimensionOf,
  distinct,
  formatValue,
  isReference,
  type Sample,
  stylesOf,
  type TableOptions,
} from '@teamgraph/statistics';
import type { CellRecord } from './cell.ts';
import type { Experiment, Grid } from './experiment-file.ts';
import type { GridExpansion } from './grid.ts';
import { isNamedByParameters } from './task-files.ts';

export interface ExpandedGrid {
  readonly grid: Grid;
  readonly expansion: GridExpansion;
  readonly records: readonly CellRecord[];
}

const samplesOf = ({ records }: ExpandedGrid): Sample[] =>
  records.map((record) => ({ ...record, seed: 0, end: 'completed', metrics: {} }));
const dimensionsOf = (samples: readonly Sample[]): string[] => ['pattern', 'planner', ...axisNames(samples)];

function knownMetrics(grids: readonly ExpandedGrid[]): string[] {
  const added = grids.flatMap(({ expansion }) => [...expansion.metricNames]);
  return distinct([...Object.keys(computeMetrics([])), 'totalTokens', ...added]);
}

/** Checks and spells the names that need only be known in one of these grids. */
function withNamesOfAny(
  options: TableOptions,
  grids: readonly ExpandedGrid[],
  placeOf: (path: Path) => Place,
): TableOptions {
  const known = knownMetrics(grids);
  const metricAt = (name: string, ...path: Path): string =>
    requireName('metric', name, known, placeOf(['table', ...path]));
  const samples = grids.flatMap(samplesOf);
  const rows = distinct(
    dimensionsOf(samples).flatMap((name) => samples.map((sample) => formatValue(dimensionOf(sample, name)))),
  );
  // Patterns from the command line may leave the file's references out.
  const references = grids.some(({ grid }) => grid.isForced('patterns')) ? [] : (options.references ?? []);
  for (const [index, name] of references.entries()) {
    if (!rows.some((row) => isReference({ references: [name] }, row)))
      requireName('reference', name, rows, placeOf(['table', 'references', index]));
  }
  const extraMetrics = options.extraMetrics?.map((name, index) => metricAt(name, 'extraMetrics', index));
  const better = Object.entries(options.better ?? {}).map(([name, way]) => [metricAt(name, 'better', name), way]);
  return {
    ...options,
    ...(extraMetrics && { extraMetrics }),
    ...(options.better && { better: Object.fromEntries(better) }),
  };
}

/** Checks and spells the names that every grid must know, and adds the grid's defaults. */
function withNamesOfEach(options: TableOptions, expanded: ExpandedGrid): TableOptions {
  const { grid, expansion } = expanded;
  const samples = samplesOf(expanded);
  const known = knownMetrics([expanded]);
  const metrics = options.metrics?.map((name, index) =>
    requireName('metric', name, known, grid.placeOf(['table', 'metrics', index])),
  );
  const rankBy = options.rankBy && requireName('metric', options.rankBy, known, grid.placeOf(['table', 'rankBy']));
  if (rankBy && !betterFor(options, rankBy, stylesOf(samples))) {
    const cause = `rankBy: say under "better" whether a lower or a higher ${rankBy} is better`;
    throw new InputError(cause, grid.placeOf(['table', 'rankBy']));
  }
  const dimensions = dimensionsOf(samples);
  const compare =
    options.compare && requireName('axis', options.compare, dimensions, grid.placeOf(['table', 'compare']));
  if (options.baseline !== undefined) {
    const compared = compare ? [compare] : dimensions;
    const rows = new Set(compared.flatMap((name) => samples.map((sample) => String(dimensionOf(sample, name)))));
    requireName('baseline', options.baseline, [...rows], grid.placeOf(['table', 'baseline']));
  }
  // A mean over swept parameters would hide what was swept.
  const sweepsTasks = grid.data.tasks?.some(isNamedByParameters);
  const extra = [...expansion.ownMetricNames].filter((name) => !defaultMetrics(stylesOf(samples)).includes(name));
  return {
    ...(sweepsTasks && { byTask: true }),
    ...(extra.length > 0 && { extraMetrics: extra }),
    ...options,
    ...(metrics && { metrics }),
    ...(compare && { compare }),
    ...(rankBy && { rankBy }),
  };
}

/** The options of the whole experiment and of each named grid, with their names spelled as the rows have them. */
export function checkTables(
  experiment: Experiment,
  grids: readonly ExpandedGrid[],
): { table: TableOptions; gridTables: Record<string, TableOptions> } {
  const shared = withNamesOfAny(experiment.table ?? {}, grids, experiment.placeOf);
  const gridTables: Record<string, TableOptions> = {};
  let table = shared;
  for (const expanded of grids) {
    const { name, data, placeOf, isForced } = expanded.grid;
    if (name !== undefined && data.table?.rankBy && !isForced('table')) {
      const cause = 'rankBy ranks over all grids, so it belongs in the table at the top of the file';
      throw new InputError(cause, placeOf(['table', 'rankBy']));
    }
    if (
      name !== undefined &&
      !isDeepStrictEqual(data.table, grids.find(({ grid }) => grid.name === name)?.grid.data.table)
    )
      throw new InputError(
        `two grids named "${name}" share their tables, so they need the same table key`,
        placeOf(['name']),
      );
    const own = withNamesOfAny(data.table ?? {}, isForced('table') ? grids : [expanded], placeOf);
    const checked = withNamesOfEach({ ...shared, ...own }, expanded);
    if (name === undefined) table = checked;
    else gridTables[name] = checked;
    if (checked.rankBy) table = { ...table, rankBy: checked.rankBy };
  }
  return { table, gridTables };
}
