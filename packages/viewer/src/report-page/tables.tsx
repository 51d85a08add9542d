import { type ResultTable, tableNotes, tableText } from '@teamgraph/statistics';
import type { JSX } from 'preact';

function Table({ table }: { table: ResultTable }): JSX.Element {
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
                {cells.map(({ text, detail, isWinner }) => (
                  <td class={isWinner ? 'winner' : ''}>
                    {text}
                    {isWinner && '*'}
                    {detail && <small>{detail}</small>}
                  </td>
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
export function Tables({ tables }: { tables: readonly ResultTable[] }): JSX.Element {
  return (
    <>
      {tables.map((table) => (
        <Table key={table.title} table={table} />
      ))}
      <ul class="notes muted">
        {tableNotes(tables).map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </>
  );
}
