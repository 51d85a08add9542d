import {
  ACTION_FAILED,
  type Action,
  type Agent,
  type Job,
  type JobId,
  type Observation,
  type RobotId,
  type RobotState,
  type SharedGraph,
} from '@teamgraph/core';

/** What the planner has asked of a subtask's assignment. */
export interface Terms {
  /** A robot's id or a robot type. */
  by: string | undefined;
  priority: number;
}

export interface Subtask extends Terms {
  /** Its identity in the shared task graph, which holds its dependencies. */
  readonly id: string;
  /** How many subtasks were opened before it. */
  readonly order: number;
  /** The open subtasks that it waits for, and those that wait for it. */
  readonly prerequisites: Set<Subtask>;
  readonly dependents: Set<Subtask>;
  /** As it was last known. */
  job: Job;
  /** Set if it was given as a primitive, not as one of the listed jobs. */
  readonly action: Action | undefined;
  crew: readonly RobotId[] | undefined;
  /** Whether its crew has been given plans for it. */
  isStarted: boolean;
  /** When a crew that is still out of contact is given up on. */
  overdueStep?: number;
  /** Its job is no longer listed, though robots are still at work on it. */
  isStale: boolean;
}

const MAX_NOTES = 12;

/** The orchestrator's open subtasks, kept in step with the shared task graph. */
export class Subtasks {
  readonly open = new Map<string, Subtask>();
  readonly byJob = new Map<JobId, Subtask>();
  /** What became of subtasks that ended undone since the last planner call. */
  notes: string[] = [];
  readonly #graph: SharedGraph;
  /** Those with no open prerequisite. A turn looks only at these, so its cost does not grow with a long task. */
  readonly #unblocked = new Set<Subtask>();
  #openedCount = 0;
  /** How often each job has failed since a subtask was last done. */
  readonly #failures = new Map<JobId, number>();

  constructor(graph: SharedGraph) {
    this.#graph = graph;
  }

  /** The subtasks that wait for no other, oldest first. Only these can have a crew. */
  get unblocked(): Subtask[] {
    return [...this.#unblocked].sort((a, b) => a.order - b.order);
  }

  add(job: Job, action: Action | undefined, after: readonly string[], terms: Terms): string | undefined {
    const result = this.#graph.apply({
      op: 'open',
      spec: { goal: job.goal, data: { jobs: [job.id] } },
      after: [...after],
    });
    const id = result.ok ? result.made[0]?.task : undefined;
    if (!id) return undefined;
    const prerequisites = new Set(after.flatMap((name) => this.open.get(name) ?? []));
    const links = { order: this.#openedCount++, prerequisites, dependents: new Set<Subtask>() };
    const subtask: Subtask = { id, ...links, ...terms, job, action, crew: undefined, isStarted: false, isStale: false };
    for (const { dependents } of prerequisites) dependents.add(subtask);
    if (prerequisites.size === 0) this.#unblocked.add(subtask);
    this.open.set(id, subtask);
    this.byJob.set(job.id, subtask);
    return id;
  }

  /** Whether it has failed twice with nothing done in between, so that a third try now would fail too. */
  keepsFailing({ job }: Subtask): boolean {
    return (this.#failures.get(job.id) ?? 0) >= 2;
  }

  /** Writes its crew into the graph, as its robots set out. */
  start(subtask: Subtask, overdueStep: number): void {
    subtask.overdueStep = overdueStep;
    subtask.isStarted = true;
    const version = this.#graph.task(subtask.id)?.version.id;
    if (version) this.#graph.apply({ op: 'update', version, state: { note: `with ${subtask.crew?.join(', ')}` } });
  }

  /**
   * Ends a subtask that will not be done, and those that the planner put after it. One that the world itself puts
   * after it stays open, since it cannot start until that job is done.
   */
  abandon(subtask: Subtask, reason: string): void {
    const ending = new Map([[subtask, reason]]);
    for (const [first, outcome] of ending) {
      if (!this.open.has(first.id)) continue;
      for (const dependent of first.dependents) {
        if (ending.has(dependent) || dependent.job.after.includes(first.job.id)) continue;
        this.#note(`${dependent.id} ${dependent.job.id} was dropped with ${first.id}`);
        ending.set(dependent, `it came after ${first.id}`);
      }
      this.#close(first, outcome);
    }
  }

  /** Takes in what has happened since the last turn. Says whether a subtask ended or lost its crew. */
  settle({ news, observation, step }: Agent, robots: ReadonlyMap<RobotId, RobotState>): boolean {
    const openBefore = this.open.size;
    let isCrewFreed = false;
    // A subtask that this unblocks joins the set, and is visited too.
    for (const subtask of this.#unblocked) {
      refresh(subtask, observation);
      const { action, crew, job, isStarted, overdueStep = step } = subtask;
      const members = crew?.flatMap((id) => robots.get(id) ?? []) ?? [];
      const failures = news.failures.filter(({ robot, jobs }) => crew?.includes(robot) && jobs.includes(job.id));
      const failure = failures.find(({ code }) => code !== ACTION_FAILED.code);
      const done = news.jobsDone.find((ended) => ended.job === job.id);
      const isAway = members.some(({ outOfContact }) => outOfContact);
      // A slip, a plan that never arrived or a crew that has not come back needs a new start, but no new call.
      const mustRestart =
        crew !== undefined &&
        (failures.length > 0 ||
          !isStarted ||
          (isAway ? step > overdueStep : members.some(({ jobs }) => !jobs.includes(job.id))));
      const hasEnded = crew !== undefined && members.every(({ actions }) => actions.length === 0);

      if (failure && !done) {
        this.#failures.set(job.id, (this.#failures.get(job.id) ?? 0) + 1);
        this.abandon(subtask, `${failure.code}: ${failure.message}`);
      } else if (crew && !hasEnded && !mustRestart) continue;
      else if (done || (hasEnded && action && !mustRestart)) {
        this.#failures.clear();
        this.#close(subtask, done?.evidence ?? 'done');
      } else if (subtask.isStale) this.#close(subtask, 'no longer needed');
      else if (crew) {
        // Or the plans covered only a part of the job. Either way it is assigned again.
        subtask.crew = undefined;
        isCrewFreed = true;
      }
    }
    return isCrewFreed || this.open.size < openBefore;
  }

  /** Brings the jobs up to date with a world that has run on during a planner call. */
  catchUp(observation: Observation): void {
    for (const subtask of this.#unblocked) refresh(subtask, observation);
  }

  /** Closes the waiting subtasks whose job has gone, so that a planner is not shown them. */
  dropObsolete(observation: Observation): void {
    // Mostly none has, and renewing every job at every call would slow a long mission by about a sixth.
    const unchanged = observation.jobs.filter(({ id, goal }) => this.byJob.get(id)?.job.goal === goal);
    if (unchanged.length === this.open.size) return;
    for (const subtask of this.open.values()) {
      if (subtask.prerequisites.size === 0) continue;
      refresh(subtask, observation);
      if (subtask.isStale) this.#close(subtask, 'no longer needed');
    }
  }

  #close(subtask: Subtask, outcome: string): void {
    const { id } = subtask;
    const version = this.#graph.task(id)?.version.id;
    if (version) this.#graph.apply({ op: 'attach', version, source: 'orchestrator', payload: outcome });
    this.#graph.apply({ op: 'close', task: id });
    this.open.delete(id);
    this.byJob.delete(subtask.job.id);
    this.#unblocked.delete(subtask);
    for (const { dependents } of subtask.prerequisites) dependents.delete(subtask);
    for (const dependent of subtask.dependents) {
      dependent.prerequisites.delete(subtask);
      if (dependent.prerequisites.size === 0) this.#unblocked.add(dependent);
    }
  }

  #note(text: string): void {
    if (this.notes.push(text) > MAX_NOTES) this.notes.shift();
  }
}

function refresh(subtask: Subtask, observation: Observation): void {
  const current = subtask.action ? observation.jobFor?.(subtask.action) : observation.job(subtask.job.id);
  subtask.isStale = typeof current !== 'object';
  if (typeof current === 'object') subtask.job = current;
}

/** Whether its crew holds what the job uses, such as a group under escort, and so must see it through. */
export function isHeld({ job, crew }: Subtask): boolean {
  return crew?.some((robot) => job.heldBy?.includes(robot)) ?? false;
}
