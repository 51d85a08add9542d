import type {
  Action,
  ActionError,
  Change,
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
import { applyHand, type HandVerb, isPlacing, put, refusalOf, unknownTarget, type Verb } from '../model/rules.ts';
import { type Body, type Entity, moveTo, type State, siteOf } from '../model/state.ts';
import { conditionHolds } from '../model/waiting.ts';
import { Knowledge } from './knowledge.ts';
import { arrivalNews, displacementNews, graspNews, handoverNews, putDownNews } from './news.ts';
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
  /** Orders the errands that end in one step. */
  turn: number;
}

/** Trips end after all hand actions of their step, so a hand acts on what was there when the step began. */
const TRIP_TURN = 2 ** 40;

export class HouseholdWorld implements World {
  readonly #stage: Stage;
  readonly #random: Random;
  readonly #knowledge: readonly Knowledge[];
  readonly #running = new Map<Body, Errand>();
  readonly #endings = new TinyQueue<Errand>([], (a, b) => a.endStep - b.endStep || a.turn - b.turn);
  /** Who last loaded or emptied each carrier. */
  readonly #handlers = new Map<Entity, Body>();
  #starting: Errand[] = [];
  #changes: Change[] = [];
  #jobsDone: NonNullable<StepReport['jobsDone']>[number][] = [];
  #turns = 0;
  #painter: Painter | undefined;

  constructor(setting: Setting, fleet: Fleet, starts: readonly State[], context: WorldContext) {
    const truth = new Truth(setting.house, starts);
    const traffic = new Traffic(setting.house, fleet, truth, (robot) => context.isIdle(robot.id));
    const { house, goals, types, verbs } = setting;
    this.#stage = { house, goals, types, verbs, fleet, truth, traffic, tally: new Tally(setting.goals, truth) };
    this.#random = context.random('conflicts');
    this.#knowledge = traffic.sights.map((sight, team) => new Knowledge(truth, sight, team));
  }

  start(id: RobotId, action: Action): void {
    const robot = this.#body(id);
    const target = this.#stage.fleet.entity(action.target);
    const error = target ? undefined : unknownTarget(action.target);
    const errand: Errand = { robot, verb: action.do as Verb, target, error, endStep: 0, turn: 0 };
    this.#running.set(robot, errand);
    this.#starting.push(errand);
  }

  abort(id: RobotId): void {
    const robot = this.#body(id);
    this.#running.delete(robot);
    this.#stage.traffic.cancel(robot);
  }

  step(maxSteps: number): StepReport {
    const { truth } = this.#stage;
    const startStep = truth.step++;
    if (this.#starting.length > 0) this.#launch(startStep);
    const hasNews = this.#changes.length + this.#jobsDone.length > 0;
    if (!hasNews) truth.step = Math.min(startStep + maxSteps, this.#nextEnding()?.endStep ?? Infinity);
    const ended: { robot: RobotId; error?: ActionError }[] = [];
    for (let errand = this.#nextEnding(); errand?.endStep === truth.step; errand = this.#nextEnding()) {
      this.#running.delete(errand.robot);
      ended.push({ robot: errand.robot.id, error: errand.error ?? this.#finish(errand) });
    }
    const report = { steps: truth.step - startStep, ended, jobsDone: this.#jobsDone, changes: this.#changes };
    this.#jobsDone = [];
    this.#changes = [];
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
    return condition === 'loaded' || condition === 'empty' ? (this.#handlers.get(robot) ?? robot).id : id;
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
      moveTo(truth.edit(load), findSpot({ type, from, room, target: room.bounds, robots: [] }) ?? from, room);
      put(truth, load, 'place_on_top', room);
      this.#credit(robot, load, robot);
      this.#changes.push(...putDownNews(this.#stage, robot, load, true));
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
      if (this.#running.get(next.robot) === next) return next;
      this.#endings.pop();
    }
    return undefined;
  }

  /** Teams go in a seeded order. Within a team carriers go last, so that its agent can foresee the spots. */
  #launch(step: number): void {
    const errands = this.#starting;
    this.#starting = [];
    const [first] = errands;
    let teamRanks: Map<number, number> | undefined;
    if (errands.some(({ robot }) => robot.team !== first?.robot.team)) {
      const teams = [...new Set(errands.map(({ robot }) => robot.team))].sort((a, b) => a - b);
      teamRanks = new Map(this.#random.shuffle(teams).map((team, rank) => [team, rank]));
    }
    const rankOf = ({ robot }: Errand): number => 2 * (teamRanks?.get(robot.team) ?? 0) + Number(robot.type.carries);
    if (errands.length > 1) errands.sort((a, b) => rankOf(a) - rankOf(b) || a.robot.index - b.robot.index);
    for (const errand of errands) {
      if (this.#running.get(errand.robot) !== errand) continue;
      const isTrip = errand.verb === 'navigate_to' && errand.target !== undefined;
      errand.endStep = step + (isTrip ? this.#depart(errand, errand.target as Entity) : 1);
      errand.turn = this.#turns++ + (isTrip ? TRIP_TURN : 0);
      this.#endings.push(errand);
    }
  }

  /** Returns the steps that the trip takes. */
  #depart(errand: Errand, target: Entity): number {
    const { truth, traffic, fleet } = this.#stage;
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
    for (const other of displaced) {
      if (fleet.lacksPartner(other.team)) this.#changes.push(...displacementNews(robot, other));
    }
    if ('spot' in trip) return travelSteps(robot.type, distance(truth.get(robot), trip.spot));
    errand.error = trip;
    return 1;
  }

  #finish({ robot, verb, target }: Errand): ActionError | undefined {
    if (verb !== 'navigate_to') return this.#handle(robot, verb, target as Entity);
    this.#stage.traffic.arrive(robot);
    if (!robot.type.flies) this.#changes.push(...arrivalNews(this.#stage, robot, target as Entity));
    return undefined;
  }

  #handle(robot: Body, verb: HandVerb, target: Entity): ActionError | undefined {
    const stage = this.#stage;
    const { truth, tally } = stage;
    const error = refusalOf(truth, robot, verb, target);
    if (error) return error;
    const before = truth.get(target).parent;
    const object = applyHand(truth, robot, verb, target);
    const freesWork = this.#credit(robot, object, object === target ? before : undefined);
    if (target.kind === 'robot') {
      this.#handlers.set(target, robot);
      this.#changes.push(...handoverNews(stage, robot, target, object));
    } else if (verb === 'grasp') this.#changes.push(...graspNews(stage, robot, object));
    else if (isPlacing(verb)) {
      this.#changes.push(...putDownNews(stage, robot, object, freesWork || tally.hasReadyJob(object)));
    }
    return undefined;
  }

  /** Judges the goals after a change to the entity. True if that has made another job ready. */
  #credit(robot: Body, entity: Entity, formerParent: Entity | undefined): boolean {
    const { truth, tally } = this.#stage;
    const finished = tally.update(truth.settle(entity, formerParent));
    for (const chore of finished) {
      if (siteOf(truth, chore.object).kind !== 'robot') truth.publish(chore.object);
      this.#jobsDone.push({ job: chore.id, by: robot.id, evidence: `${chore.text} at step ${truth.step}` });
    }
    return finished.some(({ next }) => next.some((later) => tally.isReady(later)));
  }
}
