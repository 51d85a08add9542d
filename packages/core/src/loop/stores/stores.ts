import type { GraphOptions } from '../../contracts/agent.ts';
import type { Intent } from '../../contracts/message.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Context } from '../context.ts';
import { Board, BoardHandle } from './board.ts';
import { FactFeed } from './fact-feed.ts';
import { type Graph, GraphHandle, intentsIn } from './graph.ts';
import type { GraphReplicas } from './graph-replicas.ts';
import { oneGraph } from './one-graph.ts';
import { ReplicatedGraph } from './replicated-graph.ts';
import type { Store, StoreParts } from './store.ts';

/** The episode's task graphs and boards, by name. Their history is left to the trace. */
export class Stores {
  readonly #context: Context;
  readonly #parts: StoreParts;
  readonly #graphs = new Map<string, Graph>();
  /** As a list too, since every step looks at their leases. */
  readonly #replicas: GraphReplicas[] = [];
  readonly #boards = new Map<string, Board>();
  readonly #holders = new Map<Store, readonly AgentState[]>();
  readonly #opened = new Map<AgentState, Set<Store>>();

  constructor(context: Context, parts: StoreParts) {
    this.#context = context;
    this.#parts = parts;
  }

  graph(
    agent: AgentState,
    options: GraphOptions & { readonly name: string },
    holders: readonly AgentState[],
  ): GraphHandle {
    const graph = this.#graphs.get(options.name) ?? this.#createGraph(options, holders);
    this.#graphs.set(options.name, graph);
    this.#holders.set(graph, holders);
    this.#open(agent, graph);
    return new GraphHandle(this.#context, graph, agent);
  }

  board(agent: AgentState, name: string, holders: readonly AgentState[]): BoardHandle {
    const board = this.#boards.get(name) ?? new Board(this.#context, this.#parts, name, holders);
    this.#boards.set(name, board);
    this.#holders.set(board, holders);
    this.#open(agent, board);
    return new BoardHandle(board, agent);
  }

  /** Has the agent learn the facts that have reached it in the stores that it uses. */
  catchUp(agent: AgentState): void {
    if (this.#opened.size > 0) for (const store of this.#opened.get(agent) ?? []) store.catchUp(agent);
  }

  /** The claims and assignments that stand in any agent's copy of any store. */
  intents(): Intent[] {
    const { network, knowledge } = this.#parts;
    const readers = (store: Store): readonly AgentState[] =>
      this.#holders.get(store)?.slice(0, network.conditions.isPerfect ? 1 : undefined) ?? [];
    const onTasks = [...this.#graphs.values()].flatMap((graph) =>
      readers(graph).flatMap((agent) =>
        intentsIn(graph.replicas.of(agent).view({ maxTasks: Number.MAX_SAFE_INTEGER })),
      ),
    );
    const onBoards = [...this.#boards.values()].flatMap((board) =>
      readers(board).flatMap((agent) => board.replicaOf(agent).standing(knowledge.observe(agent))),
    );
    return [...onTasks, ...onBoards];
  }

  nextLeaseExpiryStep(): number {
    let step = Infinity;
    for (const replicas of this.#replicas) step = Math.min(step, replicas.nextLeaseExpiryStep());
    return step;
  }

  expireLeases(): void {
    for (const replicas of this.#replicas) replicas.expireLeases();
  }

  settle(): void {
    for (const replicas of this.#replicas) replicas.settle();
  }

  #open(agent: AgentState, store: Store): void {
    if (!this.#parts.knowledge.isLocal) return;
    this.#opened.set(agent, (this.#opened.get(agent) ?? new Set<Store>()).add(store));
    store.catchUp(agent);
  }

  #createGraph(options: GraphOptions & { readonly name: string }, holders: readonly AgentState[]): Graph {
    const { name } = options;
    const replicas = this.#parts.network.conditions.isPerfect
      ? oneGraph(this.#context, this.#parts, options, holders)
      : new ReplicatedGraph(this.#context, this.#parts, options, holders);
    this.#replicas.push(replicas);
    const facts = new FactFeed(this.#context, this.#parts, { kind: 'graph', store: name, holders });
    return { name, replicas, facts, catchUp: (agent) => facts.catchUp(agent) };
  }
}
