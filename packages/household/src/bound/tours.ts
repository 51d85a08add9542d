import { type Leg, type Lifters, wholeSteps } from './legs.ts';
import { linksCm, NO_WAY, turnCm, WAYS_PER_TRIP, type Way, waysBetween } from './ways.ts';

/** The search first looks only this far above what is known to be needed, which leaves most tours out. */
const LIMIT_GROWTH = 1.3;

/** A leg, with a number for each of its ways. */
interface Stage {
  readonly leg: Leg;
  readonly ways: readonly Way[];
  /** The least lag at which it can begin, what it adds to the lag, and what turns the lag at its end into a step. */
  readonly earliest: readonly number[];
  readonly added: readonly number[];
  readonly toStep: readonly number[];
}

/**
 * Lower bounds for one robot that does a set of legs, written as a bit mask, in the best order.
 *
 * Where in its zones the robot stands is left open. What is kept instead, for each way w of its last leg, is the least
 * lag: the step, less the steps that w · p takes, where p is the robot's place. Travel never lowers a lag, and a change
 * of way changes it by at least an amount that depends on the two legs alone. Each number of a set and its last leg is
 * kept least on its own over the orders that lead there, which can only lower the bound.
 */
class Tours {
  readonly #stepsPerCm: number;
  readonly #stages: Stage[] = [];
  readonly #count: number;
  /** By last leg and next leg. */
  readonly #linksCm: readonly (readonly number[])[][];
  /** By set, last leg and way. */
  readonly #lags: Float64Array;
  /** By set and last leg: the least steps of the mission. */
  readonly #missions: Float64Array;

  constructor(legs: readonly Leg[], { starts, stepsPerCm }: Lifters) {
    this.#stepsPerCm = stepsPerCm;
    this.#count = legs.length;
    this.#missions = new Float64Array(legs.length << legs.length).fill(Infinity);
    this.#lags = new Float64Array(this.#missions.length * WAYS_PER_TRIP).fill(Infinity);
    const ends = new Map<Leg['object'], number>();
    for (const [index, leg] of legs.entries()) {
      const stage = this.#stageOf(leg, Math.max(leg.headSteps, ends.get(leg.object) ?? 0));
      this.#stages.push(stage);
      for (const start of starts) this.#extend(0, index, [0], linksCm(start, [NO_WAY], leg.from, stage.ways), 0);
      // No leg ends sooner than as a robot's first, so the object's next leg cannot begin sooner.
      ends.set(leg.object, (this.#missions[this.#cellOf(1 << index, index)] as number) - leg.tailSteps);
    }
    this.#linksCm = this.#stages.map((last) =>
      this.#stages.map((next) => linksCm(last.leg.to, last.ways, next.leg.from, next.ways)),
    );
  }

  /** The bound of each set, among tours below the limit. A robot that `isAlone` leaves out no leg of an object. */
  bounds(limitSteps: number, isAlone: boolean): Float64Array {
    const stages = this.#stages;
    const routes = stages.map(({ leg }) =>
      stages.reduce((set, other, index) => (other.leg.object === leg.object ? set | (1 << index) : set), 0),
    );
    const bounds = new Float64Array(1 << this.#count).fill(Infinity, 1);
    for (let set = 1; set < bounds.length; set++) {
      for (let last = 0; last < this.#count; last++) {
        const cell = this.#cellOf(set, last);
        const mission = this.#missions[cell] as number;
        if (mission >= limitSteps) continue;
        bounds[set] = Math.min(bounds[set] as number, mission);
        const lags = this.#lags.subarray(cell * WAYS_PER_TRIP, (cell + 1) * WAYS_PER_TRIP);
        for (let next = 0; next < this.#count; next++) {
          const route = routes[next] as number;
          const isTooLate = (set & route) >> next !== 0;
          const isTooSoon = isAlone && (route & ~set & ((1 << next) - 1)) !== 0;
          if (isTooLate || isTooSoon) continue;
          this.#extend(set, next, lags, this.#linksCm[last]?.[next] as number[], mission);
        }
      }
    }
    return bounds;
  }

  #cellOf(set: number, last: number): number {
    return set * this.#count + last;
  }

  #stageOf(leg: Leg, headSteps: number): Stage {
    const ways = waysBetween(leg.from, leg.to);
    return {
      leg,
      ways,
      earliest: ways.map((way) => headSteps + this.#stepsPerCm * turnCm(leg.from, NO_WAY, way)),
      added: ways.map((way) => leg.handSteps + (way === NO_WAY ? leg.travelSteps : 0)),
      toStep: ways.map((way) => this.#stepsPerCm * turnCm(leg.to, way, NO_WAY)),
    };
  }

  /** Lets a tour of `set` go on to the leg `next`. Every way gives a bound, so the largest counts. */
  #extend(set: number, next: number, lags: ArrayLike<number>, links: readonly number[], mission: number): void {
    const { leg, earliest, added, toStep } = this.#stages[next] as Stage;
    const cell = this.#cellOf(set | (1 << next), next);
    let end = 0;
    for (let way = 0; way < WAYS_PER_TRIP; way++) {
      let lag = earliest[way] as number;
      for (let before = 0; before < lags.length; before++) {
        const linked = (lags[before] as number) + this.#stepsPerCm * (links[before * WAYS_PER_TRIP + way] as number);
        if (linked > lag) lag = linked;
      }
      lag += added[way] as number;
      const slot = cell * WAYS_PER_TRIP + way;
      this.#lags[slot] = Math.min(this.#lags[slot] as number, lag);
      end = Math.max(end, lag + (toStep[way] as number));
    }
    this.#missions[cell] = Math.min(this.#missions[cell] as number, Math.max(mission, wholeSteps(end) + leg.tailSteps));
  }
}

/** The least, over all ways to share the legs among the robots, of the worst robot's bound. */
function bestShare(solo: Float64Array, robots: number): number {
  const known = new Float64Array(solo.length * robots).fill(-1);
  const share = (set: number, helpers: number): number => {
    let best = solo[set] as number;
    if (helpers === 0) return best;
    const cell = set * robots + helpers;
    if (known[cell] !== -1) return known[cell] as number;
    // One robot keeps the set's lowest leg, which halves the search and loses nothing.
    const others = set & (set - 1);
    for (let left = others; left > 0; left = (left - 1) & others) {
      const own = solo[set ^ left] as number;
      if (own < best) best = Math.min(best, Math.max(own, share(left, helpers - 1)));
    }
    known[cell] = best;
    return best;
  };
  return share(solo.length - 1, robots - 1);
}

/** Raises a lower bound on the mission by trying every way to share out and order the legs. */
export function tourBound(legs: readonly Leg[], lifters: Lifters, knownSteps: number): number {
  const robots = Math.min(lifters.starts.length, legs.length);
  const tours = new Tours(legs, lifters);
  if (robots === 1) return Math.max(knownSteps, tours.bounds(Infinity, true).at(-1) as number);
  // If no share stays below a limit, that limit is itself a bound.
  for (let bound = knownSteps; ; ) {
    const limitSteps = wholeSteps(bound * LIMIT_GROWTH);
    const best = bestShare(tours.bounds(limitSteps, false), robots);
    if (best < limitSteps) return Math.max(bound, best);
    bound = limitSteps;
  }
}
