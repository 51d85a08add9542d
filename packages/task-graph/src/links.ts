import { DirectedGraph } from 'graphology';
import type { Journal } from './journal.ts';
import type { TaskId } from './types.ts';

/** "One task waits for another", as a DAG. Only tasks with an edge are nodes, and the graph is made on first use. */
export class Links {
  readonly #journal: Journal | undefined;
  #graph: DirectedGraph | undefined;

  constructor(journal: Journal | undefined) {
    this.#journal = journal;
  }

  /** Whether it has never had an edge. */
  get isUnused(): boolean {
    return this.#graph === undefined;
  }

  /** Returns whether the edge is new. */
  add(waiter: TaskId, awaited: TaskId): boolean {
    this.#graph ??= new DirectedGraph();
    const isNew = this.#graph.mergeDirectedEdgeWithKey(`${waiter}>${awaited}`, waiter, awaited)[1];
    if (isNew) this.#journal?.add(() => this.#graph?.dropDirectedEdge(waiter, awaited));
    return isNew;
  }

  remove(task: TaskId): void {
    if (!this.#graph?.hasNode(task)) return;
    const journal = this.#journal;
    if (journal)
      this.#graph.forEachEdge(task, (_, __, waiter, awaited) => journal.add(() => this.add(waiter, awaited)));
    this.#graph.dropNode(task);
  }

  awaitedBy(task: TaskId): TaskId[] {
    return this.#graph?.hasNode(task) ? this.#inFixedOrder(this.#graph.outNeighbors(task)) : [];
  }

  waitersOf(task: TaskId): TaskId[] {
    return this.#graph?.hasNode(task) ? this.#inFixedOrder(this.#graph.inNeighbors(task)) : [];
  }

  isWaiting(task: TaskId): boolean {
    return this.#graph?.hasNode(task) === true && this.#graph.outDegree(task) > 0;
  }

  isAwaited(task: TaskId): boolean {
    return this.#graph?.hasNode(task) === true && this.#graph.inDegree(task) > 0;
  }

  /** The tasks given, and all that they wait for, however indirectly. */
  reach(tasks: Iterable<TaskId>): Set<TaskId> {
    const reached = new Set(tasks);
    for (const task of reached) for (const next of this.awaitedBy(task)) reached.add(next);
    return reached;
  }

  /**
   * The first of `targets` that one of `starts` is or waits for. No search is made for a task that nothing waits for,
   * which is the common case. (graphology-dag's check keeps no visited set, so it is exponential on diamonds.)
   */
  firstReached(starts: readonly TaskId[], targets: readonly TaskId[]): TaskId | undefined {
    const isReachable = targets.some((task) => this.isAwaited(task));
    const reached = isReachable ? this.reach(starts) : new Set(starts);
    return targets.find((task) => reached.has(task));
  }

  /** An edge that is put back comes last, so where changes can be undone the order of insertion is no guide. */
  #inFixedOrder(tasks: TaskId[]): TaskId[] {
    return this.#journal ? tasks.sort() : tasks;
  }
}
