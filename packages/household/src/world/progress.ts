import type { Progress } from '@teamgraph/core';
import type { GoalNode, Goals, JobSpec } from '../goals/goals.ts';
import { listAt, remove } from '../model/lists.ts';
import { isMet } from '../model/predicates.ts';
import type { Entity, View } from '../model/state.ts';

/** Which nodes are credited and which jobs are done. A change costs only as much as the nodes that it bears on. */
export class GoalProgress {
  readonly #goals: Goals;
  readonly #view: View;
  readonly #isMet = new Map<GoalNode, boolean>();
  readonly #isDone = new Map<JobSpec, boolean>();
  /** The nodes that could be credited, or lost, with a change to each entity. */
  readonly #watchers = new Map<Entity, GoalNode[]>();
  #earned = 0;
  #earnable = 0;
  /** Nodes that held from the start and no longer do. They count against the team until they hold again. */
  #spoilt = 0;
  #unfinished: JobSpec[] | undefined;
  readonly #awaitedIds = new Map<JobSpec, string[]>();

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

  get summary(): Progress {
    const total = this.#earnable + this.#spoilt;
    return { completionRate: total > 0 ? this.#earned / total : null, finished: this.#earned === total };
  }

  get unfinished(): readonly JobSpec[] {
    this.#unfinished ??= this.#goals.jobs.filter((job) => !this.isDone(job));
    return this.#unfinished;
  }

  /** The unfinished jobs that must come before this one. */
  awaitedIds(job: JobSpec): readonly string[] {
    let ids = this.#awaitedIds.get(job);
    if (!ids) {
      ids = [];
      for (const earlier of job.after) if (!this.isDone(earlier)) ids.push(earlier.id);
      this.#awaitedIds.set(job, ids);
    }
    return ids;
  }

  isDone(job: JobSpec): boolean {
    return this.#isDone.get(job) === true;
  }

  isReady(job: JobSpec): boolean {
    return !this.isDone(job) && this.#areDone(job.after);
  }

  isMet(node: GoalNode): boolean {
    return this.#isMet.get(node) === true;
  }

  hasReadyJob(object: Entity): boolean {
    for (const { jobs } of listAt(this.#watchers, object)) {
      for (const job of jobs) if (job.object === object && this.isReady(job)) return true;
    }
    return false;
  }

  /** Returns the jobs that the change has finished. */
  update(changed: readonly Entity[]): JobSpec[] {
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

  #judge(nodes: GoalNode[]): JobSpec[] {
    const jobs: JobSpec[] = [];
    for (const node of nodes) {
      for (const job of node.jobs) jobs.push(job);
      if (node.holds(this.#view) !== this.isMet(node)) this.#flip(node, nodes);
    }
    const finished: JobSpec[] = [];
    const undone: JobSpec[] = [];
    for (const job of jobs) {
      const isDone = this.#isFinished(job);
      if (isDone === this.isDone(job)) continue;
      this.#isDone.set(job, isDone);
      this.#unfinished = undefined;
      // A job that flips and flips back is neither.
      if (!remove(isDone ? undone : finished, job)) (isDone ? finished : undone).push(job);
      for (const later of job.next) {
        this.#awaitedIds.delete(later);
        jobs.push(later);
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

  #areDone(jobs: readonly JobSpec[]): boolean {
    for (const job of jobs) if (!this.isDone(job)) return false;
    return true;
  }

  #isFinished({ serves, after, literal }: JobSpec): boolean {
    const isServed = serves.length > 0 && this.#areMet(serves);
    if (isServed && this.#goals.isOrdered) return true;
    for (const node of serves) if (!this.#areMet(node.after)) return false;
    return this.#areDone(after) && (isServed || isMet(this.#view, literal));
  }
}
