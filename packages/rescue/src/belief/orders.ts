import { type Action, type ActionError, unknownName } from '@teamgraph/core';
import type { Area } from '../city/areas.ts';
import { type Region, regionsAround } from '../city/city.ts';
import type { Report } from './reports.ts';
import type { Mode } from './routes.ts';
import type { RobotPose, SemanticMap } from './semantic-map.ts';

export const MAX_SEARCH_RADIUS = 4;

/** An action whose ids have been looked up in the semantic map. */
export type Order =
  | { readonly do: 'go_to' | 'inspect'; readonly region: Region }
  | { readonly do: 'local_search'; readonly region: Region; readonly radius: number }
  | { readonly do: 'explore'; readonly regions: readonly Region[] }
  | { readonly do: 'escort'; readonly report: Report };

/** An action that changes where the robot may go from then on. */
export type StandingOrder = { readonly do: 'keep_out'; readonly area: Area } | { readonly do: 'lift_keep_outs' };

export function isStanding(order: Order | StandingOrder): order is StandingOrder {
  return order.do === 'keep_out' || order.do === 'lift_keep_outs';
}

function regionIdsIn({ do: name, region, regions, corner, opposite }: Action): readonly string[] {
  if (name === 'keep_out') return [String(corner), String(opposite)];
  return Array.isArray(regions) ? regions : [String(region)];
}

export function isError(value: Order | StandingOrder | ActionError): value is ActionError {
  return 'code' in value;
}

export function readOrder(map: SemanticMap, action: Action): Order | StandingOrder | ActionError {
  if (action.do === 'lift_keep_outs') return { do: action.do };
  if (action.do === 'escort') {
    const report = map.reports.get(String(action.report));
    if (report) return { do: 'escort', report };
    const ids = map.reports.all().map(({ id }) => id);
    return { code: 'UNKNOWN_REPORT', message: unknownName('report', String(action.report), ids) };
  }
  const regions: Region[] = [];
  for (const id of regionIdsIn(action)) {
    const region = map.city.byId.get(id);
    if (!region) return { code: 'UNKNOWN_REGION', message: unknownName('region', id, map.city.ids) };
    regions.push(region);
  }
  const [region] = regions;
  if (!region) return { code: 'UNKNOWN_REGION', message: 'explore needs at least one region' };
  if (action.do === 'keep_out') return { do: 'keep_out', area: [region, regions[1] as Region] };
  if (action.do === 'explore') return { do: 'explore', regions };
  if (action.do === 'local_search') return { do: 'local_search', region, radius: Number(action.radius) };
  return { do: action.do === 'inspect' ? 'inspect' : 'go_to', region };
}

export function toAction(order: Order): Action {
  switch (order.do) {
    case 'escort':
      return { do: order.do, report: order.report.id };
    case 'explore':
      return { do: order.do, regions: order.regions.map(({ id }) => id) };
    case 'local_search':
      return { do: order.do, region: order.region.id, radius: order.radius };
    default:
      return { do: order.do, region: order.region.id };
  }
}

/** How the robot moves while it has no group with it. */
export function modeOf({ flies }: RobotPose, order: Pick<Order, 'do'>): Exclude<Mode, 'escort'> {
  if (!flies) return 'drive';
  return order.do === 'explore' ? 'survey' : 'fly';
}

/** The regions that people could have walked to. */
export function searchArea(map: SemanticMap, centre: Region, radius: number): Region[] {
  return regionsAround([centre], (region) => map.isOpen(region), radius);
}

/** Why the robot cannot escort this report, if it cannot. */
export function escortRefusal(robot: RobotPose, report: Report): ActionError | undefined {
  if (!robot.mayEscort) return { code: 'CANNOT_ESCORT', message: 'only ground robots escort in this mission' };
  if (report.escortedBy === undefined || report.escortedBy === robot.id) return undefined;
  return { code: 'TAKEN', message: `${report.escortedBy} is escorting ${report.id}` };
}
