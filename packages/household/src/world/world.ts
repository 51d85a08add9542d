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
import { applyHand, type HandVerb, isPlacing, put, refusalOf, unknownTarget, type Verb } from '../model/rules.ts';
import { type Body, type Entity, moveTo, type State, siteOf } from '../model/state.ts';
import { conditionHolds } from '../model/waiting.ts';
import { ChangeLog } from './changes.ts';
import { Knowledge } from './knowledge.ts';
import { GoalProgress } from './progress.ts';
import { Painter } from './scene.ts';
import type { Scenario, WorldState } from './state.ts';
import { isDocking, Traffic } from './traffic.ts';
import { Truth } from './truth.ts';

interface RunningAction {
  readonly robot: Body;
  readonly verb: Verb;
  readonly target: Entity | undefined;
  error: ActionError | undefined;
  endStep: number;
  readonly isTrip: boolean;
  /** Orders the actions that start in one step, and then those that end in one. */
  turn: number;
}

/** Trips end after all hand actions of their step, so a hand acts on what was there when the step began. */
function byEnding(a: RunningAction, b: RunningAction): number {
  return a.endStep - b.endStep || Number(a.isTrip) - Number(b.isTrip) || a.turn - b.turn;
}

function byLaunch(a: RunningAction, b: RunningAction): number {
  return a.turn - b.turn || a.robot.index - b.robot.index;
}

export class HouseholdWorld implements World {
  readonly #world: WorldState;
  readonly #random: Random;
  readonly #changes: ChangeLog;
  readonly #knowledge: Knowledge[] = [];
  readonly #running = new Map<Body, RunningAction>();
  readonly #endings = new TinyQueue<RunningAction>([], byEnding);
  /** Who last loaded or emptied each carrier. */
  readonly #handlers = new Map<Body, Body>();
  #starting: RunningAction[] = [];
  #jobsDone: NonNullable<StepReport['jobsDone']>[number][] | undefined;
  #turns = 0;
  #painter: Painter | undefined;

  constructor(scenario: Scenario, fleet: Fleet, starts: readonly State[], context: WorldContext) {
    const truth = new Truth(scenario.house, starts);
    const traffic = new Traffic(scenario.house, fleet, truth, (robot) => context.isIdle(robot.id));
    const { house, goals, types, verbs } = scenario;
    this.#world = {
      house,
      goals,
      types,
      verbs,
      fleet,
      truth,
      traffic,
      progress: new GoalProgress(scenario.goals, truth),
    };
    this.#random = context.random('conflicts');
    this.#changes = new ChangeLog(this.#world);
    for (const sight of traffic.sights) this.#knowledge.push(new Knowledge(truth, sight, this.#knowledge.length));
  }

  start(id: RobotId, action: Action): void {
    const robot = this.#body(id);
    const target = this.#world.fleet.entity(action.target);
    const error = target ? undefined : unknownTarget(action.target);
    const isTrip = action.do === 'navigate_to' && target !== undefined;
    const running: RunningAction = { robot, verb: action.do as Verb, target, error, endStep: 0, isTrip, turn: 0 };
    this.#running.set(robot, running);
    this.#starting.push(running);
  }

  abort(id: RobotId): void {
    const robot = this.#body(id);
    this.#running.delete(robot);
    this.#world.traffic.cancel(robot);
  }

  step(maxSteps: number): StepReport {
    const { truth } = this.#world;
    const startStep = truth.step++;
    if (this.#starting.length > 0) this.#launch(startStep);
    const hasReport = this.#changes.hasAny || this.#jobsDone !== undefined;
    if (!hasReport) truth.step = Math.min(startStep + maxSteps, this.#nextEnding()?.endStep ?? Infinity);
    const ended: { robot: RobotId; error?: ActionError }[] = [];
    for (let running = this.#nextEnding(); running && running.endStep === truth.step; running = this.#nextEnding()) {
      this.#running.delete(running.robot);
      ended.push({ robot: running.robot.id, error: running.error ?? this.#finish(running) });
    }
    const report = { steps: truth.step - startStep, ended, jobsDone: this.#jobsDone, changes: this.#changes.take() };
    this.#jobsDone = undefined;
    return report;
  }

  progress(): Progress {
    return this.#world.progress.summary;
  }

  observe(team: number): Observation {
    return new HouseholdObservation(this.#world, this.#knowledge[team] as Knowledge);
  }

  holds(waiterId: RobotId, condition: string, id: RobotId): RobotId | undefined {
    const { truth, traffic } = this.#world;
    const waiter = this.#body(waiterId);
    const robot = this.#body(id);
    const knowledge = this.#knowledge[waiter.team] as Knowledge;
    if (!knowledge.isOwn(robot) && !knowledge.sight.sees(truth.get(robot).room)) return undefined;
    if (!conditionHolds(knowledge, traffic, waiter, condition, robot)) return undefined;
    return condition === 'loaded' || condition === 'empty' ? (this.#handlers.get(robot) ?? robot).id : id;
  }

  breakDown(id: RobotId): void {
    const { truth, traffic, fleet, types } = this.#world;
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
      this.#changes.putDown(robot, load, true);
    }
    // Its last look is at what it dropped.
    truth.step++;
    traffic.leave(robot);
    truth.step--;
  }

  scene(layer: SceneLayer): readonly Shape[] {
    this.#painter ??= new Painter(this.#world);
    return this.#painter.paint(layer);
  }

  #body(id: RobotId): Body {
    return this.#world.fleet.byId.get(id) as Body;
  }

  #nextEnding(): RunningAction | undefined {
    for (let next = this.#endings.peek(); next; next = this.#endings.peek()) {
      if (this.#running.get(next.robot) === next) return next;
      this.#endings.pop();
    }
    return undefined;
  }

  #launch(step: number): void {
    const actions = this.#starting;
    this.#starting = [];
    if (actions.length > 1) this.#putInOrder(actions);
    for (const running of actions) {
      if (this.#running.get(running.robot) !== running) continue;
      running.endStep = step + (running.isTrip ? this.#depart(running, running.target as Entity) : 1);
      running.turn = this.#turns++;
      this.#endings.push(running);
    }
  }

  /** Teams go in a seeded order. Within a team carriers go last, so that its agent can foresee the spots. */
  #putInOrder(actions: RunningAction[]): void {
    const teams = this.#random.shuffle([...new Set(actions.map(({ robot }) => robot.team))].sort((a, b) => a - b));
    for (const running of actions)
      running.turn = 2 * teams.indexOf(running.robot.team) + Number(running.robot.type.carries);
    actions.sort(byLaunch);
  }

  /** Returns the steps that the trip takes. */
  #depart(running: RunningAction, target: Entity): number {
    const { truth, traffic } = this.#world;
    const { robot } = running;
    const knowledge = this.#knowledge[robot.team] as Knowledge;
    running.error = refusalOf(truth, robot, 'navigate_to', target);
    if (running.error) return 1;
    traffic.aim(robot, target);
    if (isInReach(knowledge, robot, target)) return 1;
    const site = siteOf(knowledge, target);
    const place = knowledge.get(site);
    const displaced: Body[] = [];
    const trip = traffic.reserve(robot, place.room, place, isDocking(robot, site), displaced);
    for (const other of displaced) this.#changes.displacement(robot, other);
    if ('spot' in trip) return travelSteps(robot.type, distance(truth.get(robot), trip.spot));
    running.error = trip;
    return 1;
  }

  #finish({ robot, verb, target }: RunningAction): ActionError | undefined {
    if (verb !== 'navigate_to') return this.#handle(robot, verb, target as Entity);
    this.#world.traffic.arrive(robot);
    if (!robot.type.flies) this.#changes.arrival(robot, target as Entity);
    return undefined;
  }

  #handle(robot: Body, verb: HandVerb, target: Entity): ActionError | undefined {
    const { truth, progress } = this.#world;
    const error = refusalOf(truth, robot, verb, target);
    if (error) return error;
    const before = truth.get(target).parent;
    const object = applyHand(truth, robot, verb, target);
    const freesWork = this.#credit(robot, object, object === target ? before : undefined);
    if (target.kind === 'robot') {
      this.#handlers.set(target, robot);
      this.#changes.handover(robot, target, object);
    } else if (verb === 'grasp') this.#changes.grasp(robot, object);
    else if (isPlacing(verb)) this.#changes.putDown(robot, object, freesWork || progress.hasReadyJob(object));
    return undefined;
  }

  /** Judges the goals after a change to the entity. True if that has made another job ready. */
  #credit(robot: Body, entity: Entity, formerParent: Entity | undefined): boolean {
    const { truth, progress } = this.#world;
    const finished = progress.update(truth.settle(entity, formerParent));
    let freesWork = false;
    for (const job of finished) {
      for (const later of job.next) freesWork ||= progress.isReady(later);
      this.#jobsDone ??= [];
      if (siteOf(truth, job.object).kind !== 'robot') truth.publish(job.object);
      this.#jobsDone.push({ job: job.id, by: robot.id, evidence: `${job.text} at step ${truth.step}` });
    }
    return freesWork;
  }
}
