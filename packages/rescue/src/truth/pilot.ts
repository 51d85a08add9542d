import type { Action, ActionError, JobId, RobotId } from '@teamgraph/core';
import { escortJobId, searchJobId, surveyJobId } from '../belief/jobs.ts';
import { escortRefusal, isError, isStanding, modeOf, readOrder, searchArea } from '../belief/orders.ts';
import type { Report } from '../belief/reports.ts';
import { isAirborne, type Mode, type Routes } from '../belief/routes.ts';
import type { RobotPose } from '../belief/semantic-map.ts';
import type { Area, KeepOut } from '../city/areas.ts';
import { type Link, lowest, type Region } from '../city/city.ts';
import type { MappingRobot } from '../team-maps.ts';
import type { Group } from './people.ts';
import type { Sensors, Truth } from './sensors.ts';

/** An action under way. It yields whenever the step's time is used up, and returns its failure, if any. */
type Run = Generator<void, ActionError | undefined>;

export interface PilotContext {
  readonly truth: Truth;
  readonly sensors: Sensors;
  /** The index of the sector whose first region this is. */
  readonly sectorAt: ReadonlyMap<Region, number>;
  keepOutOf(areas: readonly Area[]): KeepOut;
  jobDone(job: JobId, robot: RobotId, evidence: string): void;
}

const ROUNDING = 1e-9;

/** Carries out one robot's actions. It steers by the robot's map, which may be another one after any step. */
export class Pilot {
  readonly robot: MappingRobot;
  /** The report that it is on its way to pick up. */
  fetching: Pick<Report, 'id' | 'region'> | undefined;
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

  constructor(robot: MappingRobot, context: PilotContext) {
    this.robot = robot;
    this.#context = context;
  }

  get pose(): RobotPose {
    return this.robot.pose;
  }

  start(action: Action): void {
    this.#run = this.#perform(action);
  }

  abort(): void {
    this.fetching = undefined;
    this.#run = undefined;
  }

  breakDown(): void {
    this.abort();
    this.#letGo();
    this.#updatePose({ broken: true });
  }

  /** Takes one step. Gives the outcome if the action ended in it. */
  advance(): { error?: ActionError } | undefined {
    if (this.pose.broken) return undefined;
    this.#time = 1;
    this.#hasLooked = false;
    if (!this.#run) this.#isSurveying = false;
    const result = this.#group?.state === 'lost' ? this.#loseGroup() : this.#run?.next();
    if (!this.#hasLooked) this.#look();
    if (!result?.done) return undefined;
    this.abort();
    return result.value ? { error: result.value } : {};
  }

  #loseGroup(): IteratorResult<void, ActionError> | undefined {
    const message = `${this.pose.escorting} was lost on the way`;
    this.#endEscort('drop');
    return this.#run && { done: true, value: { code: 'GROUP_LOST', message } };
  }

  *#perform(action: Action): Run {
    const order = readOrder(this.robot.map, action);
    this.#isSurveying = false;
    if (isError(order)) return order;
    if (isStanding(order)) {
      const areas = order.do === 'keep_out' && [...(this.pose.keepOut?.areas ?? []), order.area];
      this.pose.keepOut = areas ? this.#context.keepOutOf(areas) : undefined;
      return yield* this.#leaveKeepOut(this.#group ? 'escort' : modeOf(this.pose, { do: 'go_to' }));
    }
    if (order.do !== 'escort' || order.report.id !== this.pose.escorting) this.#letGo();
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

  *#escort({ id, region }: Report, mode: Mode): Run {
    const { truth, sensors, jobDone } = this.#context;
    const { robot } = this;
    const { pose } = robot;
    const obstacle = (): ActionError | undefined => {
      const report = robot.map.reports.get(id);
      const refusal = report && escortRefusal(pose, report);
      return (
        refusal ?? (report?.region === region ? undefined : { code: 'NOT_FOUND', message: `${id} is off the map` })
      );
    };
    if (!this.#group) {
      this.fetching = { id, region };
      const error = obstacle() ?? (yield* this.#travel([region], mode, obstacle)) ?? obstacle();
      if (error) return error;
      const report = robot.map.reports.get(id) as Report;
      const [group] = truth.people.waitingAt(pose.at);
      this.#look();
      if (!group) return { code: 'NOT_FOUND', message: `nobody is at ${pose.at.id}` };
      this.fetching = undefined;
      this.#group = group;
      this.#updatePose({ escorting: id });
      truth.people.pickUp(group, pose.id);
      robot.map.reports.hold(report, pose.id, group.size);
      sensors.lookForPeople(robot, pose.at, false);
    }
    const group = this.#group;
    const error = yield* this.#travel(robot.map.safeZones, 'escort');
    if (error) {
      this.#letGo();
      return error;
    }
    truth.people.rescue(group, pose.id);
    this.#endEscort('drop');
    jobDone(escortJobId({ id }), pose.id, `${group.size} brought to ${pose.at.id}`);
    return undefined;
  }

  *#explore(regions: readonly Region[], mode: Mode): Run {
    const { sectorAt, jobDone } = this.#context;
    const error = yield* this.#cover(regions, mode);
    const { map, outbox } = this.robot;
    const sector = map.sectors[sectorAt.get(regions[0] as Region) ?? -1];
    if (sector?.regions.length === regions.length && sector.regions.every((region) => regions.includes(region))) {
      jobDone(surveyJobId(sector), this.pose.id, `${regions.length} regions surveyed`);
      sector.surveys++;
      sector.surveyedStep = map.step;
      outbox?.sectors.push(sector);
    }
    return error;
  }

  *#search(centre: Region, radius: number, mode: Mode): Run {
    const { robot } = this;
    const startStep = robot.map.step;
    const area = searchArea(robot.map, centre, radius);
    const isFound = (): boolean =>
      area.some((region) => {
        const report = robot.map.reports.at(region);
        return report !== undefined && report.missingStep === undefined && report.seenStep >= startStep;
      });
    const error = yield* this.#cover(area, mode, isFound);
    const sought = robot.map.reports.at(centre);
    if (sought?.missingStep !== undefined) {
      robot.map.reports.drop(sought);
      this.#context.jobDone(searchJobId(sought), this.pose.id, isFound() ? 'people found nearby' : 'nobody found');
    }
    return error;
  }

  /** Goes to the nearest region that nobody has seen since this began, until there is none. */
  *#cover(regions: readonly Region[], mode: Mode, isOver?: () => boolean): Run {
    const { robot } = this;
    const startStep = robot.map.step;
    const stop = isOver && ((): ActionError | undefined => (isOver() ? { code: 'OVER', message: '' } : undefined));
    const nearest = (among: readonly Region[]): Region | undefined =>
      lowest(among, (region) => robot.map.city.directLength(this.pose.at, region));
    let error: ActionError | undefined;
    let hasArrived = false;
    let left = regions;
    for (let goal = nearest(left); goal && !isOver?.(); goal = nearest(left)) {
      const seemedOpen = robot.map.isOpen(goal);
      error = yield* this.#travel([goal], mode, stop);
      // To find a region closed is to have looked at it.
      hasArrived ||= !error || (seemedOpen && !robot.map.isOpen(goal));
      if (!this.#hasLooked) this.#look();
      left = left.filter((region) => region !== goal && (robot.map.of(region).seenStep ?? -1) < startStep);
    }
    return hasArrived || isOver?.() ? undefined : error;
  }

  /** Takes the quickest way out, if the robot stands where it may not be. */
  *#leaveKeepOut(mode: Mode): Run {
    const inside = this.pose.keepOut?.regions;
    if (!inside?.has(this.pose.at)) return undefined;
    const exits = [...inside].flatMap(({ links }) => links.map(({ to }) => to)).filter((region) => !inside.has(region));
    return yield* this.#follow(exits, mode, undefined);
  }

  *#travel(goals: readonly Region[], mode: Mode, obstacle?: () => ActionError | undefined): Run {
    const { keepOut } = this.pose;
    return (keepOut && (yield* this.#leaveKeepOut(mode))) ?? (yield* this.#follow(goals, mode, keepOut, obstacle));
  }

  *#follow(
    goals: readonly Region[],
    mode: Mode,
    keepOut: KeepOut | undefined,
    obstacle?: () => ActionError | undefined,
  ): Run {
    const { truth, sensors } = this.#context;
    const { robot, pose } = this;
    const isOnStreet = !isAirborne(mode);
    let route: Link[] | undefined;
    let basis: Routes | undefined;
    while (!goals.includes(pose.at)) {
      const error = obstacle?.();
      if (error) return error;
      if (!basis || isOnStreet) {
        const [before, now] = [basis, robot.map.routes.avoiding(keepOut)];
        const isChanged = ({ to }: Link): boolean => now.delayAt(mode, to) !== before?.delayAt(mode, to);
        if (!route || (now !== before && route.some(isChanged))) route = now.route(mode, pose.at, goals);
        basis = now;
      }
      const link = route?.at(-1);
      if (!link) {
        return {
          code: 'NO_ROUTE',
          message: `no ${keepOut ? 'permitted way' : 'open street'} leads from ${pose.at.id} to ${goals === robot.map.safeZones ? 'a safe zone' : goals[0]?.id}`,
        };
      }
      if (isOnStreet && !truth.hazards.isOpen(link.to)) {
        sensors.lookAtGround(robot, link.to);
        continue;
      }
      const isSlowed = isOnStreet && truth.hazards.isCongested(link.to);
      const steps =
        link.length * (robot.map.paces[mode] + (isSlowed ? truth.scenario.settings.congestion.extraSteps : 0));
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
    this.#updatePose({ at: region });
    if (this.#group) this.#group.at = region;
    const report = this.#escorted();
    if (report) this.robot.map.reports.move(report, region);
    this.#look();
    return true;
  }

  #updatePose(change: Partial<RobotPose>): void {
    this.robot.outbox?.robots.push(this.pose);
    Object.assign(this.pose, change);
  }

  #look(): void {
    this.#hasLooked = true;
    this.#context.sensors.look(this.robot, this.#isSurveying);
  }

  /** The report of its group, unless another robot that went by the same report has taken that over. */
  #escorted(): Report | undefined {
    const report = this.robot.map.reports.get(this.pose.escorting ?? '');
    return report?.escortedBy === this.pose.id ? report : undefined;
  }

  #letGo(): void {
    if (!this.#group) return;
    this.#context.truth.people.letGo(this.#group);
    this.#endEscort('release');
  }

  #endEscort(fateOfReport: 'drop' | 'release'): void {
    const report = this.#escorted();
    if (report) this.robot.map.reports[fateOfReport](report);
    this.#group = undefined;
    this.#updatePose({ escorting: undefined });
  }
}
