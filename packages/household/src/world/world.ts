import type {
  Action,
  ActionError,
  Observation,
  Progress,
  Random,
  RobotId,
  SceneLayer,
  Shape,
  StepReport,
  World,
  WorldContext,
} from '@teamgraph/core';
import TinyQueue from 'tinyqueue';
import { HouseholdObservation } from '../agent/observation.ts';
import type { Fleet } from '../model/fleet.ts';
import { distance, findSpot, isInReach, travelSteps } from '../model/geometry.ts';
import { Table } from '../model/lists.ts';
import { applyHand, type HandVerb, isPlacing, put, refusalOf, unknownTarget, type Verb } from '../model/rules.ts';
import { type Body, type Entity, moveTo, type State, siteOf } from '../model/state.ts';
import { conditionHolds } from '../model/waiting.ts';
import { Knowledge } from './knowledge.ts';
import { News } from './news.ts';
import { Tally } from './progress.ts';
import { Painter } from './scene.ts';
import type { Setting, Stage } from './stage.ts';
import { isDocking, Traffic } from './traffic.ts';
import { Truth } from './truth.ts';

interface Errand {
  readonly robot: Body;
  readonly verb: Verb;
  readonly target: Entity | undefined;
  error: ActionError | undefined;
  endStep: number;
  readonly isTrip: boolean;
  /** Orders the errands that start in one step, and then those that end in one. */
  turn: number;
}

/** Trips end after all hand actions of their step, so a hand acts on what was there when the step began. */
function byEnding(a: Errand, b: Errand): number {
  return a.endStep - b.endStep || Number(a.isTrip) - Number(b.isTrip) || a.turn - b.turn;
}

function byLaunch(a: Errand, b: Errand): number {
  return a.turn - b.turn || a.robot.index - b.robot.index;
}

function ascending(a: number, b: number): number {
  return a - b;
}

export class HouseholdWorld implements World {
  readonly #stage: Stage;
  readonly #random: Random;
  readonly #news: News;
  readonly #knowledge: Knowledge[] = [];
  readonly #running = new Table<Body['slot'], Errand>();
  readonly #endings = new TinyQueue<Errand>([], byEnding);
  /** Who last loaded or emptied each carrier. */
  readonly #handlers = new Table<Body['slot'], Body>();
  #starting: Errand[] = [];
  #jobsDone: NonNullable<StepReport['jobsDone']>[number][] | undefined;
  #turns = 0;
  #painter: Painter | undefined;

  constructor(setting: Setting, fleet: Fleet, starts: readonly State[], context: WorldContext) {
    const truth = new Truth(setting.house, starts);
    const traffic = new Traffic(setting.house, fleet, truth, (robot) => context.isIdle(robot.id));
    const { house, goals, types, verbs } = setting;
    this.#stage = { house, goals, types, verbs, fleet, truth, traffic, tally: new Tally(setting.goals, truth) };
    this.#random = context.random('conflicts');
    this.#news = new News(this.#stage);
    for (const sight of traffic.sights) this.#knowledge.push(new Knowledge(truth, sight, this.#knowledge.length));
  }

  start(id: RobotId, action: Action): void {
    const robot = this.#body(id);
    const target = this.#stage.fleet.entity(action.target);
    const error = target ? undefined : unknownTarget(action.target);
    const isTrip = action.do === 'navigate_to' && target !== undefined;
    const errand: Errand = { robot, verb: action.do as Verb, target, error, endStep: 0, isTrip, turn: 0 };
    this.#running.set(robot.slot, errand);
    this.#starting.push(errand);
  }

  abort(id: RobotId): void {
    const robot = this.#body(id);
    this.#running.set(robot.slot, undefined);
    this.#stage.traffic.cancel(robot);
  }

  step(maxSteps: number): StepReport {
    const { truth } = this.#stage;
    const startStep = truth.step++;
    if (this.#starting.length > 0) this.#launch(startStep);
    const hasNews = this.#news.hasAny || this.#jobsDone !== undefined;
    if (!hasNews) truth.step = Math.min(startStep + maxSteps, this.#nextEnding()?.endStep ?? Infinity);
    const ended: { robot: RobotId; error?: ActionError }[] = [];
    for (let errand = this.#nextEnding(); errand && errand.endStep === truth.step; errand = this.#nextEnding()) {
      this.#running.set(errand.robot.slot, undefined);
      ended.push({ robot: errand.robot.id, error: errand.error ?? this.#finish(errand) });
    }
    const report = { steps: truth.step - startStep, ended, jobsDone: this.#jobsDone, changes: this.#news.take() };
    this.#jobsDone = undefined;
    return report;
  }

  progress(): Progress {
    return this.#stage.tally.progress;
  }

  observe(team: number): Observation {
    return new HouseholdObservation(this.#stage, this.#knowledge[team] as Knowledge);
  }

  holds(waiterId: RobotId, condition: string, id: RobotId): RobotId | undefined {
    const { truth, traffic } = this.#stage;
    const waiter = this.#body(waiterId);
    const robot = this.#body(id);
    const knowledge = this.#knowledge[waiter.team] as Knowledge;
    if (!knowledge.isOwn(robot) && !knowledge.sight.sees(truth.get(robot).room)) return undefined;
    if (!conditionHolds(knowledge, traffic, waiter, condition, robot)) return undefined;
    return condition === 'loaded' || condition === 'empty' ? (this.#handlers.get(robot.slot) ?? robot).id : id;
  }

  breakDown(id: RobotId): void {
    const { truth, traffic, fleet, types } = this.#stage;
    const robot = this.#body(id);
    const from = truth.get(robot);
    const { load, room } = from;
    if (from.isBroken) return;
    this.abort(id);
    fleet.breakDown(robot);
    truth.edit(robot).isBroken = true;
    if (load) {
      // Clear of furniture, so that robots on the ground can get at it.
      const type = types.find(({ flies }) => !flies) ?? robot.type;
      moveTo(truth.edit(load), findSpot({ type, from, room, target: room.bounds }, []) ?? from, room);
      put(truth, load, 'place_on_top', room);
      this.#credit(robot, load, robot);
      this.#news.putDown(robot, load, true);
    }
    // Its last look is at what it dropped.
    truth.step++;
    traffic.leave(robot);
    truth.step--;
  }

  scene(layer: SceneLayer): readonly Shape[] {
    this.#painter ??= new Painter(this.#stage);
    return this.#painter.paint(layer);
  }

  #body(id: RobotId): Body {
    return this.#stage.fleet.byId.get(id) as Body;
  }

  #nextEnding(): Errand | undefined {
    for (let next = this.#endings.peek(); next; next = this.#endings.peek()) {
      if (this.#running.get(next.robot.slot) === next) return next;
      this.#endings.pop();
    }
    return undefined;
  }

  #launch(step: number): void {
    const errands = this.#starting;
    this.#starting = [];
    if (errands.length > 1) this.#putInOrder(errands);
    for (const errand of errands) {
      if (this.#running.get(errand.robot.slot) !== errand) continue;
      errand.endStep = step + (errand.isTrip ? this.#depart(errand, errand.target as Entity) : 1);
      errand.turn = this.#turns++;
      this.#endings.push(errand);
    }
  }

  /** Teams go in a seeded order. Within a team carriers go last, so that its agent can foresee the spots. */
  #putInOrder(errands: Errand[]): void {
    let teams: number[] = [];
    for (const { robot } of errands) if (!teams.includes(robot.team)) teams.push(robot.team);
    if (teams.length > 1) teams = this.#random.shuffle(teams.sort(ascending));
    for (const errand of errands)
      errand.turn = 2 * teams.indexOf(errand.robot.team) + Number(errand.robot.type.carries);
    errands.sort(byLaunch);
  }

  /** Returns the steps that the trip takes. */
  #depart(errand: Errand, target: Entity): number {
    const { truth, traffic } = this.#stage;
    const { robot } = errand;
    const knowledge = this.#knowledge[robot.team] as Knowledge;
    errand.error = refusalOf(truth, robot, 'navigate_to', target);
    if (errand.error) return 1;
    traffic.aim(robot, target);
    if (isInReach(knowledge, robot, target)) return 1;
    const site = siteOf(knowledge, target);
    const place = knowledge.get(site);
    const displaced: Body[] = [];
    const trip = traffic.reserve(robot, place.room, place, isDocking(robot, site), displaced);
    for (const other of displaced) this.#news.displacement(robot, other);
    if ('spot' in trip) return travelSteps(robot.type, distance(truth.get(robot), trip.spot));
    errand.error = trip;
    return 1;
  }

  #finish({ robot, verb, target }: Errand): ActionError | undefined {
    if (verb !== 'navigate_to') return this.#handle(robot, verb, target as Entity);
    this.#stage.traffic.arrive(robot);
    if (!robot.type.flies) this.#news.arrival(robot, target as Entity);
    return undefined;
  }

  #handle(robot: Body, verb: HandVerb, target: Entity): ActionError | undefined {
    const { truth, tally } = this.#stage;
    const error = refusalOf(truth, robot, verb, target);
    if (error) return error;
    const before = truth.get(target).parent;
    const object = applyHand(truth, robot, verb, target);
    const freesWork = this.#credit(robot, object, object === target ? before : undefined);
    if (target.kind === 'robot') {
      this.#handlers.set(target.slot, robot);
      this.#news.handover(robot, target, object);
    } else if (verb === 'grasp') this.#news.grasp(robot, object);
    else if (isPlacing(verb)) this.#news.putDown(robot, object, freesWork || tally.hasReadyJob(object));
    return undefined;
  }

  /** Judges the goals after a change to the entity. True if that has made another job ready. */
  #credit(robot: Body, entity: Entity, formerParent: Entity | undefined): boolean {
    const { truth, tally } = this.#stage;
    const finished = tally.update(truth.settle(entity, formerParent));
    let freesWork = false;
    for (const chore of finished) {
      for (const later of chore.next) freesWork ||= tally.isReady(later);
      this.#jobsDone ??= [];
      if (siteOf(truth, chore.object).kind !== 'robot') truth.publish(chore.object);
      this.#jobsDone.push({ job: chore.id, by: robot.id, evidence: `${chore.text} at step ${truth.step}` });
    }
    return freesWork;
  }
}
