import type { RobotId } from '@teamgraph/core';
import type { City, Region } from '../city/city.ts';
import type { Paces, Scenario } from '../scenario/scenario.ts';
import { type Report, Reports } from './reports.ts';
import { Routes } from './routes.ts';
import type { Sector } from './sectors.ts';

export const AERIAL = 'aerial';
export const GROUND = 'ground';

/** What the team believes of one region. */
export interface RegionBelief {
  terrain: 'street' | 'block' | 'unknown';
  burning: boolean;
  congested: boolean;
  seenStep: number | null;
  /** The last look from close by, which misses nobody. */
  closeStep: number | null;
  reportStep: number | null;
}

/** Where a robot is. Robots share that with the team all the time. */
export interface RobotPose {
  readonly id: RobotId;
  readonly flies: boolean;
  readonly mayEscort: boolean;
  at: Region;
  escorting?: Report;
  broken: boolean;
}

/** Large maps change in every step, so their travel estimates are renewed less often: every step for this many regions. */
const REGIONS_PER_ESTIMATE_STEP = 250;

/** The team's shared belief. It holds no reference to the truth, and learns only from what robots sense. */
export class SemanticMap {
  readonly city: City;
  readonly paces: Paces;
  readonly safeZones: readonly Region[];
  readonly reports: Reports;
  readonly sectors: readonly Sector[];
  readonly robots = new Map<RobotId, RobotPose>();
  step = 0;
  /** What costs are worked out on. */
  estimates: Routes;
  /** By the region's index. */
  readonly beliefs: readonly RegionBelief[];
  readonly #delays: Float32Array;
  readonly #congestionDelay: number;
  #routes: Routes | undefined;

  constructor({ city, paces, safeZones, settings, blocks }: Scenario, sectors: readonly (readonly Region[])[]) {
    this.city = city;
    this.paces = paces;
    this.safeZones = safeZones;
    this.reports = new Reports(settings.people.deadlineSteps);
    this.sectors = sectors.map((regions, index) => ({ name: `s${index}`, regions, surveys: 0, surveyedStep: null }));
    this.#congestionDelay = settings.congestion.extraSteps;
    this.#delays = new Float32Array(city.regions.length);
    this.beliefs = city.regions.map(() => ({
      terrain: 'unknown',
      burning: false,
      congested: false,
      seenStep: null,
      closeStep: null,
      reportStep: null,
    }));
    const known = settings.map.streetsKnown || city.kind === 'streets' ? city.regions : safeZones;
    for (const region of known) this.learn(region, blocks.has(region), false, false);
    this.estimates = this.routes;
  }

  of(region: Region): RegionBelief {
    return this.beliefs[region.index] as RegionBelief;
  }

  /** Whether, as far as is known, somebody on the ground can enter it. An unseen region is taken to be open. */
  isOpen(region: Region): boolean {
    return this.isOpenAt(region.index);
  }

  isOpenAt(index: number): boolean {
    return this.#delays[index] !== Number.POSITIVE_INFINITY;
  }

  /** What robots steer by. It is another object after every change to what is known of the streets. */
  get routes(): Routes {
    this.#routes ??= new Routes(this.city, this.paces, this.safeZones, this.#delays.slice());
    return this.#routes;
  }

  learn(region: Region, isBlock: boolean, burning: boolean, congested: boolean): void {
    const belief = this.of(region);
    belief.terrain = isBlock ? 'block' : 'street';
    belief.burning = burning;
    belief.congested = congested;
    const delay = isBlock || burning ? Number.POSITIVE_INFINITY : congested ? Math.fround(this.#congestionDelay) : 0;
    if (this.#delays[region.index] === delay) return;
    this.#delays[region.index] = delay;
    this.#routes = undefined;
  }

  endStep(): void {
    this.reports.expire(this.step);
    if (this.step % Math.ceil(this.city.regions.length / REGIONS_PER_ESTIMATE_STEP) === 0) this.estimates = this.routes;
  }
}
