import type { Action, Agent, Job, JobId, RobotId, RobotState, SharedGraph } from '@teamgraph/core';

export interface Subtask {
  /** Its identity in the shared task graph, which holds its dependencies. */
  readonly id: string;
  /** As it was last known. */
  job: Job;
  /** Set if it was given as a primitive, not as one of the listed jobs. */
  readonly action: Action | undefined;
  crew: readonly RobotId[] | undefined;
  /** Whether its crew has been given plans for it. */
  isStarted: boolean;
  /** Its job is no longer listed, though robots are still at work on it. */
  isStale: boolean;
}

const MAX_NOTES = 12;

/** The orchestrator's open subtasks, kept in step with the shared task graph. */
export class Subtasks {
  readonly open = new Map<string, Subtask>();
  /** What became of subtasks that ended undone since the last planner call. */
  notes: string[] = [];
  readonly #graph: SharedGraph;
  /** How often each job has failed since a subtask was last done. */
  readonly #failures = new Map<JobId, number>();

  constructor(graph: SharedGraph) {
    this.#graph = graph;
  }

  add(job: Job, action: Action | undefined, after: readonly string[]): string | undefined {
    const result = this.#graph.apply({
      op: 'open',
      spec: { goal: job.goal, data: { jobs: [job.id] } },
      after: [...after],
    });
    const id = result.ok ? result.made[0]?.task : undefined;
    if (id) this.open.set(id, { id, job, action, crew: undefined, isStarted: false, isStale: false });
    return id;
  }

  /** Its unfinished prerequisites. */
  after({ id }: Subtask): readonly string[] {
    return this.#graph.task(id)?.after ?? [];
  }

  /** Whether it has failed twice with nothing done in between, so that a third try now would fail too. */
  keepsFailing({ job }: Subtask): boolean {
    return (this.#failures.get(job.id) ?? 0) >= 2;
  }

  /** Writes its crew into the graph, as its robots set out. */
  start(subtask: Subtask): void {
    subtask.isStarted = true;
    const version = this.#graph.task(subtask.id)?.version.id;
    if (version) this.#graph.apply({ op: 'update', version, state: { note: `with ${subtask.crew?.join(', ')}` } });
  }

  /** Ends a subtask that will not be done, and those that wait for it. */
  abandon(subtask: Subtask, reason: string): void {
    if (!this.open.has(subtask.id)) return;
    const dependents = [...this.open.values()].filter((other) => !other.crew && this.after(other).includes(subtask.id));
    this.#close(subtask, reason);
    for (const dependent of dependents) {
      this.#note(`${dependent.id} ${dependent.job.id} was dropped with ${subtask.id}`);
      this.abandon(dependent, `it came after ${subtask.id}`);
    }
  }

  /** Takes in what has happened since the last turn. Says whether a subtask ended or lost its crew. */
  settle({ news, observation }: Agent, robots: ReadonlyMap<RobotId, RobotState>): boolean {
    const openBefore = this.open.size;
    let isCrewFreed = false;
    for (const subtask of this.open.values()) {
      const { action, crew } = subtask;
      const jobId = subtask.job.id;
      const current = action ? observation.jobFor?.(action) : observation.job(jobId);
      subtask.isStale = typeof current !== 'object';
      if (typeof current === 'object') subtask.job = current;

      const failure = crew && news.failures.find(({ robot, jobs }) => crew.includes(robot) && jobs.includes(jobId));
      const done = news.jobsDone.find(({ job }) => job === jobId);
      const hasEnded = crew?.every((id) => robots.get(id)?.actions.length === 0);
      if (failure && !done) {
        this.#failures.set(jobId, (this.#failures.get(jobId) ?? 0) + 1);
        this.abandon(subtask, `${failure.code}: ${failure.message}`);
      } else if (crew && !hasEnded) continue;
      else if (done || (hasEnded && action)) {
        this.#failures.clear();
        this.#close(subtask, done?.evidence ?? 'done');
      } else if (subtask.isStale) this.#close(subtask, 'no longer needed');
      else if (hasEnded) {
        // The plans covered only a part of the job, so it is assigned again.
        subtask.crew = undefined;
        isCrewFreed = true;
      }
    }
    return isCrewFreed || this.open.size < openBefore;
  }

  #close({ id }: Subtask, outcome: string): void {
    const version = this.#graph.task(id)?.version.id;
    if (version) this.#graph.apply({ op: 'attach', version, source: 'orchestrator', payload: outcome });
    this.#graph.apply({ op: 'close', task: id });
    this.open.delete(id);
  }

  #note(text: string): void {
    if (this.notes.push(text) > MAX_NOTES) this.notes.shift();
  }
}

/** Whether its crew holds what the job uses, such as a group under escort, and so must see it through. */
export function isHeld({ job, crew }: Subtask): boolean {
  return crew?.some((robot) => job.heldBy?.includes(robot)) ?? false;
}
