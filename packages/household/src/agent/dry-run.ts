import { type Action, formatAction, JOB_DONE, type Plan, WAIT, WAIT_UNTIL } from '@teamgraph/core';
import { isMet } from '../model/predicates.ts';
import { applyHand, notFound, refusalOf, unknownTarget, type Verb } from '../model/rules.ts';
import { type Body, type Entity, siteOf } from '../model/state.ts';
import { conditionHolds, type Motion } from '../model/waiting.ts';
import type { Knowledge } from '../world/knowledge.ts';
import type { TeamView } from '../world/state.ts';
import { type ExpectedTrip, Projection } from './projection.ts';

interface Run {
  readonly robot: Body;
  readonly actions: readonly Action[];
  cursor: number;
  /** When the running action ends; `undefined` while none runs, or it waits for a condition. */
  endStep: number | undefined;
  trip: ExpectedTrip | undefined;
  lastTarget: Entity | undefined;
}

/** Plays plans on what the agent believes, by the world's own rules, until the first failure. */
class DryRun implements Motion {
  readonly #world: TeamView;
  readonly #knowledge: Knowledge;
  readonly #view: Projection;
  readonly #runs = new Map<Body, Run>();
  readonly #problems: string[] = [];
  /** Set once the rest depends on robots that these plans do not move, or on what a look will show. */
  #isUncertain = false;
  #step = 0;

  constructor(world: TeamView, knowledge: Knowledge, plans: readonly Plan[]) {
    this.#world = world;
    this.#knowledge = knowledge;
    this.#view = new Projection(knowledge, world.traffic);
    for (const { robot: id, actions } of plans) {
      const robot = world.fleet.byId.get(id);
      if (!robot || !knowledge.isOwn(robot)) this.#problems.push(`${id} is not one of your robots`);
      else
        this.#runs.set(robot, {
          robot,
          actions,
          cursor: 0,
          endStep: undefined,
          trip: undefined,
          lastTarget: undefined,
        });
    }
  }

  isUnderWay(robot: Body): boolean {
    return this.#runs.get(robot)?.trip?.stay !== undefined;
  }

  lastTargetOf(robot: Body): Entity | undefined {
    return this.#runs.get(robot)?.lastTarget ?? this.#world.traffic.lastTargetOf(robot);
  }

  play(): string[] {
    const runs = [...this.#runs.values()].sort((a, b) => Number(a.robot.type.carries) - Number(b.robot.type.carries));
    while (this.#problems.length === 0) {
      for (const run of runs) if (run.endStep === undefined) this.#begin(run);
      this.#step = runs.reduce((step, run) => Math.min(step, run.endStep ?? Infinity), Infinity);
      if (this.#step === Infinity) break;
      const ending = runs.filter(({ endStep }) => endStep === this.#step);
      for (const run of ending.sort((a, b) => Number(!!a.trip) - Number(!!b.trip))) this.#end(run);
    }
    if (this.#problems.length > 0 || this.#isUncertain) return this.#problems;
    for (const run of runs)
      if (run.cursor < run.actions.length) this.#fail(run, 'WAIT_EXPIRED: no plan brings it about');
    return this.#problems;
  }

  #begin(run: Run): void {
    let action = run.actions[run.cursor];
    while (action?.do === WAIT_UNTIL && this.#holds(run, action)) action = run.actions[++run.cursor];
    if (!action || action.do === WAIT_UNTIL) return;
    const { handSteps } = this.#world.pace;
    run.endStep = this.#step + (action.do === WAIT ? Math.max(1, Number(action.steps) || 1) : handSteps);
    if (action.do !== 'navigate_to') return;
    const target = this.#check(run, action);
    if (!target) return;
    run.lastTarget = target;
    run.trip = this.#view.setOut(run.robot, target, this.#step);
    run.endStep = this.#step + run.trip.steps;
  }

  #end(run: Run): void {
    const action = run.actions[run.cursor] as Action;
    if (run.trip) this.#view.arrive(run.trip);
    else if (action.do !== WAIT && action.do !== 'navigate_to') {
      const target = this.#check(run, action);
      if (target) applyHand(this.#view, run.robot, action.do as Exclude<Verb, 'navigate_to'>, target);
    }
    run.trip = undefined;
    run.endStep = undefined;
    run.cursor++;
  }

  #holds(run: Run, { condition, target }: Action): boolean {
    const { goals, jobs, fleet } = this.#world;
    if (condition === JOB_DONE) {
      const job = goals.jobById.get(target as string);
      const isDone = !job || !jobs.isOpen(job) || (this.#view.has(job.object) && isMet(this.#view, job.literal));
      this.#isUncertain ||= !isDone;
      return isDone;
    }
    const robot = fleet.byId.get(target as string);
    if (robot && conditionHolds(this.#view, this, run.robot, condition as string, robot)) return true;
    const isAboutSelf = robot === run.robot && fleet.lacksPartner(robot.team);
    this.#isUncertain ||= robot !== undefined && (!this.#runs.has(robot) || isAboutSelf);
    return false;
  }

  /** The action's target, unless the action fails. */
  #check(run: Run, action: Action): Entity | undefined {
    const view = this.#view;
    const verb = action.do as Verb;
    const target = this.#world.fleet.entity(action.target);
    if (!this.#world.verbs.includes(verb)) return this.#fail(run, 'INVALID_ACTION: there is no such action');
    const isUnfound = target && !view.has(target) && this.#knowledge.isUnfound(target);
    if (isUnfound && run.cursor > 0) return this.#giveUp(run);
    const error = isUnfound
      ? notFound(target)
      : target
        ? refusalOf(view, run.robot, verb, target)
        : unknownTarget(action.target);
    if (target && !error) {
      const isGone =
        verb !== 'navigate_to' && target.kind === 'object' && !view.has(target) && this.#knowledge.isMissing(target);
      return isGone ? this.#fail(run, `TOO_FAR: ${target.id} is no longer where it was last seen`) : target;
    }
    // By the time of a later action, a robot that these plans do not move may be anywhere, with anything.
    const site = target && siteOf(view, target);
    const mayChange = site?.kind === 'robot' && !this.#runs.has(site) && error?.code !== 'INVALID_TARGET';
    if (!(mayChange && run.actions.slice(0, run.cursor).some((earlier) => earlier.do === WAIT))) {
      return this.#fail(run, `${error?.code}: ${error?.message}`);
    }
    return this.#giveUp(run);
  }

  /** What follows cannot be foreseen, and so passes. */
  #giveUp(run: Run): undefined {
    this.#isUncertain = true;
    run.cursor = run.actions.length;
    return undefined;
  }

  #fail({ robot, actions, cursor }: Run, cause: string): undefined {
    this.#problems.push(`${robot.id}, action ${cursor + 1}, ${formatAction(actions[cursor] as Action)}: ${cause}`);
  }
}

export function dryRun(world: TeamView, knowledge: Knowledge, plans: readonly Plan[]): string[] {
  return new DryRun(world, knowledge, plans).play();
}
