import type { KeepOut } from '../city/areas.ts';
import type { City, Link, Region } from '../city/city.ts';
import { Search, type Travel } from '../city/search.ts';
import type { Paces } from '../scenario/scenario.ts';

export type Mode = keyof Paces;

interface Geography {
  readonly city: City;
  readonly paces: Paces;
  readonly safeZones: readonly Region[];
}

/** Bounds the memory of cached searches, at nine bytes a region each. */
const MAX_CACHED_REGIONS = 8_000_000;
/** Timing every robot's drive to every job would otherwise search the whole of a large map, for each job. */
const MAX_ROUTED_LENGTH = 20;

export function isAirborne(mode: Mode): boolean {
  return mode === 'survey' || mode === 'fly';
}

/** Routes and travel times over one fixed belief about blocks, fire and congestion. */
export class Routes {
  readonly #geography: Geography;
  readonly #streetDelays: Float32Array;
  readonly #airDelays: Float32Array | undefined;
  readonly #searches = {
    survey: new Map<Region, Search>(),
    fly: new Map<Region, Search>(),
    drive: new Map<Region, Search>(),
  };
  readonly #restricted = new Map<KeepOut, Routes>();
  #homeward: Search | undefined;

  constructor({ city, paces, safeZones }: Geography, streetDelays: Float32Array, airDelays?: Float32Array) {
    this.#geography = { city, paces, safeZones };
    this.#streetDelays = streetDelays;
    this.#airDelays = airDelays;
  }

  /** The routes that never enter the keep-out. */
  avoiding(keepOut: KeepOut | undefined): Routes {
    if (!keepOut) return this;
    const close = (delays: Float32Array): Float32Array => {
      for (const { index } of keepOut.regions) delays[index] = Number.POSITIVE_INFINITY;
      return delays;
    };
    const delays = this.#streetDelays;
    const routes =
      this.#restricted.get(keepOut) ??
      new Routes(this.#geography, close(delays.slice()), close(new Float32Array(delays.length)));
    this.#restricted.set(keepOut, routes);
    return routes;
  }

  /** What the region adds to the pace of entering it; infinite where it is closed. */
  delayAt(mode: Mode, { index }: Region): number {
    return (isAirborne(mode) ? this.#airDelays : this.#streetDelays)?.[index] ?? 0;
  }

  /** Free flights and very long trips are timed by their direct length, which for a flight on a grid is exact. */
  steps(mode: Exclude<Mode, 'escort'>, from: Region, to: Region): number {
    const { city, paces } = this.#geography;
    const length = city.directLength(from, to);
    if (isAirborne(mode) && !this.#airDelays) return length * paces[mode];
    if (length > MAX_ROUTED_LENGTH) {
      const homeSteps = isAirborne(mode) ? 0 : this.escortSteps(from) + this.escortSteps(to);
      return Number.isFinite(homeSteps + this.delayAt(mode, to)) ? length * paces[mode] : Number.POSITIVE_INFINITY;
    }
    const searches = this.#searches[mode];
    let search = searches.get(to);
    if (!search) {
      if (searches.size * city.regions.length > MAX_CACHED_REGIONS) searches.clear();
      search = new Search(city, this.#travel(mode), [to]);
      searches.set(to, search);
    }
    return search.stepsFrom(from);
  }

  /** To the nearest safe zone. */
  escortSteps(from: Region): number {
    this.#homeward ??= new Search(this.#geography.city, this.#travel('escort'), this.#geography.safeZones);
    return this.#homeward.stepsFrom(from);
  }

  /** The links to the nearest goal, the last one first; `undefined` if no way is known. */
  route(mode: Mode, from: Region, goals: readonly Region[]): Link[] | undefined {
    const travel = this.#travel(mode);
    const hop = from[travel.links].find(({ to }) => to === goals[0]);
    if (hop && goals.length === 1 && this.delayAt(mode, hop.to) === 0) return [hop];
    return new Search(this.#geography.city, travel, goals, from).routeFrom(from);
  }

  #travel(mode: Mode): Travel {
    const pace = this.#geography.paces[mode];
    if (isAirborne(mode)) return { pace, links: 'airLinks', delays: this.#airDelays };
    return { pace, links: 'links', delays: this.#streetDelays };
  }
}
