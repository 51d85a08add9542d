import type { RobotId } from '@teamgraph/core';
import { type Region, regionsAround } from '../city/city.ts';

/** A sighting of people. Two reports may be of one group, and one report of several. */
export interface Report {
  readonly id: string;
  region: Region;
  count: number;
  readonly firstStep: number;
  /** When people were last seen there. */
  seenStep: number;
  /** The groups, if a ground robot has been close enough to tell. */
  identities?: readonly string[];
  /** One look from the air has not seen them since, which was too little to go on. */
  isDoubted?: boolean;
  /** When the region was found clear again. A look from the air may be wrong about that. */
  missingStep?: number;
  /** How often it has gone missing. */
  losses: number;
  /** A later report nearby that may be the same people. */
  perhaps?: string;
  escortedBy?: RobotId;
}

/** How long a report that has gone missing is worth a search. */
const MISSING_STEPS = 40;
const DOUBT_STEPS = 3;
/** How far away a later report may be to explain a missing one, in links. */
const NEARBY_LINKS = 2;

/** The object nodes of the semantic map: at most one report a region, and those under escort. */
export class Reports {
  readonly #byId = new Map<string, Report>();
  readonly #byRegion = new Map<Region, Report>();
  readonly #keepSteps: number;
  #count = 0;

  /** `keepSteps` is how long an unconfirmed report can still be true. */
  constructor(keepSteps: number) {
    this.#keepSteps = keepSteps;
  }

  all(): Report[] {
    return [...this.#byId.values()];
  }

  get(id: string): Report | undefined {
    return this.#byId.get(id);
  }

  at(region: Region): Report | undefined {
    return this.#byRegion.get(region);
  }

  /** Fuses a sighting. Gives the report if it is news: new, or found again. */
  sight(
    region: Region,
    step: number,
    count: number,
    isExact: boolean,
    identities?: readonly string[],
  ): Report | undefined {
    const known = this.at(region);
    const report = known ?? { id: `p${++this.#count}`, region, count, firstStep: step, seenStep: step, losses: 0 };
    const isNews = !known || known.missingStep !== undefined;
    if (isExact || isNews) report.count = count;
    report.seenStep = step;
    report.missingStep = undefined;
    report.isDoubted = false;
    report.perhaps = undefined;
    if (identities && String(identities) !== String(report.identities)) this.#identify(report, identities);
    if (!isNews) return undefined;
    this.#byId.set(report.id, report);
    this.#byRegion.set(region, report);
    for (const other of this.#near(report)) this.#relate(other, report);
    return report;
  }

  /** Fuses a look that found nobody. Gives the report that has just gone missing, if any. */
  clear(region: Region, step: number, isExact: boolean): Report | undefined {
    const report = this.at(region);
    if (!report || report.missingStep !== undefined) return undefined;
    // So soon after a sighting, one clear reading from the air is more likely a miss than a move.
    if (!isExact && !report.isDoubted && step - report.seenStep <= DOUBT_STEPS) {
      report.isDoubted = true;
      return undefined;
    }
    report.missingStep = step;
    report.losses++;
    for (const other of this.#near(report)) this.#relate(report, other);
    return report;
  }

  hold(report: Report, robot: RobotId, count: number): void {
    this.#byRegion.delete(report.region);
    report.escortedBy = robot;
    report.count = count;
  }

  /** Its escort has left the group where it stands. */
  release(report: Report, step: number): void {
    report.escortedBy = undefined;
    report.seenStep = step;
    if (this.at(report.region)) this.drop(report);
    else this.#byRegion.set(report.region, report);
  }

  drop(report: Report): void {
    this.#byId.delete(report.id);
    if (this.at(report.region) === report) this.#byRegion.delete(report.region);
  }

  expire(step: number): void {
    for (const report of this.#byRegion.values()) {
      const isOld = step - report.seenStep > this.#keepSteps;
      if (isOld || step - (report.missingStep ?? step) > MISSING_STEPS) this.drop(report);
    }
  }

  /** Earlier reports of the same groups are now known to be out of date. */
  #identify(report: Report, identities: readonly string[]): void {
    report.identities = identities;
    for (const other of this.#byRegion.values()) {
      if (other !== report && other.identities?.every((name) => identities.includes(name))) this.drop(other);
    }
  }

  #near({ region }: Report): Report[] {
    return regionsAround([region], () => true, NEARBY_LINKS).flatMap(
      (other) => (other !== region && this.at(other)) || [],
    );
  }

  #relate(missing: Report, later: Report): void {
    if (missing.missingStep === undefined || later.missingStep !== undefined) return;
    if (later.firstStep >= missing.seenStep) missing.perhaps ??= later.id;
  }
}
