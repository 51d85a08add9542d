import type { ActionError, Crew, Draft, Job, Plan, RobotId, ScheduledAction } from '@teamgraph/core';
import { formatAction, WAIT, WAIT_UNTIL } from '@teamgraph/core';
import { lowest, type Region } from '../city/city.ts';
import type { JobBoard } from './jobs.ts';
import { escortRefusal, isError, isStanding, modeOf, type Order, readOrder, toAction } from './orders.ts';
import type { Report } from './reports.ts';
import type { RobotPose, SemanticMap } from './semantic-map.ts';

/** Where a robot will be, and when, after the jobs laid so far. */
interface Projection {
  readonly at: Region;
  readonly step: number;
  readonly escorting?: string;
}

/** A sector that was surveyed this long ago costs half as much as a fresh one, so that far corners get their turn. */
const HALF_COST_AGE_STEPS = 20;

/** Steps for one order from a place; infinite if no way is known. */
function stepsFor(map: SemanticMap, robot: RobotPose, from: Region, order: Order): number {
  const mode = modeOf(robot, order);
  const { paces, city } = map;
  // A robot that stands in its keep-out area is on its way out, and is timed as if it were free.
  const estimates = map.estimates.avoiding(robot.keepOut?.regions.has(from) ? undefined : robot.keepOut);
  switch (order.do) {
    case 'escort': {
      const { region } = order.report;
      return estimates.steps(mode, from, region) + estimates.escortSteps(region);
    }
    case 'explore': {
      const regions = order.regions.filter((region) => map.admits(robot, region));
      const first = lowest(regions, (region) => city.directLength(from, region));
      if (!first) return Number.POSITIVE_INFINITY;
      const seenAtOnce = Math.sqrt((robot.flies ? first.surveyView : first.closeView).length);
      const spacing = first.links[0]?.length ?? 1;
      return estimates.steps(mode, from, first) + ((regions.length - 1) / seenAtOnce) * spacing * paces[mode];
    }
    case 'local_search':
      return estimates.steps(mode, from, order.region) + 2 * order.radius * paces[mode];
    default:
      return estimates.steps(mode, from, order.region) + (order.do === 'inspect' ? 1 : 0);
  }
}

function endOf(map: SemanticMap, robot: RobotPose, from: Region, order: Order): Region {
  const { city, safeZones } = map;
  if (order.do === 'escort') return lowest(safeZones, (zone) => city.directLength(order.report.region, zone)) ?? from;
  if (order.do !== 'explore') return order.region;
  const regions = order.regions.filter((region) => map.admits(robot, region));
  return lowest(regions, (region) => -city.directLength(from, region)) ?? from;
}

export function createDraft(map: SemanticMap, board: JobBoard, ownRobots: ReadonlySet<RobotId>): Draft {
  const projections = new Map<RobotPose, Projection>();
  const projectionOf = (robot: RobotPose): Projection =>
    projections.get(robot) ?? { at: robot.at, step: 0, escorting: robot.escorting };

  return {
    cost(job: Job, crew: Crew): number {
      const robot = map.robots.get(crew[0] ?? '');
      const work = board.workOf(job);
      if (!robot || robot.broken || !work) return Number.POSITIVE_INFINITY;
      const { order, sector } = work;
      const { at, step, escorting } = projectionOf(robot);
      const report = order.do === 'escort' ? order.report : undefined;
      if ((escorting && escorting !== report?.id) || (report && escortRefusal(robot, report)))
        return Number.POSITIVE_INFINITY;
      const steps = Math.max(1, stepsFor(map, robot, at, order));
      if (!sector) return step + steps;
      const ageSteps = map.step - (sector.surveyedStep ?? -HALF_COST_AGE_STEPS);
      return step + steps / (1 + ageSteps / HALF_COST_AGE_STEPS);
    },
    add(job: Job, crew: Crew): readonly ScheduledAction[] {
      const robot = map.robots.get(crew[0] ?? '');
      const order = board.workOf(job)?.order;
      if (!robot || !order) return [];
      const { at, step: startStep } = projectionOf(robot);
      const endStep = startStep + Math.max(1, Math.ceil(stepsFor(map, robot, at, order)));
      projections.set(robot, { at: endOf(map, robot, at, order), step: endStep });
      return ownRobots.has(robot.id) ? [{ robot: robot.id, action: toAction(order), startStep, endStep }] : [];
    },
  };
}

/** Why the plans would fail, by what the team believes. */
export function dryRun(map: SemanticMap, plans: readonly Plan[]): string[] {
  const escorts = new Map<Report, RobotId>();
  const faultOf = (robot: RobotPose, at: Region, order: Order): ActionError['message'] | undefined => {
    if (order.do === 'escort') {
      const rival = escorts.get(order.report);
      escorts.set(order.report, robot.id);
      const refusal =
        escortRefusal(robot, order.report)?.message ?? (rival && `${rival} is given ${order.report.id} already`);
      if (refusal) return refusal;
    }
    return Number.isFinite(stepsFor(map, robot, at, order)) ? undefined : 'no open route is known';
  };
  return plans.flatMap(({ robot: id, actions }) => {
    const robot = map.robots.get(id);
    if (!robot) return [];
    let { at } = robot;
    for (const action of actions) {
      if (action.do === WAIT || action.do === WAIT_UNTIL) continue;
      const order = readOrder(map, action);
      if (!isError(order) && isStanding(order)) continue;
      const fault = isError(order) ? order.message : faultOf(robot, at, order);
      if (fault || isError(order)) return [`${id}: ${formatAction(action)} would fail: ${fault}`];
      at = endOf(map, robot, at, order);
    }
    return [];
  });
}
