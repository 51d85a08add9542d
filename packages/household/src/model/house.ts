import { findName, InputError, type Path, unknownName } from '@teamgraph/core';
import { HOUSEHOLD_LIMITS, type ObjectDefinition, type PlaceOf, type SceneDefinition } from '../input/definitions.ts';
import { contains } from './geometry.ts';
import { RoomIndex } from './room-index.ts';
import { type Placing, put } from './rules.ts';
import {
  ancestorsOf,
  disc,
  type Entity,
  type Footprint,
  firstState,
  MAX_STACK_HEIGHT,
  type Point,
  type Room,
  type State,
  type Store,
  type Thing,
  toCentimetres,
  type View,
} from './state.ts';

const OBJECT_RADIUS_CM = 15;
const STARTING_PLACES = {
  on: 'place_on_top',
  inside: 'place_inside',
  nextTo: 'place_next_to',
  under: 'place_under',
} as const satisfies Record<string, Placing>;

type Pair = readonly [number, number];
type Traits = Pick<ObjectDefinition, 'type' | 'door' | 'switch'>;

export interface HouseSource {
  readonly scene: SceneDefinition;
  readonly placeInScene: PlaceOf;
  readonly objects: Readonly<Record<string, ObjectDefinition>>;
  readonly placeInObjects: PlaceOf;
}

function pointAt([x, y]: Pair): Point {
  return { x: toCentimetres(x), y: toCentimetres(y) };
}

function rectangle({ x, y }: Point, width: number, depth: number): Footprint {
  return { x, y, halfWidth: width / 2, halfDepth: depth / 2, radius: 0 };
}

/** Rooms, furniture and objects. As a view, it is how they start. */
export class House implements View {
  readonly entities: Entity[] = [];
  readonly states: State[] = [];
  readonly byId = new Map<string, Entity>();
  readonly rooms: Room[] = [];
  readonly objects: Thing[] = [];
  /** The objects that agents must find, with whatever is on or in them. */
  readonly hidden = new Set<Thing>();
  /** The objects, and the furniture that has a door or a switch. */
  readonly changeable: readonly Entity[];
  readonly idsByType: Record<string, string[]> = Object.create(null);
  readonly starts: readonly { readonly point: Point; readonly room: Room }[];
  readonly roomIndex = new RoomIndex();
  /** BDDL ignores letter case, so ids must differ in more than that. */
  readonly #foldedIds = new Set<string>();

  constructor(source: HouseSource) {
    const { scene, placeInScene } = source;
    for (const [id, { x, y }] of Object.entries(scene.rooms)) this.#addRoom(id, x, y, placeInScene);
    for (const [id, { at, size, ...traits }] of Object.entries(scene.furniture ?? {})) {
      const footprint = rectangle(pointAt(at), toCentimetres(size[0]), toCentimetres(size[1]));
      const room = this.#roomAt(at, id, placeInScene, ['furniture', id, 'at']);
      const thing = this.#thing(id, 'furniture', true, traits);
      this.#add(thing, firstState(footprint, room, thing), traits, placeInScene, ['furniture', id]);
      room.furniture.push(footprint);
    }
    this.starts = scene.starts.map((at, index) => ({
      point: pointAt(at),
      room: this.#roomAt(at, 'the start', placeInScene, ['starts', index]),
    }));
    this.#addObjects(source);
    const isHidden = ({ id, kind }: Entity): boolean => kind === 'object' && source.objects[id]?.hidden === true;
    for (const object of this.objects)
      if ([object, ...ancestorsOf(this, object)].some(isHidden)) this.hidden.add(object);
    this.changeable = this.entities.filter(({ kind, opens, switches }) => kind === 'object' || opens || switches);
  }

  get(entity: Entity): Readonly<State> {
    return this.states[entity.index] as State;
  }

  #thing(id: string, kind: Thing['kind'], heavy: boolean, traits: Traits): Thing {
    const index = this.entities.length;
    return { index, id, kind, heavy, opens: !!traits.door, switches: !!traits.switch };
  }

  #add(entity: Entity, state: State, traits: Traits, placeOf: PlaceOf, path: Path): void {
    const folded = entity.id.toLowerCase();
    if (this.#foldedIds.has(folded)) throw new InputError(`the id "${entity.id}" is used twice`, placeOf(path));
    this.#foldedIds.add(folded);
    state.isClosed = traits.door === 'closed';
    state.isOn = traits.switch === 'on';
    this.entities.push(entity);
    this.states.push(state);
    this.byId.set(entity.id, entity);
    const type = traits.type?.toLowerCase() ?? entity.kind;
    this.idsByType[type] ??= [];
    this.idsByType[type].push(entity.id);
  }

  #addRoom(id: string, x: Pair, y: Pair, placeOf: PlaceOf): void {
    const path = ['rooms', id];
    if ([x, y].some(([from, to]) => to <= from || to - from > HOUSEHOLD_LIMITS.roomMetres)) {
      const cause = `x and y of ${id} must each be [from, to], rising by at most ${HOUSEHOLD_LIMITS.roomMetres} m`;
      throw new InputError(cause, placeOf(path));
    }
    const low = pointAt([x[0], y[0]]);
    const high = pointAt([x[1], y[1]]);
    const bounds = rectangle({ x: (low.x + high.x) / 2, y: (low.y + high.y) / 2 }, high.x - low.x, high.y - low.y);
    const room: Room = {
      index: this.entities.length,
      id,
      kind: 'room',
      opens: false,
      switches: false,
      bounds,
      furniture: [],
    };
    const [overlapped] = this.roomIndex.within(bounds, -1);
    if (overlapped) throw new InputError(`the rooms ${overlapped.id} and ${id} overlap`, placeOf(path));
    this.#add(room, firstState(bounds, room), {}, placeOf, path);
    this.rooms.push(room);
    this.roomIndex.add(room);
  }

  #roomAt(at: Pair, what: string, placeOf: PlaceOf, path: Path): Room {
    const point = pointAt(at);
    const room = this.roomIndex.within(disc(point, 0), 0).find(({ bounds }) => contains(bounds, point));
    if (!room) throw new InputError(`${what} is at [${at.join(', ')}], which is in no room`, placeOf(path));
    return room;
  }

  #addObjects({ objects, placeInObjects }: HouseSource): void {
    const pending = new Map<Entity, { key: keyof typeof STARTING_PLACES; name: string }>();
    const keys = Object.keys(STARTING_PLACES) as (keyof typeof STARTING_PLACES)[];
    for (const [id, definition] of Object.entries(objects)) {
      const { at } = definition;
      const [key, ...others] = keys.filter((candidate) => definition[candidate] !== undefined);
      if (others.length > 0 || !at === !key) {
        throw new InputError(`${id} needs exactly one of at, ${keys.join(', ')}`, placeInObjects([id]));
      }
      const object = this.#thing(id, 'object', definition.weight === 'heavy', definition);
      const room = at ? this.#roomAt(at, id, placeInObjects, [id, 'at']) : (this.rooms[0] as Room);
      const state = firstState(disc(at ? pointAt(at) : room.bounds, OBJECT_RADIUS_CM), room);
      state.parent = room;
      this.#add(object, state, definition, placeInObjects, [id]);
      this.objects.push(object);
      if (key) pending.set(object, { key, name: definition[key] as string });
    }

    const store: Store = { get: (entity) => this.get(entity), edit: (entity) => this.get(entity) };
    const heights = new Map<Entity, number>();
    const settle = (object: Entity, depth: number): number => {
      const start = pending.get(object);
      if (!start || heights.has(object)) return heights.get(object) ?? 0;
      const fail = (cause: string): never => {
        throw new InputError(cause, placeInObjects([object.id, start.key]));
      };
      const target = this.byId.get(start.name) ?? this.#inAnyCase(start.name, fail);
      if (target.kind === 'room' && start.key !== 'on') fail(`${target.id} is a room; write "on: ${target.id}"`);
      const height = depth < MAX_STACK_HEIGHT ? settle(target, depth + 1) + 1 : Infinity;
      if (height >= MAX_STACK_HEIGHT) fail(`${object.id} rests on itself, or on ${MAX_STACK_HEIGHT} or more objects`);
      put(store, object as Thing, STARTING_PLACES[start.key], target);
      heights.set(object, height);
      return height;
    };
    for (const object of pending.keys()) settle(object, 0);
  }

  #inAnyCase(name: string, fail: (cause: string) => never): Entity {
    const ids = [...this.byId.keys()];
    return this.byId.get(findName(name, ids) ?? '') ?? fail(unknownName('place', name, ids));
  }
}
