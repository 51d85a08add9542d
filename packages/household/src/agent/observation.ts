import {
  type DescribeOptions,
  type Draft,
  type DraftOptions,
  type Fact,
  type Job,
  type JobId,
  mapped,
  type Observation,
  type Places,
  type Plan,
  type RobotId,
  type RobotReport,
  type Section,
} from '@teamgraph/core';
import type { JobSpec } from '../goals/goals.ts';
import { distance, travelSteps, WALL_CM } from '../model/geometry.ts';
import type { Verb } from '../model/rules.ts';
import { type Body, type Entity, type Room, toMetres } from '../model/state.ts';
import type { Knowledge } from '../world/knowledge.ts';
import type { TeamView } from '../world/state.ts';
import { Description, inWords } from './describe.ts';
import { HouseholdDraft } from './draft.ts';
import { dryRun } from './dry-run.ts';
import { jobOf } from './job.ts';

export class HouseholdObservation implements Observation {
  readonly #world: TeamView;
  readonly #knowledge: Knowledge;
  readonly #jobBySpec = new Map<JobSpec, Job>();
  readonly #readFacts: (() => readonly Fact[]) | undefined;
  readonly #freeze: (() => Observation) | undefined;
  #snapshot: Observation | undefined;
  #facts: readonly Fact[] | undefined;
  #jobs: Job[] | undefined;
  #description: { readonly focus: readonly JobId[] | undefined; readonly description: Description } | undefined;

  /** One that is given no `freeze` reads nothing that can change. */
  constructor(world: TeamView, knowledge: Knowledge, readFacts?: () => readonly Fact[], freeze?: () => Observation) {
    this.#readFacts = readFacts;
    this.#freeze = freeze;
    this.#world = world;
    this.#knowledge = knowledge;
  }

  get jobs(): readonly Job[] {
    this.#jobs ??= mapped(this.#world.jobs.unfinished, (spec) => this.#jobOf(spec));
    return this.#jobs;
  }

  get facts(): readonly Fact[] | undefined {
    this.#facts ??= this.#readFacts?.();
    return this.#facts;
  }

  snapshot(): Observation {
    this.#snapshot ??= this.#freeze?.() ?? this;
    return this.#snapshot;
  }

  job(id: JobId): Job | undefined {
    const spec = this.#world.goals.jobById.get(id);
    return spec && this.#world.jobs.isOpen(spec) ? this.#jobOf(spec) : undefined;
  }

  robot(id: RobotId): RobotReport | undefined {
    const robot = this.#world.fleet.byId.get(id);
    if (!robot) return undefined;
    const { x, y, room, load } = this.#knowledge.get(robot);
    const positionMetres = [toMetres(x), toMetres(y)] as const;
    const isHeld = load && this.#knowledge.get(load).parent === robot;
    return isHeld ? { id, place: room.id, positionMetres, holding: [load.id] } : { id, place: room.id, positionMetres };
  }

  draft(options: DraftOptions): Draft {
    return new HouseholdDraft(this.#world, this.#knowledge, options);
  }

  describe(focus?: readonly JobId[], options?: DescribeOptions): readonly Section[] {
    return this.#descriptionOn(focus).sections(options);
  }

  wordsFor({ id, goal }: Job): string {
    const spec = this.#world.goals.jobById.get(id);
    return spec ? inWords(spec.literal) : goal;
  }

  seenStep(id: string): number | undefined {
    const entity = this.#world.fleet.byId.get(id) ?? this.#world.house.byId.get(id);
    return entity && this.#knowledge.seenStep(entity);
  }

  choices(id: RobotId, action: string, _argument: string, focus?: readonly JobId[]): readonly string[] {
    const robot = this.#world.fleet.byId.get(id);
    return robot ? this.#descriptionOn(focus).choices(robot, action as Verb) : [];
  }

  dryRun(plans: readonly Plan[]): readonly string[] {
    return dryRun(this.#world, this.#knowledge, plans);
  }

  get places(): Places {
    const { house, fleet } = this.#world;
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

  #descriptionOn(focus: readonly JobId[] | undefined): Description {
    if (!this.#description || this.#description.focus !== focus) {
      this.#description = { focus, description: new Description(this.#world, this.#knowledge, focus) };
    }
    return this.#description.description;
  }

  /** Cargo that has long stood on another team's carrier is there for the taking, by a team with a crew of its own. */
  #isAbandoned(object: Entity, holder: Entity): boolean {
    const knowledge = this.#knowledge;
    if (holder.kind !== 'robot' || !holder.type.carries || knowledge.isOwn(holder)) return false;
    const isStill = knowledge.step - knowledge.get(object).sinceStep > this.#world.pace.holdBeliefSteps;
    return isStill && !this.#world.fleet.lacksPartner(knowledge.team as number);
  }

  #jobOf(spec: JobSpec): Job {
    let job = this.#jobBySpec.get(spec);
    if (!job) {
      const holder = this.#knowledge.holderOf(spec.object);
      job = jobOf(this.#world, spec, holder, holder && !this.#isAbandoned(spec.object, holder));
      this.#jobBySpec.set(spec, job);
    }
    return job;
  }
}
