import {
  type Action,
  type Crew,
  type Draft,
  JOB_DONE,
  type Job,
  type JobId,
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
import { includesAll } from './lists.ts';

/** A job that the agent works on, and with whom. */
export interface Work {
  readonly job: Job;
  readonly crew: Crew;
  /** The agent's own robots in the crew. */
  readonly robots: readonly RobotId[];
}

/** What has been laid on one robot. */
export interface Lane {
  readonly robot: RobotState;
  readonly actions: ScheduledAction[];
  /** The job of each action. */
  readonly actionJobs: JobId[];
  readonly jobs: JobId[];
  readonly mates: Lane[];
  /** False once it is full, or has stopped for a partner from another team, so that nothing can be laid after that. */
  hasRoom: boolean;
}

export function hasWork(lane: Lane): boolean {
  return lane.jobs.length > 0;
}

function endStepOf({ actions }: Lane): number {
  return actions.length > 0 ? (actions[actions.length - 1] as ScheduledAction).endStep : 0;
}

function lay(lane: Lane, action: ScheduledAction, job: Job): void {
  lane.actions.push(action);
  lane.actionJobs.push(job.id);
}

function hold(lane: Lane, action: Action, job: Job): void {
  const step = endStepOf(lane);
  lay(lane, { robot: lane.robot.id, action, startStep: step, endStep: step }, job);
}

/** The plans in the making: jobs laid one after another on the agent's robots. */
export class Schedule {
  /** One for each robot that can be given work. */
  readonly lanes: Lane[] = [];
  #draft: Draft | undefined;
  readonly #request: Request;
  readonly #maxActions: number;
  /** In the order in which they got work. */
  readonly #usedLanes: Lane[] = [];
  #works: Map<JobId, Work> | undefined;
  #lastByThing: Map<string, Work> | undefined;

  constructor(request: Request) {
    const { loop, robots } = request;
    this.#request = request;
    this.#maxActions = loop.planLength === 'unlimited' ? Infinity : loop.planLength;
    for (const robot of robots) {
      if (robot.broken || robot.protocol !== undefined) continue;
      this.lanes.push({ robot, actions: [], actionJobs: [], jobs: [], mates: [], hasRoom: true });
    }
  }

  /** Made when first needed, since many turns find no job to weigh. */
  get draft(): Draft {
    const { observation, loop, reports } = this.#request;
    this.#draft ??= observation.draft({ waits: loop.waits, reports });
    return this.#draft;
  }

  work(job: JobId): Work | undefined {
    return this.#works?.get(job);
  }

  /** Whether these plans have the job, and in the hands of none but these robots. */
  isLaidOn(job: JobId, robots: Crew): boolean {
    const work = this.work(job);
    return work !== undefined && includesAll(robots, work.robots);
  }

  /** The latest work in these plans on what the job uses. */
  lastWorkOn(job: Job): Work | undefined {
    if (!this.#lastByThing) return undefined;
    for (const thing of thingsOf(job)) {
      const work = this.#lastByThing.get(thing);
      if (work) return work;
    }
    return undefined;
  }

  get hasRoom(): boolean {
    for (const lane of this.lanes) if (lane.hasRoom) return true;
    return false;
  }

  /** When the last robot is expected to be done. */
  get endStep(): number {
    let endStep = 0;
    for (const lane of this.#usedLanes) endStep = Math.max(endStep, endStepOf(lane));
    return endStep;
  }

  /** Lays the job next. Its crew first holds for `delaySteps`, and until predecessors in other hands are done. */
  add(job: Job, crew: Crew, delaySteps: number): void {
    const lanes: Lane[] = [];
    const robots: RobotId[] = [];
    for (const id of crew) {
      for (const lane of this.lanes) {
        if (lane.robot.id !== id) continue;
        lanes.push(lane);
        robots.push(id);
      }
    }
    const scheduled = this.draft.add(job, crew);
    for (const lane of lanes) {
      if (!hasWork(lane)) this.#usedLanes.push(lane);
      lane.jobs.push(job.id);
      for (const mate of lanes) if (!lane.mates.includes(mate)) lane.mates.push(mate);
      for (const id of job.after) if (!this.isLaidOn(id, robots)) hold(lane, waitUntil(JOB_DONE, id), job);
      if (delaySteps > 0) hold(lane, wait(delaySteps), job);
      for (const action of scheduled) if (action.robot === lane.robot.id) lay(lane, action, job);
      lane.hasRoom = robots.length === crew.length && lane.actions.length < this.#maxActions;
    }
    const work = { job, crew, robots };
    this.#works ??= new Map();
    this.#lastByThing ??= new Map();
    this.#works.set(job.id, work);
    for (const thing of thingsOf(job)) this.#lastByThing.set(thing, work);
  }

  /** Adds the plans, cut to the plan length, and the work that is left in them. */
  finish(plans: Plan[], works: Work[]): void {
    if (!this.#works) return;
    const begun = new Set<JobId | undefined>();
    for (const lane of this.#usedLanes) {
      begun.add(lane.jobs[0]);
      if (lane.jobs.length === 1) continue;
      for (let index = this.#keptCount(lane) - 1; index >= 0; index--) begun.add(lane.actionJobs[index]);
    }
    for (const lane of this.#usedLanes) {
      const count = this.#keptCount(lane);
      const actions: Action[] = [];
      for (let index = 0; index < count; index++) actions.push((lane.actions[index] as ScheduledAction).action);
      const jobs: JobId[] = [];
      for (const job of lane.jobs) if (begun.has(job)) jobs.push(job);
      plans.push({ robot: lane.robot.id, actions, jobs });
    }
    for (const work of this.#works.values()) if (begun.has(work.job.id)) works.push(work);
  }

  /** A crew stops together: once one robot's plan is full, the others must not run on without it. */
  #keptCount({ actions, mates }: Lane): number {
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
