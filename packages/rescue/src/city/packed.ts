import type { City, Link, Region } from './city.ts';

/** A list of regions for each region, end to end: that of region `r` runs from `starts[r]` up to `starts[r + 1]`. */
export interface PackedRegions {
  readonly starts: Int32Array;
  readonly regions: Int32Array;
}

export interface PackedLinks extends PackedRegions {
  readonly lengths: Float64Array;
}

/** A city's links and views by index. On a large map these stay in the processor's cache, and its objects do not. */
export interface PackedCity {
  readonly links: PackedLinks;
  readonly airLinks: PackedLinks;
  readonly surveyView: PackedRegions;
  readonly closeView: PackedRegions;
}

const packedCities = new WeakMap<City, PackedCity>();

function packRegions(lists: readonly (readonly Region[])[]): PackedRegions {
  const starts = new Int32Array(lists.length + 1);
  lists.forEach(({ length }, index) => {
    starts[index + 1] = (starts[index] as number) + length;
  });
  return { starts, regions: Int32Array.from(lists.flat(), ({ index }) => index) };
}

function packLinks(lists: readonly (readonly Link[])[]): PackedLinks {
  const { starts, regions } = packRegions(lists.map((links) => links.map(({ to }) => to)));
  return { starts, regions, lengths: Float64Array.from(lists.flat(), ({ length }) => length) };
}

export function packed(city: City): PackedCity {
  const { regions } = city;
  const known = packedCities.get(city) ?? {
    links: packLinks(regions.map(({ links }) => links)),
    airLinks: packLinks(regions.map(({ airLinks }) => airLinks)),
    surveyView: packRegions(regions.map(({ surveyView }) => surveyView)),
    closeView: packRegions(regions.map(({ closeView }) => closeView)),
  };
  packedCities.set(city, known);
  return known;
}
