import { type Entity, type Room, type State, siteOf, type View } from '../model/state.ts';
import type { Sight } from './sight.ts';
import type { Truth } from './truth.ts';

/** For how long after it was last seen another team's robot is believed to still have what it had. */
export const HOLD_BELIEF_STEPS = 300;

/**
 * What a team believes: for each entity, the latest state that was in its sight or that everybody knows. It is read
 * from the history on demand, so a team costs nothing for what it never asks about.
 */
export class Knowledge implements View {
  readonly sight: Sight;
  /** `undefined` for all teams pooled. */
  readonly team: number | undefined;
  readonly #truth: Truth;
  /** When the state that `get` last returned was replaced. */
  #untilStep = Infinity;

  constructor(truth: Truth, sight: Sight, team: number | undefined) {
    this.#truth = truth;
    this.sight = sight;
    this.team = team;
  }

  get step(): number {
    return this.#truth.step;
  }

  isOwn(entity: Entity): boolean {
    return entity.kind === 'robot' && (this.team ?? entity.team) === entity.team;
  }

  get(entity: Entity): Readonly<State> {
    let state = this.#truth.get(entity);
    this.#untilStep = Infinity;
    if (this.isOwn(entity)) return state;
    while (!state.isPublic && this.sight.lastLook(state.room, state.sinceStep, this.#untilStep) < 0) {
      this.#untilStep = state.sinceStep;
      state = state.previous as State;
    }
    return state;
  }

  /** The last step at which the belief about the entity was known to be right. */
  seenStep(entity: Entity): number {
    const { room, sinceStep } = this.get(entity);
    if (this.isOwn(entity)) return this.step;
    return Math.min(this.step, Math.max(sinceStep, this.sight.lastLook(room, sinceStep, this.#untilStep)));
  }

  lookedStep(room: Room): number | null {
    const step = this.sight.lastLook(room);
    return step < 0 ? null : Math.min(step, this.step);
  }

  /** Whether the team has looked where it believes the entity to be, and not found it. */
  isMissing(entity: Entity): boolean {
    if (entity.kind === 'room' || entity.kind === 'furniture') return false;
    const { room } = this.get(entity);
    const untilStep = this.#untilStep;
    if (untilStep === Infinity) return false;
    const site = siteOf(this, entity);
    if (Math.max(this.sight.lastLook(room), this.sight.lastLook(this.get(site).room)) >= untilStep) return true;
    return site !== entity && this.isMissing(site);
  }

  /** The robot that is believed to hold or carry the object itself. */
  holderOf(object: Entity): Entity | undefined {
    const { parent } = this.get(object);
    if (parent?.kind !== 'robot' || this.get(parent).load !== object) return undefined;
    return this.step - this.seenStep(object) <= HOLD_BELIEF_STEPS ? parent : undefined;
  }

  /** Whether the entity must be looked for: it is missing, or was last seen long ago with a robot. */
  isLost(entity: Entity): boolean {
    if (entity.kind !== 'object') return false;
    if (this.isMissing(entity)) return true;
    return siteOf(this, entity).kind === 'robot' && this.step - this.seenStep(entity) > HOLD_BELIEF_STEPS;
  }
}
