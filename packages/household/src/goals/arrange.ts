import type { House } from '../model/house.ts';
import { listAt } from '../model/lists.ts';
import { isMet, type Literal } from '../model/predicates.ts';
import { accepts, doorsBefore, isPlacing, type Placing, put, type Switching, setSwitch } from '../model/rules.ts';
import {
  ancestorsOf,
  containersAround,
  type Entity,
  MAX_STACK_HEIGHT,
  Overlay,
  type Store,
  type Thing,
  type View,
} from '../model/state.ts';

/** One thing to move or switch, and the literal that this makes true. */
export interface Move {
  readonly literal: Literal;
  readonly verb: Placing | Switching;
  readonly object: Thing;
  /** Where the object goes; the object itself for a door or a switch. */
  readonly target: Entity;
  readonly after: Move[];
  /** Whether the literal holds anyway when its turn comes. */
  isNeedless: boolean;
}

/** Where an object is to be put, whatever the literals suggest. */
export type Placement = Pick<Move, 'literal' | 'verb'>;

export interface Arrangement {
  /** In an order that works. */
  readonly moves: Move[];
  /** How the moves leave things, and which literals do not hold then. */
  readonly end: View;
  readonly unmet: readonly Literal[];
}

function moveOf(literal: Literal, verb: Move['verb'], object: Entity, target: Entity): Move {
  return { literal, verb, object: object as Thing, target, after: [], isNeedless: false };
}

/** Does a move as robots would, opening whatever is in the way. */
export function play(store: Store, { verb, object, target }: Pick<Move, 'verb' | 'object' | 'target'>): void {
  const doors = [...containersAround(store, object), ...doorsBefore(store, verb, target)];
  for (const door of doors.filter((container) => store.get(container).isClosed)) {
    setSwitch(store, 'open', door);
  }
  if (isPlacing(verb)) put(store, object, verb, target);
  else setSwitch(store, verb, object);
}

/** Each object rests on one thing. If it must also be inside another, then what it rests on goes in there. */
function supportMoves(literals: readonly Literal[]): Map<Entity, Move> {
  const moves = new Map<Entity, Move>();
  const isLoose = ({ predicate, other }: Literal): number =>
    predicate !== 'inside' ? 0 : other.kind === 'object' ? 1 : 2;
  const supports = literals.filter(
    ({ predicate, isWanted }) =>
      isWanted && (predicate === 'ontop' || predicate === 'onfloor' || predicate === 'inside'),
  );
  for (const literal of supports.sort((a, b) => isLoose(a) - isLoose(b))) {
    const { predicate, other } = literal;
    let { subject } = literal;
    for (let hops = 0; moves.has(subject) && subject !== other && hops < MAX_STACK_HEIGHT; hops++) {
      subject = (moves.get(subject) as Move).target;
    }
    const isFree = subject.kind === 'object' && subject !== other && !moves.has(subject);
    if (!isFree || (predicate !== 'inside' && subject !== literal.subject)) continue;
    const verb = predicate === 'inside' ? 'place_inside' : 'place_on_top';
    moves.set(subject, moveOf({ ...literal, subject }, verb, subject, other));
  }
  return moves;
}

/** Things that must be next to each other gather around the one among them that is least free to move. */
function addGatherings(moves: Map<Entity, Move>, literals: readonly Literal[]): void {
  const links = new Map<Entity, Entity[]>();
  const unders = new Map<Entity, Literal>();
  for (const literal of literals) {
    const { predicate, subject, other, isWanted } = literal;
    if (!isWanted || !(predicate === 'nextto' || predicate === 'under' || predicate === 'touching')) continue;
    if (predicate === 'touching' && (moves.get(subject)?.target === other || moves.get(other)?.target === subject)) {
      continue;
    }
    if (predicate === 'under') unders.set(subject, literal);
    listAt(links, other).push(subject);
    listAt(links, subject).push(other);
  }
  const freedom = (entity: Entity): number =>
    entity.kind !== 'object' ? 0 : unders.has(entity) ? 3 : moves.has(entity) ? 1 : 2;
  const gathered = new Set<Entity>();
  for (const leader of [...links.keys()].sort((a, b) => freedom(a) - freedom(b))) {
    if (gathered.has(leader)) continue;
    const members = new Set([leader]);
    for (const member of members) {
      gathered.add(member);
      for (const linked of links.get(member) ?? []) members.add(linked);
      if (member === leader || member.kind !== 'object') continue;
      const under = unders.get(member);
      const beside: Literal = { predicate: 'nextto', subject: member, other: leader, isWanted: true };
      if (under) moves.set(member, moveOf(under, 'place_under', member, under.other));
      else if (leader.kind === 'room') {
        moves.set(member, moveOf({ ...beside, predicate: 'ontop' }, 'place_on_top', member, leader));
      } else moves.set(member, moveOf(beside, 'place_next_to', member, leader));
    }
  }
}

/** Somewhere out of the way for an object that must only leave where it is. */
function asideFor(house: House, view: View, object: Entity, avoided: Entity): Entity | undefined {
  const { room } = view.get(object);
  if (room !== avoided) return room;
  return house.entities.find((entity) => entity.kind !== 'object' && entity !== avoided);
}

function switchMove(literal: Literal): Move | undefined {
  const { predicate, subject, isWanted } = literal;
  if (predicate === 'open') return moveOf(literal, isWanted ? 'open' : 'close', subject, subject);
  if (predicate === 'toggled_on') return moveOf(literal, isWanted ? 'toggle_on' : 'toggle_off', subject, subject);
  return undefined;
}

/** Works out moves for the literals from `start`, by rules of thumb that suit nearly every goal. */
export function arrange(
  house: House,
  start: View,
  literals: readonly Literal[],
  placements: ReadonlyMap<Entity, Placement> = new Map(),
): Arrangement {
  const store = new Overlay(start);
  const placings = supportMoves(literals);
  addGatherings(placings, literals);
  for (const [object, { literal, verb }] of placements)
    placings.set(object, moveOf(literal, verb, object, literal.other));
  const ordered: Move[] = [];
  const played = new Set<Move>();
  const entered = new Set<Move>();
  /** For each container, the moves that reach into it. It is closed only after them. */
  const visitors = new Map<Entity, Move[]>();

  function take(move: Move, depth = 0): void {
    if (entered.has(move) || depth >= MAX_STACK_HEIGHT) return;
    entered.add(move);
    const { verb, object, target } = move;
    // Whatever carries either end along is moved first, so that no crew aims at something that is under way.
    for (const end of new Set([target, object, move.literal.subject, move.literal.other])) {
      for (const mover of [end, ...ancestorsOf(start, end)]) {
        const earlier = placings.get(mover);
        if (!earlier || earlier === move) continue;
        if (end === object && isPlacing(verb) && earlier.target === object) continue;
        take(earlier, depth + 1);
        if (played.has(earlier) && !move.after.includes(earlier)) move.after.push(earlier);
        if (!earlier.isNeedless) break;
      }
    }
    if (verb === 'close') move.after.push(...(visitors.get(object) ?? []));
    move.isNeedless = isMet(store, move.literal);
    if (!move.isNeedless) {
      const isUnfit = target === object || ancestorsOf(store, target).length >= MAX_STACK_HEIGHT - 1;
      if (!accepts(verb, target) || (isPlacing(verb) && isUnfit)) return;
      if (isPlacing(verb) && ancestorsOf(store, target).includes(object)) {
        // The target is on or in the object, and must come off it first.
        const { room } = store.get(target);
        const clearing = moveOf(
          { predicate: 'ontop', subject: target, other: room, isWanted: true },
          'place_on_top',
          target,
          room,
        );
        take(clearing);
        move.after.push(clearing);
      }
      // Moving a tray does not part it from the cup on it, and a job that does not meet its literal would never end.
      const trial = new Overlay(store);
      play(trial, move);
      if (!isMet(trial, move.literal)) return;
      for (const container of new Set([...ancestorsOf(store, object), target, ...ancestorsOf(store, target)])) {
        if (accepts('close', container)) listAt(visitors, container).push(move);
      }
      play(store, move);
    }
    played.add(move);
    ordered.push(move);
  }

  for (const move of placings.values()) take(move);
  const switches = literals.flatMap((literal) => switchMove(literal) ?? []);
  for (const literal of literals) {
    if (literal.isWanted || switchMove(literal)) continue;
    const isSymmetric = literal.predicate === 'nextto' || literal.predicate === 'touching';
    const ends = isSymmetric ? [literal.subject, literal.other] : [literal.subject];
    const object = ends.find((end) => end.kind === 'object' && !placings.has(end));
    const aside = object && asideFor(house, store, object, literal.other);
    if (object && aside) take(moveOf(literal, 'place_on_top', object, aside));
  }
  // Doors are closed last, the innermost first.
  const turn = ({ verb, object }: Move): number => (verb === 'close' ? -ancestorsOf(store, object).length : -1000);
  for (const move of switches.sort((a, b) => turn(a) - turn(b))) take(move);
  // A job is done only while its own literal holds, so no later move may undo that either.
  const needed = new Set([...literals, ...ordered.map(({ literal }) => literal)]);
  return { moves: ordered, end: store, unmet: [...needed].filter((literal) => !isMet(store, literal)) };
}
