/** `options[row]` lists the columns that suit a row. */
type Options = readonly (readonly number[])[];

const FREE = -1;

/** Gives a row a column, moving other rows on if it must. A column is tried once in a phase. */
function place(row: number, options: Options, rowOfColumn: number[], triedIn: number[], phase: number): boolean {
  const columns = options[row] ?? [];
  const column =
    columns.find((candidate) => rowOfColumn[candidate] === FREE) ??
    columns.find((taken) => {
      if (triedIn[taken] === phase) return false;
      triedIn[taken] = phase;
      return place(rowOfColumn[taken] as number, options, rowOfColumn, triedIn, phase);
    });
  if (column !== undefined) rowOfColumn[column] = row;
  return column !== undefined;
}

/** Whether `size` rows can each have a column of their own. Found by augmenting paths, without listing assignments. */
export function hasMatching(options: Options, columnCount: number, size: number): boolean {
  const rowOfColumn: number[] = new Array(columnCount).fill(FREE);
  const triedIn: number[] = new Array(columnCount).fill(0);
  let unplaced = options.map((_, row) => row);
  for (let phase = 1; options.length - unplaced.length < size; phase++) {
    const left = unplaced.filter((row) => !place(row, options, rowOfColumn, triedIn, phase));
    if (left.length === unplaced.length) return false;
    unplaced = left;
  }
  return true;
}
