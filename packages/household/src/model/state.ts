/** All lengths inside the simulator are centimetres, so that whether something is in reach is decided exactly. */
export interface Point {
  x: number;
  y: number;
}

/** A rectangle around its centre, grown by `radius`. Furniture has no radius, and a robot has nothing else. */
export interface Footprint extends Point {
  halfWidth: number;
  halfDepth: number;
  radius: number;
}

interface Named {
  readonly index: number;
  readonly id: string;
  readonly opens: boolean;
  readonly switches: boolean;
}

/** A room also stands for its floor. */
export interface Room extends Named {
  readonly kind: 'room';
  readonly bounds: Footprint;
  readonly furniture: Footprint[];
}

export interface Thing extends Named {
  readonly kind: 'furniture' | 'object';
  readonly heavy: boolean;
}

export interface RobotModel {
  readonly name: string;
  readonly idPrefix: string;
  readonly radius: number;
  readonly lifts: 'nothing' | 'light' | 'heavy';
  readonly carries: boolean;
  readonly flies: boolean;
  readonly movesWhileHolding: boolean;
  readonly stepsPerMetre: number;
}

export interface Body extends Named {
  readonly kind: 'robot';
  readonly type: RobotModel;
  readonly team: number;
}

export type Entity = Room | Thing | Body;

/** Things are next to each other when they share a group. */
export interface Group {
  readonly furniture: Thing | undefined;
}

/** One entity at one time. A state that has been stored is replaced, never changed, and so makes up a history. */
export interface State extends Footprint {
  room: Room;
  /** What an object rests on, is in, or is held by. */
  parent: Entity | undefined;
  isInside: boolean;
  group: Group;
  under: Entity | undefined;
  /** What a robot holds or carries. */
  load: Thing | undefined;
  isClosed: boolean;
  isOn: boolean;
  isBroken: boolean;
  sinceStep: number;
  previous: State | undefined;
  /** Whether every agent knows of it: it is how things started, or a finished job implies it. */
  isPublic: boolean;
}

/** The truth, what a team believes, or what it expects. The rules are written once, over these. */
export interface View {
  get(entity: Entity): Readonly<State>;
}

export interface Store extends View {
  /** Replaces the entity's state by a copy, for the caller to fill in. */
  edit(entity: Entity): State;
}

export function toCentimetres(metres: number): number {
  return Math.round(metres * 100);
}

export function toMetres(centimetres: number): number {
  return centimetres / 100;
}

export function disc({ x, y }: Point, radius: number): Footprint {
  return { x, y, halfWidth: 0, halfDepth: 0, radius };
}

export function firstState(footprint: Footprint, room: Room, furniture?: Thing): State {
  return {
    x: footprint.x,
    y: footprint.y,
    halfWidth: footprint.halfWidth,
    halfDepth: footprint.halfDepth,
    radius: footprint.radius,
    room,
    parent: undefined,
    isInside: false,
    group: { furniture },
    under: undefined,
    load: undefined,
    isClosed: false,
    isOn: false,
    isBroken: false,
    sinceStep: 0,
    previous: undefined,
    isPublic: true,
  };
}

/** Written out because spreading a state instead makes a rule-based sweep 8% slower. */
export function copyOf(state: Readonly<State>): State {
  return {
    x: state.x,
    y: state.y,
    halfWidth: state.halfWidth,
    halfDepth: state.halfDepth,
    radius: state.radius,
    room: state.room,
    parent: state.parent,
    isInside: state.isInside,
    group: state.group,
    under: state.under,
    load: state.load,
    isClosed: state.isClosed,
    isOn: state.isOn,
    isBroken: state.isBroken,
    sinceStep: state.sinceStep,
    previous: state.previous,
    isPublic: state.isPublic,
  };
}

export function moveTo(state: State, { x, y }: Point, room: Room): void {
  state.x = x;
  state.y = y;
  state.room = room;
}

/** Changes laid over a view, which stays as it is. */
export class Overlay implements Store {
  readonly #base: View;
  readonly #states = new Map<Entity, State>();

  constructor(base: View) {
    this.#base = base;
  }

  get(entity: Entity): Readonly<State> {
    return this.#states.get(entity) ?? this.#base.get(entity);
  }

  edit(entity: Entity): State {
    const state = copyOf(this.get(entity));
    this.#states.set(entity, state);
    return state;
  }

  has(entity: Entity): boolean {
    return this.#states.has(entity);
  }
}

/** Also ends a walk up a stack in a belief, where sightings of different ages can form a ring. */
export const MAX_STACK_HEIGHT = 64;

/** What an object is stacked on, in or held by, innermost first, without the floor. */
export function ancestorsOf(view: View, entity: Entity): (Thing | Body)[] {
  const ancestors: (Thing | Body)[] = [];
  let { parent } = view.get(entity);
  while (parent && parent.kind !== 'room' && ancestors.length < MAX_STACK_HEIGHT) {
    ancestors.push(parent);
    parent = view.get(parent).parent;
  }
  return ancestors;
}

/** What a robot must be in reach of to touch the entity: its furniture, its holder, or the bottom of its stack. */
export function siteOf(view: View, entity: Entity): Entity {
  let site = entity;
  for (let height = 0; site.kind === 'object' && height < MAX_STACK_HEIGHT; height++) {
    const { parent, group } = view.get(site);
    if (!parent || parent.kind === 'room') return group.furniture ?? site;
    site = parent;
  }
  return site;
}

/** The containers that an entity is in, outermost first. */
export function containersAround(view: View, entity: Entity): Entity[] {
  const containers: Entity[] = [];
  let state = view.get(entity);
  for (let height = 0; state.parent && state.parent.kind !== 'room' && height < MAX_STACK_HEIGHT; height++) {
    if (state.isInside) containers.unshift(state.parent);
    state = view.get(state.parent);
  }
  return containers;
}
