import type { Action, ActionError, JobId } from '@teamgraph/core';
import { escortJobId, searchJobId, surveyJobId } from '../belief/jobs.ts';
import { escortRefusal, isError, modeOf, readOrder, searchArea } from '../belief/orders.ts';
import type { Report } from '../belief/reports.ts';
import { isAirborne, type Mode, type Routes } from '../belief/routes.ts';
import type { Sector } from '../belief/sectors.ts';
import type { RobotPose, SemanticMap } from '../belief/semantic-map.ts';
import { type Link, lowest, type Region } from '../city/city.ts';
import type { Group } from './people.ts';
import type { Sensors, Truth } from './sensors.ts';

/** An action under way. It yields whenever the step's time is used up, and returns its failure, if any. */
type Run = Generator<void, ActionError | undefined>;

export interface PilotContext {
  readonly truth: Truth;
  readonly map: SemanticMap;
  readonly sensors: Sensors;
  /** The sector whose first region this is. */
  readonly sectorAt: ReadonlyMap<Region, Sector>;
  jobDone(job: JobId, robot: RobotPose, evidence: string): void;
}

const ROUNDING = 1e-9;

/** Carries out one robot's actions. It steers by the semantic map, and meets the truth on the way. */
export class Pilot {
  readonly pose: RobotPose;
  readonly #context: PilotContext;
  #run: Run | undefined;
  #group: Group | undefined;
  #isSurveying = false;
  #hasLooked = false;
  /** What is left of this step. */
  #time = 0;
  /** The share of the way to the next region that is covered. It outlasts an abort, so that a replan loses nothing. */
  #covered = 0;
  #heading: Region | undefined;

  constructor(pose: RobotPose, context: PilotContext) {
    this.pose = pose;
    this.#context = context;
  }

  start(action: Action): void {
    this.#run = this.#perform(action);
  }

  abort(): void {
    this.#run = undefined;
  }

  breakDown(): void {
    this.abort();
    this.#letGo();
    this.pose.broken = true;
  }

  /** Takes one step. Gives the outcome if the action ended in it. */
  advance(): { error?: ActionError } | undefined {
    if (this.pose.broken) return undefined;
    this.#time = 1;
    this.#hasLooked = false;
    if (!this.#run) this.#isSurveying = false;
    const result = this.#group?.state === 'lost' ? this.#mourn() : this.#run?.next();
    if (!this.#hasLooked) this.#look();
    if (!result?.done) return undefined;
    this.#run = undefined;
    return result.value ? { error: result.value } : {};
  }

  #mourn(): IteratorResult<void, ActionError> | undefined {
    const report = this.pose.escorting as Report;
    this.#context.map.reports.drop(report);
    this.#group = undefined;
    this.pose.escorting = undefined;
    return this.#run && { done: true, value: { code: 'GROUP_LOST', message: `${report.id} was lost on the way` } };
  }

  *#perform(action: Action): Run {
    const order = readOrder(this.#context.map, action);
    this.#isSurveying = false;
    if (isError(order)) return order;
    if (order.do !== 'escort' || order.report !== this.pose.escorting) this.#letGo();
    const mode = modeOf(this.pose, order);
    this.#isSurveying = mode === 'survey';
    switch (order.do) {
      case 'escort':
        return yield* this.#escort(order.report, mode);
      case 'explore':
        // A patrol flies one such hop in every step, which needs none of a survey's bookkeeping.
        if (order.regions.length === 1 && this.pose.flies) return yield* this.#travel(order.regions, mode);
        return yield* this.#explore(order.regions, mode);
      case 'local_search':
        return yield* this.#search(order.region, order.radius, mode);
      default: {
        const error = yield* this.#travel([order.region], mode);
        if (!error && order.do === 'inspect' && this.#time < 1) yield;
        return error;
      }
    }
  }

  *#escort(report: Report, mode: Mode): Run {
    const { map, truth, sensors, jobDone } = this.#context;
    const { pose } = this;
    const obstacle = (): ActionError | undefined =>
      escortRefusal(pose, report) ??
      (map.reports.get(report.id) ? undefined : { code: 'NOT_FOUND', message: `${report.id} is off the map` });
    if (!this.#group) {
      const error = obstacle() ?? (yield* this.#travel([report.region], mode, obstacle)) ?? obstacle();
      if (error) return error;
      const [group] = truth.people.waitingAt(pose.at);
      this.#look();
      if (!group) return { code: 'NOT_FOUND', message: `nobody is at ${pose.at.id}` };
      this.#group = group;
      pose.escorting = report;
      truth.people.pickUp(group, pose.id);
      map.reports.hold(report, pose.id, group.size);
      sensors.lookForPeople(pose, pose.at, false);
    }
    const error = yield* this.#travel(map.safeZones, 'escort');
    if (error) {
      this.#letGo();
      return error;
    }
    truth.people.rescue(this.#group, pose.id);
    map.reports.drop(report);
    this.#group = undefined;
    pose.escorting = undefined;
    jobDone(escortJobId(report), pose, `${report.count} brought to ${pose.at.id}`);
    return undefined;
  }

  *#explore(regions: readonly Region[], mode: Mode): Run {
    const { map, sectorAt, jobDone } = this.#context;
    const error = yield* this.#cover(regions, mode);
    const sector = sectorAt.get(regions[0] as Region);
    if (sector?.regions.length === regions.length && sector.regions.every((region) => regions.includes(region))) {
      jobDone(surveyJobId(sector), this.pose, `${regions.length} regions surveyed`);
      sector.surveys++;
      sector.surveyedStep = map.step;
    }
    return error;
  }

  *#search(centre: Region, radius: number, mode: Mode): Run {
    const { map, jobDone } = this.#context;
    const startStep = map.step;
    const area = searchArea(map, centre, radius);
    const isFound = (): boolean =>
      area.some((region) => {
        const report = map.reports.at(region);
        return report !== undefined && report.missingStep === undefined && report.seenStep >= startStep;
      });
    const error = yield* this.#cover(area, mode, isFound);
    const sought = map.reports.at(centre);
    if (sought?.missingStep !== undefined) {
      map.reports.drop(sought);
      jobDone(searchJobId(sought), this.pose, isFound() ? 'people found nearby' : 'nobody found');
    }
    return error;
  }

  /** Goes to the nearest region that nobody has seen since this began, until there is none. */
  *#cover(regions: readonly Region[], mode: Mode, isOver?: () => boolean): Run {
    const { map } = this.#context;
    const startStep = map.step;
    const stop = isOver && ((): ActionError | undefined => (isOver() ? { code: 'OVER', message: '' } : undefined));
    const nearest = (among: readonly Region[]): Region | undefined =>
      lowest(among, (region) => map.city.directLength(this.pose.at, region));
    let error: ActionError | undefined;
    let hasArrived = false;
    let left = regions;
    for (let goal = nearest(left); goal && !isOver?.(); goal = nearest(left)) {
      const seemedOpen = map.isOpen(goal);
      error = yield* this.#travel([goal], mode, stop);
      // To find a region closed is to have looked at it.
      hasArrived ||= !error || (seemedOpen && !map.isOpen(goal));
      if (!this.#hasLooked) this.#look();
      left = left.filter((region) => region !== goal && (map.of(region).seenStep ?? -1) < startStep);
    }
    return hasArrived || isOver?.() ? undefined : error;
  }

  *#travel(goals: readonly Region[], mode: Mode, obstacle?: () => ActionError | undefined): Run {
    const { map, truth, sensors } = this.#context;
    const { pose } = this;
    const isOnStreet = !isAirborne(mode);
    let route: Link[] | undefined;
    let basis: Routes | undefined;
    while (!goals.includes(pose.at)) {
      const error = obstacle?.();
      if (error) return error;
      if (!basis || (isOnStreet && basis !== map.routes)) {
        const [before, now] = [basis?.delays, map.routes.delays];
        basis = map.routes;
        if (!route || route.some(({ to }) => now[to.index] !== before?.[to.index]))
          route = basis.route(mode, pose.at, goals);
      }
      const link = route?.at(-1);
      if (!link) {
        return {
          code: 'NO_ROUTE',
          message: `no open street leads from ${pose.at.id} to ${mode === 'escort' ? 'a safe zone' : goals[0]?.id}`,
        };
      }
      if (isOnStreet && !truth.hazards.isOpen(link.to)) {
        sensors.lookAtGround(pose, link.to);
        continue;
      }
      const isSlowed = isOnStreet && truth.hazards.isCongested(link.to);
      const steps = link.length * (map.paces[mode] + (isSlowed ? truth.scenario.settings.congestion.extraSteps : 0));
      if (this.#advanceTowards(link.to, steps)) route?.pop();
      else yield;
    }
    return undefined;
  }

  /** Spends time on the way to a neighbour, and says whether it got there. */
  #advanceTowards(region: Region, steps: number): boolean {
    if (this.#time <= ROUNDING) return false;
    if (this.#heading !== region) this.#covered = 0;
    this.#heading = region;
    const needed = (1 - this.#covered) * steps;
    if (needed > this.#time + ROUNDING) {
      this.#covered += this.#time / steps;
      return false;
    }
    this.#time -= needed;
    this.#heading = undefined;
    this.pose.at = region;
    if (this.#group) this.#group.at = region;
    if (this.pose.escorting) this.pose.escorting.region = region;
    this.#look();
    return true;
  }

  #look(): void {
    this.#hasLooked = true;
    this.#context.sensors.look(this.pose, this.#isSurveying);
  }

  #letGo(): void {
    const { truth, map } = this.#context;
    if (this.#group) truth.people.letGo(this.#group);
    if (this.pose.escorting) map.reports.release(this.pose.escorting, map.step);
    this.#group = undefined;
    this.pose.escorting = undefined;
  }
}
