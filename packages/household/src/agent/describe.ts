import type { DescribeOptions, JobId, RobotReport, Section } from '@teamgraph/core';
import type { JobSpec } from '../goals/goals.ts';
import { distance, isInReach } from '../model/geometry.ts';
import { listAt } from '../model/lists.ts';
import type { Literal } from '../model/predicates.ts';
import { accepts, canLift, type Verb } from '../model/rules.ts';
import { ancestorsOf, type Body, type Entity, type Point, type Room, siteOf, toMetres } from '../model/state.ts';
import type { Knowledge } from '../world/knowledge.ts';
import type { TeamView } from '../world/state.ts';

const MAX_JOBS = 40;
const MAX_ROOMS = 12;
const MAX_OTHER_ROBOTS = 12;
const OBJECTS_TITLE = 'Objects, as last known';

function formatPoint({ x, y }: Point): string {
  const round = (centimetres: number): number => toMetres(Math.round(centimetres / 10) * 10);
  return `(${round(x)},${round(y)})`;
}

const PREDICATE_WORDS: Readonly<Record<string, string>> = {
  ontop: 'on',
  onfloor: 'on the floor of',
  nextto: 'next to',
  toggled_on: 'switched on',
};

/** "cargo_1 is on bookcase" */
export function inWords({ predicate, subject, other, isWanted }: Literal): string {
  const state = `${isWanted ? '' : 'not '}${PREDICATE_WORDS[predicate] ?? predicate}`;
  return `${subject.id} is ${state}${other === subject ? '' : ` ${other.id}`}`;
}

/** The part of the house that bears on some jobs, in a size that grows with neither the house nor the fleet. */
export class Description {
  readonly #world: TeamView;
  readonly #knowledge: Knowledge;
  readonly #own: readonly Body[];
  readonly #things = new Set<Entity>();
  readonly #rooms = new Set<Room>();
  /** The other teams' robots in sight: those that hold something or could be partners first, then the nearest. */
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
      .filter((robot) => !knowledge.isOwn(robot))
      .sort((a, b) => Number(this.#matters(b)) - Number(this.#matters(a)) || nearness(a) - nearness(b));
  }

  sections({ planLevel, reports }: DescribeOptions = { planLevel: 'actions', reports: [] }): Section[] {
    const things = [...this.#things].sort((a, b) => a.index - b.index);
    const objects = things.filter(({ kind }) => kind === 'object');
    const unmet = this.#world.unmetGoals.slice(0, MAX_JOBS).map(({ text }) => text);
    const sections: Record<string, readonly string[]> =
      planLevel === 'jobs'
        ? { [OBJECTS_TITLE]: objects.map((object) => `${object.id}: ${this.#roughly(object, reports)}`) }
        : {
            'Rooms and furniture (x,y in metres)': this.#roomLines(things),
            'Nearest rooms that nobody is known to have searched': [
              this.#unsearchedRooms()
                .map(({ id }) => id)
                .join(', '),
            ],
            [OBJECTS_TITLE]: objects.map((object) => this.#objectLine(object, reports)),
            'Other teams’ robots in sight': this.#sightLines(),
            'In reach now': this.#reachLines(things),
          };
    return Object.entries({ ...sections, 'Goals that do not hold': unmet })
      .map(([title, lines]) => ({ title, text: lines.join('\n') }))
      .filter(({ text }) => text !== '');
  }

  choices(robot: Body, verb: Verb): string[] {
    if (verb !== 'navigate_to' && robot.type.lifts === 'nothing') return [];
    return [
      ...this.#things,
      ...this.#own,
      ...this.#nameable(),
      ...new Set([...this.#rooms, ...this.#unsearchedRooms()]),
    ]
      .filter((target) => target !== robot && !this.#knowledge.isUnfound(target) && accepts(verb, target))
      .filter((target) => verb !== 'grasp' || (target.kind === 'object' && canLift(robot.type, target)))
      .filter((target) => verb !== 'place_on_top' || target.kind !== 'object' || this.#isSupport(target))
      .map(({ id }) => id);
  }

  #roomLines(things: readonly Entity[]): string[] {
    const furniture = new Map<Room, string[]>(
      [...this.#rooms].sort((a, b) => a.index - b.index).map((room) => [room, []]),
    );
    for (const piece of things.filter(({ kind }) => kind === 'furniture')) {
      const state = this.#knowledge.get(piece);
      listAt(furniture, state.room).push(`${piece.id}${formatPoint(state)}${this.#traits(piece).replaceAll(',', '')}`);
    }
    return [...furniture].map(([{ id }, pieces]) => (pieces.length > 0 ? `${id}: ${pieces.join(', ')}` : id));
  }

  #objectLine(object: Entity, reports: readonly RobotReport[]): string {
    const weight = object.kind === 'object' && object.heavy ? 'heavy' : 'light';
    return `${object.id} (${weight}${this.#traits(object)}): ${this.#reported(object, reports) ?? this.#where(object)}`;
  }

  #roughly(object: Entity, reports: readonly RobotReport[]): string {
    const knowledge = this.#knowledge;
    const { parent, room } = knowledge.get(object);
    const isPlain = parent && parent.kind !== 'robot' && !knowledge.isLost(object);
    return this.#reported(object, reports) ?? (isPlain ? `in ${room.id}` : this.#where(object));
  }

  /** What other agents' reports, which are newer than the team's own sight, say of the object. */
  #reported(object: Entity, reports: readonly RobotReport[]): string | undefined {
    const knowledge = this.#knowledge;
    const { parent } = knowledge.get(object);
    const newer = reports.filter(({ step = 0 }) => step > knowledge.seenStep(object));
    const holder = newer.find(({ holding }) => holding?.includes(object.id));
    if (holder) return `with ${holder.id}, at step ${holder.step}`;
    return newer.some(({ id }) => id === parent?.id) ? `was with ${parent?.id}, now elsewhere` : undefined;
  }

  #sightLines(): string[] {
    const byRoom = new Map<Room, string[]>();
    for (const robot of this.#others.slice(0, MAX_OTHER_ROBOTS)) {
      const { room, load } = this.#knowledge.get(robot);
      const motion = this.#world.traffic.isUnderWay(robot) ? ' (on a trip)' : '';
      listAt(byRoom, room).push(`${robot.id}${load ? ` with ${load.id}` : ''}${motion}`);
    }
    const omitted = this.#others.length - MAX_OTHER_ROBOTS;
    const lines = [...byRoom].map(([{ id }, robots]) => `${id}: ${robots.join(', ')}`);
    return omitted > 0 ? [...lines, `and ${omitted} more`] : lines;
  }

  /** For each of the team's robots, the things and the robots that it could work with from where it stands. */
  #reachLines(things: readonly Entity[]): string[] {
    const knowledge = this.#knowledge;
    const known = things.filter((thing) => !knowledge.isLost(thing));
    const carriers = [...this.#own, ...this.#nameable()].filter(({ type }) => type.carries);
    const lines = this.#own.flatMap((robot) => {
      const targets = [...known, ...(robot.type.lifts === 'nothing' ? [] : carriers)];
      const near = targets.filter(
        (target) => siteOf(knowledge, target) !== robot && isInReach(knowledge, robot, target),
      );
      return near.length > 0 ? `${robot.id}: ${near.map(({ id }) => id).join(', ')}` : [];
    });
    return lines.length > 0 ? lines : ['Nothing.'];
  }

  /** Other teams' robots can be targets only if they hold something or could be partners. */
  #nameable(): Body[] {
    return this.#others.slice(0, MAX_OTHER_ROBOTS).filter((robot) => this.#matters(robot));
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

  #matters(robot: Body): boolean {
    const knowledge = this.#knowledge;
    const isPartner = !robot.type.flies && this.#world.fleet.lacksPartner(knowledge.team as number);
    return isPartner || knowledge.get(robot).load !== undefined;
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
    if (knowledge.isLost(object)) return `was ${place}, now elsewhere`;
    const seenStep = knowledge.seenStep(object);
    return seenStep < knowledge.step ? `${place}, at step ${seenStep}` : place;
  }
}
