import { InputError, type Robot, type Role } from '@teamgraph/core';
import { type Demand, needsCarrier, pairRoles, rolesFor } from './crews.ts';
import { distance, findSpot } from './geometry.ts';
import type { House } from './house.ts';
import { type Body, disc, type Entity, firstState, type Machine, type Point, type Room, type State } from './state.ts';

/** Where robots start, given how many there are of each type. How they are grouped under agents makes no difference. */
export function startingStates(house: House, counts: ReadonlyMap<Machine, number>): Map<Machine, State[]> {
  const states = new Map([...counts.keys()].map((type) => [type, [] as State[]]));
  const taken = { ground: new Map<Room, State[]>(), air: new Map<Room, State[]>() };
  const fullFor = new Map([...counts.keys()].map((type) => [type, new Set<Room>()]));
  const types = [...counts.keys()].sort((a, b) => Number(a.flies) - Number(b.flies));

  function tryRoom(type: Machine, from: Point, room: Room): State | undefined {
    if (fullFor.get(type)?.has(room)) return undefined;
    const layer = type.flies ? taken.air : taken.ground;
    const robots = layer.get(room) ?? [];
    const spot = findSpot({ type, from, room, target: room.bounds, robots });
    if (!spot) return void fullFor.get(type)?.add(room);
    const state = firstState(disc(spot, type.radius), room);
    layer.set(room, [...robots, state]);
    return state;
  }

  function tryOtherRooms(type: Machine, from: Point): State | undefined {
    const rooms = house.rooms.filter((room) => !fullFor.get(type)?.has(room));
    for (const room of rooms.sort((a, b) => distance(from, a.bounds) - distance(from, b.bounds))) {
      const state = tryRoom(type, from, room);
      if (state) return state;
    }
    return undefined;
  }

  for (let rank = 0; types.some((type) => rank < (counts.get(type) ?? 0)); rank++) {
    const start = house.starts[rank % house.starts.length] as House['starts'][number];
    let deck: State | undefined;
    for (const type of types) {
      if (rank >= (counts.get(type) ?? 0)) continue;
      const { point, room } = type.flies && deck ? { point: deck, room: deck.room } : start;
      const state = tryRoom(type, point, room) ?? tryOtherRooms(type, point);
      if (!state) {
        throw new InputError(
          `the house has room for only ${rank} robot(s) of the type ${type.name}, not ${counts.get(type)}; ` +
            'use fewer, or a generated task such as "generated:nodes=100,P=10,robots=300"',
        );
      }
      if (type.carries) deck = state;
      states.get(type)?.push(state);
    }
  }
  return states;
}

/** The robots of one episode, and the crews that they can form. */
export class Fleet {
  readonly bodies: readonly Body[];
  readonly teams: Body[][] = [];
  readonly byId = new Map<string, Body>();
  readonly #house: House;
  readonly #broken = new Set<Body>();
  readonly #roles = new Map<string, readonly Role[] | undefined>();
  readonly #lacksPartner: (boolean | undefined)[] = [];

  constructor(house: House, types: readonly Machine[], robots: readonly Robot[]) {
    this.#house = house;
    this.bodies = robots.map(({ id, type, team }, rank) => {
      if (house.byId.has(id)) throw new InputError(`"${id}" names both a robot and something in the house`);
      const machine = types.find(({ name }) => name === type);
      if (!machine) throw new InputError(`this task has no robot type "${type}"`);
      const body: Body = { index: house.entities.length + rank, id, kind: 'robot', type: machine, team };
      this.byId.set(id, body);
      this.teams[team] ??= [];
      this.teams[team].push(body);
      return body;
    });
  }

  entity(id: unknown): Entity | undefined {
    return this.#house.byId.get(id as string) ?? this.byId.get(id as string);
  }

  breakDown(robot: Body): void {
    this.#broken.add(robot);
    this.#roles.clear();
    this.#lacksPartner[robot.team] = undefined;
  }

  /** The smallest crew of working robots. `asPair` prefers an arm and a carrier, for cargo that one of them has. */
  roles(demand: Demand, asPair = false): readonly Role[] | undefined {
    const key = asPair ? `${demand} pair` : demand;
    if (!this.#roles.has(key)) {
      const types = [...new Set(this.#working(this.bodies).map(({ type }) => type))];
      this.#roles.set(key, (asPair ? pairRoles(types, demand) : undefined) ?? rolesFor(types, demand));
    }
    return this.#roles.get(key);
  }

  /** Whether the team has an arm but no carrier or the reverse, and so must look to other teams. */
  lacksPartner(team: number): boolean {
    const has = (test: (type: Machine) => boolean): boolean =>
      this.#working(this.teams[team] ?? []).some(({ type }) => test(type));
    this.#lacksPartner[team] ??= has(({ carries }) => carries) !== has(needsCarrier);
    return this.#lacksPartner[team];
  }

  #working(robots: readonly Body[]): readonly Body[] {
    return this.#broken.size > 0 ? robots.filter((robot) => !this.#broken.has(robot)) : robots;
  }
}
