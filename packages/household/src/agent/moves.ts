import type { JobSpec } from '../goals/goals.ts';
import { needsCarrier } from '../model/crews.ts';
import { distance, gap, isInReach } from '../model/geometry.ts';
import { canLift, isPlacing } from '../model/rules.ts';
import { type Body, type Entity, type Room, siteOf, type View } from '../model/state.ts';
import type { Knowledge } from '../world/knowledge.ts';
import type { TeamView } from '../world/state.ts';
import type { Script } from './script.ts';

const ROOMS_PER_SEARCH = 3;

/** Turns a job and a crew into actions, from whatever state the job is in. */
export class Moves {
  readonly #world: TeamView;
  readonly #knowledge: Knowledge;
  readonly #view: View;
  readonly #script: Script;
  /** The rooms that these plans search for hidden objects. */
  readonly #searched = new Set<Entity>();

  constructor(world: TeamView, knowledge: Knowledge, view: View, script: Script) {
    this.#world = world;
    this.#knowledge = knowledge;
    this.#view = view;
    this.#script = script;
  }

  alone({ verb, object, target }: JobSpec, worker: Body): void {
    const script = this.#script;
    if (isPlacing(verb)) this.#pickUp(worker, object);
    else if (this.#view.get(worker).load === object || needsCarrier(worker.type)) script.putDown(worker);
    script.approach(worker, target);
    script.act(worker, verb, target);
  }

  together({ verb, object, target }: JobSpec, arm: Body, carrier: Body): void {
    const view = this.#view;
    const script = this.#script;
    const { load } = view.get(carrier);
    if (load && load !== object) {
      script.putDown(arm);
      script.handOver(arm, 'unload_from', carrier);
    }
    if (view.get(arm).load !== object) script.putDown(arm);
    if (load !== object) {
      if (view.get(arm).load !== object) script.travelTogether(arm, carrier, object);
      this.#pickUp(arm, object);
      if (!script.surelyReaches(arm, target)) script.handOver(arm, 'load_onto', carrier);
    }
    if (view.get(carrier).load) {
      script.travelTogether(arm, carrier, target);
      script.handOver(arm, 'unload_from', carrier);
    }
    script.act(arm, verb, target);
  }

  /** The arm's part when the carrier is another team's, as far as it can safely go. True if that finishes the job. */
  asArm({ verb, object, target }: JobSpec, arm: Body, named: Body | undefined): boolean {
    const view = this.#view;
    const script = this.#script;
    const { parent } = view.get(object);
    if (parent?.kind === 'robot' && parent.type.carries) {
      script.putDown(arm);
      script.approach(arm, target);
      if (!this.#standsBy(parent, arm)) return false;
      script.act(arm, 'unload_from', parent);
    } else this.#pickUp(arm, object);
    if (script.surelyReaches(arm, target)) {
      script.act(arm, verb, target);
      return true;
    }
    const isFree = (robot: Body): boolean => robot.type.carries && !view.get(robot).load && this.#standsBy(robot, arm);
    const carrier = this.#pick(view.get(arm).room, named, isFree);
    if (carrier) {
      script.act(arm, 'load_onto', carrier);
      script.approach(arm, target);
    }
    return false;
  }

  /** The carrier's part when the arm is another team's. */
  asCarrier({ object, target }: JobSpec, carrier: Body, named: Body | undefined): void {
    const view = this.#view;
    const script = this.#script;
    if (view.get(carrier).load !== object) {
      script.approach(carrier, object);
      return;
    }
    const isWaiting = (robot: Body): boolean =>
      needsCarrier(robot.type) &&
      canLift(robot.type, object) &&
      !view.get(robot).load &&
      !this.#world.traffic.isUnderWay(robot) &&
      isInReach(view, robot, target);
    const { room } = view.get(siteOf(view, target));
    script.approach(carrier, this.#pick(room, named, isWaiting) ?? target);
  }

  /** Looks where the job leads first, then in rooms not seen since the thing was, then in those seen longest ago. */
  search(job: JobSpec, robot: Body, lost: Entity): void {
    const knowledge = this.#knowledge;
    if (knowledge.isUnfound(lost)) {
      this.#explore(robot);
      return;
    }
    const from = this.#view.get(robot);
    const lostStep = knowledge.seenStep(lost);
    const likely = knowledge.get(siteOf(knowledge, job.target)).room;
    const rank = (room: Room): number => {
      const lookedStep = knowledge.lookedStep(room) ?? -1;
      if (lookedStep > lostStep) return lookedStep;
      return room === likely ? -Infinity : -1 / (1 + distance(from, room.bounds));
    };
    const rooms = this.#world.house.rooms
      .filter((room) => !knowledge.sight.sees(room))
      .map((room) => ({ room, rank: rank(room) }))
      .sort((a, b) => a.rank - b.rank);
    if (needsCarrier(robot.type)) this.#script.putDown(robot);
    const count = rooms[0]?.rank === -Infinity ? 1 : ROOMS_PER_SEARCH;
    for (const { room } of rooms.slice(0, count)) this.#script.navigate(robot, room);
  }

  /**
   * Looks for hidden objects in the nearest room that nobody is known to have seen and no team-mate is bound for. It is
   * one room at a time, since what is found there, or heard meanwhile, changes what is best to do next.
   */
  #explore(robot: Body): void {
    const { house, fleet, traffic } = this.#world;
    const knowledge = this.#knowledge;
    const from = this.#view.get(robot);
    const mates = (fleet.teams[robot.team] ?? []).filter((mate) => mate !== robot && traffic.isUnderWay(mate));
    const taken = new Set([...this.#searched, ...mates.map((mate) => traffic.lastTargetOf(mate))]);
    const age = (room: Room): number => knowledge.lookedStep(room) ?? (taken.has(room) ? -1 : -2);
    const [room] = house.rooms
      .filter((candidate) => candidate !== from.room)
      .sort((a, b) => age(a) - age(b) || gap(from, 0, a.bounds) - gap(from, 0, b.bounds));
    if (!room) return;
    if (needsCarrier(robot.type)) this.#script.putDown(robot);
    this.#script.navigate(robot, room);
    this.#searched.add(room);
  }

  #pickUp(worker: Body, object: Entity): void {
    const script = this.#script;
    if (this.#view.get(worker).load === object) return;
    script.putDown(worker);
    script.approach(worker, object);
    const { parent } = this.#view.get(object);
    if (parent?.kind === 'robot') script.act(worker, 'unload_from', parent);
    else script.act(worker, 'grasp', object);
  }

  /** Whether the other team's robot is seen standing in reach of where the arm will surely be. */
  #standsBy(robot: Body, arm: Body): boolean {
    const { traffic } = this.#world;
    const isSeen = !this.#knowledge.isMissing(robot) && this.#knowledge.sight.sees(this.#view.get(robot).room);
    return isSeen && !traffic.isUnderWay(robot) && this.#script.surelyReaches(arm, robot);
  }

  /** A robot in sight in the room that suits, the named one if it does, or else the last to have moved. */
  #pick(room: Room, named: Body | undefined, suits: (robot: Body) => boolean): Body | undefined {
    const robots = this.#knowledge.sight.sees(room) ? this.#world.traffic.robotsIn(room).filter(suits) : [];
    const sinceStep = (robot: Body): number => this.#knowledge.get(robot).sinceStep;
    return robots.find((robot) => robot === named) ?? robots.sort((a, b) => sinceStep(b) - sinceStep(a))[0];
  }
}
