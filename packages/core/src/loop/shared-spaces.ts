import { TaskGraph } from '@teamgraph/task-graph';
import type { GraphOptions, SharedBoard, SharedGraph } from '../contracts/agent.ts';
import type { AgentId } from '../contracts/json.ts';
import type {
  Intent,
  Post,
  TaskSpecData,
  TaskStateData,
  TeamGraphCall,
  TeamGraphView,
  TeamTask,
} from '../contracts/message.ts';
import { dated, Ledger } from './ledger.ts';
import type { Runtime } from './runtime.ts';
import { pushRecent, type Seat } from './seat.ts';

/** A view has room for every agent's tasks, and no more however long the mission runs. */
const VIEW_TASKS_BASE = 12;
const VIEW_TASKS_PER_AGENT = 4;

type TeamGraph = TaskGraph<TaskSpecData, TaskStateData>;

interface GraphSpace {
  readonly graph: TeamGraph;
  readonly authors: Set<AgentId>;
}

interface BoardSpace {
  readonly posts: Post[];
  readonly ledger: Ledger;
  readonly authors: Set<AgentId>;
}

/** The claims and assignments that a view's tasks carry. A lease assigns its task's jobs. */
export function intentsIn(view: TeamGraphView): Intent[] {
  const intents: Intent[] = [];
  for (const { version, lease } of view.tasks) {
    const stated = version.state.data?.intents;
    if (stated) for (const intent of stated) if (intent.kind !== 'release') intents.push(intent);
    if (!lease) continue;
    for (const job of version.spec.data?.jobs ?? []) intents.push({ kind: 'assign', job, agent: lease.holder });
  }
  return intents;
}

function withDatedIntents<Holder extends object>(holder: Holder, known: readonly Intent[], seconds: number): Holder {
  const { state, parts } = holder as { state?: { data?: TaskStateData }; parts?: object[] };
  if (Array.isArray(parts)) return { ...holder, parts: parts.map((part) => withDatedIntents(part, known, seconds)) };
  const intents = state?.data?.intents;
  return intents
    ? { ...holder, state: { ...state, data: { ...state.data, intents: dated(intents, known, seconds) } } }
    : holder;
}

export class GraphHandle implements SharedGraph {
  readonly name: string;
  readonly authors: Set<AgentId>;
  readonly #graph: TeamGraph;
  readonly #runtime: Runtime;
  readonly #seat: Seat;

  constructor(runtime: Runtime, seat: Seat, name: string, space: GraphSpace) {
    this.name = name;
    this.authors = space.authors;
    this.#graph = space.graph;
    this.#runtime = runtime;
    this.#seat = seat;
  }

  apply(call: TeamGraphCall): ReturnType<SharedGraph['apply']> {
    return this.applyBatch([call], [])[0] as ReturnType<SharedGraph['apply']>;
  }

  /** `known` dates the intents that are said again. Refusals go into the agent's next request. */
  applyBatch(calls: readonly TeamGraphCall[], known: readonly Intent[]): ReturnType<TeamGraph['applyBatch']> {
    const { step, seconds } = this.#runtime;
    const seat = this.#seat;
    if (seat.isSilent) return calls.map(() => ({ ok: false, code: 'INVALID_CALL', message: 'The agent is silent.' }));
    this.authors.add(seat.id);
    const datedCalls: TeamGraphCall[] = [];
    for (const call of calls) datedCalls.push(withDatedIntents(call, known, seconds));
    return this.#graph.applyBatch(datedCalls, { author: seat.id, step, seconds });
  }

  /** As `applyBatch`, for a planner, which learns of refusals only in its next request. */
  applyDecided(calls: readonly TeamGraphCall[], known: readonly Intent[]): void {
    this.applyBatch(calls, known).forEach((result, index) => {
      if (!result.ok) pushRecent(this.#seat.unshown.refusals, `${calls[index]?.op} ${result.code}: ${result.message}`);
    });
  }

  view(options?: Parameters<SharedGraph['view']>[0]): TeamGraphView {
    const maxTasks = VIEW_TASKS_BASE + VIEW_TASKS_PER_AGENT * this.#runtime.seats.length;
    const include: string[] = [];
    for (const { id } of this.leased()) include.push(id);
    return this.#graph.view(options ? { maxTasks, ...options, include } : { maxTasks, include });
  }

  task(id: string): TeamTask | undefined {
    return this.#graph.task(id);
  }

  byKey(key: string): TeamTask | undefined {
    return this.#graph.byKey(key);
  }

  leased(): readonly TeamTask[] {
    return this.#graph.leasedBy(this.#seat.id);
  }
}

export class BoardHandle implements SharedBoard {
  readonly name: string;
  readonly space: BoardSpace;
  readonly #runtime: Runtime;
  readonly #seat: Seat;

  constructor(runtime: Runtime, seat: Seat, name: string, space: BoardSpace) {
    this.name = name;
    this.space = space;
    this.#runtime = runtime;
    this.#seat = seat;
  }

  get posts(): readonly Post[] {
    return this.space.posts;
  }

  post(text: string, given?: readonly Intent[]): void {
    const runtime = this.#runtime;
    const seat = this.#seat;
    if (seat.isSilent) return;
    const { posts, ledger, authors } = this.space;
    const intents = given && dated(given, ledger.standing(runtime.observe(seat)), runtime.seconds);
    if (intents) ledger.add(intents);
    authors.add(seat.id);
    posts.push({ author: seat.id, step: runtime.step, text, intents });
    runtime.emit({ type: 'post', board: this.name, agent: seat.id, text, intents });
  }
}

/** The episode's task graphs and boards, by name. Their history is left to the trace. */
export class SharedSpaces {
  readonly #runtime: Runtime;
  readonly #graphs = new Map<string, GraphSpace>();
  /** As a list too, since every step looks at their leases. */
  readonly #allGraphs: TeamGraph[] = [];
  readonly #boards = new Map<string, BoardSpace>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  graph(seat: Seat, name: string, staleWrites: GraphOptions['staleWrites']): GraphHandle {
    const runtime = this.#runtime;
    let space = this.#graphs.get(name);
    if (!space) {
      const graph: TeamGraph = new TaskGraph({
        staleWrites,
        keepHistory: false,
        isExecuting: (holder) => {
          const holderSeat = runtime.seatOf(holder);
          return holderSeat !== undefined && (holderSeat.isBusy || holderSeat.stage !== 'X');
        },
        onEntry: (entry) =>
          runtime.record({ type: 'graph', graph: name, entry, timeMs: runtime.timeMs, step: runtime.step }),
      });
      space = { graph, authors: new Set() };
      this.#graphs.set(name, space);
      this.#allGraphs.push(graph);
    }
    return new GraphHandle(runtime, seat, name, space);
  }

  board(seat: Seat, name: string): BoardHandle {
    const space = this.#boards.get(name) ?? { posts: [], ledger: new Ledger(), authors: new Set() };
    this.#boards.set(name, space);
    return new BoardHandle(this.#runtime, seat, name, space);
  }

  get nextLeaseExpiryStep(): number {
    let step = Infinity;
    for (const graph of this.#allGraphs) step = Math.min(step, graph.nextLeaseExpiryStep ?? Infinity);
    return step;
  }

  expireLeases(): void {
    for (const graph of this.#allGraphs) graph.expireLeases(this.#runtime.step);
  }
}
