import type { Agent, AgentId, Intent, JobId, Json, RobotId, RobotReport, SharedGraph, TeamTask } from '@teamgraph/core';
import { membersOf } from '@teamgraph/core';
import type { Award } from './allocation.ts';

/** What an agent publishes of its robots. The lease on it lapses when the agent has gone silent. */
export interface Offer {
  /** Working robots that have no leased job, or only background ones. */
  readonly robots: readonly RobotId[];
  /** Of those, the ones with no job at all, and where they are. */
  readonly idle: readonly RobotReport[];
}

export interface Lease {
  readonly task: TeamTask;
  readonly job: JobId;
  /** The assignment of every robot in the crew, whichever team's. */
  readonly intents: readonly Intent[];
  readonly endStep: number;
}

const ROUND_KEY = 'round';

function toLease(task: TeamTask): Lease[] {
  const [job] = task.version.spec.data?.jobs ?? [];
  const { intents = [], detail } = task.version.state.data ?? {};
  return job === undefined ? [] : [{ task, job, intents, endStep: Number(detail) }];
}

/** All that the `lease` pattern keeps in the shared graph: a keyed task for each job and offer, and one for the round. */
export class LeaseGraph {
  readonly #agent: Agent;
  readonly #graph: SharedGraph;
  readonly #leaseSteps: number;

  constructor(agent: Agent, leaseSteps: number) {
    this.#agent = agent;
    this.#graph = agent.graph();
    this.#leaseSteps = leaseSteps;
  }

  /** This agent's jobs, in the order in which they are expected to end. */
  ownLeases(): Lease[] {
    return this.#graph
      .leased()
      .flatMap(toLease)
      .sort((a, b) => a.endStep - b.endStep);
  }

  leaseOn(job: JobId): Lease | undefined {
    const task = this.#graph.byKey(`job:${job}`);
    return task?.lease && toLease(task)[0];
  }

  close({ task }: Lease, evidence: string | undefined): void {
    if (evidence) this.#graph.apply({ op: 'attach', version: task.version.id, source: 'simulator', payload: evidence });
    this.#graph.apply({ op: 'close', task: task.id });
  }

  release({ task }: Lease): void {
    this.#graph.apply({ op: 'release', task: task.id });
  }

  renew({ task }: Pick<Lease, 'task'>, holder = this.#agent.id): void {
    // Twice the time between an idle agent's alarms, so that one who is alive is never late.
    this.#graph.apply({ op: 'lease', task: task.id, steps: 2 * this.#leaseSteps, holder });
  }

  /** Leases the job to the crew's first team, and a task for its part to each other team in it. Gives the holders. */
  award({ job, crew, endStep }: Award): AgentId[] {
    const { roster, step } = this.#agent;
    const agentOf = (robot: RobotId): AgentId => roster.teams[roster.robot(robot)?.team ?? -1]?.agent as AgentId;
    const holders = [...new Set(crew.map(agentOf))];
    const intents = holders.map(
      (agent): Intent => ({
        kind: 'assign',
        job: job.id,
        agent,
        robots: membersOf(crew).filter((robot) => agentOf(robot) === agent),
      }),
    );
    const after = job.after.flatMap((id) => this.#graph.byKey(`job:${id}`)?.id ?? []);
    const spec = { goal: job.goal, data: { jobs: [job.id] } };
    holders.forEach((holder, index) => {
      const key = index === 0 ? `job:${job.id}` : `part:${index}:${job.id}`;
      const task = this.#write(key, spec, { note: 'leased', data: { intents, detail: step + endStep } }, after);
      if (task)
        this.#graph.apply({
          op: 'lease',
          task: task.id,
          steps: 2 * this.#leaseSteps,
          holder,
          from: task.lease?.holder,
        });
    });
    return holders;
  }

  publish(offer: Offer): void {
    const { id, step } = this.#agent;
    const key = `offer:${id}`;
    let task = this.#graph.byKey(key);
    if (JSON.stringify(task?.version.state.data?.detail) !== JSON.stringify(offer)) {
      task = this.#write(
        key,
        { goal: `Robots of ${id} on offer` },
        { note: offer.robots.join(', ') || 'none', data: { detail: offer as unknown as Json } },
      );
    }
    if (task && (task.lease?.expiresAtStep ?? 0) <= step + this.#leaseSteps) this.renew({ task });
  }

  offerOf(agent: AgentId): Offer | undefined {
    const task = this.#graph.byKey(`offer:${agent}`);
    return task?.lease && (task.version.state.data?.detail as unknown as Offer);
  }

  get lastRound(): { readonly seconds: number; readonly leftWork: boolean } | undefined {
    const version = this.#graph.byKey(ROUND_KEY)?.version;
    return version && { seconds: version.seconds, leftWork: version.state.data?.detail === true };
  }

  recordRound(leftWork: boolean): void {
    const note = leftWork ? 'some work is left' : 'all work is leased';
    this.#write(ROUND_KEY, { goal: 'Share out the work' }, { note, data: { detail: leftWork } });
  }

  #write(
    key: string,
    spec: TeamTask['version']['spec'],
    state: TeamTask['version']['state'],
    after?: string[],
  ): TeamTask | undefined {
    const known = this.#graph.byKey(key);
    this.#graph.apply(
      known ? { op: 'update', version: known.version.id, state } : { op: 'open', key, spec, state, after },
    );
    return this.#graph.byKey(key);
  }
}
