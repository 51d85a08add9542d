import type { RegionBelief, SemanticMap } from '../belief/semantic-map.ts';
import { packed } from '../city/packed.ts';

/** What the patrol assumes. It is stated beforehand, and never read from the scenario. */
export interface PatrolPrior {
  readonly stepsPerMove: number;
  readonly missChance: number;
}

/** The chance that a region nobody has seen is a street. */
const STREET_SHARE = 0.6;
/** On very short streets, at most this share of a region's people leaves it in one step. */
const MAX_LEAVING_SHARE = 0.5;

/**
 * The expected number of undetected groups in each region, in units of one street region's arrivals in one step. The
 * arrival rate scales all regions alike, so no choice depends on it.
 */
export class Undetected {
  expected: Float64Array;
  #spare: Float64Array;
  readonly #map: SemanticMap;
  readonly #prior: PatrolPrior;
  /** The chance that people can be in each region. */
  readonly #habitable: Float64Array;
  #step: number;

  constructor(map: SemanticMap, prior: PatrolPrior) {
    const { regions } = map.city;
    this.#map = map;
    this.#prior = prior;
    this.#step = map.step - 1;
    this.#habitable = new Float64Array(regions.length);
    this.#spare = new Float64Array(regions.length);
    // A patrol that starts late begins from how long each region has gone unseen.
    this.expected = Float64Array.from(regions, (region) => map.step - (map.of(region).seenStep ?? 0));
  }

  /** Catches up with the map: arrivals, then wandering, then the looks that have been taken. */
  update(): void {
    const map = this.#map;
    const sinceStep = this.#step;
    if (sinceStep === map.step) return;
    const { beliefs } = map;
    for (let index = 0; index < beliefs.length; index++) {
      const share = beliefs[index]?.terrain === 'unknown' ? STREET_SHARE : 1;
      this.#habitable[index] = map.isOpenAt(index) ? share : 0;
    }
    for (const zone of map.safeZones) this.#habitable[zone.index] = 0;
    for (; this.#step < map.step; this.#step++) this.#arriveAndWander();
    const { expected } = this;
    for (let index = 0; index < beliefs.length; index++) {
      const { seenStep, closeStep } = beliefs[index] as RegionBelief;
      if ((closeStep ?? -1) > sinceStep) expected[index] = 0;
      else if ((seenStep ?? -1) > sinceStep) expected[index] = (expected[index] as number) * this.#prior.missChance;
    }
  }

  #arriveAndWander(): void {
    const habitable = this.#habitable;
    const now = this.expected;
    const next = this.#spare.fill(0);
    const { starts, regions, lengths } = packed(this.#map.city).links;
    const { stepsPerMove } = this.#prior;
    for (let index = 0; index < habitable.length; index++) {
      if (habitable[index] === 0) continue;
      const firstLink = starts[index] as number;
      const endLink = starts[index + 1] as number;
      const here = (now[index] as number) + (habitable[index] as number);
      let exits = 0;
      for (let link = firstLink; link < endLink; link++) exits += habitable[regions[link] as number] as number;
      let staying = here;
      for (let link = firstLink; link < endLink; link++) {
        const to = regions[link] as number;
        if (habitable[to] === 0) continue;
        const leavingShare = Math.min(MAX_LEAVING_SHARE, 1 / ((lengths[link] as number) * stepsPerMove));
        const moving = (here * leavingShare * (habitable[to] as number)) / exits;
        next[to] = (next[to] as number) + moving;
        staying -= moving;
      }
      next[index] = (next[index] as number) + staying;
    }
    [this.expected, this.#spare] = [next, now];
  }
}
