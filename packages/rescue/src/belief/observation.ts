import type {
  Action,
  Draft,
  Fact,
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
import { factsOf } from './facts.ts';
import { JobBoard } from './jobs.ts';
import { toGraph } from './map-graph.ts';
import { isError, isStanding, readOrder } from './orders.ts';
import { createPlaces } from './places.ts';
import { SemanticMap } from './semantic-map.ts';

/** On a larger map, a list of every region would swamp a reply schema; ids are then checked when they are used. */
const MAX_REGION_CHOICES = 400;

/** The team that an observation is for. */
export interface Viewer {
  readonly team: number;
  readonly robots: ReadonlySet<RobotId>;
  /** Whether it has a map of its own that only its messages pass on. */
  readonly hasFacts: boolean;
}

/** A map's jobs and places outlive a step, since a large map lists the same hundreds of surveys again and again. */
const readers = new WeakMap<SemanticMap, { readonly board: JobBoard; readonly places: Places }>();

/** What an agent knows in the rescue world: its team's semantic map. */
export class RescueObservation implements Observation {
  /** For protocols that need more than `places`. They must only read it. */
  readonly map: SemanticMap;
  readonly places: Places;
  readonly choices?: Observation['choices'];
  readonly #board: JobBoard;
  readonly #viewer: Viewer;
  #jobs: readonly Job[] | undefined;
  #facts: readonly Fact[] | undefined;
  #snapshot: RescueObservation | undefined;

  constructor(map: SemanticMap, viewer: Viewer) {
    const reader = readers.get(map) ?? { board: new JobBoard(map), places: createPlaces(map) };
    readers.set(map, reader);
    this.map = map;
    this.places = reader.places;
    this.#board = reader.board;
    this.#viewer = viewer;
    if (map.city.ids.length <= MAX_REGION_CHOICES) this.choices = this.#choices;
  }

  get jobs(): readonly Job[] {
    this.#jobs ??= this.#board.list();
    return this.#jobs;
  }

  get facts(): readonly Fact[] | undefined {
    if (this.#viewer.hasFacts) this.#facts ??= factsOf(this.map, this.#viewer.team);
    return this.#facts;
  }

  snapshot(): RescueObservation {
    if (!this.#snapshot) {
      this.#snapshot = new RescueObservation(new SemanticMap(this.map), this.#viewer);
      this.#snapshot.#snapshot = this.#snapshot;
    }
    return this.#snapshot;
  }

  job(id: JobId): Job | undefined {
    return this.#board.find(id);
  }

  robot(id: RobotId): RobotReport | undefined {
    const robot = this.map.robots.get(id);
    if (!robot) return undefined;
    const { at, escorting } = robot;
    const holding = escorting === undefined ? undefined : [escorting];
    // A region's id says where it is on a grid; on a street map only coordinates do.
    if (this.map.city.kind === 'grid') return { id, place: at.id, holding };
    return { id, place: at.id, positionMetres: [Math.round(at.x), Math.round(at.y)], holding };
  }

  draft(): Draft {
    return createDraft(this.map, this.#board, this.#viewer.robots);
  }

  describe(): readonly Section[] {
    return describeMap(this.map, this.#viewer.robots);
  }

  dryRun(plans: readonly Plan[]): readonly string[] {
    return dryRun(this.map, plans);
  }

  jobFor(action: Action): Job | string {
    const order = readOrder(this.map, action);
    if (isError(order)) return order.message;
    return isStanding(order) ? `${order.do} is a standing order, not a task` : this.#board.forOrder(order);
  }

  graph(): UndirectedGraph {
    return toGraph(this.map);
  }

  #choices(id: RobotId, action: string): readonly string[] {
    const { robots, reports, city } = this.map;
    const robot = robots.get(id);
    if (action === 'keep_out' || !robot) return city.ids;
    if (action !== 'escort')
      return city.regions.filter((region) => this.map.admits(robot, region)).map((region) => region.id);
    return reports
      .all()
      .filter(({ escortedBy = id }) => escortedBy === id)
      .map((report) => report.id);
  }
}
