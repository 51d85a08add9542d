import { type Action, JOB_DONE, type Plan, wait, waitUntil } from '../contracts/action.ts';
import type { JobId, RobotId } from '../contracts/json.ts';
import type { Crew, Draft, Job } from '../contracts/observation.ts';
import type { Decision, JobOrder, Request, RobotState } from '../contracts/planner.ts';
import { membersOf, partOfCrewAmong, thingsOf } from '../crews.ts';
import { canFill } from '../eligibility.ts';

/** What an agent knows that bears on turning jobs into actions. */
export type JobSituation = Pick<
  Request,
  'agent' | 'observation' | 'robots' | 'roster' | 'loop' | 'intents' | 'reports' | 'focus'
>;

/** A longer chain of predecessors is left to a later turn. */
const MAX_PREDECESSOR_DEPTH = 100;

interface Queue {
  readonly actions: Action[];
  readonly jobs: JobId[];
  /** It has stopped for a partner from another team, so nothing can follow. */
  isClosed: boolean;
}

export function canTakePlan({ broken, outOfContact }: RobotState): boolean {
  return !broken && !outOfContact;
}

/** Whether other agents alone have the job, as far as this one knows. */
export function isInOtherHands({ agent, intents, robots }: JobSituation, { id, heldBy = [] }: Job): boolean {
  if (heldBy.length > 0) return !robots.some((robot) => heldBy.includes(robot.id));
  const takers = intents.filter((intent) => intent.job === id && intent.kind !== 'release');
  return takers.length > 0 && takers.every((intent) => intent.agent !== agent);
}

/** The robots that other agents have named for the job. */
export function partnersOn({ agent, intents, robots }: JobSituation, job: Job): RobotId[] {
  const named = intents
    .filter((intent) => intent.job === job.id && intent.kind !== 'release' && intent.agent !== agent)
    .flatMap((intent) => intent.robots ?? []);
  return [...(job.heldBy ?? []), ...named].filter((id) => !robots.some((robot) => robot.id === id));
}

class JobPlanner {
  readonly #situation: JobSituation;
  readonly #orders: readonly JobOrder[];
  readonly #draft: Draft;
  readonly #queues = new Map<RobotId, Queue>();
  readonly #tried = new Set<JobId>();
  /** The agent's own robots on each job that is laid, and on each thing that those use. */
  readonly #robotsByJob = new Map<JobId, readonly RobotId[]>();
  readonly #robotsByThing = new Map<string, readonly RobotId[]>();

  constructor(situation: JobSituation, orders: readonly JobOrder[]) {
    const { observation, loop, reports } = situation;
    this.#situation = situation;
    this.#orders = orders;
    this.#draft = observation.draft({ waits: loop.waits, reports });
  }

  plans(): Plan[] {
    for (const order of this.#orders) this.#take(order, 0);
    const { robots, loop } = this.#situation;
    // Timed waits count from the start of a trip, so only a plan without them can join one that is under way.
    const keepsRunning = loop.waits === 'until' || undefined;
    const plans = [...this.#queues].map(([robot, { actions, jobs }]): Plan => ({ robot, actions, jobs, keepsRunning }));
    const busy = robots.filter((robot) => robot.actions.length > 0 && canTakePlan(robot));
    const dropped = busy.flatMap(({ id, jobs }) => (this.#queues.has(id) ? jobs : []));
    const isLeftAlone = (job: JobId): boolean => !dropped.includes(job) && !this.#robotsByJob.has(job);
    const stranded = busy.filter(({ id, jobs }) => !this.#queues.has(id) && !jobs.every(isLeftAlone));
    return [...plans, ...stranded.map(({ id }) => ({ robot: id, actions: [] }))];
  }

  #take(order: JobOrder, depth: number): void {
    const { observation, robots } = this.#situation;
    const job = observation.job(order.job);
    if (!job || this.#tried.has(job.id) || depth > MAX_PREDECESSOR_DEPTH) return;
    this.#tried.add(job.id);
    const crew = this.#withPartners(job, order.crew);
    const own = membersOf(crew).filter((id) => robots.some((robot) => robot.id === id && canTakePlan(robot)));
    if (own.length === 0) return;
    for (const id of job.after) {
      const earlier = this.#orders.find((other) => other.job === id) ?? this.#impliedOrder(id, own);
      if (earlier) this.#take(earlier, depth + 1);
    }
    if (this.#canLay(job, crew, own)) this.#lay(job, crew, own, order.delaySteps ?? 0);
  }

  /** A predecessor that nobody has goes to the same robots, or else to idle ones. */
  #impliedOrder(id: JobId, own: readonly RobotId[]): JobOrder | undefined {
    const { observation, robots } = this.#situation;
    const job = observation.job(id);
    if (!job || this.#tried.has(id) || this.#isSeenTo(job)) return undefined;
    const same = robots.filter((robot) => own.includes(robot.id));
    const free = robots.filter(
      (robot) => same.includes(robot) || (robot.actions.length === 0 && canTakePlan(robot) && !robot.protocol),
    );
    const crews = [same, free].map((among) => partOfCrewAmong(this.#draft, job, among)?.crew);
    const crew = crews.find((found) => found && !found.includes(null)) ?? crews.find(Boolean);
    return crew && { job: id, crew };
  }

  /** Whether a job that the orders do not name will be done all the same. With a focus, the pattern sees to that. */
  #isSeenTo(job: Job): boolean {
    const { robots, focus, loop } = this.#situation;
    const workers = robots.filter(({ actions, jobs }) => actions.length > 0 && jobs.includes(job.id));
    const isUnderWay =
      workers.length > 0 && !workers.some(({ id }) => this.#orders.some(({ crew }) => crew.includes(id)));
    // A crew that cannot wait for it takes it over.
    const canWait = loop.waits === 'until' || this.#draft.waitsForPredecessors === true;
    return (isUnderWay && canWait) || (focus ? !focus.includes(job.id) : isInOtherHands(this.#situation, job));
  }

  #withPartners(job: Job, given: Crew): Crew {
    const { roster } = this.#situation;
    const partners = given.includes(null) ? partnersOn(this.#situation, job) : [];
    const crew = [...given];
    for (const [index, role] of job.roles.entries()) {
      const fits = (id: RobotId): boolean =>
        canFill(roster.robot(id) ?? { type: '' }, role) && (job.sharedRoles === true || !crew.includes(id));
      crew[index] ??= partners.find(fits) ?? null;
    }
    return this.#draft.cost(job, crew) < Infinity ? crew : given;
  }

  #awaited({ after }: Job, own: readonly RobotId[]): JobId[] {
    const isDoneInTurn = (id: JobId): boolean => this.#robotsByJob.get(id)?.every((it) => own.includes(it)) ?? false;
    return this.#draft.waitsForPredecessors ? [] : after.filter((id) => !isDoneInTurn(id));
  }

  #canLay(job: Job, crew: Crew, own: readonly RobotId[]): boolean {
    const { loop, observation } = this.#situation;
    const maxJobs = loop.planLength === 'unlimited' ? Infinity : loop.planLength;
    const isFull = own.some((id) => {
      const queue = this.#queues.get(id);
      return queue && (queue.isClosed || queue.jobs.length >= maxJobs);
    });
    const willBeDone = (id: JobId): boolean => {
      const earlier = observation.job(id);
      return !earlier || this.#robotsByJob.has(id) || this.#isSeenTo(earlier);
    };
    const hasRival =
      job.after.length === 0 &&
      thingsOf(job).some((thing) => this.#robotsByThing.get(thing)?.every((id) => !own.includes(id)));
    const canWait = loop.waits === 'until' || this.#awaited(job, own).length === 0;
    return !isFull && !hasRival && canWait && job.after.every(willBeDone) && this.#draft.cost(job, crew) < Infinity;
  }

  #lay(job: Job, crew: Crew, own: readonly RobotId[], delaySteps: number): void {
    const holds = this.#awaited(job, own).map((id) => waitUntil(JOB_DONE, id));
    if (delaySteps > 0) holds.push(wait(delaySteps));
    const scheduled = this.#draft.add(job, crew);
    for (const id of own) {
      const queue = this.#queues.get(id) ?? { actions: [], jobs: [], isClosed: false };
      this.#queues.set(id, queue);
      queue.actions.push(...holds, ...scheduled.filter(({ robot }) => robot === id).map(({ action }) => action));
      queue.jobs.push(job.id);
      queue.isClosed = crew.some((member) => member === null || !own.includes(member));
    }
    this.#robotsByJob.set(job.id, own);
    for (const thing of thingsOf(job)) this.#robotsByThing.set(thing, own);
  }
}

/**
 * The plans for jobs and crews given in order, as the world's draft writes them. Predecessors come first, and one that
 * nobody has is taken too. A job that cannot be laid yet is left out, and a robot that loses its crew stops.
 */
export function plansForJobs(situation: JobSituation, orders: readonly JobOrder[]): Plan[] {
  return orders.length > 0 ? new JobPlanner(situation, orders).plans() : [];
}

/** All the plans of a decision that names jobs: those for its jobs, then its own, each after the standing orders. */
export function plansOfDecision(situation: JobSituation, decision: Decision): Plan[] {
  const { jobs = [], standingOrders = [] } = decision;
  const written = plansForJobs(situation, jobs);
  const plans = [
    ...written,
    ...(decision.plans ?? []).filter((plan) => !written.some(({ robot }) => robot === plan.robot)),
  ];
  if (standingOrders.length === 0) return plans;
  const resumed = situation.robots
    .filter((robot) => canTakePlan(robot) && !plans.some((plan) => plan.robot === robot.id))
    .map(({ id, actions, jobs, protocol }): Plan => ({ robot: id, actions, jobs, protocol }));
  return [...plans, ...resumed].map((plan) => ({ ...plan, actions: [...standingOrders, ...plan.actions] }));
}
