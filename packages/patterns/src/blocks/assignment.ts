import { munkres } from 'munkres';

/**
 * Pairs rows with columns, each at most once. Serves as many pairs as can be served, and among
 * those choices has the lowest total. A cost that is not finite means "cannot be paired".
 * The pairs come in row order.
 */
export function assignByCost(costs: readonly (readonly number[])[]): [row: number, column: number][] {
  const rows: number[] = [];
  const usableColumns = new Uint8Array(costs.reduce((width, { length }) => Math.max(width, length), 0));
  let lowest = Number.POSITIVE_INFINITY;
  let highest = Number.NEGATIVE_INFINITY;
  costs.forEach((rowCosts, row) => {
    rowCosts.forEach((cost, column) => {
      if (!Number.isFinite(cost)) return;
      if (rows.at(-1) !== row) rows.push(row);
      usableColumns[column] = 1;
      lowest = Math.min(lowest, cost);
      highest = Math.max(highest, cost);
    });
  });
  if (rows.length === 0) return [];
  const columns = [...usableColumns.keys()].filter((column) => usableColumns[column]);

  // One forbidden pair outweighs any saving on the others, so serving more pairs always wins.
  const forbidden = (highest - lowest + 1) * (Math.min(rows.length, columns.length) + 1);
  const matrix = rows.map((row) =>
    columns.map((column) => {
      const cost = costs[row]?.[column] ?? Number.NaN;
      return Number.isFinite(cost) ? cost - lowest : forbidden;
    }),
  );
  return munkres(matrix)
    .filter(([row, column]) => matrix[row]?.[column] !== forbidden)
    .map(([row, column]): [number, number] => [rows[row] as number, columns[column] as number])
    .sort(([a], [b]) => a - b);
}

/** `assignByCost` on the things themselves. A cost left undefined also means "cannot be paired". */
export function pairByCost<Row, Column>(
  rows: readonly Row[],
  columns: readonly Column[],
  costOf: (row: Row, column: Column) => number | undefined,
): [Row, Column][] {
  const costs = rows.map((row) => columns.map((column) => costOf(row, column) ?? Number.POSITIVE_INFINITY));
  return assignByCost(costs).map(([row, column]) => [rows[row] as Row, columns[column] as Column]);
}
