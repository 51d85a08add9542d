import { type Entity, type Room, type State, siteOf, type View } from '../model/state.ts';
import type { Sight } from './sight.ts';
import type { History } from './truth.ts';

export interface KnowledgeSources {
  readonly history: History;
  readonly sight: Sight;
  /** `undefined` for all teams pooled. */
  readonly team: number | undefined;
  readonly holdBeliefSteps: number;
  /** The step as of which the team was told of each entity. For a room, when another team looked into it. */
  readonly toldSteps?: ReadonlyMap<Entity, number>;
  /** The team's robots that are out of contact, each with the step of its last report. */
  readonly lastContactSteps?: ReadonlyMap<Entity, number>;
}

/**
 * What a team believes: for each entity, the latest state that was in its sight, that it was told of or that everybody
 * knows. It is read from the history on demand, so a team costs nothing for what it never asks about.
 */
export class Knowledge implements View {
  readonly sight: Sight;
  readonly team: number | undefined;
  readonly #sources: KnowledgeSources;
  readonly #history: History;
  /** When the state that `get` last returned was replaced. */
  #untilStep = Infinity;

  constructor(sources: KnowledgeSources) {
    this.#sources = sources;
    this.#history = sources.history;
    this.sight = sources.sight;
    this.team = sources.team;
  }

  get step(): number {
    return this.#history.step;
  }

  /** The same beliefs for ever, given a history that no longer changes. */
  snapshot(history: History): Knowledge {
    const { toldSteps, lastContactSteps } = this.#sources;
    return new Knowledge({
      ...this.#sources,
      history,
      sight: this.sight.snapshot(),
      toldSteps: new Map(toldSteps),
      lastContactSteps: new Map(lastContactSteps),
    });
  }

  isOwn(entity: Entity): boolean {
    return entity.kind === 'robot' && (this.team ?? entity.team) === entity.team;
  }

  get(entity: Entity): Readonly<State> {
    let state = this.#history.get(entity);
    this.#untilStep = Infinity;
    if (state.isPublic || this.#reportsIn(entity)) return state;
    const toldStep = this.#toldStep(entity);
    while (
      !state.isPublic &&
      state.sinceStep > toldStep &&
      this.sight.lastLook(state.room, state.sinceStep, this.#untilStep) < 0
    ) {
      this.#untilStep = state.sinceStep;
      state = state.previous as State;
    }
    return state;
  }

  /** The last step at which the belief about the entity was known to be right. */
  seenStep(entity: Entity): number {
    if (this.#reportsIn(entity)) return this.step;
    const { room, sinceStep } = this.get(entity);
    const lookStep = this.sight.lastLook(room, sinceStep, this.#untilStep);
    return Math.min(this.step, Math.max(sinceStep, lookStep, this.#toldStep(entity)));
  }

  /** When the team last saw the room, or else when it was told that another team did. */
  lookedStep(room: Room): number | null {
    const step = Math.max(this.sight.lastLook(room), this.#toldStep(room));
    return step < 0 ? null : Math.min(step, this.step);
  }

  /** Whether it is a hidden object of which the team has no word yet. Its believed state then means nothing. */
  isUnfound(entity: Entity): boolean {
    return entity.kind === 'object' && !this.get(entity).parent;
  }

  /** Whether the team has looked where it believes the entity to be and not found it, or has no such belief. */
  isMissing(entity: Entity): boolean {
    if (entity.kind === 'room' || entity.kind === 'furniture') return false;
    const { room } = this.get(entity);
    const untilStep = this.#untilStep;
    if (untilStep === Infinity) return false;
    if (this.isUnfound(entity)) return true;
    const site = siteOf(this, entity);
    if (Math.max(this.sight.lastLook(room), this.sight.lastLook(this.get(site).room)) >= untilStep) return true;
    return site !== entity && this.isMissing(site);
  }

  /** The robot that is believed to hold or carry the object itself. */
  holderOf(object: Entity): Entity | undefined {
    const { parent } = this.get(object);
    if (parent?.kind !== 'robot' || this.get(parent).load !== object) return undefined;
    return this.#isStale(object) ? undefined : parent;
  }

  /** Whether the entity must be looked for: it is missing, or was last seen long ago with a robot. */
  isLost(entity: Entity): boolean {
    if (entity.kind !== 'object') return false;
    return this.isMissing(entity) || (siteOf(this, entity).kind === 'robot' && this.#isStale(entity));
  }

  #isStale(entity: Entity): boolean {
    return this.step - this.seenStep(entity) > this.#sources.holdBeliefSteps;
  }

  /** Whether it is one of the team's robots, and in contact. */
  #reportsIn(entity: Entity): boolean {
    return this.isOwn(entity) && !this.#sources.lastContactSteps?.has(entity);
  }

  #toldStep(entity: Entity): number {
    const { toldSteps, lastContactSteps } = this.#sources;
    return Math.max(toldSteps?.get(entity) ?? -1, lastContactSteps?.get(entity) ?? -1);
  }
}
