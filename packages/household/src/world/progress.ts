import type { Progress } from '@teamgraph/core';
import type { Chore, GoalNode, Goals } from '../goals/goals.ts';
import { listAt, remove, Table } from '../model/lists.ts';
import { isMet } from '../model/predicates.ts';
import type { Entity, View } from '../model/state.ts';

/** Which nodes are credited and which jobs are done. A change costs only as much as the nodes that it bears on. */
export class Tally {
  readonly #goals: Goals;
  readonly #view: View;
  readonly #isMet = new Table<GoalNode, boolean>();
  readonly #isDone = new Table<Chore, boolean>();
  /** The nodes that could be credited, or lost, with a change to each entity. */
  readonly #watchers = new Table<Entity, GoalNode[]>();
  #earned = 0;
  #earnable = 0;
  /** Nodes that held from the start and no longer do. They count against the team until they hold again. */
  #spoilt = 0;
  #unfinished: Chore[] | undefined;
  readonly #awaitedIds = new Table<Chore, string[]>();

  constructor(goals: Goals, view: View) {
    this.#goals = goals;
    this.#view = view;
    const roots: GoalNode[] = [];
    for (const node of goals.nodes) {
      if (!node.isFree) this.#earnable++;
      else if (!goals.isOrdered) this.#spoilt++;
      if (node.after.length === 0) roots.push(this.#watch(node));
    }
    this.#judge(roots);
  }

  get progress(): Progress {
    const total = this.#earnable + this.#spoilt;
    return { completionRate: total > 0 ? this.#earned / total : null, finished: this.#earned === total };
  }

  get unfinished(): readonly Chore[] {
    if (!this.#unfinished) {
      this.#unfinished = [];
      for (const chore of this.#goals.chores) if (!this.isDone(chore)) this.#unfinished.push(chore);
    }
    return this.#unfinished;
  }

  /** The unfinished jobs that must come before this one. */
  awaitedIds(chore: Chore): readonly string[] {
    let ids = this.#awaitedIds.get(chore);
    if (!ids) {
      ids = [];
      for (const earlier of chore.after) if (!this.isDone(earlier)) ids.push(earlier.id);
      this.#awaitedIds.set(chore, ids);
    }
    return ids;
  }

  isDone(chore: Chore): boolean {
    return this.#isDone.get(chore) === true;
  }

  isReady(chore: Chore): boolean {
    return !this.isDone(chore) && this.#areDone(chore.after);
  }

  isMet(node: GoalNode): boolean {
    return this.#isMet.get(node) === true;
  }

  hasReadyJob(object: Entity): boolean {
    for (const { chores } of listAt(this.#watchers, object)) {
      for (const chore of chores) if (chore.object === object && this.isReady(chore)) return true;
    }
    return false;
  }

  /** Returns the jobs that the change has finished. */
  update(changed: readonly Entity[]): Chore[] {
    const nodes = listAt(this.#watchers, changed[0] as Entity).slice();
    for (let index = 1; index < changed.length; index++) {
      for (const node of listAt(this.#watchers, changed[index] as Entity)) if (!nodes.includes(node)) nodes.push(node);
    }
    return this.#judge(nodes);
  }

  #watch(node: GoalNode): GoalNode {
    for (const entity of node.watched) listAt(this.#watchers, entity).push(node);
    return node;
  }

  #judge(nodes: GoalNode[]): Chore[] {
    const chores: Chore[] = [];
    for (const node of nodes) {
      for (const chore of node.chores) chores.push(chore);
      if (node.holds(this.#view) !== this.isMet(node)) this.#flip(node, nodes);
    }
    const finished: Chore[] = [];
    const undone: Chore[] = [];
    for (const chore of chores) {
      const isDone = this.#isFinished(chore);
      if (isDone === this.isDone(chore)) continue;
      this.#isDone.set(chore, isDone);
      this.#unfinished = undefined;
      // A job that flips and flips back is neither.
      if (!remove(isDone ? undone : finished, chore)) (isDone ? finished : undone).push(chore);
      for (const later of chore.next) {
        this.#awaitedIds.set(later, undefined);
        chores.push(later);
      }
    }
    return finished;
  }

  /** Credits the node or takes its credit away. The nodes that this lets count are added to `toJudge`. */
  #flip(node: GoalNode, toJudge: GoalNode[]): void {
    const holds = !this.isMet(node);
    this.#isMet.set(node, holds);
    if (!node.isFree) this.#earned += holds ? 1 : -1;
    if (!this.#goals.isOrdered) {
      if (node.isFree) this.#spoilt += holds ? -1 : 1;
      return;
    }
    for (const entity of node.watched) remove(this.#watchers.get(entity), node);
    for (const later of node.next) if (this.#areMet(later.after)) toJudge.push(this.#watch(later));
  }

  #areMet(nodes: readonly GoalNode[]): boolean {
    for (const node of nodes) if (!this.isMet(node)) return false;
    return true;
  }

  #areDone(chores: readonly Chore[]): boolean {
    for (const chore of chores) if (!this.isDone(chore)) return false;
    return true;
  }

  #isFinished({ serves, after, literal }: Chore): boolean {
    const isServed = serves.length > 0 && this.#areMet(serves);
    if (isServed && this.#goals.isOrdered) return true;
    for (const node of serves) if (!this.#areMet(node.after)) return false;
    return this.#areDone(after) && (isServed || isMet(this.#view, literal));
  }
}
