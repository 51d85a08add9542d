import { createRandom, InputError, parametersInName, type Random, validate } from '@teamgraph/core';
import { z } from 'zod';
import {
  HOUSEHOLD_LIMITS,
  type HouseholdTaskDefinition,
  type NodeDefinition,
  type ObjectDefinition,
  type SceneDefinition,
} from './definitions.ts';

const GENERATED_PREFIX = 'generated:';
const MAX_ROBOTS = 1500;
const TEAM_SIZE = 3;
const TEAMS_PER_ROOM = 2;
const MIN_ROOMS = 4;
const ROOM_METRES = 6;
/** So that 0.33 and 0.66 mean a third and two thirds, and 3.33 means ten nodes in three layers. */
const TOLERANCE = 0.0099;
/** Enough for one team to do every node alone, with a rest before some of them. */
const STEPS_PER_NODE = 600;

const ARRIVAL_STEPS_PER_NODE = 20;

const generatorSchema = z.strictObject({
  nodes: z.int().min(1).max(10_000).default(10),
  P: z.number().positive().default(1),
  C: z
    .number()
    .min(0)
    .default(1 / 3),
  joins: z.number().min(0).max(1).default(0),
  robots: z.int().min(TEAM_SIZE).max(MAX_ROBOTS).optional(),
  rooms: z.int().min(MIN_ROOMS).max(10_000).optional(),
  columns: z.int().min(1).max(1000).optional(),
  hidden: z.number().min(0).max(1).optional(),
  arrivals: z.number().min(0).max(1).optional(),
  arrivalSteps: z.int().min(1).optional(),
  batch: z.int().min(1).optional(),
  deadlineSteps: z.int().min(1).optional(),
  seed: z.int().min(0).default(1),
});

export type GeneratorOptions = z.input<typeof generatorSchema>;

type Pair = readonly [number, number];

interface Vertex {
  readonly route: number;
  readonly layer: number;
  readonly after: Vertex[];
  isHeavy: boolean;
}

function format(value: number): number {
  return Number(value.toFixed(2));
}

/** P(T) is nodes over layers, so only some values can be had. */
function layersFor(nodes: number, P: number): number {
  const candidates = [Math.floor, Math.ceil].map((round) => Math.min(nodes, Math.max(1, round(nodes / P))));
  const layers = candidates.sort((a, b) => Math.abs(nodes / a - P) - Math.abs(nodes / b - P))[0] as number;
  if (Math.abs(nodes / layers - P) <= TOLERANCE) return layers;
  const nearestNodes = Math.round(layers * P);
  const isPossible = generatorSchema.shape.nodes.safeParse(nearestNodes).success && P >= 1;
  const other =
    isPossible && Math.abs(nearestNodes / layers - P) <= TOLERANCE ? `, or nodes=${nearestNodes} with P=${P}` : '';
  throw new InputError(
    `no task of ${nodes} nodes has P=${P}, as P is the nodes divided by a whole number of layers. ` +
      `The nearest is P=${format(nodes / layers)}${other}`,
  );
}

/** Routes side by side. A join also waits for the next route's node of the layer before. */
function routesFor(nodes: number, layers: number, joins: number, random: Random): Vertex[][] {
  const width = Math.ceil(nodes / layers);
  const routes: Vertex[][] = Array.from({ length: width }, () => []);
  for (const [route, vertices] of routes.entries()) {
    for (let layer = 0; layer < Math.min(layers, nodes - route * layers); layer++) {
      vertices.push({ route, layer, after: vertices.slice(-1), isHeavy: false });
    }
  }
  const neighbourOf = ({ route, layer }: Vertex): Vertex | undefined =>
    routes[route + 1]?.[layer - 1] ?? routes[route - 1]?.[layer - 1];
  const joinable = routes.flat().filter(neighbourOf);
  if (joins > 0 && joinable.length === 0) {
    throw new InputError(
      'joins need two routes and two layers, so P must lie between 1 and nodes. The nearest is joins=0',
    );
  }
  for (const vertex of random.shuffle(joinable).slice(0, Math.ceil(joins * joinable.length))) {
    vertex.after.push(neighbourOf(vertex) as Vertex);
  }
  return routes;
}

/** An edge into a light node needs one of the three robot types, and one into a heavy node two. */
function weigh(routes: readonly Vertex[][], C: number, random: Random): void {
  const vertices = random.shuffle(routes).flat();
  const edgesInto = ({ after }: Vertex): number => Math.max(1, after.length);
  const edges = vertices.reduce((sum, vertex) => sum + edgesInto(vertex), 0);
  const wanted = Math.min(edges, Math.max(0, Math.round((TEAM_SIZE * C - 1) * edges)));
  const nearest = (1 + wanted / edges) / TEAM_SIZE;
  if (Math.abs(nearest - C) > TOLERANCE) {
    throw new InputError(
      `no task of ${edges} edges has C=${C}, as C goes from 1/3 to 2/3 in steps of one edge. The nearest is C=${format(nearest)}`,
    );
  }
  let left = wanted;
  for (const vertex of vertices) {
    if (edgesInto(vertex) > left) continue;
    vertex.isHeavy = true;
    left -= edgesInto(vertex);
  }
  if (left === 0) return;
  // One edge is left and every light node is a join: it takes the place of a heavy node with one edge.
  (vertices.find(({ isHeavy }) => !isHeavy) as Vertex).isHeavy = true;
  (vertices[0] as Vertex).isHeavy = false;
}

/** Rooms in a serpentine, so that consecutive rooms are neighbours. Each has a table near every corner. */
function houseOf(roomCount: number, columns = Math.ceil(Math.sqrt(roomCount))): SceneDefinition {
  if ((Math.max(columns, roomCount / columns) + 1) * ROOM_METRES > HOUSEHOLD_LIMITS.metres) {
    throw new InputError(
      `${roomCount} rooms in ${columns} columns stretch over more than the limit of ${HOUSEHOLD_LIMITS.metres} m`,
    );
  }
  const rooms: SceneDefinition['rooms'] = {};
  const furniture: NonNullable<SceneDefinition['furniture']> = {};
  const starts: [number, number][] = [];
  for (let room = 0; room < roomCount; room++) {
    const row = Math.floor(room / columns);
    const west = (row % 2 === 0 ? room % columns : columns - 1 - (room % columns)) * ROOM_METRES;
    const south = row * ROOM_METRES;
    rooms[`room_${room + 1}`] = { x: [west, west + ROOM_METRES], y: [south, south + ROOM_METRES] };
    for (let corner = 0; corner < 4; corner++) {
      const at = [west + (corner % 2 ? ROOM_METRES - 1 : 1), south + (corner < 2 ? 1 : ROOM_METRES - 1)] as const;
      furniture[tableId(room * 4 + corner)] = { at, size: [0.8, 0.6] };
    }
    starts.push([west + ROOM_METRES / 2, south + ROOM_METRES / 2]);
  }
  return { rooms, furniture, starts };
}

function tableId(table: number): string {
  return `table_${table + 1}`;
}

function nodeId({ route, layer }: Vertex): string {
  return `r${route + 1}n${layer + 1}`;
}

/** A seeded share of the routes, by index. */
function someRoutes(routeCount: number, share: number, random: Random): number[] {
  return random.shuffle([...Array(routeCount).keys()]).slice(0, Math.round(share * routeCount));
}

/** When each late route arrives. The batches come evenly, each in the middle of its own part of the period. */
function releaseSteps(late: readonly number[], batch: number, periodSteps: number): Map<number, number> {
  const gapSteps = periodSteps / Math.ceil(late.length / batch);
  return new Map(late.map((route, rank) => [route, Math.ceil((Math.floor(rank / batch) + 0.5) * gapSteps)]));
}

/**
 * A solvable task with the given number of nodes, P(T) and C(T), in a house with room for its robots. Throws an
 * `InputError` that names the nearest possible value if there is no such task.
 */
export function generateTask(options: GeneratorOptions = {}): HouseholdTaskDefinition {
  const { nodes, P, C, joins, robots, seed, ...extras } = validate(generatorSchema, options);
  const {
    rooms,
    columns,
    hidden = 0,
    arrivals = 0,
    arrivalSteps = nodes * ARRIVAL_STEPS_PER_NODE,
    batch = 1,
    deadlineSteps,
  } = extras;
  const idle = (['arrivalSteps', 'batch'] as const).find((key) => extras[key] !== undefined && arrivals === 0);
  if (idle) {
    throw new InputError(`${idle} needs arrivals, the share of routes that arrive late, such as arrivals=0.5`);
  }
  if (robots !== undefined && robots % TEAM_SIZE !== 0) {
    const nearest = Math.round(robots / TEAM_SIZE) * TEAM_SIZE;
    throw new InputError(
      `robots must be a multiple of ${TEAM_SIZE}, the size of a team. The nearest is robots=${nearest}`,
    );
  }
  const routes = routesFor(nodes, layersFor(nodes, P), joins, createRandom(seed, 'joins'));
  weigh(routes, C, createRandom(seed, 'weights'));
  const defaultRobots = robots ?? Math.min(MAX_ROBOTS, TEAM_SIZE * routes.length);
  const teams = defaultRobots / TEAM_SIZE;
  const leastRooms = Math.max(MIN_ROOMS, Math.ceil(teams / TEAMS_PER_ROOM));
  if (rooms !== undefined && rooms < leastRooms) {
    throw new InputError(`${rooms} rooms are too few for ${defaultRobots} robots. The nearest is rooms=${leastRooms}`);
  }
  const roomCount = rooms ?? Math.max(leastRooms, routes.length);
  const scene = houseOf(roomCount, columns);
  const centres = scene.starts;
  // In a house of a given size, routes and teams are spread evenly.
  const spread = (rank: number, count: number): number => (rooms ? Math.floor(((rank + 0.5) * rooms) / count) : rank);
  if (rooms) scene.starts = Array.from({ length: teams }, (_, team) => centres[spread(team, teams)] as Pair);
  const hiding = createRandom(seed, 'hidden');
  const hiddenRoutes = new Set(someRoutes(routes.length, hidden, hiding));
  const releases = releaseSteps(
    someRoutes(routes.length, arrivals, createRandom(seed, 'arrivals')),
    batch,
    arrivalSteps,
  );
  const openSteps = new Map<Vertex, number>();
  for (const vertex of routes.flat().sort((a, b) => a.layer - b.layer)) {
    openSteps.set(
      vertex,
      Math.max(releases.get(vertex.route) ?? 0, ...vertex.after.map((earlier) => openSteps.get(earlier) ?? 0)),
    );
  }
  const random = createRandom(seed, 'routes');
  const objects: Record<string, ObjectDefinition> = {};
  const definitions: NodeDefinition[] = [];
  for (const [route, vertices] of routes.entries()) {
    // A route keeps to three rooms, so that the work of a node does not grow with the house.
    const home = spread(route, routes.length);
    const firstTable = 4 * Math.min(roomCount - 3, Math.max(0, home - 1));
    const tables = Array.from({ length: 12 }, (_, index) => firstTable + index);
    const isMixed = vertices.some(({ isHeavy }) => isHeavy) && vertices.some(({ isHeavy }) => !isHeavy);
    const lastTables = new Map<string, number>();
    for (const vertex of vertices) {
      const weight = vertex.isHeavy ? 'heavy' : 'light';
      const cargo = `cargo_${route + 1}${isMixed ? `_${weight}` : ''}`;
      // A hidden object may be anywhere, so that its route gives no clue.
      const isHidden = hiddenRoutes.has(route);
      const [x, y] = isHidden ? hiding.pick(centres) : (centres[home] as Pair);
      objects[cargo] ??= {
        weight,
        at: [x + (random.integer(9) - 4) / 2, y + (random.integer(3) - 1) / 2],
        ...(isHidden && { hidden: true }),
      };
      const table = random.pick(tables.filter((candidate) => candidate !== lastTables.get(cargo)));
      lastTables.set(cargo, table);
      const after = vertex.after.length > 0 ? { after: vertex.after.map(nodeId) } : {};
      const releaseStep = vertex.layer === 0 ? releases.get(route) : undefined;
      definitions.push({
        id: nodeId(vertex),
        goal: `(ontop ${cargo} ${tableId(table)})`,
        ...after,
        ...(releaseStep && { releaseStep, announcedTo: 'random' }),
        ...(deadlineSteps && { deadlineStep: (openSteps.get(vertex) ?? 0) + (vertex.layer + 1) * deadlineSteps }),
      });
    }
  }
  const given = { nodes, P, C: format(C), joins: joins || undefined, robots, ...extras, seed };
  const parameters = Object.entries(given).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${value}`));
  const name = `${GENERATED_PREFIX}${parameters.join(',')}`;
  const searchSteps = hidden > 0 ? roomCount * STEPS_PER_NODE : 0;
  const maxSteps = Math.max(10, nodes) * STEPS_PER_NODE + searchSteps + (arrivals > 0 ? arrivalSteps : 0);
  return { name, defaultRobots, maxSteps, scene, objects, nodes: definitions };
}

export function isGeneratedName(task: string): boolean {
  return task.toLowerCase().startsWith(GENERATED_PREFIX);
}

/** The options in a name such as `generated:nodes=100,P=10,C=0.5`. */
export function optionsInName(task: string): GeneratorOptions {
  return parametersInName(task, `${GENERATED_PREFIX}nodes=100,P=10,C=0.5`);
}
