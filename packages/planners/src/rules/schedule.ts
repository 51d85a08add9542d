import {
  type Action,
  type Crew,
  type Draft,
  isAtJobLevel,
  JOB_DONE,
  type Job,
  type JobId,
  type JobOrder,
  mapped,
  membersOf,
  type Plan,
  type Request,
  type RobotId,
  type RobotState,
  type ScheduledAction,
  thingsOf,
  WAIT,
  WAIT_UNTIL,
  wait,
  waitUntil,
} from '@teamgraph/core';

/** A job that the agent works on, and with whom. */
export interface Work {
  readonly job: Job;
  readonly crew: Crew;
  /** The agent's own robots in the crew. */
  readonly robots: readonly RobotId[];
}

/** What has been laid on one robot. */
export interface RobotQueue {
  readonly robot: RobotState;
  readonly actions: ScheduledAction[];
  /** The job of each action. */
  readonly actionJobs: JobId[];
  readonly jobs: JobId[];
  readonly mates: RobotQueue[];
  /** False once it is full, or has stopped for a partner from another team, so that nothing can be laid after that. */
  hasRoom: boolean;
}

export function hasWork(queue: RobotQueue): boolean {
  return queue.jobs.length > 0;
}

function endStepOf({ actions }: RobotQueue): number {
  return actions.at(-1)?.endStep ?? 0;
}

function lay(queue: RobotQueue, action: ScheduledAction, job: Job): void {
  queue.actions.push(action);
  queue.actionJobs.push(job.id);
}

function hold(queue: RobotQueue, action: Action, job: Job): void {
  const step = endStepOf(queue);
  lay(queue, { robot: queue.robot.id, action, startStep: step, endStep: step }, job);
}

/** The plans in the making: jobs laid one after another on the agent's robots. */
export class Schedule {
  /** One for each robot that can be given work. */
  readonly queues: readonly RobotQueue[];
  readonly robots: readonly RobotState[];
  #draft: Draft | undefined;
  readonly #request: Request;
  readonly #maxActions: number;
  readonly #maxJobs: number;
  readonly #orders: JobOrder[] = [];
  /** In the order in which they got work. */
  readonly #usedQueues: RobotQueue[] = [];
  readonly #works = new Map<JobId, Work>();
  readonly #lastByThing = new Map<string, Work>();

  constructor(request: Request) {
    const { loop, robots } = request;
    this.#request = request;
    const planLength = loop.planLength === 'unlimited' ? Infinity : loop.planLength;
    [this.#maxActions, this.#maxJobs] = isAtJobLevel(request) ? [Infinity, planLength] : [planLength, Infinity];
    this.robots = robots.filter(
      ({ broken, outOfContact, protocol }) => !broken && !outOfContact && protocol === undefined,
    );
    this.queues = mapped(this.robots, (robot) => ({
      robot,
      actions: [],
      actionJobs: [],
      jobs: [],
      mates: [],
      hasRoom: true,
    }));
  }

  queueOf(robot: RobotId): RobotQueue | undefined {
    return this.queues.find((queue) => queue.robot.id === robot);
  }

  /** Made when first needed, since many turns find no job to weigh. */
  get draft(): Draft {
    const { observation, loop, reports } = this.#request;
    this.#draft ??= observation.draft({ waits: loop.waits, reports });
    return this.#draft;
  }

  work(job: JobId): Work | undefined {
    return this.#works.get(job);
  }

  /** Whether these plans have the job, and in the hands of none but these robots. */
  isLaidOn(job: JobId, robots: Crew): boolean {
    return this.work(job)?.robots.every((id) => robots.includes(id)) ?? false;
  }

  /** The latest work in these plans on what the job uses. */
  lastWorkOn(job: Job): Work | undefined {
    for (const thing of thingsOf(job)) {
      const work = this.#lastByThing.get(thing);
      if (work) return work;
    }
    return undefined;
  }

  get hasRoom(): boolean {
    return this.queues.some(({ hasRoom }) => hasRoom);
  }

  /** The jobs and crews as they were laid. */
  get orders(): readonly JobOrder[] {
    return this.#orders;
  }

  /** When the last robot is expected to be done. */
  get endStep(): number {
    return Math.max(0, ...this.#usedQueues.map(endStepOf));
  }

  /** Lays the job next. Its crew first holds for `delaySteps`, and until predecessors in other hands are done. */
  add(job: Job, crew: Crew, delaySteps: number): void {
    const queues = mapped(membersOf(crew), (id) => this.queueOf(id)).filter((queue) => queue !== undefined);
    const robots = mapped(queues, ({ robot }) => robot.id);
    const isOwnCrew = crew.every((id) => id !== null && robots.includes(id));
    const scheduled = this.draft.add(job, crew);
    const awaited = this.draft.waitsForPredecessors ? [] : job.after.filter((id) => !this.isLaidOn(id, robots));
    for (const queue of queues) {
      if (!hasWork(queue)) this.#usedQueues.push(queue);
      queue.jobs.push(job.id);
      for (const mate of queues) if (!queue.mates.includes(mate)) queue.mates.push(mate);
      for (const id of awaited) hold(queue, waitUntil(JOB_DONE, id), job);
      if (delaySteps > 0) hold(queue, wait(delaySteps), job);
      for (const action of scheduled) if (action.robot === queue.robot.id) lay(queue, action, job);
      queue.hasRoom = isOwnCrew && queue.actions.length < this.#maxActions && queue.jobs.length < this.#maxJobs;
    }
    this.#orders.push({ job: job.id, crew, delaySteps: delaySteps || undefined });
    const work = { job, crew, robots };
    this.#works.set(job.id, work);
    for (const thing of thingsOf(job)) this.#lastByThing.set(thing, work);
  }

  /** The plans, cut to the plan length, and the work that is left in them. */
  finish(): { plans: Plan[]; works: Work[] } {
    if (this.#works.size === 0) return { plans: [], works: [] };
    const kept = mapped(this.#usedQueues, (queue) => ({ queue, count: this.#keptCount(queue) }));
    const begun = new Set<JobId | undefined>();
    for (const { queue, count } of kept) {
      begun.add(queue.jobs[0]);
      for (const job of queue.actionJobs.slice(0, count)) begun.add(job);
    }
    const plans = mapped(kept, ({ queue: { robot, actions, jobs }, count }) => ({
      robot: robot.id,
      actions: mapped(actions.slice(0, count), ({ action }) => action),
      jobs: jobs.filter((job) => begun.has(job)),
    }));
    return { plans, works: [...this.#works.values()].filter(({ job }) => begun.has(job.id)) };
  }

  /** A crew stops together: once one robot's plan is full, the others must not run on without it. */
  #keptCount({ actions, mates }: RobotQueue): number {
    const maxActions = this.#maxActions;
    let horizonStep = Infinity;
    for (const mate of mates) {
      if (mate.actions.length <= maxActions) continue;
      horizonStep = Math.min(horizonStep, (mate.actions[maxActions - 1] as ScheduledAction).endStep);
    }
    if (horizonStep === Infinity) return actions.length;
    let count = Math.min(actions.length, maxActions);
    for (; count > 1; count--) {
      const { action, startStep } = actions[count - 1] as ScheduledAction;
      if (startStep < horizonStep && action.do !== WAIT && action.do !== WAIT_UNTIL) break;
    }
    return count;
  }
}
