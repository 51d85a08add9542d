import FlatQueue from 'flatqueue';
import { type City, type Link, lowest, type Region } from './city.ts';

/** How a robot gets about. */
export interface Travel {
  /** Steps per unit of length. */
  readonly pace: number;
  readonly links: 'links' | 'airLinks';
  /** What each region adds to the pace of entering it; infinite where it is closed. */
  readonly delays?: Float32Array;
}

function stepsAlong(link: Link, { pace, delays }: Travel): number {
  return link.length * (pace + (delays?.[link.to.index] ?? 0));
}

/** Shortest times to the nearest of some goals, worked out only as far as they are asked for. */
export class Search {
  readonly #travel: Travel;
  readonly #steps: Float64Array;
  readonly #settled: Uint8Array;
  readonly #frontier = new FlatQueue<number>();
  readonly #city: City;
  readonly #origin: Region | undefined;

  /** With an `origin`, the search heads for it (A*), which is quicker when no other region will be asked about. */
  constructor(city: City, travel: Travel, goals: readonly Region[], origin?: Region) {
    this.#city = city;
    this.#travel = travel;
    this.#origin = origin;
    this.#steps = new Float64Array(city.regions.length).fill(Number.POSITIVE_INFINITY);
    this.#settled = new Uint8Array(city.regions.length);
    for (const goal of goals) this.#reach(goal, 0);
  }

  stepsFrom(region: Region): number {
    const { pace, delays } = this.#travel;
    const steps = this.#steps;
    const settled = this.#settled;
    while (!settled[region.index]) {
      const index = this.#frontier.pop();
      if (index === undefined) return Number.POSITIVE_INFINITY;
      if (settled[index]) continue;
      settled[index] = 1;
      const entryPace = pace + (delays?.[index] ?? 0);
      if (entryPace === Number.POSITIVE_INFINITY) continue;
      for (const { to, length } of this.#linksOf(this.#city.regions[index] as Region)) {
        const total = (steps[index] as number) + length * entryPace;
        if (total < (steps[to.index] as number)) this.#reach(to, total);
      }
    }
    return steps[region.index] as number;
  }

  /** The links to follow, the last one first; `undefined` if there is no way. */
  routeFrom(origin: Region): Link[] | undefined {
    if (!Number.isFinite(this.stepsFrom(origin))) return undefined;
    const route: Link[] = [];
    for (let at = origin; this.#steps[at.index] !== 0; ) {
      const link = lowest(
        this.#linksOf(at),
        (way) => stepsAlong(way, this.#travel) + (this.#steps[way.to.index] as number),
      ) as Link;
      route.push(link);
      at = link.to;
    }
    return route.reverse();
  }

  #linksOf(region: Region): readonly Link[] {
    return region[this.#travel.links];
  }

  #reach(region: Region, steps: number): void {
    this.#steps[region.index] = steps;
    // The slight excess breaks a grid's many ties in favour of the region nearest to the origin.
    const remaining = this.#origin ? this.#city.directLength(region, this.#origin) * this.#travel.pace * 1.000001 : 0;
    this.#frontier.push(region.index, steps + remaining);
  }
}
