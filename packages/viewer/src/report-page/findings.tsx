import { formatNumber, metricStyle, type Ranking, type ResultTable } from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { usePalette } from '../page/shell.tsx';
import { titleOf } from '../results/figures.ts';
import { styleOf } from '../results/sheet.ts';
import type { Study } from '../results/studies.ts';

const HEADLINE_METRICS = [
  'completionRate',
  'timeToRescue',
  'penalisedTimeToRescue',
  'timeToPickup',
  'waitingSeconds',
  'messages',
  'missionSeconds',
  'plannerCalls',
  'steps',
];
const MAX_FINDINGS = 4;

function verdictOf({ verdict, leader, seedsNeeded }: Ranking): string {
  if (verdict === 'winner') return `${leader} beats every other on the same seeds`;
  if (verdict === 'tie') return 'A tie at the top';
  if (leader === null) return 'Nobody leads: every row was cut short';
  if (verdict === 'cut-short') return `${leader} leads the rows that were not cut short`;
  if (verdict === 'task-dependent') return `${leader} leads on these tasks, but not across tasks`;
  if (verdict === 'other-traffic') return `${leader} sends the least of this kind, but more in all`;
  return `Not settled: ${leader} leads, and needs ${seedsNeeded ? `about ${seedsNeeded}` : 'more'} seeds`;
}

function Finding({ study, table, metric }: { study: Study; table: ResultTable; metric: string }): JSX.Element {
  const palette = usePalette();
  const ranking = table.rankings[metric];
  const means = table.rows.map(({ summaries }) => summaries[metric]?.mean ?? null);
  const most = Math.max(...means.map((mean) => mean ?? 0)) || 1;
  const unit = metricStyle(metric).description.match(/\(.*\)$/)?.[0];
  return (
    <article class="panel finding">
      <h3>
        {titleOf(metric)} <span class="muted">{unit}</span>
      </h3>
      <ul>
        {table.rows.map(({ name }, index) => (
          <li key={name} class={ranking?.verdict === 'winner' && ranking.leader === name ? 'winner' : ''}>
            <span title={name}>{name}</span>
            <span>
              <i
                style={{
                  width: `${(100 * (means[index] ?? 0)) / most}%`,
                  background: styleOf(name, study.series, palette).colour,
                }}
              />
            </span>
            <span>{formatNumber(means[index])}</span>
          </li>
        ))}
      </ul>
      {ranking && <p class={ranking.verdict === 'winner' ? 'supported' : 'muted'}>{verdictOf(ranking)}</p>}
    </article>
  );
}

/** The main measures at one team size, and whether the data names a winner. */
export function Findings({ study, table }: { study: Study; table: ResultTable }): JSX.Element {
  const metrics = (study.hasNamedMetrics ? study.metrics : HEADLINE_METRICS)
    .filter((metric) => table.metrics.includes(metric))
    .slice(0, MAX_FINDINGS);
  return (
    <div class="findings">
      {metrics.map((metric) => (
        <Finding key={metric} study={study} table={table} metric={metric} />
      ))}
    </div>
  );
}
