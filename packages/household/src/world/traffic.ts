import type { ActionError } from '@teamgraph/core';
import type { Fleet } from '../model/fleet.ts';
import { distance, findSpot, GRID_CM, gap, type SpotQuery } from '../model/geometry.ts';
import type { House } from '../model/house.ts';
import { listAt, remove } from '../model/lists.ts';
import { type Body, disc, type Entity, type Footprint, moveTo, type Room } from '../model/state.ts';
import type { Motion } from '../model/waiting.ts';
import { Sight } from './sight.ts';
import type { Truth } from './truth.ts';

const MAX_NAMED_ROBOTS = 6;

export interface Reservation {
  readonly robot: Body;
  readonly room: Room;
  readonly spot: Footprint;
}

export interface TrafficView extends Motion {
  /** The working robots in a room. */
  robotsIn(room: Room): readonly Body[];
}

/** Where robots stand, which spots they have reserved, and so what each team sees. Rooms are its spatial index. */
export class Traffic implements TrafficView {
  readonly sights: Sight[] = [];
  /** What all teams together see. */
  readonly pooledSight = new Sight();
  readonly #house: House;
  readonly #truth: Truth;
  readonly #isIdle: (robot: Body) => boolean;
  readonly #standing = new Map<Room, Body[]>();
  readonly #reserved = new Map<Room, Reservation[]>();
  readonly #trips = new Map<Body, Reservation>();
  readonly #lastTargets = new Map<Body, Entity>();

  constructor(house: House, fleet: Fleet, truth: Truth, isIdle: (robot: Body) => boolean) {
    this.#house = house;
    this.#truth = truth;
    this.#isIdle = isIdle;
    while (this.sights.length < fleet.teams.length) this.sights.push(new Sight());
    for (const robot of fleet.bodies) this.#enter(robot, truth.get(robot).room);
  }

  robotsIn(room: Room): readonly Body[] {
    return this.#standing.get(room) ?? [];
  }

  isUnderWay(robot: Body): boolean {
    return this.#trips.has(robot);
  }

  lastTargetOf(robot: Body): Entity | undefined {
    return this.#lastTargets.get(robot);
  }

  snapshot(): TrafficView {
    const standing = new Map([...this.#standing].map(([room, robots]) => [room, [...robots]]));
    const underWay = new Set(this.#trips.keys());
    const lastTargets = new Map(this.#lastTargets);
    return {
      robotsIn: (room) => standing.get(room) ?? [],
      isUnderWay: (robot) => underWay.has(robot),
      lastTargetOf: (robot) => lastTargets.get(robot),
    };
  }

  aim(robot: Body, target: Entity): void {
    this.#lastTargets.set(robot, target);
  }

  /** Reserves a spot in reach of `place`. Robots that give way for it are moved at once, and added to `displaced`. */
  reserve(robot: Body, room: Room, place: Footprint, docks: boolean, displaced: Body[]): Reservation | ActionError {
    const query = { type: robot.type, from: this.#truth.get(robot), room, target: place };
    const robots = this.#obstacles(robot, room);
    const spot =
      findSpot(query, robots) ??
      this.#makeWay(robot, query, displaced) ??
      (docks || this.#isTooTightForTwo(robot, query) ? squeezeIn(query, robots) : undefined);
    return spot ? this.#book(robot, room, spot) : this.#noSpace(robot, query);
  }

  cancel(robot: Body): Reservation | undefined {
    const trip = this.#trips.get(robot);
    if (!trip) return undefined;
    this.#trips.delete(robot);
    remove(this.#reserved.get(trip.room), trip);
    return trip;
  }

  /** Moves the robot to its reserved spot, if it has one. */
  arrive(robot: Body): void {
    const trip = this.cancel(robot);
    if (!trip) return;
    const { room } = this.#truth.get(robot);
    if (room !== trip.room) {
      this.leave(robot);
      this.#enter(robot, trip.room);
    }
    moveTo(this.#truth.edit(robot), trip.spot, trip.room);
    this.#truth.settle(robot, undefined);
  }

  /** The robot no longer blocks, or sees, its room. */
  leave(robot: Body): void {
    const { room } = this.#truth.get(robot);
    remove(this.#standing.get(room), robot);
    this.sights[robot.team]?.leave(room, this.#truth.step);
    this.pooledSight.leave(room, this.#truth.step);
  }

  #enter(robot: Body, room: Room): void {
    listAt(this.#standing, room).push(robot);
    this.sights[robot.team]?.enter(room, this.#truth.step);
    this.pooledSight.enter(room, this.#truth.step);
  }

  #book(robot: Body, room: Room, spot: Footprint): Reservation {
    const trip = { robot, room, spot };
    this.#trips.set(robot, trip);
    listAt(this.#reserved, room).push(trip);
    return trip;
  }

  #obstacles(robot: Body, room: Room, ignored?: readonly Body[]): Footprint[] {
    const obstacles: Footprint[] = [];
    for (const other of this.robotsIn(room)) {
      if (blocks(other, robot) && !ignored?.includes(other))
        obstacles.push(disc(this.#truth.get(other), other.type.radius));
    }
    for (const trip of listAt(this.#reserved, room)) if (blocks(trip.robot, robot)) obstacles.push(trip.spot);
    return obstacles;
  }

  /** Whether an arm or a carrier that could work with the robot leaves it no spot, even with nobody else there. */
  #isTooTightForTwo(robot: Body, query: SpotQuery): boolean {
    const standing = this.robotsIn(query.room).map((other) => ({ robot: other, spot: this.#truth.get(other) }));
    const others = [...standing, ...(this.#reserved.get(query.room) ?? [])];
    const isShutOutBy = ({ robot: other, spot }: (typeof others)[number]): boolean =>
      blocks(other, robot) && isDocking(robot, other) && !findSpot(query, [spot]);
    return others.some(isShutOutBy) && findSpot(query, []) !== undefined;
  }

  #makeWay(robot: Body, query: SpotQuery, displaced: Body[]): Footprint | undefined {
    const truth = this.#truth;
    const { room } = query;
    const idle = this.robotsIn(room).filter(
      (other) => blocks(other, robot) && !truth.get(other).load && !this.isUnderWay(other) && this.#isIdle(other),
    );
    const spot = findSpot(query, this.#obstacles(robot, room, idle));
    if (!spot) return undefined;
    const claim = this.#book(robot, room, spot);
    const inTheWay = idle.filter((other) => gap(truth.get(other), other.type.radius, claim.spot) < 0);
    const isCleared = inTheWay.every((other) => this.#stepAside(other) && displaced.push(other));
    this.cancel(robot);
    return isCleared ? spot : undefined;
  }

  #stepAside(robot: Body): boolean {
    const from = this.#truth.get(robot);
    const tryRoom = (room: Room): boolean => {
      const spot = findSpot({ type: robot.type, from, room, target: room.bounds }, this.#obstacles(robot, room));
      if (!spot) return false;
      this.#book(robot, room, spot);
      this.arrive(robot);
      return true;
    };
    const byDistance = (a: Room, b: Room): number => distance(from, a.bounds) - distance(from, b.bounds);
    return tryRoom(from.room) || this.#house.rooms.toSorted(byDistance).some(tryRoom);
  }

  #noSpace(robot: Body, { room, target }: SpotQuery): ActionError {
    const sight = this.sights[robot.team] as Sight;
    const inTheWay: { readonly other: Body; readonly gapCm: number }[] = [];
    for (const other of this.robotsIn(room)) {
      if (blocks(other, robot)) inTheWay.push({ other, gapCm: gap(this.#truth.get(other), 0, target) });
    }
    for (const { robot: other, spot } of listAt(this.#reserved, room)) {
      if (blocks(other, robot)) inTheWay.push({ other, gapCm: gap(spot, 0, target) });
    }
    const names: string[] = [];
    for (const { other } of inTheWay.sort((a, b) => a.gapCm - b.gapCm).slice(0, MAX_NAMED_ROBOTS)) {
      const name = sight.sees(this.#truth.get(other).room) ? other.id : 'robots out of sight';
      if (!names.includes(name)) names.push(name);
    }
    const cause = names.length > 0 ? `in the way: ${names.join(', ')}` : 'walls and furniture leave none';
    return { code: 'NO_SPACE', message: `no free spot for ${robot.id} in ${room.id}; ${cause}` };
  }
}

/** Robots in the air and robots on the ground do not get in each other's way. */
export function blocks(other: Body, robot: Body): boolean {
  return other !== robot && other.type.flies === robot.type.flies;
}

/** A docking robot needs only a grid point of its own. */
function squeezeIn(query: SpotQuery, robots: readonly Footprint[]): Footprint | undefined {
  const points = robots.map((other) => disc(other, GRID_CM / 2));
  return findSpot(query, points, 1);
}

export function isDocking(robot: Body, site: Entity): boolean {
  return site.kind === 'robot' && site.type.carries !== robot.type.carries;
}
