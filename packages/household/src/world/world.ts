import {
  type Action,
  type ActionError,
  type Fact,
  type Job,
  type JobId,
  mapped,
  type Observation,
  type Position,
  type Progress,
  type Random,
  type RobotId,
  type SceneLayer,
  type Shape,
  type StepReport,
  type World,
  type WorldContext,
} from '@teamgraph/core';
import TinyQueue from 'tinyqueue';
import { jobOf } from '../agent/job.ts';
import type { GoalNode, JobSpec } from '../goals/goals.ts';
import type { Fleet } from '../model/fleet.ts';
import { distance, findSpot, isInReach, travelSteps } from '../model/geometry.ts';
import { listAt } from '../model/lists.ts';
import {
  applyHand,
  type HandVerb,
  isPlacing,
  notFound,
  put,
  refusalOf,
  unknownTarget,
  type Verb,
} from '../model/rules.ts';
import { type Body, type Entity, moveTo, type State, siteOf, toMetres } from '../model/state.ts';
import { conditionHolds } from '../model/waiting.ts';
import { ChangeLog } from './changes.ts';
import { Observer } from './observer.ts';
import { GoalProgress } from './progress.ts';
import { Painter } from './scene.ts';
import type { Scenario, WorldState } from './state.ts';
import { TeamMemory } from './team-memory.ts';
import { Timetable } from './timetable.ts';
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
  readonly #timetable: Timetable;
  readonly #observer: Observer;
  readonly #memories: readonly TeamMemory[];
  /** Whether teams know only what they see or are told. */
  readonly #isLocal: boolean;
  readonly #running = new Map<Body, RunningAction>();
  readonly #endings = new TinyQueue<RunningAction>([], byEnding);
  /** Who last loaded or emptied each carrier. */
  readonly #handlers = new Map<Body, Body>();
  readonly #boundSteps: number;
  #starting: RunningAction[] = [];
  #jobsDone: NonNullable<StepReport['jobsDone']>[number][] | undefined;
  #turns = 0;
  #painter: Painter | undefined;

  constructor(scenario: Scenario, fleet: Fleet, starts: readonly State[], context: WorldContext, boundSteps: number) {
    this.#boundSteps = boundSteps;
    this.#isLocal = context.knowledge === 'local' || context.knowledge === 'described';
    const truth = new Truth(scenario.house, starts, !this.#isLocal);
    const traffic = new Traffic(scenario.house, fleet, truth, (robot) => context.isIdle(robot.id));
    const { house, goals, types, verbs, pace } = scenario;
    this.#world = {
      house,
      goals,
      types,
      verbs,
      pace,
      fleet,
      truth,
      traffic,
      progress: new GoalProgress(scenario.goals, truth),
    };
    this.#random = context.random('conflicts');
    this.#changes = new ChangeLog(this.#world);
    this.#observer = new Observer(this.#world, this.#isLocal);
    this.#memories = mapped(fleet.teams, (_, team) => new TeamMemory(this.#world, team));
    this.#timetable = new Timetable(goals.nodes, fleet.teams.length, context.random('arrivals'));
    for (const node of goals.nodes) if (node.releaseStep === 0) this.#announce(node);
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
    this.#observer.worldChanged();
  }

  step(maxSteps: number): StepReport {
    const { truth } = this.#world;
    const timetable = this.#timetable;
    const startStep = truth.step++;
    this.#observer.worldChanged();
    if (this.#starting.length > 0) this.#launch(startStep);
    const hasReport = this.#changes.hasAny || this.#jobsDone !== undefined;
    if (!hasReport)
      truth.step = Math.min(startStep + maxSteps, this.#nextEnding()?.endStep ?? Infinity, timetable.nextStep);
    const timed = timetable.nextStep === truth.step ? timetable.take() : undefined;
    if (timed) this.#release(timed.released);
    const ended: { robot: RobotId; error?: ActionError }[] = [];
    for (let running = this.#nextEnding(); running && running.endStep === truth.step; running = this.#nextEnding()) {
      this.#running.delete(running.robot);
      ended.push({ robot: running.robot.id, error: running.error ?? this.#finish(running) });
    }
    const jobsLost = timed && this.#expire(timed.due);
    const report = {
      steps: truth.step - startStep,
      ended,
      jobsDone: this.#jobsDone,
      jobsLost,
      changes: this.#changes.take(),
    };
    this.#jobsDone = undefined;
    return report;
  }

  progress(): Progress {
    return this.#world.progress.summary;
  }

  boundSteps(): number {
    return this.#boundSteps;
  }

  observe(team: number): Observation {
    return this.#observer.observe(this.#memory(team));
  }

  learn(team: number, facts: readonly Fact[]): readonly Fact[] {
    return this.#isLocal ? this.#memory(team).learn(facts) : [];
  }

  unfinishedJobs(): readonly Job[] {
    const { goals, progress, truth, fleet, types } = this.#world;
    const { jobs } = progress;
    return goals.jobs
      .filter((job) => !jobs.isOver(job))
      .map((job) => jobOf({ fleet, jobs, types }, job, truth.get(job.object).parent));
  }

  positionOf(id: RobotId): Position {
    const { x, y } = this.#world.truth.get(this.#body(id));
    return [toMetres(x), toMetres(y)];
  }

  setContact(id: RobotId, isInContact: boolean): void {
    const robot = this.#body(id);
    this.#memory(robot.team).setContact(robot, isInContact);
  }

  holds(waiterId: RobotId, condition: string, id: RobotId): RobotId | undefined {
    const { truth, traffic } = this.#world;
    const waiter = this.#body(waiterId);
    const robot = this.#body(id);
    const knowledge = this.#memory(waiter.team).robotsKnowledge;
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
    this.#world.fleet = fleet.withBroken(robot);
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

  #memory(team: number): TeamMemory {
    return this.#memories[team] as TeamMemory;
  }

  /** Returns the one team that is told of the node, unless all are. */
  #announce(node: GoalNode): number | undefined {
    const team = this.#isLocal ? this.#timetable.teamToldOf(node) : undefined;
    if (team !== undefined) this.#memory(team).hearOf(node.jobs);
    return team;
  }

  #release(nodes: readonly GoalNode[]): void {
    const { progress, fleet } = this.#world;
    this.#report(progress.release(nodes), null);
    const jobsByTeam = new Map<number | undefined, JobSpec[]>();
    for (const node of nodes) {
      const team = this.#announce(node);
      // A job that waits for one which was announced is known only to those who have heard of that one.
      const open = node.jobs.filter(
        (job) => progress.jobs.isOpen(job) && (team !== undefined || !this.#isLocal || !job.followsAnnounced),
      );
      listAt(jobsByTeam, team).push(...open);
    }
    for (const [team, jobs] of jobsByTeam)
      this.#changes.jobsArrived(jobs, team === undefined ? [...fleet.teams.keys()] : [team]);
  }

  #expire(nodes: readonly GoalNode[]): JobId[] {
    const { lost, finished } = this.#world.progress.expire(nodes);
    this.#report(finished, null);
    return mapped(lost, ({ id }) => id);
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
      running.endStep =
        step + (running.isTrip ? this.#depart(running, running.target as Entity) : this.#handSteps(running));
      running.turn = this.#turns++;
      this.#endings.push(running);
    }
  }

  /** A slow action that cannot even begin fails at once. Any is judged again when it ends. */
  #handSteps(running: RunningAction): number {
    const { pace, truth } = this.#world;
    if (pace.handSteps > 1 && running.target)
      running.error = refusalOf(truth, running.robot, running.verb, running.target);
    return running.error ? 1 : pace.handSteps;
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
    const knowledge = this.#memory(robot.team).robotsKnowledge;
    running.error = refusalOf(truth, robot, 'navigate_to', target);
    if (!running.error && knowledge.isUnfound(target)) running.error = notFound(target);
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
    const { house, traffic } = this.#world;
    const knowledge = this.#memory(robot.team).robotsKnowledge;
    const unfound =
      house.hidden.size > 0 ? [...house.hidden].filter((object) => knowledge.isUnfound(object)) : undefined;
    traffic.arrive(robot);
    if (unfound)
      this.#changes.found(
        robot,
        unfound.filter((object) => !knowledge.isUnfound(object)),
      );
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
    this.#report(finished, robot.id);
    return finished.some(({ next }) => next.some((later) => progress.jobs.isReady(later)));
  }

  #report(finished: readonly JobSpec[], by: RobotId | null): void {
    const { truth } = this.#world;
    for (const { id, object, text } of finished) {
      if (!this.#isLocal && siteOf(truth, object).kind !== 'robot') truth.publish(object);
      this.#jobsDone ??= [];
      this.#jobsDone.push({ job: id, by, evidence: `${text} at step ${truth.step}` });
    }
  }
}
