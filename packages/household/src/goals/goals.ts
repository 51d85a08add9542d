import {
  type Binding,
  type Condition,
  compileCondition,
  formatCondition,
  type ObjectsByType,
  predicatesOf,
} from '@teamgraph/bddl';
import { InputError, type Place, unknownName } from '@teamgraph/core';
import type { Demand } from '../model/crews.ts';
import type { House } from '../model/house.ts';
import { listAt } from '../model/lists.ts';
import {
  ARITIES,
  formatLiteral,
  isMet,
  isPredicate,
  isTrue,
  type Literal,
  type Predicate,
} from '../model/predicates.ts';
import { isPlacing } from '../model/rules.ts';
import { type Entity, Overlay, type Thing, type View } from '../model/state.ts';
import { type Move, play } from './arrange.ts';
import { casesOf, solve, type Vocabulary } from './solve.ts';
import { Turns } from './turns.ts';

/** When a node arrives and falls due. */
export interface Timing {
  /** 0 for one that is there from the start. It is never before that of anything that the node waits for. */
  releaseStep: number;
  readonly deadlineStep?: number;
  /** The one team that is told of it: an index, which wraps around, or a seeded one. */
  readonly announcedTo?: number | 'random';
}

/** A condition that progress is measured by. */
export interface GoalNode extends Timing {
  readonly condition: Condition;
  readonly index: number;
  readonly id: string;
  readonly text: string;
  readonly after: GoalNode[];
  readonly next: GoalNode[];
  /** The entities whose states decide it. */
  readonly watched: readonly Entity[];
  readonly jobs: JobSpec[];
  /** It holds from the start with nothing done, so it earns no progress. */
  isFree: boolean;
  holds(view: View): boolean;
}

/** What lies behind a job: one object to move, or one door or switch to work. */
export interface JobSpec {
  readonly index: number;
  readonly id: string;
  readonly text: string;
  readonly literal: Literal;
  readonly verb: Move['verb'];
  readonly object: Thing;
  readonly target: Entity;
  readonly demand: Demand;
  readonly isNeedless: boolean;
  readonly after: JobSpec[];
  readonly next: JobSpec[];
  /** It is not needed while all of these hold, in whatever way. */
  readonly serves: readonly GoalNode[];
  readonly releaseStep: number;
  readonly deadlineStep: number | undefined;
  /** Whether one team alone is told of it. */
  readonly isAnnounced: boolean;
  /** Whether it waits for such a job, however indirectly. */
  readonly followsAnnounced: boolean;
}

/** Lifting an object meets a goal that it should only leave its place, but the job lasts until it is put down. */
export function isHalfDone(view: View, { literal, verb, object }: JobSpec): boolean {
  return !literal.isWanted && isPlacing(verb) && view.get(object).parent?.kind === 'robot';
}

/** Nodes and jobs, each with predecessors first. */
export class Goals {
  readonly nodes: GoalNode[] = [];
  readonly jobs: JobSpec[] = [];
  readonly jobById = new Map<string, JobSpec>();
  /** Everything that some job puts an object on, in or beside. */
  readonly targets = new Set<Entity>();
  /** Whether a node, once credited, stays so. */
  readonly isOrdered: boolean;

  constructor(isOrdered: boolean) {
    this.isOrdered = isOrdered;
  }

  addNode(
    id: string,
    condition: Condition,
    vocabulary: Vocabulary,
    after: GoalNode[],
    timing?: Partial<Timing>,
  ): GoalNode {
    const entity = (name: string | undefined): Entity => vocabulary.entities.get(name ?? '') as Entity;
    const test = compileCondition(condition, vocabulary.objectsByType);
    const node: GoalNode = {
      index: this.nodes.length,
      id,
      condition,
      text: formatCondition(condition),
      releaseStep: after.reduce((step, { releaseStep }) => Math.max(step, releaseStep), timing?.releaseStep ?? 0),
      deadlineStep: timing?.deadlineStep,
      announcedTo: timing?.announcedTo,
      after,
      next: [],
      watched: [...new Set(namesIn(condition, vocabulary.objectsByType))].map(entity),
      jobs: [],
      isFree: false,
      holds: (view) => test((name, args) => isTrue(view, name as Predicate, entity(args[0]), entity(args.at(-1)))),
    };
    for (const earlier of after) earlier.next.push(node);
    this.nodes.push(node);
    return node;
  }

  addJob(id: string, move: Move, after: JobSpec[], serves: readonly GoalNode[]): JobSpec {
    const { literal, verb, object, target, isNeedless } = move;
    const demand = !isPlacing(verb) ? 'hand' : object.heavy ? 'heavy' : 'light';
    const index = this.jobs.length;
    const text = formatLiteral(literal);
    const job: JobSpec = {
      index,
      id,
      text,
      literal,
      verb,
      object,
      target,
      demand,
      isNeedless,
      after,
      next: [],
      serves,
      releaseStep: serves[0]?.releaseStep ?? 0,
      deadlineStep: serves[0]?.deadlineStep,
      isAnnounced: serves[0]?.announcedTo !== undefined,
      followsAnnounced: after.some((earlier) => earlier.isAnnounced || earlier.followsAnnounced),
    };
    for (const earlier of after) earlier.next.push(job);
    for (const node of serves) node.jobs.push(job);
    this.jobs.push(job);
    this.jobById.set(id, job);
    this.targets.add(target);
    return job;
  }
}

/**
 * The objects that a condition bears on; with `subjectOf`, only the first arguments of those predicates.
 * With `onlyAmong`, literals that bear on any other object are passed over.
 */
export function namesIn(
  condition: Condition,
  objectsByType: ObjectsByType,
  subjectOf?: readonly string[],
  onlyAmong?: ReadonlySet<string | undefined>,
): readonly string[] {
  const visit = (part: Condition, scope: readonly Binding[]): readonly string[] => {
    if (part.kind === 'atom') {
      if (subjectOf && !subjectOf.includes(part.predicate)) return [];
      const meanings = part.args.map((arg) => {
        const binding = scope.findLast(({ variable }) => variable === arg);
        return binding ? (objectsByType[binding.type] ?? []) : [arg];
      });
      if (onlyAmong && !meanings.flat().every((name) => onlyAmong.has(name))) return [];
      return subjectOf ? (meanings[0] ?? []) : meanings.flat();
    }
    if (part.kind === 'not') return visit(part.operand, scope);
    if ('operands' in part) return part.operands.flatMap((operand) => visit(operand, scope));
    if ('premise' in part) return [...visit(part.premise, scope), ...visit(part.conclusion, scope)];
    return visit(part.body, scope.concat('binding' in part ? part.binding : part.bindings));
  };
  return visit(condition, []);
}

/** Throws an `InputError` that names every predicate that the simulator cannot judge. */
export function checkPredicates(condition: Condition, placeOf: (at: Place) => Place): void {
  const atoms = predicatesOf(condition);
  const unsupported = atoms.filter(({ predicate }) => !isPredicate(predicate));
  const [first] = unsupported;
  if (first) {
    const names = [...new Set(unsupported.map(({ predicate }) => `"${predicate}"`))].join(', ');
    const supported = Object.keys(ARITIES).join(', ');
    throw new InputError(`the goal needs ${names}, and the household simulates only ${supported}`, placeOf(first));
  }
  for (const atom of atoms) {
    const arity = ARITIES[atom.predicate as Predicate];
    if (atom.args.length !== arity)
      throw new InputError(`"${atom.predicate}" takes ${arity} argument(s)`, placeOf(atom));
  }
}

export interface NodeSource extends Partial<Timing> {
  readonly id: string;
  readonly condition: Condition;
  readonly after: readonly string[];
  place(key: 'id' | 'goal' | 'after' | 'deadlineStep'): Place;
}

/** The sources with predecessors first, and otherwise as written. */
function sorted(sources: readonly NodeSource[]): NodeSource[] {
  const byId = new Map<string, NodeSource>();
  for (const source of sources) {
    const key = source.id.toLowerCase();
    if (byId.has(key)) throw new InputError(`the node id "${source.id}" is used twice`, source.place('id'));
    byId.set(key, source);
  }
  const order = new Set<NodeSource>();
  const entered = new Set<NodeSource>();
  for (const root of sources) {
    const path = [root];
    for (let source = path.at(-1); source; source = path.at(-1)) {
      entered.add(source);
      const waiting = source.after.find((id) => !order.has(byId.get(id.toLowerCase()) as NodeSource));
      if (waiting === undefined) {
        order.add(path.pop() as NodeSource);
        continue;
      }
      const earlier = byId.get(waiting.toLowerCase());
      const ids = (list: readonly NodeSource[]): string[] => list.map(({ id }) => id);
      if (!earlier) throw new InputError(unknownName('node', waiting, ids(sources)), source.place('after'));
      if (entered.has(earlier)) {
        const cycle = ids([...path.slice(path.indexOf(earlier)), earlier]).join(' after ');
        throw new InputError(`the nodes wait for each other: ${cycle}`, source.place('after'));
      }
      path.push(earlier);
    }
  }
  return [...order];
}

function lastJobs(node: GoalNode): JobSpec[] {
  return node.jobs.length > 0 ? node.jobs : node.after.flatMap(lastJobs);
}

/** A task graph. A node that takes one move is one job of the same id. */
export function orderedGoals(house: House, vocabulary: Vocabulary, sources: readonly NodeSource[]): Goals {
  const goals = new Goals(true);
  const nodes = new Map<string, GoalNode>();
  const store = new Overlay(house);
  const turns = new Turns<GoalNode>();
  for (const { id, condition, after, place, ...timing } of sorted(sources)) {
    const earlier = [...new Set(after.map((name) => nodes.get(name.toLowerCase()) as GoalNode))];
    const node = goals.addNode(id, condition, vocabulary, earlier, timing);
    nodes.set(id.toLowerCase(), node);
    const isFirst = earlier.length === 0 && node.releaseStep === 0;
    node.isFree = node.holds(house) && (isFirst || node.watched.every((entity) => !store.has(entity)));
    const moves = solve(house, vocabulary, store, [condition]);
    if (!Array.isArray(moves)) throw new InputError(`the goal of ${id} cannot be met: ${moves}`, place('goal'));
    const awaited = new Set(earlier);
    // A node that is credited at step 0 moves nothing.
    for (const move of node.isFree && isFirst ? [] : moves) {
      for (const other of turns.take(node, move, store)) awaited.add(other);
      if (!move.isNeedless) play(store, move);
    }
    for (const other of awaited) node.releaseStep = Math.max(node.releaseStep, other.releaseStep);
    if ((node.deadlineStep ?? Infinity) <= node.releaseStep) {
      const cause = node.releaseStep === timing.releaseStep ? 'its release' : 'the release of a node that it waits for';
      throw new InputError(
        `the deadline of ${id}, step ${node.deadlineStep}, is not after ${cause}, step ${node.releaseStep}`,
        place('deadlineStep'),
      );
    }
    const gate = [...new Set([...awaited].flatMap(lastJobs))];
    const jobs = new Map<Move, JobSpec>();
    for (const [index, move] of moves.entries()) {
      const before = [...gate, ...move.after.map((other) => jobs.get(other) as JobSpec)];
      jobs.set(move, goals.addJob(moves.length === 1 ? id : `${id}/${index + 1}`, move, before, [node]));
    }
  }
  return goals;
}

/** The parts of a goal that must all hold, with `and` and `forall` written out. */
function partsOf(condition: Condition, vocabulary: Vocabulary): Condition[] {
  if (condition.kind !== 'and' && condition.kind !== 'forall') return [condition];
  const parts = 'operands' in condition ? condition.operands : casesOf(vocabulary, condition.binding, condition.body);
  return parts.flatMap((part) => partsOf(part, vocabulary));
}

/** A goal with no order, which is judged on the current state. */
export function plainGoals(house: House, vocabulary: Vocabulary, goal: Condition, place: Place): Goals {
  const goals = new Goals(false);
  const parts = partsOf(goal, vocabulary);
  const watchers = new Map<Entity, GoalNode[]>();
  for (const part of parts) {
    const node = goals.addNode(`part ${goals.nodes.length + 1}`, part, vocabulary, []);
    node.isFree = node.holds(house);
    for (const entity of node.watched) listAt(watchers, entity).push(node);
  }
  const moves = solve(house, vocabulary, house, parts);
  if (!Array.isArray(moves)) throw new InputError(`the goal cannot be met: ${moves}`, place);
  // A move also serves whatever the moves that build on it serve, as when a tray takes along what must stay on it.
  const served = new Map(moves.map((move) => [move, new Set(watchers.get(move.object))]));
  for (const move of moves.toReversed()) {
    for (const earlier of move.after) for (const node of served.get(move) ?? []) served.get(earlier)?.add(node);
  }
  const jobs = new Map<Move, JobSpec>();
  for (const move of moves) {
    // What holds all along waits for nothing, and so shows as a job only if somebody undoes it.
    const isAtRest = move.isNeedless && isMet(house, move.literal);
    const after = isAtRest ? [] : move.after.map((other) => jobs.get(other) as JobSpec);
    jobs.set(move, goals.addJob(`j${jobs.size + 1}`, move, after, [...(served.get(move) ?? [])]));
  }
  return goals;
}
