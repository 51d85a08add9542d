import { type JobStatus, mapped, type Progress } from '@teamgraph/core';
import { type GoalNode, type Goals, isHalfDone, type JobSpec } from '../goals/goals.ts';
import { listAt, remove } from '../model/lists.ts';
import { isMet } from '../model/predicates.ts';
import type { Entity } from '../model/state.ts';
import { JobList } from './job-list.ts';
import type { Truth } from './truth.ts';

/** That a job got a status at some step. Like an entity's states, these make up a history. */
export interface StatusChange {
  readonly status: JobStatus;
  readonly step: number;
  readonly previous: StatusChange | undefined;
}

/** Which nodes are credited and which jobs are done. A change costs only as much as the nodes that it bears on. */
export class GoalProgress {
  readonly jobs: JobList;
  readonly #goals: Goals;
  readonly #truth: Truth;
  readonly #met = new Set<GoalNode>();
  readonly #lost = new Set<GoalNode>();
  readonly #histories: (StatusChange | undefined)[];
  /** The nodes that could be credited, or lose their credit, with a change to each entity. */
  readonly #watchers = new Map<Entity, GoalNode[]>();
  /** Jobs that lack only that their object is put down. Their nodes may be credited, and so no longer watched. */
  readonly #halfDone = new Set<JobSpec>();
  #earned = 0;
  #earnable = 0;
  #forfeited = 0;
  /** Nodes that held from the start and no longer do. They count against the team until they hold again. */
  #spoilt = 0;

  constructor(goals: Goals, truth: Truth) {
    this.#goals = goals;
    this.#truth = truth;
    this.jobs = new JobList(
      goals.jobs,
      mapped(goals.jobs, ({ releaseStep }) => (releaseStep > 0 ? 'unknown' : 'open')),
    );
    this.#histories = mapped(goals.jobs, () => undefined);
    for (const { isFree } of goals.nodes) {
      if (!isFree) this.#earnable++;
      else if (!goals.isOrdered) this.#spoilt++;
    }
    this.#judge(this.#watchThoseThatCount(goals.nodes));
  }

  get summary(): Progress {
    const total = this.#earnable + this.#spoilt;
    return {
      completionRate: total > 0 ? this.#earned / total : null,
      finished: this.#earned + this.#forfeited === total,
      hasLostJobs: this.#forfeited > 0 || undefined,
    };
  }

  /** The nodes that could still be credited. */
  get unmet(): GoalNode[] {
    return this.#goals.nodes.filter((node) => !this.#met.has(node) && !this.#lost.has(node));
  }

  /** The job's last change up to a step. There is none while it stands as it did at the start. */
  changeOf(job: JobSpec, untilStep: number): StatusChange | undefined {
    let change = this.#histories[job.index];
    while (change && change.step > untilStep) change = change.previous;
    return change;
  }

  hasReadyJob(object: Entity): boolean {
    const nodes = this.#watchers.get(object) ?? [];
    return nodes.some(({ jobs }) => jobs.some((job) => job.object === object && this.jobs.isReady(job)));
  }

  /** Returns the jobs that the change has finished. */
  update(changed: readonly Entity[]): JobSpec[] {
    const nodes = new Set<GoalNode>();
    for (const entity of changed) for (const node of this.#watchers.get(entity) ?? []) nodes.add(node);
    return this.#judge([...nodes], [...this.#halfDone]);
  }

  /** Opens the jobs of nodes that arrive in this step. Returns those that are done at once. */
  release(nodes: readonly GoalNode[]): JobSpec[] {
    const jobs = nodes.flatMap((node) => node.jobs).filter((job) => !this.jobs.isOver(job));
    for (const job of jobs) this.#setStatus(job, 'open');
    return this.#judge(this.#watchThoseThatCount(nodes));
  }

  /** Gives up the nodes that are late, and those after them. Jobs that only waited their turn may then be done. */
  expire(late: readonly GoalNode[]): { lost: JobSpec[]; finished: JobSpec[] } {
    const nodes = new Set(late.filter((node) => !this.#met.has(node)));
    const lost: JobSpec[] = [];
    for (const node of nodes) {
      if (this.#lost.has(node)) continue;
      this.#lost.add(node);
      if (!node.isFree) this.#forfeited++;
      this.#unwatch(node);
      for (const later of node.next) nodes.add(later);
      lost.push(...node.jobs.filter((job) => !this.jobs.isOver(job)));
    }
    for (const job of lost) this.#setStatus(job, 'lost');
    return {
      lost,
      finished: this.#judge(
        [],
        lost.flatMap(({ next }) => next),
      ),
    };
  }

  #mayCount(node: GoalNode): boolean {
    return node.releaseStep <= this.#truth.step && !this.#lost.has(node) && this.#areMet(node.after);
  }

  #watchThoseThatCount(nodes: readonly GoalNode[]): GoalNode[] {
    const counting = nodes.filter((node) => this.#mayCount(node));
    for (const node of counting) for (const entity of node.watched) listAt(this.#watchers, entity).push(node);
    return counting;
  }

  #unwatch(node: GoalNode): void {
    for (const entity of node.watched) remove(this.#watchers.get(entity), node);
  }

  #setStatus(job: JobSpec, status: JobStatus): void {
    this.jobs.set(job, status);
    this.#histories[job.index] = { status, step: this.#truth.step, previous: this.#histories[job.index] };
  }

  #judge(nodes: GoalNode[], jobs: JobSpec[] = []): JobSpec[] {
    for (const node of nodes) {
      for (const job of node.jobs) jobs.push(job);
      if (node.holds(this.#truth) !== this.#met.has(node)) this.#flip(node, nodes);
    }
    const finished: JobSpec[] = [];
    const undone: JobSpec[] = [];
    for (const job of jobs) {
      const status = this.jobs.statusOf(job);
      if (status === 'unknown' || status === 'lost') continue;
      const isDone = this.#isFinished(job);
      if (isDone === (status === 'done')) continue;
      if (isDone && isHalfDone(this.#truth, job)) {
        this.#halfDone.add(job);
        continue;
      }
      this.#halfDone.delete(job);
      this.#setStatus(job, isDone ? 'done' : 'open');
      // A job that flips and flips back is neither.
      if (!remove(isDone ? undone : finished, job)) (isDone ? finished : undone).push(job);
      for (const later of job.next) jobs.push(later);
    }
    return finished;
  }

  /** Credits the node or takes its credit away. The nodes that this lets count are added to `toJudge`. */
  #flip(node: GoalNode, toJudge: GoalNode[]): void {
    const holds = !this.#met.delete(node);
    if (holds) this.#met.add(node);
    if (!node.isFree) this.#earned += holds ? 1 : -1;
    if (!this.#goals.isOrdered) {
      if (node.isFree) this.#spoilt += holds ? -1 : 1;
      return;
    }
    this.#unwatch(node);
    for (const later of this.#watchThoseThatCount(node.next)) toJudge.push(later);
  }

  #areMet(nodes: readonly GoalNode[]): boolean {
    return nodes.every((node) => this.#met.has(node));
  }

  #isFinished({ serves, after, literal }: JobSpec): boolean {
    const isServed = serves.length > 0 && this.#areMet(serves);
    if (isServed && this.#goals.isOrdered) return true;
    if (!serves.every((node) => this.#areMet(node.after))) return false;
    return after.every((earlier) => this.jobs.isOver(earlier)) && (isServed || isMet(this.#truth, literal));
  }
}
