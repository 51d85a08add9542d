import { InputError, type Robot, type Role } from '@teamgraph/core';
import { type Demand, needsCarrier, pairRoles, rolesFor } from './crews.ts';
import { distance, findSpot } from './geometry.ts';
import type { House } from './house.ts';
import { type Body, type Entity, firstState, type Point, type RobotModel, type Room, type State } from './state.ts';

/** Where robots start, given how many there are of each type. How they are grouped under agents makes no difference. */
export function startingStates(house: House, counts: ReadonlyMap<RobotModel, number>): Map<RobotModel, State[]> {
  const states = new Map([...counts.keys()].map((type) => [type, [] as State[]]));
  const taken = { ground: new Map<Room, State[]>(), air: new Map<Room, State[]>() };
  const fullFor = new Map([...counts.keys()].map((type) => [type, new Set<Room>()]));
  const types = [...counts.keys()].sort((a, b) => Number(a.flies) - Number(b.flies));

  function tryRoom(type: RobotModel, from: Point, room: Room): State | undefined {
    if (fullFor.get(type)?.has(room)) return undefined;
    const layer = type.flies ? taken.air : taken.ground;
    const robots = layer.get(room) ?? [];
    const spot = findSpot({ type, from, room, target: room.bounds }, robots);
    if (!spot) return void fullFor.get(type)?.add(room);
    const state = firstState(spot, room);
    layer.set(room, [...robots, state]);
    return state;
  }

  function tryOtherRooms(type: RobotModel, from: Point): State | undefined {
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

interface Crews {
  readonly pair: readonly Role[] | undefined;
  readonly smallest: readonly Role[] | undefined;
}

function bodiesOf(house: House, types: readonly RobotModel[], robots: readonly Robot[]): Body[] {
  return robots.map(({ id, type: name, team }, rank) => {
    if (house.byId.has(id)) throw new InputError(`"${id}" names both a robot and something in the house`);
    const type = types.find((candidate) => candidate.name === name);
    if (!type) throw new InputError(`this task has no robot type "${name}"`);
    return { index: house.entities.length + rank, id, kind: 'robot', opens: false, switches: false, type, team };
  });
}

/** The robots of one episode, and the crews that they can form. A breakdown gives a new fleet. */
export class Fleet {
  readonly bodies: readonly Body[];
  readonly teams: Body[][] = [];
  readonly byId = new Map<string, Body>();
  /** Whether any team lacks a partner. */
  readonly hasSplitCrews: boolean;
  readonly #house: House;
  readonly #broken: readonly Body[];
  readonly #crews = new Map<Demand, Crews>();
  readonly #lacksPartner: readonly boolean[];

  static of(house: House, types: readonly RobotModel[], robots: readonly Robot[]): Fleet {
    return new Fleet(house, bodiesOf(house, types, robots), []);
  }

  private constructor(house: House, bodies: readonly Body[], broken: readonly Body[]) {
    this.#house = house;
    this.#broken = broken;
    this.bodies = bodies;
    for (const body of bodies) {
      this.byId.set(body.id, body);
      while (this.teams.length <= body.team) this.teams.push([]);
      this.teams[body.team]?.push(body);
    }
    this.#lacksPartner = this.teams.map((team) => this.#isHalfAPair(team));
    this.hasSplitCrews = this.#lacksPartner.includes(true);
  }

  entity(id: unknown): Entity | undefined {
    return this.#house.byId.get(id as string) ?? this.byId.get(id as string);
  }

  withBroken(robot: Body): Fleet {
    return new Fleet(this.#house, this.bodies, [...this.#broken, robot]);
  }

  /** The smallest crew of working robots. `asPair` prefers an arm and a carrier, for cargo that one of them has. */
  roles(demand: Demand, asPair = false): readonly Role[] | undefined {
    const crews = this.#crews.get(demand) ?? this.#formCrews(demand);
    return (asPair ? crews.pair : undefined) ?? crews.smallest;
  }

  /** Whether the team has an arm but no carrier or the reverse, and so must look to other teams. */
  lacksPartner(team: number): boolean {
    return this.#lacksPartner[team] === true;
  }

  #formCrews(demand: Demand): Crews {
    const types = this.#workingTypes(this.bodies);
    const crews = { pair: pairRoles(types, demand), smallest: rolesFor(types, demand) };
    this.#crews.set(demand, crews);
    return crews;
  }

  #isHalfAPair(team: readonly Body[]): boolean {
    const types = this.#workingTypes(team);
    return types.some(({ carries }) => carries) !== types.some(needsCarrier);
  }

  #workingTypes(robots: readonly Body[]): RobotModel[] {
    return [...new Set(robots.filter((robot) => !this.#broken.includes(robot)).map(({ type }) => type))];
  }
}
