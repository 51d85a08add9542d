import type { House } from '../model/house.ts';
import { listAt, remove } from '../model/lists.ts';
import { type Entity, moveTo, type State, type Store, type Thing } from '../model/state.ts';

/** The true state, with every earlier state of each entity behind it. Beliefs are read from that history. */
export class Truth implements Store {
  /** The step that changes are dated with. */
  step = 0;
  readonly #states: State[];
  /** What rests on or in each object. */
  readonly #contents = new Map<Entity, Thing[]>();

  constructor(house: House, robots: readonly State[]) {
    this.#states = house.states.concat(robots);
    for (const object of house.objects) this.#file(object, undefined, house.get(object).parent);
  }

  get(entity: Entity): Readonly<State> {
    return this.#states[entity.index] as State;
  }

  edit(entity: Entity): State {
    const previous = this.#states[entity.index] as State;
    const state = { ...previous, sinceStep: this.step, previous, isPublic: false };
    this.#states[entity.index] = state;
    return state;
  }

  /** Tells everybody where the entity and its contents are. */
  publish(entity: Entity): void {
    this.#states[entity.index] = { ...this.get(entity), isPublic: true };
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
