import type { Interval } from './intervals.ts';
import { formatNumber, metricStyle } from './metric-styles.ts';
import { MIN_TASKS_TO_GENERALISE } from './pairing.ts';
import { type Comparison, MAX_SEEDS_NEEDED, type Ranking } from './ranking.ts';
import { distinct } from './samples.ts';
import type { Counts } from './summary.ts';
import type { ResultTable, TableRow } from './tables.ts';

/** A figure, and what qualifies it. A terminal puts the two on separate lines. */
export interface TextCell {
  readonly text: string;
  readonly detail?: string;
  readonly isWinner?: boolean;
  /** The row, and the column if it is a metric's, whose episodes stand behind it. */
  readonly of?: { readonly row: string; readonly metric?: string };
}

export interface TextTable {
  readonly title: string;
  readonly head: readonly string[];
  /** Means; references; ratios to the baseline; the comparison of the best two. Empty sections are left out. */
  readonly sections: readonly (readonly (readonly TextCell[])[])[];
}

export interface TextOptions {
  /** Leaves out what only helps to plan the next sweep. */
  readonly isForPaper?: boolean;
}

function formatInterval(interval: Interval | null | undefined): string | undefined {
  if (!interval || formatNumber(interval.high - interval.low) === '0') return undefined;
  return `[${formatNumber(interval.low)}, ${formatNumber(interval.high)}]`;
}

/** `12% invalid`, or nothing where every decision was valid. */
export function invalidText({ invalidShare }: Pick<Counts, 'invalidShare'>): string | undefined {
  return invalidShare > 0
    ? `${Number((invalidShare * 100).toPrecision(invalidShare < 0.99 ? 2 : 4))}% invalid`
    : undefined;
}

/** A mean of a row that was cut short bears a dagger. */
export function meanText({ summaries, cutShortIn }: TableRow, metric: string): string {
  const mean = summaries[metric]?.mean ?? null;
  return `${formatNumber(mean)}${mean !== null && cutShortIn.includes(metric) ? '†' : ''}`;
}

function meanCells(table: ResultTable, row: TableRow): TextCell[] {
  const { name, limited, failed } = row;
  const ends = [limited > 0 && `${limited}†`, failed > 0 && `${failed} failed`, invalidText(row)].filter(Boolean);
  const place = (table.rankings[table.rankBy ?? '']?.order.indexOf(name) ?? -1) + 1;
  return [
    { text: place > 0 ? `${place}. ${name}` : name, detail: row.isReference ? '(reference)' : undefined },
    { text: String(row.episodes), detail: ends.length > 0 ? `(${ends.join(', ')})` : undefined, of: { row: name } },
    ...table.metrics.map((metric) => {
      const { standardDeviation: deviation = null, interval } = row.summaries[metric] ?? {};
      const ranking = table.rankings[metric];
      // A ranking is wide, and is read for its order.
      const hasInterval = !table.rankBy || [table.rankBy, 'completionRate'].includes(metric);
      const spread = deviation === null ? undefined : `± ${formatNumber(deviation)}`;
      return {
        text: meanText(row, metric),
        detail: table.spread === 'sd' ? spread : formatInterval(hasInterval ? interval : null),
        isWinner: ranking?.verdict === 'winner' && ranking.leader === name,
        of: { row: name, metric },
      };
    }),
  ];
}

function ratioCells(table: ResultTable, { name, ratios, cutShortIn }: TableRow): TextCell[] {
  const baseline = table.rows.find((row) => row.name === table.baseline);
  const cells = table.metrics.map((metric) => {
    const ratio = ratios?.[metric];
    const mark = [...cutShortIn, ...(baseline?.cutShortIn ?? [])].includes(metric) ? '†' : '';
    return { text: ratio ? `×${formatNumber(ratio.ratio)}${mark}` : '–', detail: formatInterval(ratio?.interval) };
  });
  return [{ text: name, detail: `÷ ${table.baseline}` }, { text: '' }, ...cells];
}

const VERDICTS = {
  winner: 'enough',
  tie: 'tie',
  'task-dependent': 'by task',
  'cut-short': 'cut short',
  'other-traffic': 'one kind',
};

function verdictOf(ranking: Ranking): string {
  if (ranking.verdict !== 'undecided') return VERDICTS[ranking.verdict];
  if (ranking.seedsNeeded !== null) return `~${ranking.seedsNeeded}`;
  return ranking.comparisons.some(({ p }) => p === null) ? 'more' : `>${MAX_SEEDS_NEEDED}`;
}

interface Lead {
  /** Of the two rows' means. */
  readonly difference: number;
  /** Left out unless those means are over the same episodes. */
  readonly paired?: Comparison;
}

/** The lead of the best row over the next, of those that were not cut short. */
function leadOf({ rows, rankings }: ResultTable, metric: string): Lead | undefined {
  const { order = [], cutShort = [], comparisons = [] } = rankings[metric] ?? {};
  const names = order.filter((name) => !cutShort.includes(name)).slice(0, 2);
  const [best, next] = names.map((name) => rows.find((row) => row.name === name)?.summaries[metric]);
  if (!best || !next) return undefined;
  const paired = comparisons.find(({ first, second }) => first === names[0] && second === names[1]);
  const isPaired = paired?.pairs === best.count && paired.pairs === next.count;
  return { difference: (best.mean ?? 0) - (next.mean ?? 0), paired: isPaired ? paired : undefined };
}

function marginText(interval: Interval | null | undefined): string | undefined {
  return interval && interval.high > interval.low ? `±${formatNumber((interval.high - interval.low) / 2)}` : undefined;
}

function comparisonRows(table: ResultTable, { isForPaper }: TextOptions): TextCell[][] {
  const { metrics, rankings } = table;
  if (isForPaper || !metrics.some((metric) => rankings[metric])) return [];
  const leads = metrics.map((metric) => leadOf(table, metric));
  const line = (text: string, cells: readonly (TextCell | null | undefined)[]): TextCell[] => [
    { text },
    { text: '' },
    ...cells.map((cell) => cell ?? { text: '–' }),
  ];
  const differences = leads.map(
    (lead) =>
      lead && {
        text: formatNumber(lead.difference),
        detail: lead.paired ? marginText(lead.paired.interval) : 'unpaired',
      },
  );
  const acrossTasks = leads.map((lead) => lead?.paired?.acrossTasks);
  const margins = acrossTasks.map((across) => across && { text: marginText(across.interval) ?? '±0' });
  const verdicts = metrics.map((metric) => rankings[metric] && { text: verdictOf(rankings[metric]) });
  return [
    line('best − next', differences),
    ...(acrossTasks.some(Boolean) ? [line('across tasks', margins)] : []),
    line('seeds needed', verdicts),
  ];
}

/** A table's cells as text, the same for the terminal, the report, Markdown and LaTeX. */
export function tableText(table: ResultTable, options: TextOptions = {}): TextTable {
  const sections = [
    table.rows.filter(({ isReference }) => !isReference).map((row) => meanCells(table, row)),
    table.rows.filter(({ isReference }) => isReference).map((row) => meanCells(table, row)),
    table.rows.filter(({ ratios }) => ratios).map((row) => ratioCells(table, row)),
    comparisonRows(table, options),
  ];
  return {
    title: table.title,
    head: [table.compare, 'Runs', ...table.metrics.map((metric) => metricStyle(metric, table.styles).heading)],
    sections: sections.filter((section) => section.length > 0),
  };
}

function comparisonNotes(tables: readonly ResultTable[], rankings: readonly Ranking[]): (string | false)[] {
  const has = (verdict: Ranking['verdict']): boolean => rankings.some((ranking) => ranking.verdict === verdict);
  const leads = tables.flatMap((table) => table.metrics.flatMap((metric) => leadOf(table, metric) ?? []));
  return [
    'best − next: the difference of the best two means, ± its 95% margin over seeds.',
    leads.some(({ paired }) => paired?.acrossTasks) && 'across tasks: its 95% margin for other tasks like these.',
    leads.some(({ paired }) => !paired) && 'unpaired: the two means are not over the same episodes.',
    'seeds needed: an estimate of how many would give the best row its star.',
    has('task-dependent') && 'by task: the lead holds over seeds, but depends on the task.',
    has('cut-short') && 'cut short: a row marked † looks as good, so that nothing is settled.',
    has('other-traffic') && 'one kind: the best row sends less of this kind of traffic, but more in all.',
  ];
}

/** What the headings and marks of these tables mean, a sentence or two each. */
export function tableNotes(tables: readonly ResultTable[], { isForPaper }: TextOptions = {}): string[] {
  const rows = tables.flatMap((table) => table.rows);
  const rankings = tables.flatMap((table) => Object.values(table.rankings)).filter((ranking) => ranking !== null);
  const styles = tables.flatMap((table) => table.metrics.map((metric) => metricStyle(metric, table.styles)));
  const legend = styles.flatMap(({ heading, description }) =>
    heading === description ? [] : `${heading}: ${description}`,
  );
  const hasSeeds = rows.some((row) => Object.values(row.summaries).some(({ seeds }) => seeds > 1));
  const spansTasks = rankings.map(({ comparisons }) => comparisons.some(({ acrossTasks }) => acrossTasks));
  const reach = !spansTasks.includes(true)
    ? 'on these tasks'
    : `and across tasks${spansTasks.includes(false) ? ` where there are ${MIN_TASKS_TO_GENERALISE} or more` : ''}`;
  return [
    legend.length > 0 && `${distinct(legend).join('; ')}.`,
    tables.some(({ rankBy }) => rankBy) &&
      'A ranking is by the mean over all episodes. "in GRID" is that mean in one grid.',
    tables.some(({ spread }) => spread === 'sd') && '± after a mean: standard deviation over episodes.',
    hasSeeds && 'Ranges are 95% t intervals over seeds.',
    rankings.length > 0 &&
      `*: beats every other row over seeds ${reach} (paired t-tests at 5%, Holm-corrected over seeds).`,
    ...(rankings.length > 0 && !isForPaper ? comparisonNotes(tables, rankings) : []),
    rows.some(({ isReference }) => isReference) &&
      'A reference is shown for scale, and is neither ranked nor compared.',
    rows.some(({ limited }) => limited > 0) &&
      '† under Runs: runs that a limit or lost jobs ended. They are averaged in, and lower steps and times.',
    rows.some(({ cutShortIn }) => cutShortIn.length > 0) &&
      '† after a mean: the row was cut short by limits, failures or missing tasks, and cannot lead.',
    rows.some(({ failed }) => failed > 0) && 'Failed runs (errors and deadlocks) are in no figure.',
    rows.some(({ invalidShare }) => invalidShare > 0) &&
      'invalid: the share of decisions for which the planner gave no valid reply.',
  ].filter((note) => note !== false);
}
