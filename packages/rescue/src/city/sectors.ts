import type { City, Region } from './city.ts';

/** About how many regions one survey job covers. */
const REGIONS_PER_SECTOR = 12;

/** Splits the city into compact sectors of about equal size: strips from west to east, each cut from north to south. */
export function divideIntoSectors({ regions }: City): Region[][] {
  const parts = Math.ceil(Math.sqrt(regions.length / REGIONS_PER_SECTOR));
  const split = (sorted: readonly Region[]): Region[][] =>
    Array.from({ length: parts }, (_, part) =>
      sorted.slice(Math.round((part * sorted.length) / parts), Math.round(((part + 1) * sorted.length) / parts)),
    );
  return split(regions.toSorted((a, b) => a.x - b.x)).flatMap((strip) => split(strip.sort((a, b) => b.y - a.y)));
}

/** A part of the city that comes due for a survey again and again. */
export interface Sector {
  readonly name: string;
  readonly regions: readonly Region[];
  /** How many surveys it has had. */
  surveys: number;
  surveyedStep: number | null;
}
