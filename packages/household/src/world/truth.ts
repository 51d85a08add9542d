import type { House } from '../model/house.ts';
import { listAt, remove } from '../model/lists.ts';
import {
  copyOf,
  type Entity,
  firstState,
  moveTo,
  type Room,
  type State,
  type Store,
  type Thing,
  type View,
} from '../model/state.ts';

/** Each entity's latest state at some step, with every earlier one behind it. */
export interface History extends View {
  readonly step: number;
}

/** The true state and its history, from which beliefs are read. */
export class Truth implements Store, History {
  /** The step that changes are dated with. */
  step = 0;
  readonly #states: State[];
  /** What rests on or in each object. */
  readonly #contents = new Map<Entity, Thing[]>();

  /** Unless `isAllKnown`, what everybody knows of a hidden object is a state with no parent, which says nothing. */
  constructor(house: House, robots: readonly State[], isAllKnown: boolean) {
    this.#states = [...house.states, ...robots];
    for (const object of house.objects) this.#file(object, undefined, house.get(object).parent);
    const room = house.rooms[0] as Room;
    for (const object of isAllKnown ? [] : house.hidden) {
      this.#states[object.index] = { ...house.get(object), isPublic: false, previous: firstState(room.bounds, room) };
    }
  }

  get(entity: Entity): Readonly<State> {
    return this.#states[entity.index] as State;
  }

  edit(entity: Entity): State {
    const previous = this.#states[entity.index] as State;
    const state = copyOf(previous);
    state.sinceStep = this.step;
    state.previous = previous;
    state.isPublic = false;
    this.#states[entity.index] = state;
    return state;
  }

  /** States are replaced and never changed, so a copy of the list shares them all. */
  snapshot(): History {
    const states = this.#states.slice();
    return { step: this.step, get: ({ index }) => states[index] as State };
  }

  /** Tells everybody where the entity and its contents are. */
  publish(entity: Entity): void {
    const state = copyOf(this.get(entity));
    state.isPublic = true;
    this.#states[entity.index] = state;
    for (const inner of this.#contents.get(entity) ?? []) this.publish(inner);
  }

  /** After an entity has changed: brings along whatever is on or in it. Returns all of them. */
  settle(entity: Entity, formerParent: Entity | undefined): Entity[] {
    if (entity.kind === 'object') this.#file(entity, formerParent, this.get(entity).parent);
    const moved = [entity];
    for (const outer of moved) {
      const state = this.get(outer);
      const contents = state.load ? [state.load] : this.#contents.get(outer);
      if (!contents) continue;
      for (const inner of contents) {
        moveTo(this.edit(inner), state, state.room);
        moved.push(inner);
      }
    }
    return moved;
  }

  #file(object: Thing, from: Entity | undefined, to: Entity | undefined): void {
    if (from?.kind === 'object') remove(this.#contents.get(from), object);
    if (to?.kind === 'object') listAt(this.#contents, to).push(object);
  }
}
