import type { Interval } from './bootstrap.ts';
import { MAX_SEEDS_NEEDED, type Ranking } from './compare.ts';
import { formatNumber, metricStyle } from './metric-styles.ts';
import type { ResultTable, TableRow } from './tables.ts';

/** A figure, and what qualifies it. A terminal puts the two on separate lines. */
export interface TextCell {
  readonly text: string;
  readonly detail?: string;
  readonly isWinner?: boolean;
}

export interface TextTable {
  readonly title: string;
  readonly head: readonly string[];
  /** Means; then ratios to the baseline; then the comparison of the best two. Empty sections are left out. */
  readonly sections: readonly (readonly (readonly TextCell[])[])[];
}

const FEW_SEEDS = 10;

function formatInterval(interval: Interval | null | undefined): string | undefined {
  if (!interval || formatNumber(interval.high - interval.low) === '0') return undefined;
  return `[${formatNumber(interval.low)}, ${formatNumber(interval.high)}]`;
}

function meanCells(table: ResultTable, row: TableRow): TextCell[] {
  const ends = [row.limited > 0 && `${row.limited}†`, row.failed > 0 && `${row.failed} failed`].filter(Boolean);
  return [
    { text: row.name },
    { text: String(row.episodes), detail: ends.length > 0 ? `(${ends.join(', ')})` : undefined },
    ...table.metrics.map((metric) => {
      const { mean, standardDeviation: deviation = null, interval } = row.summaries[metric] ?? {};
      const ranking = table.rankings[metric];
      const spread = deviation === null ? undefined : `± ${formatNumber(deviation)}`;
      return {
        text: formatNumber(mean),
        detail: table.spread === 'sd' ? spread : formatInterval(interval),
        isWinner: ranking?.verdict === 'winner' && ranking.leader === row.name,
      };
    }),
  ];
}

function ratioCells(table: ResultTable, { name, ratios }: TableRow): TextCell[] {
  const cells = table.metrics.map((metric) => {
    const ratio = ratios?.[metric];
    return { text: ratio ? `×${formatNumber(ratio.ratio)}` : '–', detail: formatInterval(ratio?.interval) };
  });
  return [{ text: name, detail: `÷ ${table.baseline}` }, { text: '' }, ...cells];
}

function verdictOf(ranking: Ranking): string {
  if (ranking.verdict !== 'undecided')
    return { winner: 'enough', tie: 'tie', 'cut-short': 'cut short' }[ranking.verdict];
  if (ranking.seedsNeeded !== null) return `~${ranking.seedsNeeded}`;
  return ranking.comparisons.some(({ p }) => p === null) ? 'more' : `>${MAX_SEEDS_NEEDED}`;
}

function comparisonRows({ metrics, rankings }: ResultTable): TextCell[][] {
  if (!metrics.some((metric) => rankings[metric])) return [];
  const line = (text: string, cell: (ranking: Ranking) => TextCell): TextCell[] => [
    { text },
    { text: '' },
    ...metrics.map((metric) => (rankings[metric] ? cell(rankings[metric]) : { text: '–' })),
  ];
  return [
    line('best − next', ({ comparisons: [lead] }) => ({
      text: formatNumber(lead?.difference),
      detail:
        lead?.interval && lead.standardDeviation ? `±${formatNumber(lead.interval.high - lead.difference)}` : undefined,
    })),
    line('seeds needed', (ranking) => ({ text: verdictOf(ranking) })),
  ];
}

/** A table's cells as text, the same for the terminal, Markdown and LaTeX. */
export function tableText(table: ResultTable): TextTable {
  const sections = [
    table.rows.map((row) => meanCells(table, row)),
    table.rows.filter(({ ratios }) => ratios).map((row) => ratioCells(table, row)),
    comparisonRows(table),
  ];
  return {
    title: table.title,
    head: [table.compare, 'Runs', ...table.metrics.map((metric) => metricStyle(metric).heading)],
    sections: sections.filter((section) => section.length > 0),
  };
}

/** What the headings and marks of these tables mean, a sentence or two each. */
export function tableNotes(tables: readonly ResultTable[]): string[] {
  const rows = tables.flatMap((table) => table.rows);
  const rankings = tables.flatMap((table) => Object.values(table.rankings)).filter((ranking) => ranking !== null);
  const styles = [...new Set(tables.flatMap((table) => table.metrics))].map(metricStyle);
  const legend = styles.filter(({ heading, description }) => heading !== description);
  const seeds = Math.max(...rows.flatMap((row) => Object.values(row.summaries).map((summary) => summary.seeds)));
  return [
    legend.length > 0 && `${legend.map(({ heading, description }) => `${heading}: ${description}`).join('; ')}.`,
    tables.some(({ spread }) => spread === 'sd') && '± after a mean: standard deviation over episodes.',
    seeds > 1 &&
      `Ranges are 95% bootstrap intervals over seeds${seeds < FEW_SEEDS ? ', and with so few seeds too narrow' : ''}.`,
    rankings.length > 0 && 'best − next: the paired difference of the best two rows, ± its 95% margin.',
    rankings.length > 0 &&
      '*: beats every other row on the same seeds (paired t-tests at 5%, Holm-corrected). Where none does, "seeds needed" estimates how many would show it.',
    rankings.some(({ verdict }) => verdict === 'cut-short') &&
      'cut short: the best row failed or hit a limit more often than another, so it is not marked.',
    rows.some(({ limited }) => limited > 0) &&
      '†: runs ended by a limit. They are averaged in, and make steps and times look lower than they would be.',
    rows.some(({ failed }) => failed > 0) && 'Failed runs (errors and deadlocks) are in no figure.',
  ].filter((note) => note !== false);
}
