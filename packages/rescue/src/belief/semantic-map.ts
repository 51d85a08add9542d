import type { RobotId } from '@teamgraph/core';
import type { KeepOut } from '../city/areas.ts';
import type { City, Region } from '../city/city.ts';
import type { Sector } from '../city/sectors.ts';
import type { Paces, Scenario } from '../scenario/scenario.ts';
import { Reports } from './reports.ts';
import { Routes } from './routes.ts';

export const AERIAL = 'aerial';
export const GROUND = 'ground';

/** What the team believes of one region. It is replaced and never changed, so copies of a map can share it. */
export interface RegionBelief {
  readonly terrain: 'street' | 'block' | 'unknown';
  readonly burning: boolean;
  readonly congested: boolean;
  /** When those three were last checked, by a look or by a robot that could not get in. */
  readonly groundStep: number | null;
  readonly seenStep: number | null;
  /** The last look from close by, which misses nobody. */
  readonly closeStep: number | null;
  readonly reportStep: number | null;
}

export interface RobotPose {
  readonly id: RobotId;
  readonly flies: boolean;
  readonly mayEscort: boolean;
  at: Region;
  /** The id of the report that it is escorting. */
  escorting?: string;
  broken: boolean;
  keepOut?: KeepOut;
  /** When all this was so, for a robot that does not steer by this map. Otherwise it is up to date. */
  heardStep?: number;
}

/** Large maps change in every step, so their travel estimates are renewed less often: every step for this many regions. */
const REGIONS_PER_ESTIMATE_STEP = 250;

const UNSEEN: RegionBelief = {
  terrain: 'unknown',
  burning: false,
  congested: false,
  groundStep: null,
  seenStep: null,
  closeStep: null,
  reportStep: null,
};

/** A team's belief. It holds no reference to the truth, and learns only from what robots sense and teams tell. */
export class SemanticMap {
  readonly city: City;
  readonly paces: Paces;
  readonly safeZones: readonly Region[];
  readonly reports: Reports;
  readonly sectors: readonly Sector[];
  readonly robots = new Map<RobotId, RobotPose>();
  /** By the region's index. */
  readonly beliefs: RegionBelief[];
  step = 0;
  /** What costs are worked out on. */
  estimates: Routes;
  readonly #delays: Float32Array;
  readonly #congestionSteps: number;
  #routes: Routes | undefined;

  /** A blank map of a scenario, or a copy of another map that no later change of either touches. */
  constructor(source: Scenario | SemanticMap) {
    this.city = source.city;
    this.paces = source.paces;
    this.safeZones = source.safeZones;
    if (source instanceof SemanticMap) {
      this.step = source.step;
      this.reports = source.reports.copy(this);
      this.sectors = source.sectors.map((sector) => ({ ...sector }));
      for (const [id, pose] of source.robots) this.robots.set(id, { ...pose, heardStep: pose.heardStep ?? this.step });
      this.beliefs = source.beliefs.slice();
      this.estimates = source.estimates;
      this.#delays = source.#delays.slice();
      this.#congestionSteps = source.#congestionSteps;
      this.#routes = source.#routes;
      return;
    }
    const { city, settings, blocks, safeZones, sectors } = source;
    this.reports = new Reports(settings.people.deadlineSteps, this);
    this.sectors = sectors.map((regions, index) => ({ name: `s${index}`, regions, surveys: 0, surveyedStep: null }));
    this.beliefs = city.regions.map(() => UNSEEN);
    this.#delays = new Float32Array(city.regions.length);
    this.#congestionSteps = settings.congestion.extraSteps;
    const known = settings.map.streetsKnown || city.kind === 'streets' ? city.regions : safeZones;
    for (const region of known) this.set(region, { ...UNSEEN, terrain: blocks.has(region) ? 'block' : 'street' });
    this.estimates = this.routes;
  }

  of(region: Region): RegionBelief {
    return this.beliefs[region.index] as RegionBelief;
  }

  set({ index }: Region, belief: RegionBelief): void {
    this.beliefs[index] = belief;
    const isClosed = belief.terrain === 'block' || belief.burning;
    const delay = isClosed ? Number.POSITIVE_INFINITY : belief.congested ? Math.fround(this.#congestionSteps) : 0;
    if (this.#delays[index] === delay) return;
    this.#delays[index] = delay;
    this.#routes = undefined;
  }

  /** Whether, as far as is known, somebody on the ground can enter it. An unseen region is taken to be open. */
  isOpen(region: Region): boolean {
    return this.#delays[region.index] !== Number.POSITIVE_INFINITY;
  }

  /** Whether the robot can enter it, and may. */
  admits(robot: RobotPose, region: Region): boolean {
    return (robot.flies || this.isOpen(region)) && !robot.keepOut?.regions.has(region);
  }

  /** What robots steer by. It is another object after every change to what is known of the streets. */
  get routes(): Routes {
    this.#routes ??= new Routes(this, this.#delays.slice());
    return this.#routes;
  }

  endStep(): void {
    this.reports.expire();
    if (this.step % Math.ceil(this.city.regions.length / REGIONS_PER_ESTIMATE_STEP) === 0) this.estimates = this.routes;
  }
}
