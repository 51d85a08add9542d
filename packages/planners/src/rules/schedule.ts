import {
  type Crew,
  type Draft,
  JOB_DONE,
  type Job,
  type JobId,
  type Plan,
  type Request,
  type RobotId,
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

interface Entry extends ScheduledAction {
  readonly job: JobId;
}

interface Lane {
  readonly entries: Entry[];
  readonly jobs: JobId[];
  readonly mates: Set<RobotId>;
  /** It has stopped for a partner from another team, so nothing can be laid after that. */
  isOpenEnded: boolean;
}

/** The plans in the making: jobs laid one after another on the agent's robots. */
export class Schedule {
  #draft: Draft | undefined;
  readonly #request: Request;
  readonly #maxActions: number;
  readonly #lanes = new Map<RobotId, Lane>();
  readonly #works = new Map<JobId, Work>();
  readonly #lastByThing = new Map<string, Work>();

  constructor(request: Request) {
    const { loop } = request;
    this.#request = request;
    this.#maxActions = loop.planLength === 'unlimited' ? Infinity : loop.planLength;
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

  /** The latest work in these plans on what the job uses. */
  lastWorkOn(job: Job): Work | undefined {
    for (const thing of thingsOf(job)) if (this.#lastByThing.has(thing)) return this.#lastByThing.get(thing);
    return undefined;
  }

  hasWork(robot: RobotId): boolean {
    return this.#lanes.has(robot);
  }

  hasRoom(robot: RobotId): boolean {
    const lane = this.#lanes.get(robot);
    return !lane || (!lane.isOpenEnded && lane.entries.length < this.#maxActions);
  }

  /** When the last robot is expected to be done. */
  get endStep(): number {
    let endStep = 0;
    for (const { entries } of this.#lanes.values()) endStep = Math.max(endStep, entries.at(-1)?.endStep ?? 0);
    return endStep;
  }

  /** Lays the job next. Its crew first holds for `delaySteps`, and until predecessors in other hands are done. */
  add(job: Job, crew: Crew, delaySteps = 0): void {
    const own = this.#request.robots;
    const robots = crew.filter((id): id is RobotId => own.some((robot) => robot.id === id));
    const scheduled = this.draft.add(job, crew);
    const isByThisCrew = (id: JobId): boolean =>
      this.#works.get(id)?.robots.every((robot) => robots.includes(robot)) ?? false;
    const holds = job.after.filter((id) => !isByThisCrew(id)).map((id) => waitUntil(JOB_DONE, id));
    if (delaySteps > 0) holds.push(wait(delaySteps));
    for (const robot of robots) {
      const lane: Lane = this.#lanes.get(robot) ?? { entries: [], jobs: [], mates: new Set(), isOpenEnded: false };
      this.#lanes.set(robot, lane);
      const startStep = lane.entries.at(-1)?.endStep ?? 0;
      for (const action of holds) lane.entries.push({ robot, action, startStep, endStep: startStep, job: job.id });
      lane.jobs.push(job.id);
      for (const mate of robots) lane.mates.add(mate);
      lane.isOpenEnded = robots.length < crew.length;
    }
    for (const { robot, action, startStep, endStep } of scheduled) {
      this.#lanes.get(robot)?.entries.push({ robot, action, startStep, endStep, job: job.id });
    }
    const work = { job, crew, robots };
    this.#works.set(job.id, work);
    for (const thing of thingsOf(job)) this.#lastByThing.set(thing, work);
  }

  /** The plans, cut to the plan length, and the work that is left in them. */
  finish(): { plans: Plan[]; works: Work[] } {
    const plans: (Plan & { jobs: JobId[] })[] = [];
    const works: Work[] = [];
    if (this.#works.size === 0) return { plans, works };
    const begun = new Set<JobId | undefined>();
    for (const [robot, lane] of this.#lanes) {
      const entries = this.#cut(lane);
      begun.add(lane.jobs[0]);
      for (const { job } of entries) begun.add(job);
      plans.push({ robot, actions: entries.map(({ action }) => action), jobs: lane.jobs });
    }
    for (const plan of plans) plan.jobs = plan.jobs.filter((job) => begun.has(job));
    for (const work of this.#works.values()) if (begun.has(work.job.id)) works.push(work);
    return { plans, works };
  }

  /** A crew stops together: once one robot's plan is full, the others must not run on without it. */
  #cut({ entries, mates }: Lane): Entry[] {
    let horizonStep = Infinity;
    for (const mate of mates) {
      const mateEntries = this.#lanes.get(mate)?.entries ?? [];
      if (mateEntries.length <= this.#maxActions) continue;
      horizonStep = Math.min(horizonStep, (mateEntries[this.#maxActions - 1] as Entry).endStep);
    }
    if (horizonStep === Infinity) return entries;
    const kept = entries.filter(
      ({ startStep }, index) => index < this.#maxActions && (startStep < horizonStep || index === 0),
    );
    while (kept.length > 1 && [WAIT, WAIT_UNTIL].includes(kept.at(-1)?.action.do ?? '')) kept.pop();
    return kept;
  }
}
