/**
 * Whether `size` rows can each be given a column of their own, where `options[row]` lists the columns that suit it.
 * Augmenting paths are sought in phases, free columns first (Pothen and Fan), so no assignment is ever listed.
 */
export function hasMatching(options: readonly (readonly number[])[], columnCount: number, size: number): boolean {
  const rowOfColumn: number[] = new Array(columnCount).fill(-1);
  const lastVisit: number[] = new Array(columnCount).fill(0);
  let phase = 0;

  function place(row: number): boolean {
    const columns = options[row] ?? [];
    const column = columns.find(isFree) ?? columns.find(canBeFreed);
    if (column !== undefined) rowOfColumn[column] = row;
    return column !== undefined;
  }

  function isFree(column: number): boolean {
    return rowOfColumn[column] === -1;
  }

  function canBeFreed(column: number): boolean {
    if (lastVisit[column] === phase) return false;
    lastVisit[column] = phase;
    return place(rowOfColumn[column] as number);
  }

  let unplaced = options.map((_, row) => row);
  while (options.length - unplaced.length < size) {
    phase++;
    const left = unplaced.filter((row) => !place(row));
    if (left.length === unplaced.length) return false;
    unplaced = left;
  }
  return true;
}
