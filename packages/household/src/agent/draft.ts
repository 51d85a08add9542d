import type { Crew, Draft, DraftOptions, Job, RobotReport, ScheduledAction } from '@teamgraph/core';
import { play } from '../goals/arrange.ts';
import { isHalfDone, type JobSpec } from '../goals/goals.ts';
import { distance, gap, REACH_CM } from '../model/geometry.ts';
import { isMet } from '../model/predicates.ts';
import { canLift } from '../model/rules.ts';
import {
  ancestorsOf,
  type Body,
  type Entity,
  type Footprint,
  moveTo,
  type Point,
  siteOf,
  toCentimetres,
} from '../model/state.ts';
import type { Knowledge } from '../world/knowledge.ts';
import type { TeamView } from '../world/state.ts';
import { Moves } from './moves.ts';
import { Projection } from './projection.ts';
import { Script } from './script.ts';

/** Guesses at what cannot be foreseen. They make a job that is sure, or well begun, the cheaper one. */
const SEARCH_STEPS = 150;
const UNKNOWN_PARTNER_STEPS = 100;

const reportIndexes = new WeakMap<readonly RobotReport[], Map<string, RobotReport>>();

function reportOf({ id }: Body, reports: readonly RobotReport[]): RobotReport | undefined {
  const index = reportIndexes.get(reports) ?? new Map(reports.map((report) => [report.id, report]));
  reportIndexes.set(reports, index);
  return index.get(id);
}

export class HouseholdDraft implements Draft {
  readonly #world: TeamView;
  readonly #knowledge: Knowledge;
  readonly #reports: readonly RobotReport[] | undefined;
  readonly #costsOnly: boolean | undefined;
  readonly #view: Projection;
  readonly #script: Script;
  readonly #moves: Moves;
  /** When each added job is expected to be done; Infinity if that is not in the agent's hands. */
  readonly #doneSteps = new Map<JobSpec, number>();
  readonly #crews = new Map<JobSpec, readonly Body[]>();
  /** Robots and objects whose actions have stopped short, so that what follows cannot be foreseen. */
  readonly #stalled = new Set<Entity>();
  readonly #moved = new Set<Entity>();

  constructor(world: TeamView, knowledge: Knowledge, { waits, reports, costsOnly }: DraftOptions) {
    this.#costsOnly = costsOnly;
    this.#world = world;
    this.#knowledge = knowledge;
    this.#reports = reports;
    this.#view = new Projection(knowledge, world.traffic);
    this.#script = new Script(this.#view, waits === 'until', world.pace);
    this.#moves = new Moves(world, knowledge, this.#view, this.#script);
  }

  cost(job: Job, crew: Crew): number {
    const spec = this.#world.goals.jobById.get(job.id);
    const worker = this.#member(crew, 0);
    const carrier = this.#member(crew, 1);
    if (!spec || !this.#fits(job, crew, worker, carrier) || !this.#canTouch(spec, crew, worker, carrier))
      return Infinity;
    const view = this.#view;
    const lead = (worker ?? carrier) as Body;
    const source = this.#siteOf(spec.object, spec.target, lead);
    const holder = view.get(spec.object).parent;
    const isLoaded = holder?.kind === 'robot' && holder.type.carries;
    const destination = this.#siteOf(spec.target, spec.object, lead);
    const { handSteps, slowdown } = this.#world.pace;
    let steps = this.#readyStep(spec);
    let allTravel = 0;
    for (let role = 0; role < crew.length; role++) {
      const robot = role === 0 ? worker : carrier;
      if (!robot) continue;
      const metres = gap(this.#placeOf(robot), robot.type.radius + REACH_CM, isLoaded ? destination : source) / 100;
      const travel = Math.max(0, metres) * robot.type.stepsPerMetre;
      steps = Math.max(steps, this.#script.freeStep(robot) + travel);
      allTravel += travel;
    }
    if (!isLoaded) steps += (Math.max(0, distance(source, destination) - REACH_CM) / 100) * lead.type.stepsPerMetre;
    if (this.#lostThing(spec)) steps += SEARCH_STEPS * slowdown;
    if (crew.length > 1 && !(worker && carrier) && holder?.kind !== 'robot') steps += UNKNOWN_PARTNER_STEPS * slowdown;
    // Of crews that wait for the same slow member, the one that travels least is a fraction of a step cheaper.
    return Math.ceil(steps) + 2 * crew.length * handSteps + allTravel / (allTravel + 1);
  }

  add(job: Job, crew: Crew): readonly ScheduledAction[] {
    const doneStep = Math.floor(this.cost(job, crew));
    if (doneStep === Infinity) return [];
    const spec = this.#world.goals.jobById.get(job.id) as JobSpec;
    const worker = this.#member(crew, 0);
    const carrier = this.#member(crew, 1);
    const own = [worker, carrier].filter((robot): robot is Body => !!robot && this.#knowledge.isOwn(robot));
    if (spec.demand !== 'hand') this.#moved.add(spec.object);
    if (own.length === 0 || this.#costsOnly) {
      this.#assume(spec, [worker, carrier], doneStep);
      return [];
    }
    const lead = own[0] as Body;
    // The caller makes the crew wait for predecessors in other hands. Those of its own are in its timing already.
    for (const earlier of spec.after) {
      if (this.#wasGivenTo(own, earlier)) continue;
      for (const robot of own) this.#script.occupy(robot, this.#doneSteps.get(earlier) ?? 0);
    }
    this.#crews.set(spec, own);
    // What the crew puts down to free its hands is left to a later plan, when it is known to be down.
    for (const robot of own) {
      const { load } = this.#view.get(robot);
      if (load && load !== spec.object) this.#stalled.add(load);
    }
    const isFinished = this.#write(spec, worker, carrier, lead, own.length === crew.length);
    this.#doneSteps.set(spec, isFinished ? this.#script.freeStep(lead) : Infinity);
    if (!isFinished) for (const entity of [spec.object, ...own]) this.#stalled.add(entity);
    return this.#script.take();
  }

  /** Where one end of a job is. One that has not been found is taken to be at the other end, or else at the robot. */
  #siteOf(end: Entity, otherEnd: Entity, robot: Body): Footprint {
    const view = this.#view;
    const site = siteOf(view, end);
    if (site.kind !== 'object' || view.get(site).parent) return view.get(site);
    return end === otherEnd ? view.get(robot) : this.#siteOf(otherEnd, otherEnd, robot);
  }

  /** True if the actions finish the job. */
  #write(spec: JobSpec, worker: Body | undefined, carrier: Body | undefined, lead: Body, isWhole: boolean): boolean {
    const moves = this.#moves;
    const lost = this.#lostThing(spec);
    // An arm waits at the support for a carrier that it saw leave with the cargo.
    const isAwaited = lost === spec.object && !isWhole && lead === worker && this.#knowledge.holderOf(lost);
    if (lost && !isAwaited) {
      moves.search(spec, lead, lost);
      return false;
    }
    if (isMet(this.#view, spec.literal) && !isHalfDone(this.#view, spec)) {
      // Either earlier jobs bring it about, or the belief is wrong, which a look will show.
      if (!this.#world.jobs.isReady(spec) || this.#view.has(spec.object)) return true;
      this.#script.putDown(lead);
      this.#script.navigate(lead, siteOf(this.#view, spec.object));
      return false;
    }
    if (!isWhole && lead === worker) return moves.asArm(spec, lead, carrier);
    if (!isWhole) moves.asCarrier(spec, lead, worker);
    else if (carrier) moves.together(spec, lead, carrier);
    else moves.alone(spec, lead);
    return isWhole;
  }

  /** Takes it that other teams' robots do the job. */
  #assume(spec: JobSpec, robots: readonly (Body | undefined)[], doneStep: number): void {
    const view = this.#view;
    play(view, spec);
    const place = view.get(siteOf(view, spec.object));
    for (const robot of robots) {
      if (!robot) continue;
      moveTo(view.edit(robot), place, place.room);
      this.#script.occupy(robot, doneStep);
    }
    this.#doneSteps.set(spec, doneStep);
  }

  #member(crew: Crew, role: number): Body | undefined {
    const id = role < crew.length && crew[role];
    return id ? this.#world.fleet.byId.get(id) : undefined;
  }

  #readyStep(spec: JobSpec): number {
    let step = 0;
    for (const earlier of spec.after) step = Math.max(step, this.#doneSteps.get(earlier) ?? 0);
    return step;
  }

  /** No job here has more than two roles. */
  #fits({ roles }: Job, crew: Crew, worker: Body | undefined, carrier: Body | undefined): boolean {
    if (crew.length !== roles.length || worker === carrier) return false;
    for (let role = 0; role < crew.length; role++) {
      if (crew[role] === null) continue;
      const robot = role === 0 ? worker : carrier;
      if (!robot || this.#stalled.has(robot) || !roles[role]?.robotTypes.includes(robot.type.name)) return false;
      if (this.#view.get(robot).isBroken) return false;
    }
    return true;
  }

  /** Whether no other robot has the job's things, and the crew can get rid of whatever else it has. */
  #canTouch(spec: JobSpec, crew: Crew, worker: Body | undefined, carrier: Body | undefined): boolean {
    const { object, target } = spec;
    const view = this.#view;
    const knowledge = this.#knowledge;
    const isSplit = crew.length > 1 && !(worker && carrier && worker.team === carrier.team);
    const { load } = carrier && knowledge.isOwn(carrier) ? view.get(carrier) : { load: undefined };
    if (load && load !== object && (isSplit || !canLift((worker as Body).type, load))) return false;
    if (this.#stalled.has(object) || this.#ridesAlong(spec)) return false;
    const bearer = siteOf(view, target);
    if (bearer.kind === 'robot' && bearer !== worker && target !== object && !this.#isLost(target)) return false;
    const holder = siteOf(view, object);
    if (holder.kind !== 'robot' || holder === worker || holder === carrier) return true;
    if (knowledge.isOwn(holder)) return false;
    if (view.get(holder).load !== object) return this.#isLost(object);
    if (!view.has(object) && !knowledge.holderOf(object)) return true;
    const hasOwnWorker = worker !== undefined && knowledge.isOwn(worker);
    if (holder.type.carries) return isSplit ? hasOwnWorker || !carrier : !this.#isLost(object);
    return isSplit && !hasOwnWorker && !this.#isLost(object);
  }

  /** Whether its object rests on one that is carried off, with nothing to order it after that. */
  #ridesAlong({ object, after }: JobSpec): boolean {
    if (this.#view.get(object).parent?.kind !== 'object') return false;
    if (after.some((earlier) => this.#doneSteps.has(earlier))) return false;
    return ancestorsOf(this.#view, object).some((base) => this.#moved.has(base));
  }

  #wasGivenTo(robots: readonly Body[], spec: JobSpec): boolean {
    return this.#crews.get(spec)?.every((robot) => robots.includes(robot)) ?? false;
  }

  #isLost(entity: Entity): boolean {
    return !this.#view.has(entity) && this.#knowledge.isLost(entity);
  }

  #lostThing({ object, target }: JobSpec): Entity | undefined {
    if (this.#isLost(object)) return object;
    return this.#isLost(target) ? target : undefined;
  }

  /** As projected or in sight, else as its agent reported, else as last seen. */
  #placeOf(robot: Body): Point {
    const state = this.#view.get(robot);
    const knowledge = this.#knowledge;
    const reports = this.#reports;
    if (!reports?.length || this.#view.has(robot) || knowledge.seenStep(robot) === knowledge.step) return state;
    const position = reportOf(robot, reports)?.positionMetres;
    return position ? { x: toCentimetres(position[0]), y: toCentimetres(position[1]) } : state;
  }
}
