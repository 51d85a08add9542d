import type { JobId, Section } from '@teamgraph/core';
import type { JobSpec } from '../goals/goals.ts';
import { distance } from '../model/geometry.ts';
import { listAt } from '../model/lists.ts';
import { accepts, canLift, type Verb } from '../model/rules.ts';
import { ancestorsOf, type Body, type Entity, type Point, type Room, siteOf, toMetres } from '../model/state.ts';
import type { Knowledge } from '../world/knowledge.ts';
import type { TeamView } from '../world/state.ts';

const MAX_JOBS = 40;
const MAX_ROOMS = 12;
const MAX_OTHER_ROBOTS = 12;

function formatPoint({ x, y }: Point): string {
  const round = (centimetres: number): number => toMetres(Math.round(centimetres / 10) * 10);
  return `(${round(x)},${round(y)})`;
}

/** The part of the house that bears on some jobs, in a size that grows with neither the house nor the fleet. */
export class Description {
  readonly #world: TeamView;
  readonly #knowledge: Knowledge;
  readonly #own: readonly Body[];
  readonly #things = new Set<Entity>();
  readonly #rooms = new Set<Room>();
  readonly #others: Body[];

  constructor(world: TeamView, knowledge: Knowledge, focus: readonly JobId[] | undefined) {
    const { goals, fleet, house, traffic } = world;
    this.#world = world;
    this.#knowledge = knowledge;
    this.#own = fleet.teams[knowledge.team as number] ?? [];
    const jobs: readonly JobSpec[] =
      focus?.flatMap((id) => goals.jobById.get(id) ?? []) ?? world.jobs.unfinished.slice(0, MAX_JOBS);
    const loads = this.#own.flatMap((robot) => knowledge.get(robot).load ?? []);
    for (const end of [...jobs.flatMap(({ object, target }) => [object, target]), ...loads]) {
      for (const entity of [end, ...ancestorsOf(knowledge, end), siteOf(knowledge, end)]) {
        if (entity.kind === 'object' || entity.kind === 'furniture') this.#things.add(entity);
      }
      if (!knowledge.isUnfound(end)) this.#rooms.add(knowledge.get(end).room);
    }
    const here = new Set(this.#own.map((robot) => knowledge.get(robot).room));
    const from = knowledge.get(this.#own[0] as Body);
    const nearby = house.rooms.length > MAX_ROOMS ? house.roomIndex.within(from.room.bounds, 0) : house.rooms;
    for (const room of [...here, ...nearby.slice(0, MAX_ROOMS)]) this.#rooms.add(room);
    const nearness = (robot: Body): number => distance(from, knowledge.get(robot));
    this.#others = [...here]
      .flatMap((room) => (knowledge.sight.sees(room) ? traffic.robotsIn(room) : []))
      // Robots that hold nothing matter only to a team that needs a partner.
      .filter((robot) => !knowledge.isOwn(robot) && (knowledge.get(robot).load || this.#isPartner(robot)))
      .sort((a, b) => nearness(a) - nearness(b))
      .slice(0, MAX_OTHER_ROBOTS);
  }

  sections(): Section[] {
    const knowledge = this.#knowledge;
    const unsearched = this.#unsearchedRooms();
    const furniture = new Map<Room, string[]>(
      [...this.#rooms].sort((a, b) => a.index - b.index).map((room) => [room, []]),
    );
    const objects: string[] = [];
    for (const thing of [...this.#things].sort((a, b) => a.index - b.index)) {
      const state = knowledge.get(thing);
      if (thing.kind === 'object')
        objects.push(`${thing.id} (${thing.heavy ? 'heavy' : 'light'}${this.#traits(thing)}): ${this.#where(thing)}`);
      else
        listAt(furniture, state.room).push(
          `${thing.id}${formatPoint(state)}${this.#traits(thing).replaceAll(',', '')}`,
        );
    }
    const rooms = [...furniture].map(([{ id }, pieces]) => (pieces.length > 0 ? `${id}: ${pieces.join(', ')}` : id));
    const robots = this.#others.map((robot) => {
      const state = knowledge.get(robot);
      return `${robot.id} in ${state.room.id} ${formatPoint(state)}${state.load ? ` with ${state.load.id}` : ''}`;
    });
    const unmet = this.#world.unmetGoals.slice(0, MAX_JOBS);
    return [
      { title: 'Rooms and furniture (x,y in metres)', text: rooms.join('\n') },
      { title: 'Nearest rooms that nobody is known to have searched', text: unsearched.map(({ id }) => id).join(', ') },
      { title: 'Objects, as last known', text: objects.join('\n') },
      { title: 'Other teams’ robots in sight', text: robots.join('\n') },
      { title: 'Goals that do not hold', text: unmet.map(({ text }) => text).join('\n') },
    ].filter(({ text }) => text !== '');
  }

  choices(robot: Body, verb: Verb): string[] {
    if (verb !== 'navigate_to' && robot.type.lifts === 'nothing') return [];
    return [...this.#things, ...this.#own, ...this.#others, ...new Set([...this.#rooms, ...this.#unsearchedRooms()])]
      .filter((target) => target !== robot && !this.#knowledge.isUnfound(target) && accepts(verb, target))
      .filter((target) => verb !== 'grasp' || (target.kind === 'object' && canLift(robot.type, target)))
      .filter((target) => verb !== 'place_on_top' || target.kind !== 'object' || this.#isSupport(target))
      .map(({ id }) => id);
  }

  #unsearchedRooms(): Room[] {
    const knowledge = this.#knowledge;
    if (![...this.#things].some((thing) => knowledge.isUnfound(thing))) return [];
    const from = knowledge.get(this.#own[0] as Body);
    return this.#world.house.rooms
      .filter((room) => knowledge.lookedStep(room) === null)
      .sort((a, b) => distance(from, a.bounds) - distance(from, b.bounds))
      .slice(0, MAX_ROOMS);
  }

  #isSupport(object: Entity): boolean {
    return this.#world.verbs.includes('place_inside') || this.#world.goals.targets.has(object);
  }

  #isPartner(robot: Body): boolean {
    return !robot.type.flies && this.#world.fleet.lacksPartner(this.#knowledge.team as number);
  }

  #traits(thing: Entity): string {
    const { isClosed, isOn } = this.#knowledge.get(thing);
    const door = accepts('open', thing) ? `, ${isClosed ? 'closed' : 'open'}` : '';
    return accepts('toggle_on', thing) ? `${door}, ${isOn ? 'on' : 'off'}` : door;
  }

  #where(object: Entity): string {
    const knowledge = this.#knowledge;
    if (knowledge.isUnfound(object)) return 'not found yet';
    const state = knowledge.get(object);
    const { parent, group, under, room } = state;
    let place = `${state.isInside ? 'inside' : 'on'} ${parent?.id}`;
    if (parent?.kind === 'robot') place = `with ${parent.id}`;
    else if (group.furniture) place = `${under === group.furniture ? 'under' : 'next to'} ${group.furniture.id}`;
    else if (parent === room) place = `on the floor of ${room.id} ${formatPoint(state)}`;
    return knowledge.isLost(object) ? `was ${place}, now elsewhere` : place;
  }
}
