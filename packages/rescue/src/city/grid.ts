import { InputError, type Place } from '@teamgraph/core';
import { createCity, createRegion, type Layout, type Link, MAX_REGIONS, type Region, regionsAround } from './city.ts';

const STREET = '.';
const BLOCK = '#';

/** The rows of a drawing, without its blank lines and spacing. `place` is where the drawing's block opens. */
function rowsOf(drawing: string, place: Place): string[] {
  // Without the bar, YAML joins the rows into one line.
  if (!drawing.trim().includes('\n') && /[.#]{2}\s+[.#]/.test(drawing)) {
    throw new InputError('map.grid: its rows have run together; write `grid: |` and the rows beneath it', place);
  }
  const rows: string[] = [];
  drawing.split('\n').forEach((text, offset) => {
    const row = text.replace(/\s/g, '');
    if (!row) return;
    const refuse = (cause: string): InputError =>
      new InputError(`map.grid: ${cause}`, { file: place.file, line: place.line && place.line + offset + 1 });
    const stray = /[^.#]/u.exec(row);
    if (stray) {
      throw refuse(
        `"${stray[0]}" at r${rows.length}_c${stray.index}; use "${STREET}" for a street and "${BLOCK}" for a block`,
      );
    }
    const width = rows[0]?.length ?? row.length;
    if (row.length !== width) throw refuse(`row ${rows.length} has ${row.length} regions, but row 0 has ${width}`);
    rows.push(row);
  });
  return rows;
}

export function buildGrid(drawing: string, regionMetres: number, surveyRegions: number, place: Place): Layout {
  const rows = rowsOf(drawing, place);
  const width = rows[0]?.length ?? 0;
  const count = rows.length * width;
  if (count < 2 || count > MAX_REGIONS) {
    throw new InputError(`map.grid: it has ${count} regions; expected 2 to ${MAX_REGIONS}`, place);
  }
  const blocks = new Set<Region>();
  const cells = rows.map((text, row) =>
    [...text].map((mark, column) => {
      const [x, y] = [(column + 0.5) * regionMetres, (rows.length - row - 0.5) * regionMetres];
      const region = createRegion(row * width + column, `r${row}_c${column}`, x, y);
      if (mark === BLOCK) blocks.add(region);
      return region;
    }),
  );
  const regions = cells.flat();
  // Shared links in arrays of the exact size keep a large grid in the processor's cache.
  const linkTo = regions.map((to) => ({ to, length: 1 }));
  cells.forEach((rowCells, row) => {
    rowCells.forEach((region, column) => {
      const sides = [cells[row - 1]?.[column], rowCells[column - 1], rowCells[column + 1], cells[row + 1]?.[column]];
      region.links = sides.filter((side) => side !== undefined).map(({ index }) => linkTo[index] as Link);
      region.airLinks = region.links;
      region.closeView = [region];
    });
  });
  for (const region of regions) region.surveyView = regionsAround([region], () => true, surveyRegions).slice();
  return { city: createCity('grid', regions, regionMetres), blocks };
}
