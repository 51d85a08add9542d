import { createRandom, type Random } from '@teamgraph/core';
import { findSpot, gap, WALL_CM } from '../model/geometry.ts';
import { listAt } from '../model/lists.ts';
import { disc, type Entity, type Point, type Room, toMetres } from '../model/state.ts';
import type { Scenario } from '../world/state.ts';
import type { ObjectDefinition, SceneDefinition } from './definitions.ts';

/** A drawn point keeps this far from walls and furniture, so that a crew has room around it. */
const CLEARANCE_CM = 60;
const DRAWS_PER_POINT = 50;

export interface Places {
  readonly starts: SceneDefinition['starts'];
  readonly objects: Readonly<Record<string, ObjectDefinition>>;
}

/** A point in one of the rooms at which every type of robot can reach an object; none if they are too crowded. */
function drawPoint(rooms: readonly Room[], { types }: Scenario, random: Random): [number, number] | undefined {
  for (let draws = 0; draws < DRAWS_PER_POINT; draws++) {
    const room = random.pick(rooms);
    const { x, y, halfWidth, halfDepth } = room.bounds;
    const offset = (half: number): number => (2 * random.next() - 1) * Math.max(0, half - CLEARANCE_CM);
    const point: Point = { x: Math.round(x + offset(halfWidth)), y: Math.round(y + offset(halfDepth)) };
    if (room.furniture.some((footprint) => gap(point, CLEARANCE_CM, footprint) < 0)) continue;
    const isInReach = types.every((type) => findSpot({ type, from: point, room, target: disc(point, 0) }, []));
    if (isInReach) return [toMetres(point.x), toMetres(point.y)];
  }
  return undefined;
}

/**
 * One seed's places for the starts, and for the objects that stand on a floor or on furniture. Each stays in its room or
 * moves to a neighbouring one, so that the work does not grow with the house. No goal is met or spoilt by the draw.
 */
export function varyLayout(scenario: Scenario, written: Places, seed: number): Places {
  const { house, goals } = scenario;
  const random = createRandom(seed, 'layout');
  const around = ({ bounds }: Room): Room[] =>
    house.roomIndex.within(bounds, WALL_CM).sort((a, b) => a.index - b.index);
  const tiedTo = new Map<Entity, Set<Entity>>();
  for (const { watched } of goals.nodes) {
    for (const object of watched.filter(({ kind }) => kind === 'object')) {
      tiedTo.set(object, new Set([...(tiedTo.get(object) ?? []), ...watched]));
    }
  }
  const bases = new Set(house.objects.map((object) => house.get(object).parent));
  const furnitureByRoom = new Map<Room, Entity[]>();
  for (const piece of house.entities)
    if (piece.kind === 'furniture') listAt(furnitureByRoom, house.get(piece).room).push(piece);

  const redrawn = (object: Entity, definition: ObjectDefinition): ObjectDefinition => {
    const { parent, room } = house.get(object);
    const isFree = (place: Entity): boolean => !tiedTo.get(object)?.has(place);
    // Where something rests on it, a goal about that thing may depend on its place too.
    if (!parent || !isFree(parent) || bases.has(object)) return definition;
    if (definition.at || (definition.on && parent === room)) {
      const at = drawPoint(around(room).filter(isFree), scenario, random);
      return at ? { ...definition, on: undefined, at } : definition;
    }
    if (!definition.on || parent.kind !== 'furniture') return definition;
    const isInReach = (piece: Entity): boolean => {
      const from = house.get(piece);
      return scenario.types.every((type) => findSpot({ type, from, room: from.room, target: from }, []));
    };
    const pieces = around(room)
      .flatMap((near) => furnitureByRoom.get(near) ?? [])
      .filter(isFree);
    return { ...definition, on: (random.shuffle(pieces).find(isInReach) ?? parent).id };
  };

  return {
    starts: written.starts.map(
      (at, index) => drawPoint(around(house.starts[index]?.room as Room), scenario, random) ?? at,
    ),
    objects: Object.fromEntries(
      house.objects.map((object) => [object.id, redrawn(object, written.objects[object.id] as ObjectDefinition)]),
    ),
  };
}
