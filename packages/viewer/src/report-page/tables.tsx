import {
  type Contest,
  gridColumn,
  type ResultTable,
  type TextCell,
  tableNotes,
  tableText,
} from '@teamgraph/statistics';
import type { JSX } from 'preact';
import { conditionText } from '../results/chart.ts';
import type { Evidence } from '../results/points.ts';
import { EvidenceButton } from './evidence.tsx';

/** The episodes of one row. In a ranking, a grid's column has those of that grid. */
export function evidenceIn({ contestants, compare, options }: Contest, row: string, metric?: string): Evidence {
  const samples = contestants.find(({ name }) => name === row)?.samples ?? [];
  const ofGrid = samples.filter(({ grid }) => options.rankBy && grid !== undefined && gridColumn(grid) === metric);
  const title = conditionText(compare, row);
  return ofGrid.length > 0 ? { title, metric: options.rankBy, samples: ofGrid } : { title, metric, samples };
}

function Cell({ cell: { text, detail, isWinner, of }, contest }: { cell: TextCell; contest: Contest }): JSX.Element {
  const content = (
    <>
      {text}
      {isWinner && '*'}
      {detail && <small>{detail}</small>}
    </>
  );
  return (
    <td class={isWinner ? 'winner' : ''}>
      {of ? <EvidenceButton of={evidenceIn(contest, of.row, of.metric)}>{content}</EvidenceButton> : content}
    </td>
  );
}

export interface ContestTable {
  readonly contest: Contest;
  readonly table: ResultTable;
}

function Table({ contest, table }: ContestTable): JSX.Element {
  const { title, head, sections } = tableText(table);
  return (
    <div class="panel numbers">
      <h3>{title}</h3>
      <table>
        <thead>
          <tr>
            {head.map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        {sections.map((rows) => (
          <tbody>
            {rows.map((cells) => (
              <tr>
                {cells.map((cell) => (
                  <Cell cell={cell} contest={contest} />
                ))}
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </div>
  );
}

/** The same tables as `bench` prints. */
export function Tables({ tables }: { tables: readonly ContestTable[] }): JSX.Element {
  return (
    <>
      {tables.map((one) => (
        <Table key={one.table.title} {...one} />
      ))}
      <ul class="notes muted">
        {tableNotes(tables.map(({ table }) => table)).map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </>
  );
}
