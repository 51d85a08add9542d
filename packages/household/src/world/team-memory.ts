import { type Fact, JOB_FACT, jobFact } from '@teamgraph/core';
import type { JobSpec } from '../goals/goals.ts';
import { type Body, type Entity, type Room, type State, toMetres } from '../model/state.ts';
import { JobList, type ListedStatus } from './job-list.ts';
import { Knowledge } from './knowledge.ts';
import type { StatusChange } from './progress.ts';
import { Sight } from './sight.ts';
import type { WorldState } from './state.ts';

/** Where an object is, and how its door and switch stand. */
const OBJECT_FACT = 'object';
/** That a room has been searched for hidden objects. */
const ROOM_FACT = 'room';

function wordsFor(thing: Entity, { parent, room, isInside, isClosed, isOn, group, x, y }: State): string {
  const words: string[] = [];
  if (parent?.kind === 'robot') words.push(`with ${parent.id} in ${room.id}`);
  else if (group.furniture && parent) words.push(`by ${group.furniture.id} in ${room.id}`);
  else if (parent === room) words.push(`on the floor of ${room.id} (${toMetres(x)},${toMetres(y)})`);
  else if (parent) words.push(`${isInside ? 'inside' : 'on'} ${parent.id} in ${room.id}`);
  if (thing.opens) words.push(isClosed ? 'closed' : 'open');
  if (thing.switches) words.push(isOn ? 'on' : 'off');
  return words.join(', ');
}

function objectFact(thing: Entity, state: State): Fact {
  const value = wordsFor(thing, state);
  return { kind: OBJECT_FACT, subject: thing.id, step: state.sinceStep, value, text: `${thing.id} is ${value}` };
}

/**
 * What one team has been told, beside what its robots see. A fact is kept as the step up to which the team may read its
 * subject's history, so one that was never true teaches nothing.
 */
export class TeamMemory {
  /** What the team's robots act on, in contact with their agent or not. */
  readonly robotsKnowledge: Knowledge;
  readonly #world: WorldState;
  readonly #team: number;
  readonly #toldSteps = new Map<Entity, number>();
  readonly #toldJobSteps = new Map<JobSpec, number>();
  /** Of the jobs that are announced to one agent, those that the team has heard of. */
  readonly #heardJobs = new Set<JobSpec>();
  readonly #lastContactSteps = new Map<Entity, number>();

  constructor(world: WorldState, team: number) {
    this.#world = world;
    this.#team = team;
    this.robotsKnowledge = this.#knowledgeFrom(world.traffic.sights[team] as Sight);
  }

  /** What the agent believes, which leaves out what its robots have seen since they lost contact. */
  knowledge(): Knowledge {
    const lastContactSteps = this.#lastContactSteps;
    if (lastContactSteps.size === 0) return this.robotsKnowledge;
    const { truth, fleet } = this.#world;
    const sight = Sight.upTo(truth, fleet.teams[this.#team] ?? [], (robot) => lastContactSteps.get(robot) ?? Infinity);
    return this.#knowledgeFrom(sight, lastContactSteps);
  }

  setContact(robot: Body, isInContact: boolean): void {
    if (isInContact) this.#lastContactSteps.delete(robot);
    else if (!this.#lastContactSteps.has(robot)) this.#lastContactSteps.set(robot, this.#world.truth.step);
  }

  hearOf(jobs: readonly JobSpec[]): void {
    for (const job of jobs) this.#heardJobs.add(job);
  }

  /** How the jobs stand by what the team has seen, has been told and can infer. */
  jobs(knowledge: Knowledge): JobList {
    const { jobs, isOrdered } = this.#world.goals;
    const list = new JobList(
      jobs,
      jobs.map((job) => this.#statusOf(job, knowledge)),
    );
    if (!isOrdered) return list;
    const has =
      (status: ListedStatus) =>
      (job: JobSpec): boolean =>
        list.statusOf(job) === status;
    for (const job of jobs.toReversed()) {
      if (job.serves[0]?.next.some((node) => node.jobs.some(has('done')))) list.set(job, 'done');
    }
    for (const job of jobs) {
      if (list.isOver(job)) continue;
      if (job.serves[0]?.after.some((node) => node.jobs.some(has('lost')))) list.set(job, 'lost');
      else if (job.after.some(has('unknown'))) list.set(job, 'unknown');
    }
    // Last, since a job past its deadline may have been done in time, and then those after it are not lost.
    for (const job of jobs)
      if (list.isOpen(job) && (job.deadlineStep ?? Infinity) <= knowledge.step) list.set(job, 'lost');
    return list;
  }

  facts(knowledge: Knowledge): Fact[] {
    const { goals, house } = this.#world;
    const facts: Fact[] = [];
    for (const job of goals.jobs) {
      const change = this.#knownChange(job, knowledge);
      if (change && change.step > 0 && (change.status !== 'open' || change.previous)) {
        facts.push(jobFact(job.id, change.status, change.step));
      } else if (this.#heardJobs.has(job) && change?.status !== 'done')
        facts.push(jobFact(job.id, 'open', job.releaseStep));
    }
    for (const thing of house.changeable) {
      const state = knowledge.get(thing);
      if (!state.isPublic) facts.push(objectFact(thing, state));
    }
    for (const room of house.hidden.size > 0 ? house.rooms : []) {
      const step = this.#toldSteps.get(room) ?? knowledge.sight.firstLook(room);
      if (step !== undefined)
        facts.push({ kind: ROOM_FACT, subject: room.id, step, value: 'searched', text: `${room.id} is searched` });
    }
    return facts;
  }

  /** Returns the facts that were news. */
  learn(facts: readonly Fact[]): Fact[] {
    const { goals, house } = this.#world;
    const knowledge = this.knowledge();
    // All are judged before any is kept, since one can imply another, and each should be passed on.
    const lessons = facts.map((fact) => {
      if (fact.kind === JOB_FACT) return this.#jobLesson(goals.jobById.get(fact.subject), fact, knowledge);
      const entity = house.byId.get(fact.subject);
      if (entity?.kind === 'room')
        return fact.kind === ROOM_FACT ? this.#roomLesson(entity, fact, knowledge) : undefined;
      return entity && fact.kind === OBJECT_FACT ? this.#objectLesson(entity, fact, knowledge) : undefined;
    });
    for (const keep of lessons) keep?.();
    return facts.filter((_, index) => lessons[index]);
  }

  #jobLesson(job: JobSpec | undefined, { value, step }: Fact, knowledge: Knowledge): (() => void) | undefined {
    if (!job) return undefined;
    if (value === 'open' && job.isAnnounced) {
      const isNews = job.releaseStep <= knowledge.step && this.#statusOf(job, knowledge) === 'unknown';
      return isNews ? () => this.#heardJobs.add(job) : undefined;
    }
    const change = this.#world.progress.changeOf(job, step);
    if (!change || change.status !== value || change.step <= this.#knownStep(job, knowledge)) return undefined;
    return () => {
      this.#toldJobSteps.set(job, Math.max(change.step, this.#toldJobSteps.get(job) ?? 0));
      if (value === 'done') this.#tell(job.object, change.step);
    };
  }

  #roomLesson(room: Room, { step }: Fact, knowledge: Knowledge): (() => void) | undefined {
    const isNews = knowledge.lookedStep(room) === null && step >= 0 && step <= knowledge.step;
    return isNews ? () => this.#toldSteps.set(room, step) : undefined;
  }

  #objectLesson(thing: Entity, { step, value }: Fact, knowledge: Knowledge): (() => void) | undefined {
    const known = knowledge.get(thing);
    for (
      let state: State | undefined = this.#world.truth.get(thing);
      state && state !== known;
      state = state.previous
    ) {
      if (state.sinceStep === step && wordsFor(thing, state) === value) return () => this.#tell(thing, step);
    }
    return undefined;
  }

  /** Word of an object is also word of whatever holds it. */
  #tell(entity: Entity, step: number): void {
    if (step <= (this.#toldSteps.get(entity) ?? -1)) return;
    this.#toldSteps.set(entity, step);
    let state = this.#world.truth.get(entity);
    while (state.sinceStep > step && state.previous) state = state.previous;
    if (state.parent?.kind === 'robot' || state.parent?.kind === 'object') this.#tell(state.parent, step);
  }

  /** The sight of an object shows how its jobs stand. */
  #knownStep(job: JobSpec, knowledge: Knowledge): number {
    return Math.max(knowledge.seenStep(job.object), this.#toldJobSteps.get(job) ?? 0);
  }

  #knownChange(job: JobSpec, knowledge: Knowledge): StatusChange | undefined {
    const { progress } = this.#world;
    return progress.changeOf(job, Infinity) && progress.changeOf(job, this.#knownStep(job, knowledge));
  }

  #statusOf(job: JobSpec, knowledge: Knowledge): ListedStatus {
    const status = this.#knownChange(job, knowledge)?.status ?? 'open';
    const isHeardOf = job.isAnnounced ? this.#heardJobs.has(job) : job.releaseStep <= knowledge.step;
    return status === 'open' && !isHeardOf ? 'unknown' : status;
  }

  #knowledgeFrom(sight: Sight, lastContactSteps?: ReadonlyMap<Entity, number>): Knowledge {
    const { truth, pace } = this.#world;
    const { holdBeliefSteps } = pace;
    return new Knowledge({
      history: truth,
      sight,
      team: this.#team,
      holdBeliefSteps,
      toldSteps: this.#toldSteps,
      lastContactSteps,
    });
  }
}
