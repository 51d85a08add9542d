import data from './published.json' with { type: 'json' };

/** The SHAPE study sums waiting time over robots, and each of its agents has this many. */
const ROBOTS_PER_AGENT = 3;

export interface PublishedRow {
  /** `null` where the paper pools its tasks, or does not state the team's size. */
  readonly task: string | null;
  readonly robots: number | null;
  /** Our name for the method, or a few words on an ablation. */
  readonly pattern: string;
  /** Where the paper tried its method with another model than the table's. */
  readonly model?: string;
  /** Under our names and in our units. What the paper does not report is left out. */
  readonly means: Readonly<Record<string, number>>;
  readonly standardDeviations: Readonly<Record<string, number>>;
}

/** What a paper reports for the conditions that a preset runs. A model planned in all of it. */
export interface PublishedTable {
  readonly preset: string;
  /** The preset's grid, or `null` for all of them. */
  readonly grid: string | null;
  readonly paper: string;
  /** Where in the paper. */
  readonly part: string;
  readonly model: string;
  /** Behind each mean. */
  readonly runs: number;
  readonly rows: readonly PublishedRow[];
}

type StoredRow = [task: string | null, robots: number | null, pattern: string, ...values: (number | number[] | null)[]];

function rowOf([task, robots, pattern, ...values]: StoredRow, measures: readonly string[]): PublishedRow {
  const means: Record<string, number> = {};
  const standardDeviations: Record<string, number> = {};
  for (const [index, measure] of measures.entries()) {
    const [mean, deviation] = [values[index] ?? []].flat();
    if (mean === undefined) continue;
    if (measure === 'waitingRobotSeconds') means.waitingSeconds = mean / ROBOTS_PER_AGENT;
    else means[measure] = mean;
    if (deviation !== undefined) standardDeviations[measure] = deviation;
  }
  return { task, robots, pattern, model: pattern.match(/^with (.+)/)?.[1], means, standardDeviations };
}

/** The papers' figures for the presets, with waiting time converted to a sum over agents, as ours is. */
export function publishedTables(): PublishedTable[] {
  return data.tables.map(({ measures, rows, ...table }) => ({
    ...table,
    rows: rows.map((row) => rowOf(row as StoredRow, measures)),
  }));
}
