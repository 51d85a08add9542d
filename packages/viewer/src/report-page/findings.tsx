import {
  type Contest,
  invalidText,
  meanText,
  metricsWithValues,
  type Ranking,
  type ResultTable,
  tableOf,
} from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { labelOf } from '../figures/figure.ts';
import { styleOf } from '../figures/series-styles.ts';
import { usePalette } from '../page/shell.tsx';
import { conditionText } from '../results/chart.ts';
import { type Study, samplesOf } from '../results/studies.ts';
import { EvidenceButton } from './evidence.tsx';
import { evidenceIn } from './tables.tsx';

const USUAL_HEADLINES = ['waitingSeconds', 'missionSeconds', 'transmissions', 'messages', 'plannerCalls', 'steps'];
const MAX_FINDINGS = 4;

function verdictOf({ verdict, leader: row, seedsNeeded, cutShort }: Ranking, { compare, key }: ResultTable): string {
  if (row === null) return 'Nobody leads: every row was cut short';
  const leader = [key.pattern, conditionText(compare, row)].filter(Boolean).join(' with ');
  const others = cutShort.length > 0 ? ' those not cut short' : '';
  return {
    winner: `${leader} beats every other on the same seeds`,
    tie: 'A tie at the top',
    'cut-short': `${leader} leads those that were not cut short (†)`,
    'task-dependent': `${leader} leads${others} on these tasks, but that depends on the task`,
    'other-traffic': `${leader} sends the least of this kind, but more in all`,
    undecided: `Not settled: ${leader} leads${others}, and needs ${seedsNeeded ? `about ${seedsNeeded}` : 'more'} seeds`,
  }[verdict];
}

interface FindingsProps {
  readonly study: Study;
  readonly contest: Contest;
}

function Finding({
  study,
  contest,
  table,
  metric,
}: FindingsProps & { table: ResultTable; metric: string }): JSX.Element {
  const palette = usePalette();
  const ranking = table.rankings[metric];
  const names = table.rows.map(({ name }) => conditionText(table.compare, name));
  const most = Math.max(...table.rows.map(({ summaries }) => summaries[metric]?.mean ?? 0)) || 1;
  return (
    <article class="panel finding">
      <h3>{labelOf(metric, study)}</h3>
      <ul>
        {table.rows.map((row, index) => {
          const name = names[index] ?? '';
          const isWinner = ranking?.verdict === 'winner' && ranking.leader === row.name;
          const width = `${(100 * (row.summaries[metric]?.mean ?? 0)) / most}%`;
          return (
            <li key={name} class={isWinner ? 'winner' : row.cutShortIn.includes(metric) ? 'cut-short' : ''}>
              <span>
                {name}
                {row.isReference && <span class="muted"> (reference)</span>} <small>{invalidText(row)}</small>
              </span>
              <span>
                <i style={{ width, background: styleOf(name, names, palette).colour }} />
              </span>
              <EvidenceButton of={evidenceIn(contest, row.name, metric)}>{meanText(row, metric)}</EvidenceButton>
            </li>
          );
        })}
      </ul>
      {ranking && <p class={ranking.verdict === 'winner' ? 'supported' : 'muted'}>{verdictOf(ranking, table)}</p>}
    </article>
  );
}

/** The main measures of one table, and whether the data names a winner. */
export function Findings(props: FindingsProps): JSX.Element {
  const { study, contest } = props;
  const table = useMemo(() => {
    const headlines = study.options.metrics ?? [
      'completionRate',
      'efficiency',
      ...Object.keys(study.styles),
      ...USUAL_HEADLINES,
    ];
    const metrics = metricsWithValues(samplesOf(contest), headlines).slice(0, MAX_FINDINGS);
    return tableOf({ ...contest, options: { ...contest.options, metrics, baseline: undefined } });
  }, [contest]);
  return (
    <div class="findings">
      {table.metrics.map((metric) => (
        <Finding key={metric} {...props} table={table} metric={metric} />
      ))}
    </div>
  );
}
