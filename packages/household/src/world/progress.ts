import type { Progress } from '@teamgraph/core';
import type { Chore, GoalNode, Goals } from '../goals/goals.ts';
import { listAt, remove } from '../model/lists.ts';
import { isMet } from '../model/predicates.ts';
import type { Entity, View } from '../model/state.ts';

/** Which nodes are credited and which jobs are done. A change costs only as much as the nodes that it bears on. */
export class Tally {
  readonly #goals: Goals;
  readonly #view: View;
  readonly #isMet: Uint8Array;
  readonly #isDone: Uint8Array;
  /** The nodes that could be credited, or lost, with a change to each entity. */
  readonly #watchers = new Map<Entity, GoalNode[]>();
  #earned = 0;
  #earnable = 0;
  /** Nodes that held from the start and no longer do. They count against the team until they hold again. */
  #spoilt = 0;
  #unfinished: readonly Chore[] | undefined;

  constructor(goals: Goals, view: View) {
    this.#goals = goals;
    this.#view = view;
    this.#isMet = new Uint8Array(goals.nodes.length);
    this.#isDone = new Uint8Array(goals.chores.length);
    const roots: GoalNode[] = [];
    for (const node of goals.nodes) {
      if (!node.isFree) this.#earnable++;
      else if (!goals.isOrdered) this.#spoilt++;
      if (node.after.length === 0) roots.push(this.#watch(node));
    }
    this.#judge(new Set(roots));
  }

  get progress(): Progress {
    const total = this.#earnable + this.#spoilt;
    return { completionRate: total > 0 ? this.#earned / total : null, finished: this.#earned === total };
  }

  get unfinished(): readonly Chore[] {
    this.#unfinished ??= this.#goals.chores.filter((chore) => !this.isDone(chore));
    return this.#unfinished;
  }

  isDone(chore: Chore): boolean {
    return this.#isDone[chore.index] === 1;
  }

  isReady(chore: Chore): boolean {
    return !this.isDone(chore) && chore.after.every((earlier) => this.isDone(earlier));
  }

  isMet(node: GoalNode): boolean {
    return this.#isMet[node.index] === 1;
  }

  hasReadyJob(object: Entity): boolean {
    const isOpen = (chore: Chore): boolean => chore.object === object && this.isReady(chore);
    return this.#watchers.get(object)?.some((node) => node.chores.some(isOpen)) ?? false;
  }

  /** Returns the jobs that the change has finished. */
  update(changed: readonly Entity[]): Chore[] {
    const nodes = new Set<GoalNode>();
    for (const entity of changed) for (const node of this.#watchers.get(entity) ?? []) nodes.add(node);
    return this.#judge(nodes);
  }

  #watch(node: GoalNode): GoalNode {
    for (const entity of node.watched) listAt(this.#watchers, entity).push(node);
    return node;
  }

  #judge(nodes: Set<GoalNode>): Chore[] {
    const chores: Chore[] = [];
    for (const node of nodes) {
      for (const chore of node.chores) chores.push(chore);
      const holds = node.holds(this.#view);
      if (holds === this.isMet(node)) continue;
      this.#isMet[node.index] = Number(holds);
      if (!node.isFree) this.#earned += holds ? 1 : -1;
      if (!this.#goals.isOrdered) {
        if (node.isFree) this.#spoilt += holds ? -1 : 1;
        continue;
      }
      for (const entity of node.watched) remove(this.#watchers.get(entity), node);
      for (const later of node.next) {
        if (later.after.every((earlier) => this.isMet(earlier))) nodes.add(this.#watch(later));
      }
    }
    const flipped = new Set<Chore>();
    for (const chore of chores) {
      if (this.#isFinished(chore) === this.isDone(chore)) continue;
      this.#isDone[chore.index] = Number(!this.isDone(chore));
      this.#unfinished = undefined;
      if (!flipped.delete(chore)) flipped.add(chore);
      for (const later of chore.next) chores.push(later);
    }
    return [...flipped].filter((chore) => this.isDone(chore));
  }

  #isFinished(chore: Chore): boolean {
    const { serves, after, literal } = chore;
    const isServed = serves.length > 0 && serves.every((node) => this.isMet(node));
    if (isServed && this.#goals.isOrdered) return true;
    if (!serves.every((node) => node.after.every((earlier) => this.isMet(earlier)))) return false;
    return after.every((earlier) => this.isDone(earlier)) && (isServed || isMet(this.#view, literal));
  }
}
