import { type Conflict, type ReplicaEntry, TaskGraph, type TaskId } from '@teamgraph/task-graph';
import type { GraphOptions } from '../../contracts/agent.ts';
import type { AgentId, JobId } from '../../contracts/json.ts';
import type { TaskSpecData, TaskStateData } from '../../contracts/message.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Context } from '../context.ts';
import { pushRecent } from '../recent.ts';
import type { RobotExecution } from '../robots/robot-execution.ts';
import { replicaRecorder } from './feed.ts';
import { bytesOfWrite, type GraphReplicas, isExecuting, type TeamGraph } from './graph-replicas.ts';
import { ReplicatedLog } from './replicated-log.ts';
import type { StoreParts } from './store.ts';

type Write = ReplicaEntry<TaskSpecData, TaskStateData>;

interface Replica {
  readonly agent: AgentState;
  readonly graph: TeamGraph;
  readonly authors: Set<AgentId>;
  /** The tasks that it has ever been leased. Only word of these is worth a merge before the agent next looks. */
  readonly leasedTasks: Set<TaskId>;
  step: number;
}

function holderOf({ call, stamp }: Write): AgentId | undefined {
  return call.op === 'lease' ? (call.holder ?? stamp.author) : undefined;
}

/** On an imperfect network each holder has a graph of its own, and its writes travel to the others. */
export class ReplicatedGraph implements GraphReplicas {
  readonly #context: Context;
  readonly #agents: StoreParts['agents'];
  readonly #name: string;
  readonly #duplicatedJobs = new Set<JobId>();
  readonly #log: ReplicatedLog<Write>;
  readonly #replicas: ReadonlyMap<AgentState, Replica>;
  /** For those that hold leases: when they must next look at them. `undefined` if that must be worked out again. */
  readonly #leaseSteps = new Map<Replica, number | undefined>();

  constructor(
    context: Context,
    { agents, network }: StoreParts,
    { name, staleWrites }: GraphOptions & { readonly name: string },
    holders: readonly AgentState[],
  ) {
    this.#context = context;
    this.#agents = agents;
    this.#name = name;
    this.#replicas = new Map(holders.map((agent) => [agent, this.#createReplica(agent, staleWrites)]));
    const record = replicaRecorder(context, name);
    this.#log = new ReplicatedLog<Write>(context, network, {
      kind: 'graph',
      store: name,
      holders,
      onEntries: (agent, entries) => {
        record(agent, entries);
        this.#receive(
          this.#replicaOf(agent),
          entries.map(({ value }) => value),
        );
      },
    });
  }

  of(agent: AgentState): TeamGraph {
    const replica = this.#replicaOf(agent);
    // A lease that it sees in this turn is no reason for another.
    if (agent.turn?.calls === 0 && agent.nextNews.overruled.length === 0) agent.dropCause('overruled');
    this.#advance(replica);
    return replica.graph;
  }

  authorsKnownTo(agent: AgentState): Set<AgentId> {
    return this.#replicaOf(agent).authors;
  }

  nextLeaseExpiryStep(): number {
    let earliest = Infinity;
    for (const [replica, known] of this.#leaseSteps) {
      const { graph, agent } = replica;
      const step = known ?? (graph.leasedBy(agent.id).length > 0 ? graph.nextLeaseExpiryStep : undefined);
      if (step === undefined) this.#leaseSteps.delete(replica);
      else this.#leaseSteps.set(replica, step);
      earliest = Math.min(earliest, step ?? Infinity);
    }
    return earliest;
  }

  expireLeases(): void {
    for (const [replica, step] of this.#leaseSteps) {
      if (step !== undefined && step > this.#context.clock.step) continue;
      this.#advance(replica);
      this.#leaseSteps.set(replica, undefined);
    }
  }

  settle(): void {
    for (const { graph } of this.#replicas.values()) graph.merge();
  }

  #advance(replica: Replica): void {
    const { step, seconds } = this.#context.clock;
    if (replica.step === step) return;
    replica.step = step;
    replica.graph.expireLeases(step, seconds);
  }

  #createReplica(agent: AgentState, staleWrites: GraphOptions['staleWrites']): Replica {
    const graph: TeamGraph = new TaskGraph({
      replica: agent.id,
      staleWrites,
      isExecuting: () => !agent.isSilent && isExecuting(agent),
      onEntry: (entry) => {
        this.#context.recorder.emit({ type: 'graph', graph: this.#name, entry });
        if (entry.kind !== 'call' || !entry.header) return;
        const write = { header: entry.header, call: entry.call, stamp: entry.stamp };
        this.#noteLease(replica, write);
        this.#log.append(agent, write, bytesOfWrite(write));
      },
      onConflict: (conflict) => this.#overrule(replica, conflict),
    });
    const replica: Replica = {
      agent,
      graph,
      authors: new Set(),
      leasedTasks: new Set(),
      step: 0,
    };
    return replica;
  }

  #receive(replica: Replica, writes: readonly Write[]): void {
    const { agent, graph, authors } = replica;
    graph.receive(writes);
    for (const write of writes) {
      authors.add(write.stamp.author);
      if (holderOf(write) === agent.id) this.#agents.wake(agent, 'overruled');
      this.#noteLease(replica, write);
      this.#noteDuplicates(agent, write);
    }
  }

  /** Word has come of jobs that the agent's robots are on. They are done twice if another team's like robot is on them too. */
  #noteDuplicates(agent: AgentState, { call }: Write): void {
    const isTwin = (own: RobotExecution, job: JobId): boolean =>
      this.#agents.all.some(
        (other) =>
          other !== agent &&
          !other.isSilent &&
          other.robots.some((it) => it.robot.type === own.robot.type && it.isBusy && it.jobs.includes(job)),
      );
    const jobs = (('spec' in call && call.spec.data?.jobs) || []).filter(
      (job) =>
        !this.#duplicatedJobs.has(job) &&
        agent.robots.some((own) => own.isBusy && own.jobs.includes(job) && isTwin(own, job)),
    );
    for (const job of jobs) this.#duplicatedJobs.add(job);
    if (jobs.length > 0) this.#context.recorder.emit({ type: 'duplicate', graph: this.#name, agent: agent.id, jobs });
  }

  #noteLease(replica: Replica, write: Write): void {
    const { call } = write;
    if (call.op !== 'lease') return;
    if (holderOf(write) === replica.agent.id) replica.leasedTasks.add(call.task);
    if (replica.leasedTasks.has(call.task)) this.#leaseSteps.set(replica, undefined);
  }

  #overrule(replica: Replica, { entry, after, message }: Conflict<TaskSpecData, TaskStateData>): void {
    const { agent } = replica;
    const { call } = entry;
    const isOwnLease = holderOf(entry) === agent.id;
    const isLeaseLost = call.op === 'lease' && isOwnLease && !after.ok && after.code === 'LEASE_HELD';
    const duplicatedJobs = isLeaseLost ? this.#jobsBegunOn(replica, call.task) : undefined;
    this.#context.recorder.emit({ type: 'overruled', graph: this.#name, agent: agent.id, message, duplicatedJobs });
    pushRecent(agent.unshown.refusals, message);
    pushRecent(agent.nextNews.overruled, { graph: this.#name, call, message });
    if (isOwnLease && (isLeaseLost || after.ok)) this.#agents.wake(agent, 'overruled');
  }

  /** Those of the task's jobs that the agent's robots have in their plans, each counted once. */
  #jobsBegunOn({ agent, graph }: Replica, task: TaskId): JobId[] {
    const jobs = (graph.task(task)?.version.spec.data?.jobs ?? []).filter(
      (job) => !this.#duplicatedJobs.has(job) && agent.robots.some((robot) => robot.jobs.includes(job)),
    );
    for (const job of jobs) this.#duplicatedJobs.add(job);
    return jobs;
  }

  #replicaOf(agent: AgentState): Replica {
    return this.#replicas.get(agent) as Replica;
  }
}
