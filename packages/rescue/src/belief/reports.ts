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
  /** When anything about it last changed. Of two teams' versions, the later one holds. */
  changedStep: number;
  /** How often it has been picked up or left. That outweighs any look, since a look cannot tell where people went. */
  handovers: number;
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
  /** It is off the map, and remembered only so that late news does not bring it back. */
  isClosed?: boolean;
}

export interface Sighting {
  readonly region: Region;
  readonly count: number;
  readonly isExact: boolean;
  readonly identities?: readonly string[];
}

/** How long a report that has gone missing is worth a search. */
const MISSING_STEPS = 40;
const DOUBT_STEPS = 3;
/** How far away a later report may be to explain a missing one, in links. */
const NEARBY_LINKS = 2;

/** Positive if `a` is the later version of a report. */
function compareVersions(a: Report, b: Report): number {
  return a.handovers - b.handovers || a.changedStep - b.changedStep || Number(!!a.isClosed) - Number(!!b.isClosed);
}

/** The object nodes of the semantic map: at most one report a region, and those under escort. */
export class Reports {
  readonly #byId = new Map<string, Report>();
  readonly #byRegion = new Map<Region, Report>();
  /** In the order in which they were closed. */
  readonly #closed = new Map<string, Report>();
  readonly #keepSteps: number;
  readonly #clock: { readonly step: number };
  #changed: Report[] = [];

  /** `keepSteps` is how long an unconfirmed report can still be true. */
  constructor(keepSteps: number, clock: { readonly step: number }) {
    this.#keepSteps = keepSteps;
    this.#clock = clock;
  }

  copy(clock: { readonly step: number }): Reports {
    const copy = new Reports(this.#keepSteps, clock);
    for (const [id, report] of this.#byId) copy.#byId.set(id, { ...report });
    for (const [region, { id }] of this.#byRegion) copy.#byRegion.set(region, copy.get(id) as Report);
    for (const [id, report] of this.#closed) copy.#closed.set(id, report);
    return copy;
  }

  all(): Report[] {
    return [...this.#byId.values()];
  }

  closed(): Report[] {
    return [...this.#closed.values()];
  }

  get(id: string): Report | undefined {
    return this.#byId.get(id);
  }

  at(region: Region): Report | undefined {
    return this.#byRegion.get(region);
  }

  /** The reports that have changed since the last call. */
  takeChanged(): readonly Report[] {
    const changed = this.#changed;
    if (changed.length > 0) this.#changed = [];
    return changed;
  }

  /** Fuses a sighting. Gives the report if it is news: new, or found again. */
  sight({ region, count, isExact, identities }: Sighting, newId: () => string): Report | undefined {
    const { step } = this.#clock;
    const known = this.at(region);
    const steps = { firstStep: step, seenStep: step, changedStep: step };
    const report = known ?? { id: newId(), region, count, ...steps, handovers: 0, losses: 0 };
    const isNews = !known || known.missingStep !== undefined;
    if (isExact || isNews) report.count = count;
    report.seenStep = step;
    report.missingStep = undefined;
    report.isDoubted = false;
    report.perhaps = undefined;
    this.#touch(report);
    if (identities && String(identities) !== String(report.identities)) this.#identify(report, identities);
    if (!isNews) return undefined;
    this.#byId.set(report.id, report);
    this.#byRegion.set(region, report);
    for (const other of this.#near(report)) this.#relate(other, report);
    return report;
  }

  /** Fuses a look that found nobody. Gives the report that has just gone missing, if any. */
  clear(region: Region, lookStep: number, isExact: boolean): Report | undefined {
    const report = this.at(region);
    if (!report || report.missingStep !== undefined) return undefined;
    // So soon after a sighting, one clear reading from the air is more likely a miss than a move.
    if (!isExact && !report.isDoubted && lookStep - report.seenStep <= DOUBT_STEPS) {
      report.isDoubted = true;
      return undefined;
    }
    report.missingStep = lookStep;
    report.losses++;
    this.#touch(report, lookStep);
    for (const other of this.#near(report)) this.#relate(report, other);
    return report;
  }

  hold(report: Report, robot: RobotId, count: number): void {
    this.#leaveRegion(report);
    report.escortedBy = robot;
    report.count = count;
    report.handovers++;
    this.#touch(report);
  }

  /** Its escort has brought it to another region. */
  move(report: Report, region: Region): void {
    report.region = region;
    this.#touch(report);
  }

  /** Its escort has left the group where it stands. */
  release(report: Report): void {
    report.escortedBy = undefined;
    report.seenStep = this.#clock.step;
    report.handovers++;
    this.#touch(report);
    if (this.at(report.region)) this.drop(report);
    else this.#byRegion.set(report.region, report);
  }

  drop(report: Report): void {
    this.#remove(report);
    report.isClosed = true;
    this.#closed.set(report.id, report);
    this.#touch(report);
  }

  /** Takes in another map's version of a report, and says whether it was news. */
  merge(theirs: Report): boolean {
    const ours = this.get(theirs.id) ?? this.#closed.get(theirs.id);
    if (this.#isExpired(theirs) || (ours && compareVersions(theirs, ours) <= 0)) return false;
    if (ours) this.#remove(ours);
    (theirs.isClosed ? this.#closed : this.#byId).set(theirs.id, theirs);
    if (theirs.isClosed || theirs.escortedBy !== undefined) return true;
    const rival = this.at(theirs.region);
    const kept = rival ? this.#unite(rival, theirs) : theirs;
    this.#byRegion.set(kept.region, kept);
    for (const other of this.#near(kept)) {
      this.#relate(other, kept);
      this.#relate(kept, other);
    }
    return true;
  }

  expire(): void {
    const { step } = this.#clock;
    for (const report of this.#byId.values()) if (this.#isExpired(report)) this.#remove(report);
    for (const { id, changedStep } of this.#closed.values()) {
      if (step - changedStep <= this.#keepSteps) break;
      this.#closed.delete(id);
    }
  }

  #isExpired({ isClosed, escortedBy, changedStep, seenStep, missingStep }: Report): boolean {
    const { step } = this.#clock;
    if (isClosed || escortedBy !== undefined) return step - changedStep > this.#keepSteps;
    return step - seenStep > this.#keepSteps || step - (missingStep ?? step) > MISSING_STEPS;
  }

  /** Two teams have named the people of one region apart. Each keeps the older name, with the later news. */
  #unite(a: Report, b: Report): Report {
    const [kept, other] = (a.firstStep - b.firstStep || (a.id < b.id ? -1 : 1)) < 0 ? [a, b] : [b, a];
    if (other.changedStep > kept.changedStep) {
      const { count, seenStep, missingStep, changedStep, identities = kept.identities } = other;
      Object.assign(kept, { count, seenStep, missingStep, changedStep, identities });
    }
    // It is closed as of its last change, so that news of its being picked up since still counts.
    this.#remove(other);
    this.#closed.set(other.id, { ...other, isClosed: true });
    return kept;
  }

  #touch(report: Report, step = this.#clock.step): void {
    report.changedStep = Math.max(report.changedStep, step);
    this.#changed.push(report);
  }

  #leaveRegion(report: Report): void {
    if (this.at(report.region) === report) this.#byRegion.delete(report.region);
  }

  #remove(report: Report): void {
    this.#byId.delete(report.id);
    this.#closed.delete(report.id);
    this.#leaveRegion(report);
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
