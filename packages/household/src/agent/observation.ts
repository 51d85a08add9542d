import type {
  Draft,
  DraftOptions,
  Job,
  JobId,
  Observation,
  Places,
  Plan,
  RobotId,
  RobotReport,
  Section,
} from '@teamgraph/core';
import type { Chore } from '../goals/goals.ts';
import { rolesFor } from '../model/crews.ts';
import { distance, travelSteps } from '../model/geometry.ts';
import { Table } from '../model/lists.ts';
import type { Verb } from '../model/rules.ts';
import { type Body, type Entity, type Room, toMetres } from '../model/state.ts';
import { HOLD_BELIEF_STEPS, type Knowledge } from '../world/knowledge.ts';
import type { Stage } from '../world/stage.ts';
import { Outlook } from './describe.ts';
import { HouseholdDraft } from './draft.ts';
import { dryRun } from './dry-run.ts';

/** Rooms this close count as neighbours, which allows for a wall between them. */
const WALL_CM = 30;

export class HouseholdObservation implements Observation {
  readonly #stage: Stage;
  readonly #knowledge: Knowledge;
  readonly #jobByChore = new Table<Chore, Job>();
  #jobs: Job[] | undefined;
  #outlook: { readonly focus: readonly JobId[] | undefined; readonly outlook: Outlook } | undefined;

  constructor(stage: Stage, knowledge: Knowledge) {
    this.#stage = stage;
    this.#knowledge = knowledge;
  }

  get jobs(): readonly Job[] {
    if (!this.#jobs) {
      this.#jobs = [];
      for (const chore of this.#stage.tally.unfinished) this.#jobs.push(this.#jobOf(chore));
    }
    return this.#jobs;
  }

  job(id: JobId): Job | undefined {
    const chore = this.#stage.goals.choreById.get(id);
    return chore && !this.#stage.tally.isDone(chore) ? this.#jobOf(chore) : undefined;
  }

  robot(id: RobotId): RobotReport | undefined {
    const robot = this.#stage.fleet.byId.get(id);
    if (!robot) return undefined;
    const { x, y, room, load } = this.#knowledge.get(robot);
    const positionMetres = [toMetres(x), toMetres(y)] as const;
    const isHeld = load && this.#knowledge.get(load).parent === robot;
    return isHeld ? { id, place: room.id, positionMetres, holding: [load.id] } : { id, place: room.id, positionMetres };
  }

  draft(options: DraftOptions): Draft {
    return new HouseholdDraft(this.#stage, this.#knowledge, options);
  }

  describe(focus?: readonly JobId[]): readonly Section[] {
    return this.#outlookOn(focus).sections();
  }

  choices(id: RobotId, action: string, _argument: string, focus?: readonly JobId[]): readonly string[] {
    const robot = this.#stage.fleet.byId.get(id);
    return robot ? this.#outlookOn(focus).choices(robot, action as Verb) : [];
  }

  dryRun(plans: readonly Plan[]): readonly string[] {
    return dryRun(this.#stage, this.#knowledge, plans);
  }

  get places(): Places {
    const { house, fleet } = this.#stage;
    const room = (id: string): Room => house.byId.get(id) as Room;
    return {
      ids: house.idsByType.room ?? [],
      neighbours: (place) =>
        house.roomIndex.within(room(place).bounds, WALL_CM).flatMap(({ id }) => (id === place ? [] : id)),
      travelSteps: (robot, from, to) =>
        from === to
          ? 0
          : travelSteps((fleet.byId.get(robot) as Body).type, distance(room(from).bounds, room(to).bounds)),
      lastSeenStep: (place) => this.#knowledge.lookedStep(room(place)),
      visit: (_robot, place) => ({ do: 'navigate_to', target: place }),
    };
  }

  #outlookOn(focus: readonly JobId[] | undefined): Outlook {
    if (!this.#outlook || this.#outlook.focus !== focus) {
      this.#outlook = { focus, outlook: new Outlook(this.#stage, this.#knowledge, focus) };
    }
    return this.#outlook.outlook;
  }

  /** Cargo that has long stood on another team's carrier is there for the taking, by a team with a crew of its own. */
  #isAbandoned(object: Entity, holder: Entity): boolean {
    const knowledge = this.#knowledge;
    if (holder.kind !== 'robot' || !holder.type.carries || knowledge.isOwn(holder)) return false;
    const isStill = knowledge.step - knowledge.get(object).sinceStep > HOLD_BELIEF_STEPS;
    return isStill && !this.#stage.fleet.lacksPartner(knowledge.team as number);
  }

  #jobOf(chore: Chore): Job {
    return this.#jobByChore.get(chore) ?? this.#describe(chore);
  }

  #describe(chore: Chore): Job {
    const { fleet, tally, types } = this.#stage;
    const { id, text, object, demand } = chore;
    const holder = this.#knowledge.holderOf(object);
    const isWithPair = holder?.kind === 'robot' && (holder.type.carries || !holder.type.movesWhileHolding);
    // With every fitting robot broken, the job still names what it would take.
    const roles = fleet.roles(demand, isWithPair && demand !== 'hand') ?? rolesFor(types, demand) ?? [];
    const heldBy = holder && !this.#isAbandoned(object, holder) ? [holder.id] : undefined;
    const job = { id, goal: text, roles, uses: [object.id], after: tally.awaitedIds(chore), heldBy };
    this.#jobByChore.set(chore, job);
    return job;
  }
}
