import { type Action, type ScheduledAction, wait, waitUntil } from '@teamgraph/core';
import { distance, gap, isInReach, REACH_CM, travelSteps } from '../model/geometry.ts';
import type { Pace } from '../model/pace.ts';
import { applyHand, doorsBefore, type HandVerb } from '../model/rules.ts';
import { type Body, type Entity, type Point, siteOf } from '../model/state.ts';
import type { Projection } from './projection.ts';

/** Robots of other teams can take a foreseen spot, which makes a trip a little longer or shorter. */
const MARGIN_STEPS = 4;

/** What is expected of one robot once the actions so far are done. */
interface Lane {
  freeStep: number;
  /** Its next action must not start earlier. The wait is written only if there is a next action. */
  heldStep: number;
  /** What it last navigated to, and where that was. Until it has navigated, its place is known exactly. */
  goal: { readonly site: Entity; readonly point: Point } | undefined;
  /** For a carrier: the arm that it has come to, and where that arm had last gone. */
  dock: { readonly arm: Body; readonly goal: Lane['goal'] } | undefined;
  readonly opened: Entity[];
}

/** Writes robots' actions, plays them on a projection, and keeps an arm and its carrier in time. */
export class Script {
  readonly #view: Projection;
  readonly #mayWaitUntil: boolean;
  readonly #pace: Pace;
  readonly #lanes = new Map<Body, Lane>();
  #actions: ScheduledAction[] = [];

  constructor(view: Projection, mayWaitUntil: boolean, pace: Pace) {
    this.#pace = pace;
    this.#view = view;
    this.#mayWaitUntil = mayWaitUntil;
  }

  /** The actions written since the last call. */
  take(): ScheduledAction[] {
    const actions = this.#actions;
    this.#actions = [];
    return actions;
  }

  freeStep(robot: Body): number {
    return this.#lanes.get(robot)?.freeStep ?? 0;
  }

  /** The robot is taken up until then by something that is not written here. */
  occupy(robot: Body, untilStep: number): void {
    const lane = this.#lane(robot);
    lane.freeStep = Math.max(lane.freeStep, untilStep);
  }

  /** Whether the target will be in reach, wherever the world has put the robot. */
  surelyReaches(robot: Body, target: Entity): boolean {
    const view = this.#view;
    const goal = this.#lanes.get(robot)?.goal;
    const site = siteOf(view, target);
    if (!goal || site.kind === 'room' || site === robot) return isInReach(view, robot, site);
    const { x, y } = view.get(site);
    return goal.site === site && goal.point.x === x && goal.point.y === y;
  }

  /** Navigates to the target unless it is surely in reach. */
  approach(robot: Body, target: Entity): void {
    if (!this.surelyReaches(robot, target)) this.navigate(robot, siteOf(this.#view, target));
  }

  navigate(robot: Body, site: Entity): void {
    const lane = this.#flushed(robot);
    const trip = this.#view.setOut(robot, site, lane.freeStep);
    this.#write(robot, { do: 'navigate_to', target: site.id }, trip.steps);
    this.#view.arrive(trip);
    lane.goal = { site, point: this.#view.get(site) };
    lane.dock = undefined;
  }

  /** A hand action, after opening whatever is in its way. */
  act(robot: Body, verb: HandVerb, target: Entity): void {
    const view = this.#view;
    for (const door of doorsBefore(view, verb, target)) {
      const { opened } = this.#lane(robot);
      // Another robot that is to open a door may come later than this one.
      if (!view.get(door).isClosed && (!view.wasClosed(door) || opened.includes(door))) continue;
      this.#handle(robot, 'open', door);
      opened.push(door);
    }
    this.#handle(robot, verb, target);
  }

  putDown(robot: Body): void {
    const { load, room } = this.#view.get(robot);
    if (load) this.#handle(robot, 'place_on_top', room);
  }

  /** Sends the arm to the target, and the carrier to where the arm will stand. */
  travelTogether(arm: Body, carrier: Body, target: Entity): void {
    const site = siteOf(this.#view, target);
    if (this.surelyReaches(arm, site)) return;
    const setOutStep = this.#flushed(arm).freeStep;
    this.#holdUntil(carrier, setOutStep);
    this.navigate(arm, site);
    if (this.#mayWaitUntil && this.#isDetour(carrier, site, arm)) this.#follow(carrier, arm, setOutStep);
    else this.navigate(carrier, site);
  }

  /** Whether the carrier would end up across the site from the arm, and do better to watch it arrive and follow. */
  #isDetour(carrier: Body, site: Entity, arm: Body): boolean {
    const view = this.#view;
    const from = view.get(carrier);
    const armSpot = view.get(arm);
    // Only a loaded carrier is known to be in time with its arm.
    if (!from.load || from.room !== armSpot.room || isInReach(view, carrier, site)) return false;
    const stepsToDock = (point: Point): number =>
      travelSteps(carrier.type, gap(point, carrier.type.radius + REACH_CM, armSpot));
    const spot = view.foreseeSpot(carrier, site, this.freeStep(carrier));
    const arrivalStep = this.freeStep(carrier) + travelSteps(carrier.type, distance(from, spot));
    const armStep = this.freeStep(arm);
    return armStep + stepsToDock(from) < Math.max(armStep, arrivalStep) + stepsToDock(spot);
  }

  /** The carrier lets the arm set out, sees it stop, and goes straight to it. */
  #follow(carrier: Body, arm: Body, setOutStep: number): void {
    const steps = Math.max(1, setOutStep + 1 - this.freeStep(carrier));
    this.#write(carrier, wait(steps), steps);
    this.#await(carrier, 'still', arm, this.freeStep(arm));
    this.#comeTo(arm, carrier);
  }

  #comeTo(arm: Body, carrier: Body): void {
    this.navigate(carrier, arm);
    this.#await(arm, 'near', carrier, this.freeStep(carrier));
    this.#lane(carrier).dock = { arm, goal: this.#lane(arm).goal };
  }

  /** Loads or unloads the carrier, once it has come to the arm. */
  handOver(arm: Body, verb: 'load_onto' | 'unload_from', carrier: Body): void {
    this.#dock(arm, carrier);
    this.#handle(arm, verb, carrier);
    const doneStep = this.freeStep(arm);
    if (this.#mayWaitUntil) this.#await(carrier, verb === 'load_onto' ? 'loaded' : 'empty', carrier, doneStep);
    else this.#holdUntil(carrier, doneStep);
  }

  #dock(arm: Body, carrier: Body): void {
    const armLane = this.#lane(arm);
    const lane = this.#lane(carrier);
    const isNear = isInReach(this.#view, carrier, arm);
    const isDocked = lane.dock?.arm === arm && lane.dock.goal === armLane.goal;
    if (isDocked || (isNear && !lane.goal && !armLane.goal)) return;
    if (this.#mayWaitUntil) {
      // A trip aims at where its target is at departure, so the carrier must know that the arm has got there.
      if (armLane.goal) {
        if (lane.goal?.site !== armLane.goal.site) this.navigate(carrier, armLane.goal.site);
        this.#await(carrier, 'arrived', arm, armLane.freeStep);
      }
      this.#comeTo(arm, carrier);
      return;
    }
    if (!isNear) {
      this.#holdUntil(carrier, armLane.goal ? armLane.freeStep + MARGIN_STEPS * this.#pace.slowdown : 0);
      this.navigate(carrier, arm);
    }
    this.#holdUntil(arm, lane.freeStep + MARGIN_STEPS * this.#pace.slowdown);
    lane.dock = { arm, goal: armLane.goal };
  }

  #lane(robot: Body): Lane {
    let lane = this.#lanes.get(robot);
    if (!lane) {
      lane = { freeStep: 0, heldStep: 0, goal: undefined, dock: undefined, opened: [] };
      this.#lanes.set(robot, lane);
    }
    return lane;
  }

  #holdUntil(robot: Body, step: number): void {
    const lane = this.#lane(robot);
    if (!this.#mayWaitUntil) lane.heldStep = Math.max(lane.heldStep, step);
  }

  #flushed(robot: Body): Lane {
    const lane = this.#lane(robot);
    while (lane.freeStep < lane.heldStep) {
      const steps = Math.min(this.#pace.idleSteps, lane.heldStep - lane.freeStep);
      this.#write(robot, wait(steps), steps);
    }
    return lane;
  }

  #await(robot: Body, condition: string, other: Body, expectedStep: number): void {
    this.#write(robot, waitUntil(condition, other.id), Math.max(0, expectedStep - this.freeStep(robot)));
  }

  #handle(robot: Body, verb: HandVerb, target: Entity): void {
    this.#flushed(robot);
    this.#write(robot, { do: verb, target: target.id }, this.#pace.handSteps);
    applyHand(this.#view, robot, verb, target);
  }

  #write(robot: Body, action: Action, steps: number): void {
    const lane = this.#lane(robot);
    this.#actions.push({ robot: robot.id, action, startStep: lane.freeStep, endStep: lane.freeStep + steps });
    lane.freeStep += steps;
  }
}
