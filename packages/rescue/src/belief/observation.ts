import type {
  Action,
  Draft,
  Job,
  JobId,
  Observation,
  Places,
  Plan,
  RobotId,
  RobotReport,
  Section,
} from '@teamgraph/core';
import type { UndirectedGraph } from 'graphology';
import { describeMap } from './describe.ts';
import { createDraft, dryRun } from './draft.ts';
import type { JobBoard } from './jobs.ts';
import { toGraph } from './map-graph.ts';
import { isError, readOrder } from './orders.ts';
import type { SemanticMap } from './semantic-map.ts';

/** On a larger map, a list of every region would swamp a reply schema; ids are then checked when they are used. */
const MAX_REGION_CHOICES = 400;

export function createPlaces(map: SemanticMap): Places {
  const { ids, byId } = map.city;
  const airNeighbours = new Array<readonly string[] | undefined>(ids.length);
  const sweep = (regions: readonly string[]): Action => ({ do: 'explore', regions });
  return {
    ids,
    neighbours(place, robot) {
      const region = byId.get(place);
      if (!region) return [];
      if (!map.robots.get(robot)?.flies) return region.links.filter(({ to }) => map.isOpen(to)).map(({ to }) => to.id);
      airNeighbours[region.index] ??= region.airLinks.map(({ to }) => to.id);
      return airNeighbours[region.index] ?? [];
    },
    travelSteps(robot, from, to) {
      const [origin, goal] = [byId.get(from), byId.get(to)];
      if (!origin || !goal) return Number.POSITIVE_INFINITY;
      return map.estimates.steps(map.robots.get(robot)?.flies ? 'survey' : 'drive', origin, goal);
    },
    lastSeenStep(place) {
      const region = byId.get(place);
      return region ? map.of(region).seenStep : null;
    },
    lastReportStep(place) {
      const region = byId.get(place);
      return region ? map.of(region).reportStep : null;
    },
    visit: (_robot, place) => sweep([place]),
    sweep,
  };
}

/** What an agent knows in the rescue world: the team's one semantic map. */
export class RescueObservation implements Observation {
  /** For protocols that need more than `places`. They must only read it. */
  readonly map: SemanticMap;
  readonly places: Places;
  readonly choices?: Observation['choices'];
  readonly #board: JobBoard;
  readonly #ownRobots: ReadonlySet<RobotId>;
  #jobs: readonly Job[] | undefined;

  constructor(map: SemanticMap, board: JobBoard, places: Places, ownRobots: ReadonlySet<RobotId>) {
    this.map = map;
    this.places = places;
    this.#board = board;
    this.#ownRobots = ownRobots;
    if (map.city.ids.length <= MAX_REGION_CHOICES) this.choices = this.#choices;
  }

  get jobs(): readonly Job[] {
    this.#jobs ??= this.#board.list();
    return this.#jobs;
  }

  job(id: JobId): Job | undefined {
    return this.#board.find(id);
  }

  robot(id: RobotId): RobotReport | undefined {
    const robot = this.map.robots.get(id);
    if (!robot) return undefined;
    const { at, escorting } = robot;
    const holding = escorting && [escorting.id];
    // A region's id says where it is on a grid; on a street map only coordinates do.
    if (this.map.city.kind === 'grid') return { id, place: at.id, holding };
    return { id, place: at.id, positionMetres: [Math.round(at.x), Math.round(at.y)], holding };
  }

  draft(): Draft {
    return createDraft(this.map, this.#board, (robot) => this.#ownRobots.has(robot));
  }

  describe(): readonly Section[] {
    return describeMap(this.map);
  }

  dryRun(plans: readonly Plan[]): readonly string[] {
    return dryRun(this.map, plans);
  }

  jobFor(action: Action): Job | string {
    const order = readOrder(this.map, action);
    return isError(order) ? order.message : this.#board.forOrder(order);
  }

  graph(): UndirectedGraph {
    return toGraph(this.map);
  }

  #choices(id: RobotId, action: string): readonly string[] {
    const { robots, reports, city } = this.map;
    const robot = robots.get(id);
    if (action !== 'escort')
      return city.regions.filter((region) => robot?.flies || this.map.isOpen(region)).map((region) => region.id);
    return reports
      .all()
      .filter(({ escortedBy = id }) => escortedBy === id)
      .map((report) => report.id);
  }
}
