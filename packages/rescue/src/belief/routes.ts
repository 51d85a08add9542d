import type { City, Link, Region } from '../city/city.ts';
import { Search, type Travel } from '../city/search.ts';
import type { Paces } from '../scenario/scenario.ts';

export type Mode = keyof Paces;

/** Bounds the memory of cached searches, at nine bytes a region each. */
const MAX_CACHED_REGIONS = 8_000_000;
/** Timing every robot's drive to every job would otherwise search the whole of a large map, for each job. */
const MAX_ROUTED_LENGTH = 20;

export function isAirborne(mode: Mode): boolean {
  return mode === 'survey' || mode === 'fly';
}

/** Routes and travel times over one fixed belief about blocks, fire and congestion. */
export class Routes {
  readonly delays: Float32Array;
  readonly #city: City;
  readonly #paces: Paces;
  readonly #safeZones: readonly Region[];
  readonly #drives = new Map<Region, Search>();
  #homeward: Search | undefined;

  constructor(city: City, paces: Paces, safeZones: readonly Region[], delays: Float32Array) {
    this.#city = city;
    this.#paces = paces;
    this.#safeZones = safeZones;
    this.delays = delays;
  }

  /** Flights and very long drives are timed by their direct length, which for a flight on a grid is exact. */
  steps(mode: Exclude<Mode, 'escort'>, from: Region, to: Region): number {
    const length = this.#city.directLength(from, to);
    if (isAirborne(mode)) return length * this.#paces[mode];
    if (length > MAX_ROUTED_LENGTH) {
      const isOpen = Number.isFinite(this.escortSteps(from) + this.escortSteps(to) + (this.delays[to.index] as number));
      return isOpen ? length * this.#paces[mode] : Number.POSITIVE_INFINITY;
    }
    let search = this.#drives.get(to);
    if (!search) {
      if (this.#drives.size * this.delays.length > MAX_CACHED_REGIONS) this.#drives.clear();
      search = new Search(this.#city, this.#travel(mode), [to]);
      this.#drives.set(to, search);
    }
    return search.stepsFrom(from);
  }

  /** To the nearest safe zone. */
  escortSteps(from: Region): number {
    this.#homeward ??= new Search(this.#city, this.#travel('escort'), this.#safeZones);
    return this.#homeward.stepsFrom(from);
  }

  /** The links to the nearest goal, the last one first; `undefined` if no way is known. */
  route(mode: Mode, from: Region, goals: readonly Region[]): Link[] | undefined {
    const travel = this.#travel(mode);
    const hop = (travel.delays ? from.links : from.airLinks).find(({ to }) => to === goals[0]);
    if (hop && goals.length === 1 && !travel.delays?.[hop.to.index]) return [hop];
    return new Search(this.#city, travel, goals, from).routeFrom(from);
  }

  #travel(mode: Mode): Travel {
    return { pace: this.#paces[mode], delays: isAirborne(mode) ? undefined : this.delays };
  }
}
