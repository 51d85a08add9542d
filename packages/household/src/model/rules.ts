import type { ActionError } from '@teamgraph/core';
import { isInReach } from './geometry.ts';
import {
  type Body,
  containersAround,
  type Entity,
  moveTo,
  type RobotModel,
  type Store,
  siteOf,
  type Thing,
  type View,
} from './state.ts';

export type Placing = 'place_on_top' | 'place_inside' | 'place_next_to' | 'place_under';
export type Switching = 'open' | 'close' | 'toggle_on' | 'toggle_off';
export type HandVerb = 'grasp' | 'load_onto' | 'unload_from' | Placing | Switching;
export type Verb = 'navigate_to' | HandVerb;

export function isPlacing(verb: Verb): verb is Placing {
  return verb === 'place_on_top' || verb === 'place_inside' || verb === 'place_next_to' || verb === 'place_under';
}

export function canLift(type: RobotModel, object: Thing): boolean {
  return type.lifts === 'heavy' || (type.lifts === 'light' && !object.heavy);
}

/** Whether the verb can ever take the target, whatever the state. */
export function accepts(verb: Verb, target: Entity): boolean {
  switch (verb) {
    case 'navigate_to':
      return true;
    case 'grasp':
      return target.kind === 'object';
    case 'load_onto':
    case 'unload_from':
      return target.kind === 'robot' && target.type.carries;
    case 'place_on_top':
      return target.kind !== 'robot';
    case 'open':
    case 'close':
      return target.opens;
    case 'toggle_on':
    case 'toggle_off':
      return target.switches;
    default:
      return target.kind === 'object' || target.kind === 'furniture';
  }
}

/** The containers that must be open, outermost first, before the verb can be done to the target. */
export function doorsBefore(view: View, verb: HandVerb, target: Entity): Entity[] {
  const doors = containersAround(view, target);
  if (verb === 'place_inside') doors.push(target);
  return doors;
}

function refuse(code: string, message: string): ActionError {
  return { code, message };
}

function handRefusal(view: View, robot: Body, verb: HandVerb, target: Entity): ActionError | undefined {
  const { load, room } = view.get(robot);
  const takes = verb === 'grasp' || verb === 'unload_from';
  if (takes && load) return refuse('HAND_FULL', `${robot.id} already holds ${load.id}`);
  if ((verb === 'load_onto' || isPlacing(verb)) && !load) return refuse('HAND_EMPTY', `${robot.id} holds nothing`);
  if (verb === 'grasp' && !canLift(robot.type, target as Thing)) {
    return refuse('CANNOT_LIFT', `${target.id} is too heavy for ${robot.id}`);
  }
  const site = siteOf(view, target);
  if (site === robot) return refuse('INVALID_TARGET', `${target.id} is in the hand of ${robot.id}`);
  // Of what is in another room the robot learns only that it is not here.
  if (site !== target && site.kind === 'robot' && view.get(site).room === room) {
    return refuse('OBJECT_CLAIMED', `${site.id} has ${target.id}`);
  }
  if (!isInReach(view, robot, target)) return refuse('TOO_FAR', `${target.id} is not in reach of ${robot.id}`);
  const cargo = view.get(target).load;
  if (verb === 'load_onto' && cargo) return refuse('CARRIER_FULL', `${target.id} already carries ${cargo.id}`);
  if (verb === 'unload_from') {
    if (!cargo) return refuse('CARRIER_EMPTY', `${target.id} carries nothing`);
    if (!canLift(robot.type, cargo)) return refuse('CANNOT_LIFT', `${cargo.id} is too heavy for ${robot.id}`);
  }
  for (const door of doorsBefore(view, verb, target)) {
    if (view.get(door).isClosed) return refuse('CLOSED', `${door.id} must be opened first`);
  }
  return undefined;
}

/** Why the action fails in this state, if it does. Whether a trip finds a spot is decided apart. */
export function refusalOf(view: View, robot: Body, verb: Verb, target: Entity): ActionError | undefined {
  const { type } = robot;
  if (verb !== 'navigate_to' && type.lifts === 'nothing') return refuse('NO_ARM', `${robot.id} has no arm`);
  if (target === robot || !accepts(verb, target)) {
    return refuse('INVALID_TARGET', `${robot.id} cannot ${verb} ${target.id}`);
  }
  if (verb !== 'navigate_to') return handRefusal(view, robot, verb, target);
  const { load } = view.get(robot);
  if (!load || type.carries || type.movesWhileHolding) return undefined;
  return refuse('BASE_LOCKED', `${robot.id} cannot navigate while it holds ${load.id}`);
}

export function unknownTarget(id: unknown): ActionError {
  return refuse('INVALID_TARGET', `there is no ${JSON.stringify(String(id).slice(0, 80))}`);
}

export function notFound({ id }: Entity): ActionError {
  return refuse('NOT_FOUND', `${id} has not been found yet; navigate to rooms to search for it`);
}

/** Puts an object in a robot's hand or on its deck, taking it from any robot that had it. */
function give(store: Store, object: Thing, robot: Body): void {
  release(store, object);
  const holder = store.edit(robot);
  holder.load = object;
  const state = store.edit(object);
  moveTo(state, holder, holder.room);
  state.parent = robot;
  state.isInside = false;
  state.under = undefined;
  state.group = { furniture: undefined };
}

function release(store: Store, object: Thing): void {
  const { parent } = store.get(object);
  if (parent?.kind === 'robot') store.edit(parent).load = undefined;
}

/** An object that is put on a floor stays at the point where it was. */
export function put(store: Store, object: Thing, verb: Placing, target: Entity): void {
  release(store, object);
  const there = store.get(target);
  const state = store.edit(object);
  const isBeside = verb === 'place_next_to' || verb === 'place_under';
  moveTo(state, target.kind === 'room' && state.room === target ? state : there, there.room);
  state.parent = isBeside ? (there.parent ?? there.room) : target;
  state.isInside = isBeside ? there.isInside : verb === 'place_inside';
  state.under = verb === 'place_under' ? target : undefined;
  state.group = isBeside ? there.group : { furniture: undefined };
}

export function setSwitch(store: Store, verb: Switching, target: Entity): void {
  const state = store.edit(target);
  if (verb === 'open' || verb === 'close') state.isClosed = verb === 'close';
  else state.isOn = verb === 'toggle_on';
}

/** The effect of a hand action that `refusalOf` allows. Returns the entity that it moved or switched. */
export function applyHand(store: Store, robot: Body, verb: HandVerb, target: Entity): Entity {
  if (verb === 'grasp' || verb === 'unload_from') {
    const object = (verb === 'grasp' ? target : store.get(target).load) as Thing;
    give(store, object, robot);
    return object;
  }
  if (verb !== 'load_onto' && !isPlacing(verb)) {
    setSwitch(store, verb, target);
    return target;
  }
  const object = store.get(robot).load as Thing;
  if (verb === 'load_onto') give(store, object, target as Body);
  else {
    // An overlay does not carry a load along with its robot.
    const hand = store.get(robot);
    if (target.kind === 'room') moveTo(store.edit(object), hand, hand.room);
    put(store, object, verb, target);
  }
  return object;
}
