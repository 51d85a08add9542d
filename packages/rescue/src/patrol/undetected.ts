import type { SemanticMap } from '../belief/semantic-map.ts';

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
  /** The last look at each region that has been taken into account. Another team's may be heard of late. */
  readonly #countedSteps: number[];
  #step: number;

  constructor(map: SemanticMap, prior: PatrolPrior) {
    const { regions } = map.city;
    this.#map = map;
    this.#prior = prior;
    this.#step = map.step - 1;
    this.#habitable = new Float64Array(regions.length);
    this.#spare = new Float64Array(regions.length);
    this.#countedSteps = map.beliefs.map(({ seenStep }) => Math.min(seenStep ?? -1, this.#step));
    // A patrol that starts late begins from how long each region has gone unseen.
    this.expected = Float64Array.from(regions, (region) => map.step - (map.of(region).seenStep ?? 0));
  }

  /** Catches up with the map: arrivals, then wandering, then the looks that have been taken. */
  update(): void {
    const map = this.#map;
    if (this.#step === map.step) return;
    for (const region of map.city.regions) {
      const share = map.of(region).terrain === 'unknown' ? STREET_SHARE : 1;
      this.#habitable[region.index] = map.isOpen(region) ? share : 0;
    }
    for (const zone of map.safeZones) this.#habitable[zone.index] = 0;
    for (; this.#step < map.step; this.#step++) this.#arriveAndWander();
    map.beliefs.forEach(({ seenStep, closeStep }, index) => {
      const countedStep = this.#countedSteps[index] as number;
      if (seenStep === null || seenStep <= countedStep) return;
      const missedShare = (closeStep ?? -1) > countedStep ? 0 : this.#prior.missChance;
      this.expected[index] = (this.expected[index] as number) * missedShare;
      this.#countedSteps[index] = seenStep;
    });
  }

  #arriveAndWander(): void {
    const habitable = this.#habitable;
    const now = this.expected;
    const next = this.#spare.fill(0);
    for (const { index, links } of this.#map.city.regions) {
      if (habitable[index] === 0) continue;
      const here = (now[index] as number) + (habitable[index] as number);
      const exits = links.reduce((sum, { to }) => sum + (habitable[to.index] as number), 0);
      let staying = here;
      for (const { to, length } of links) {
        if (habitable[to.index] === 0) continue;
        const leavingShare = Math.min(MAX_LEAVING_SHARE, 1 / (length * this.#prior.stepsPerMove));
        const moving = (here * leavingShare * (habitable[to.index] as number)) / exits;
        next[to.index] = (next[to.index] as number) + moving;
        staying -= moving;
      }
      next[index] = (next[index] as number) + staying;
    }
    [this.expected, this.#spare] = [next, now];
  }
}
