import type { SharedGraph } from '../../contracts/agent.ts';
import type { AgentId } from '../../contracts/json.ts';
import type { Intent, TaskStateData, TeamGraphCall, TeamGraphView, TeamTask } from '../../contracts/message.ts';
import type { AgentState } from '../agents/agent-state.ts';
import { dated } from '../claims.ts';
import type { Context } from '../context.ts';
import { pushRecent } from '../recent.ts';
import type { FactFeed } from './fact-feed.ts';
import type { GraphReplicas, TeamGraph } from './graph-replicas.ts';
import type { Store } from './store.ts';

/** A view has room for every agent's tasks, and no more however long the mission runs. */
const VIEW_TASKS_BASE = 12;
const VIEW_TASKS_PER_AGENT = 4;

export interface Graph extends Store {
  readonly name: string;
  readonly replicas: GraphReplicas;
  readonly facts: FactFeed;
}

/** The claims and assignments that a view's tasks carry. A lease assigns its task's jobs. */
export function intentsIn(view: TeamGraphView): Intent[] {
  const intents: Intent[] = [];
  for (const { version, lease } of view.tasks) {
    for (const intent of version.state.data?.intents ?? []) if (intent.kind !== 'release') intents.push(intent);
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

/** A task graph in one agent's hands. */
export class GraphHandle implements SharedGraph {
  readonly #context: Context;
  readonly #graph: Graph;
  readonly #agent: AgentState;
  readonly name: string;

  constructor(context: Context, graph: Graph, agent: AgentState) {
    this.#context = context;
    this.#graph = graph;
    this.#agent = agent;
    this.name = graph.name;
  }

  get authors(): ReadonlySet<AgentId> {
    return this.#graph.replicas.authorsKnownTo(this.#agent);
  }

  get facts(): FactFeed {
    return this.#graph.facts;
  }

  apply(call: TeamGraphCall): ReturnType<SharedGraph['apply']> {
    return this.#applyBatch([call], [])[0] as ReturnType<SharedGraph['apply']>;
  }

  /** A planner's calls, of whose refusals it learns in its next request. `known` dates the intents that it repeats. */
  applyDecided(calls: readonly TeamGraphCall[], known: readonly Intent[]): void {
    this.#applyBatch(calls, known).forEach((result, index) => {
      if (!result.ok) pushRecent(this.#agent.unshown.refusals, `${calls[index]?.op} ${result.code}: ${result.message}`);
    });
  }

  view(options?: Parameters<SharedGraph['view']>[0]): TeamGraphView {
    const maxTasks = VIEW_TASKS_BASE + VIEW_TASKS_PER_AGENT * this.#context.roster.teams.length;
    return this.#replica.view({ include: this.leased().map(({ id }) => id), maxTasks, ...options });
  }

  task(id: string): TeamTask | undefined {
    return this.#replica.task(id);
  }

  byKey(key: string): TeamTask | undefined {
    return this.#replica.byKey(key);
  }

  leased(): readonly TeamTask[] {
    return this.#replica.leasedBy(this.#agent.id);
  }

  get #replica(): TeamGraph {
    return this.#graph.replicas.of(this.#agent);
  }

  #applyBatch(calls: readonly TeamGraphCall[], known: readonly Intent[]): ReturnType<TeamGraph['applyBatch']> {
    const { step, seconds } = this.#context.clock;
    const agent = this.#agent;
    if (agent.isSilent) return calls.map(() => ({ ok: false, code: 'INVALID_CALL', message: 'The agent is silent.' }));
    this.#graph.replicas.authorsKnownTo(agent).add(agent.id);
    // Facts go first, so that whoever hears of a task has had the chance to hear of its job.
    if (calls.some((call) => !call?.facts)) this.facts.share(agent);
    const datedCalls = calls.map((call) => {
      if (!call?.facts) return withDatedIntents(call, known, seconds);
      const { facts, ...rest } = call;
      this.facts.share(agent, facts);
      return withDatedIntents(rest, known, seconds);
    });
    return this.#replica.applyBatch(datedCalls, { author: agent.id, step, seconds });
  }
}
