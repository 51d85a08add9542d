import { computeMetrics, InputError } from '@teamgraph/core';
import { digestOf, isPluginFile } from '@teamgraph/episodes';
import type { TableOptions } from '@teamgraph/statistics';
import type { CellRecord, Portion } from './cell.ts';
import type { Experiment } from './experiment-file.ts';
import { type Draft, GridExpansion, type LeftOut } from './grid.ts';
import { checkTables, type ExpandedGrid } from './table-check.ts';

const MAX_EPISODES = 10_000_000;

/** Every episode of an experiment. */
export interface SweepPlan {
  readonly experiment: Experiment;
  /** Each cell with all its seeds, in the order of the rows. */
  readonly portions: readonly Portion[];
  readonly episodes: number;
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
  /** Every metric that some of its rows will have. */
  readonly metricNames: readonly string[];
  readonly table: TableOptions;
  readonly gridTables: Readonly<Record<string, TableOptions>>;
}

/** Two files may hold tasks, or patterns, of one name. Their rows then bear their paths, and are never averaged. */
function recordsToldApart(drafts: readonly Draft[]): CellRecord[] {
  const clashing = (part: 'task' | 'pattern'): Set<string> => {
    const sources = new Map(drafts.map(({ record }) => [record[part], record.source[part]]));
    return new Set(
      drafts.flatMap(({ record }) => (sources.get(record[part]) === record.source[part] ? [] : record[part])),
    );
  };
  const [tasks, patterns] = [clashing('task'), clashing('pattern')];
  return drafts.map(({ record, isLabelled }) => {
    const { task, pattern } = record.source;
    return {
      ...record,
      ...(task && tasks.has(record.task) && { task }),
      ...(pattern && patterns.has(record.pattern) && !isLabelled && isPluginFile(pattern) && { pattern }),
    };
  });
}

/** Loads and checks everything that the experiment names. Bad input is an `InputError`, before anything has run. */
export async function planSweep(experiment: Experiment, { needsKey = true } = {}): Promise<SweepPlan> {
  const portions: Portion[] = [];
  const leftOut: LeftOut[] = [];
  const notes: string[] = [];
  const metricNames = new Set(Object.keys(computeMetrics([])));
  const expanded: ExpandedGrid[] = [];
  const identityByLook = new Map<string, string>();
  const uses = new Map<string, number>();
  for (const grid of experiment.grids) {
    const expansion = new GridExpansion(grid, experiment.folder, needsKey);
    await expansion.expand();
    leftOut.push(...expansion.leftOut);
    notes.push(...expansion.notes);
    for (const name of expansion.metricNames) metricNames.add(name);
    const seeds = grid.seeds;
    const records = recordsToldApart(expansion.drafts);
    expanded.push({ grid, expansion, records });
    for (const [index, { identity }] of expansion.drafts.entries()) {
      const record = records[index] as CellRecord;
      const digest = digestOf(JSON.stringify(identity));
      const { grid: name, env, task, robots, pattern, planner, axes, patternAxes } = record;
      const look = JSON.stringify([name, env, task, robots, pattern, planner, axes, patternAxes]);
      if (identityByLook.get(look) === digest) continue;
      if (identityByLook.has(look)) {
        const cause = `two different entries would both be shown as "${pattern}"; give each a label, and each grid a name, of its own`;
        throw new InputError(cause, grid.placeOf(['patterns']));
      }
      identityByLook.set(look, digest);
      // The same episodes may stand in two grids, or under two labels.
      const use = (uses.get(digest) ?? 0) + 1;
      uses.set(digest, use);
      portions.push({ cell: { id: use === 1 ? digest : `${digest}x${use}`, identity, record }, seeds });
    }
  }
  const episodes = portions.reduce((sum, { seeds }) => sum + seeds.length, 0);
  if (episodes > MAX_EPISODES) throw new InputError(`${episodes} episodes are more than the limit of ${MAX_EPISODES}`);
  return {
    experiment,
    portions,
    episodes,
    leftOut,
    notes: [...new Set(notes)],
    metricNames: [...metricNames],
    ...checkTables(experiment, expanded),
  };
}
