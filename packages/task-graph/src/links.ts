import { DirectedGraph } from 'graphology';
import type { TaskId } from './types.ts';

/** "One task waits for another", as a DAG. Only tasks with an edge are nodes, and the graph is made on first use. */
export class Links {
  #graph: DirectedGraph | undefined;

  /** Whether it has never had an edge. */
  get isUnused(): boolean {
    return this.#graph === undefined;
  }

  /** Returns whether the edge is new. */
  add(waiter: TaskId, awaited: TaskId): boolean {
    this.#graph ??= new DirectedGraph();
    return this.#graph.mergeDirectedEdgeWithKey(`${waiter}>${awaited}`, waiter, awaited)[1];
  }

  remove(task: TaskId): void {
    if (this.#graph?.hasNode(task)) this.#graph.dropNode(task);
  }

  awaitedBy(task: TaskId): TaskId[] {
    return this.#graph?.hasNode(task) ? this.#graph.outNeighbors(task) : [];
  }

  waitersOf(task: TaskId): TaskId[] {
    return this.#graph?.hasNode(task) ? this.#graph.inNeighbors(task) : [];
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
}
