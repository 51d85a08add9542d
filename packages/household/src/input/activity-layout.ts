import type { Problem } from '@teamgraph/bddl';
import { createRandom, type Random } from '@teamgraph/core';
import { listAt } from '../model/lists.ts';
import type { ObjectDefinition, SceneDefinition } from './definitions.ts';

/** Furniture stands on a lattice this wide, which leaves an arm and a carrier room on every side. */
const SLOT_METRES = 3;
const MAX_SEEDED_HEAVY_SHARE = 0.5;
/** One more room than the activity names, so that a large team has somewhere to stand. */
const SPARE_ROOM = 'hallway';

/** BDDL files do not say what opens. These do, and so does whatever a file applies `open` to. */
const KINDS_THAT_OPEN = new Set(
  `backpack briefcase cabinet car carton cedar_chest chest clothes_dryer cooler deep-freeze dishwasher drawer dryer
  electric_refrigerator grocery_fridge hinged_jar jar mailbox microwave oven recycling_bin refrigerator suitcase toolbox
  wardrobe washer`.split(/\s+/),
);

/** How `:init` places an object, the most telling first. */
const PLACINGS: Readonly<Record<string, 'on' | 'inside' | 'nextTo' | 'under'>> = {
  ontop: 'on',
  inside: 'inside',
  under: 'under',
  nextto: 'nextTo',
  touching: 'nextTo',
  attached: 'on',
  draped: 'on',
  overlaid: 'on',
  onfloor: 'on',
};

export interface LayoutOptions {
  readonly seed: number;
  readonly heavyShare?: number;
  /** Robots are named with these and a number, so nothing else may be. */
  readonly robotPrefixes: readonly string[];
  /** The objects that the goal bears on, and those of them that it opens, switches or puts somewhere. */
  readonly named: ReadonlySet<string>;
  readonly opened: ReadonlySet<string>;
  readonly switched: ReadonlySet<string>;
  readonly moved: ReadonlySet<string>;
}

export interface Layout {
  readonly scene: SceneDefinition;
  readonly objects: Record<string, ObjectDefinition>;
  /** From a name in the file to an id in the house. */
  readonly ids: ReadonlyMap<string, string>;
}

/** `book.n.02_1` is `book_1`: WordNet's sense numbers cost tokens and tell a planner nothing. */
export function withoutSenses(text: string): string {
  return text.replace(/\.n\.\d+/g, '');
}

function round(metres: number): number {
  return Math.round(metres * 10) / 10;
}

/** Equal square rooms in a grid, in a seeded order. */
class FloorPlan {
  readonly rooms: SceneDefinition['rooms'] = {};
  readonly #random: Random;
  readonly #slots = new Map<string, (readonly [number, number])[]>();

  constructor(rooms: readonly string[], mostFurniture: number, random: Random) {
    this.#random = random;
    const slotsPerSide = Math.max(2, Math.ceil(Math.sqrt(mostFurniture)));
    const side = slotsPerSide * SLOT_METRES;
    const columns = Math.ceil(Math.sqrt(rooms.length));
    for (const [index, room] of random.shuffle(rooms).entries()) {
      const west = (index % columns) * side;
      const south = Math.floor(index / columns) * side;
      this.rooms[room] = { x: [west, west + side], y: [south, south + side] };
      const slots = Array.from({ length: slotsPerSide ** 2 }, (_, slot) => {
        const [column, row] = [slot % slotsPerSide, Math.floor(slot / slotsPerSide)];
        return [west + (column + 0.5) * SLOT_METRES, south + (row + 0.5) * SLOT_METRES] as const;
      });
      this.#slots.set(room, random.shuffle(slots));
    }
  }

  furnish(room: string): { at: readonly [number, number]; size: readonly [number, number] } {
    const length = (): number => round(0.5 + 0.5 * this.#random.next());
    return { at: this.#slots.get(room)?.pop() as readonly [number, number], size: [length(), length()] };
  }

  /** A seeded point on one of the aisles between the furniture. */
  floorPoint(room: string): readonly [number, number] {
    const { x, y } = this.rooms[room] as SceneDefinition['rooms'][string];
    const side = x[1] - x[0];
    const aisle = (1 + this.#random.integer(side / SLOT_METRES - 1)) * SLOT_METRES;
    const along = round(0.5 + (side - 1) * this.#random.next());
    return this.#random.next() < 0.5 ? [x[0] + aisle, round(y[0] + along)] : [round(x[0] + along), y[0] + aisle];
  }
}

/** Builds a house for an activity. What is `inroom` is furniture, a floor is its room, and the rest can be moved. */
export function layOut({ objectsByType, init }: Problem, options: LayoutOptions): Layout {
  const kindOf = new Map(
    Object.entries(objectsByType).flatMap(([type, names]) => names.map((name) => [name, withoutSenses(type)])),
  );
  const facts = init.filter(({ negated }) => !negated);
  const stated = (predicate: string, literals: Problem['init'] = facts): Set<string | undefined> =>
    new Set(literals.filter((literal) => literal.predicate === predicate).map(({ args }) => args[0]));
  const [open, on, opens, switches] = [
    stated('open'),
    stated('toggled_on'),
    stated('open', init),
    stated('toggled_on', init),
  ];
  const traitsOf = (name: string): Pick<ObjectDefinition, 'door' | 'switch'> => ({
    ...((opens.has(name) || options.opened.has(name) || KINDS_THAT_OPEN.has(kindOf.get(name) ?? '')) && {
      door: open.has(name) ? 'open' : 'closed',
    }),
    ...((switches.has(name) || options.switched.has(name)) && { switch: on.has(name) ? 'on' : 'off' }),
  });

  const taken = new Set<string>();
  const newId = (wanted: string): string => {
    const base = withoutSenses(wanted)
      .replace(/[^\w.-]/g, '_')
      .replace(/^(?![a-z])/, 'x');
    let id = options.robotPrefixes.includes(base.replace(/_\d+$/, '')) ? `the_${base}` : base;
    for (let copy = 2; taken.has(id); copy++) id = `${base}_${copy}`;
    taken.add(id);
    return id;
  };
  const ids = new Map<string, string>();
  const rooms = new Map<string, string>();
  const floors = new Set<string>();
  const furnitureByRoom = new Map<string, string[]>();
  /** Furniture that the goal moves is a heavy object on the floor of its room. */
  const looseFurniture = new Map<string, string>();
  const roomNames = new Map(
    facts.filter(({ predicate }) => predicate === 'inroom').map(({ args }) => [args[0], args[1]]),
  );
  for (const [name, kind] of kindOf) {
    const roomName = roomNames.get(name) ?? (kind === 'floor' ? 'room' : undefined);
    if (roomName === undefined) continue;
    if (!rooms.has(roomName)) rooms.set(roomName, newId(roomName));
    const room = rooms.get(roomName) as string;
    if (kind === 'floor') {
      // A second floor in rooms of one kind is a second such room.
      ids.set(name, floors.has(room) ? newId(roomName) : room);
      floors.add(ids.get(name) as string);
    } else if (options.moved.has(name)) looseFurniture.set(name, room);
    else listAt(furnitureByRoom, room).push(name);
  }
  const roomIds = [...new Set([...rooms.values(), ...floors, newId(SPARE_ROOM)])];
  const mostFurniture = [...furnitureByRoom.values()].reduce((most, { length }) => Math.max(most, length), 0);
  const plan = new FloorPlan(roomIds, mostFurniture, createRandom(options.seed, 'layout'));
  const furniture: NonNullable<SceneDefinition['furniture']> = {};
  const roomOf = new Map(roomIds.map((room) => [room, room]));
  for (const [room, names] of furnitureByRoom) {
    for (const name of names) {
      const id = newId(name);
      ids.set(name, id);
      roomOf.set(id, room);
      furniture[id] = { ...plan.furnish(room), ...traitsOf(name) };
    }
  }

  const placings = new Map<string, { key: (typeof PLACINGS)[string]; other: string }>();
  const order = Object.keys(PLACINGS);
  const rank = ({ predicate, args }: (typeof facts)[number]): number =>
    order.indexOf(predicate) + (ids.has(args[1] ?? '') ? order.length : 0);
  const placed = facts.filter(({ predicate, args }) => order.includes(predicate) && args.length === 2);
  for (const { predicate, args } of placed.sort((a, b) => rank(a) - rank(b))) {
    const [name, other] = args as [string, string];
    const isReverse = placings.get(other)?.other === name;
    if (!placings.has(name) && !isReverse) placings.set(name, { key: PLACINGS[predicate] ?? 'on', other });
  }
  const agent = [...kindOf].find(([, kind]) => kind === 'agent')?.[0];
  const startRoom = roomOf.get(ids.get(placings.get(agent ?? '')?.other ?? '') ?? '') ?? (roomIds[0] as string);
  // Substances such as dust and water have no place, and are left out unless the goal names them.
  const bases = new Set([...placings.values()].map(({ other }) => other));
  const movable = [...kindOf.keys()].filter(
    (name) =>
      !ids.has(name) &&
      kindOf.get(name) !== 'agent' &&
      (placings.has(name) || bases.has(name) || options.named.has(name)),
  );
  for (const name of movable) ids.set(name, newId(name));
  const weights = createRandom(options.seed, 'weights');
  const seededShare = weights.next() * MAX_SEEDED_HEAVY_SHARE;
  const heavy = new Set(
    weights.shuffle(movable).slice(0, Math.round((options.heavyShare ?? seededShare) * movable.length)),
  );
  const objects: Record<string, ObjectDefinition> = {};
  for (const name of movable) {
    const placing = placings.get(name);
    const other = looseFurniture.get(name) ?? ids.get(placing?.other ?? '') ?? startRoom;
    const place = roomOf.get(other) === other ? { at: plan.floorPoint(other) } : { [placing?.key ?? 'on']: other };
    objects[ids.get(name) as string] = {
      weight: heavy.has(name) || looseFurniture.has(name) ? 'heavy' : 'light',
      ...place,
      ...traitsOf(name),
    };
  }
  return { scene: { rooms: plan.rooms, furniture, starts: [plan.floorPoint(startRoom)] }, objects, ids };
}
