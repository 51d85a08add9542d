import {
  type CostedCrew,
  type Crew,
  canAnyFill,
  candidatesFor,
  cheapestCrew,
  isAtJobLevel,
  isInTime,
  type Job,
  type JobId,
  type JobOrder,
  mapped,
  type Plan,
  type Request,
  type RobotId,
  type Role,
} from '@teamgraph/core';
import { backOffSteps, keepsFailing } from './back-off.ts';
import { ASSIGNED, CLAIMED, type Claims, HOLDING, sharesThings } from './claims.ts';
import { byDeadline, readyJobs, successorsOf } from './job-order.ts';
import { overlap } from './lists.ts';
import { type Ongoing, ongoingOf, ongoingWork } from './ongoing.ts';
import { hasWork, type RobotQueue, Schedule, type Work } from './schedule.ts';

/** After a claim's strengths, from the most pressing down. Only a job of a lower rank displaces work under way. */
const FREE = CLAIMED + 1;
const GIVEN_UP = FREE + 1;
const BACKGROUND = GIVEN_UP + 1;
const UNASSIGNED_BACKGROUND = BACKGROUND + 1;

/** Stands for a role that is this team's to fill. */
const OWN = undefined;

/** How a job stands for this agent, whatever else it takes. */
interface Terms {
  readonly rank: number;
  /** For each role, another team's robot, `null` if it is not known which, or `OWN`. */
  readonly partners: readonly (RobotId | null | typeof OWN)[];
}

interface Candidate {
  readonly job: Job;
  /** Worked out when first needed. */
  terms: Terms | undefined;
}

interface Option extends CostedCrew {
  readonly candidate: Candidate;
  readonly rank: number;
}

export interface Choice {
  readonly plans: readonly Plan[];
  /** The same new work, for `planLevel: jobs`. */
  readonly orders: readonly JobOrder[];
  /** All that the agent will be working on, resumed work too. */
  readonly works: readonly Work[];
}

function byMerit(a: Option, b: Option): number {
  return a.rank - b.rank || byDeadline(a.candidate.job, b.candidate.job) || a.cost - b.cost;
}

/** Picks the agent's jobs and lays them on its robots. */
class Chooser {
  readonly #request: Request;
  readonly #claims: Claims;
  readonly #schedule: Schedule;
  #ongoing: Ongoing[];

  constructor(request: Request, claims: Claims) {
    this.#request = request;
    this.#claims = claims;
    this.#schedule = new Schedule(request);
    this.#ongoing = ongoingWork(request, claims);
  }

  choose(): Choice {
    const { focus, observation, briefing } = this.#request;
    const schedule = this.#schedule;
    if (focus) this.#takeInOrder(focus);
    else {
      this.#takeCheapest(readyJobs(observation.jobs, false));
      const background = readyJobs(observation.jobs, true);
      if (background.length > 0) {
        this.#takeCheapest(background);
        // Robots that would be done early look around some more, but must not delay the team's next turn.
        this.#takeCheapest(background, Math.max(schedule.endStep, briefing.idleSteps));
      }
    }
    const { plans, works } = schedule.finish();
    for (const queue of schedule.queues) {
      const { id, actions, jobs } = queue.robot;
      const isProvidedFor = hasWork(queue) || ongoingOf(id, this.#ongoing);
      if (!isProvidedFor && (actions.length > 0 || jobs.length > 0)) plans.push({ robot: id, actions: [] });
    }
    return {
      plans,
      orders: schedule.orders,
      works: ([] as Work[]).concat(...this.#ongoing.map((crew) => crew.works), works),
    };
  }

  #takeInOrder(ids: readonly JobId[]): void {
    const { loop, observation } = this.#request;
    const canWait = loop.waits === 'until';
    if (canWait && isAtJobLevel(this.#request)) this.#reopenExtended(ids);
    const skipped = new Set<string>();
    for (const job of ids.flatMap((id) => observation.job(id) ?? [])) {
      const isReachable = job.after.every((id) => !skipped.has(id) && (canWait || this.#schedule.work(id)));
      const option = isReachable ? this.#optionFor({ job, terms: undefined }, false) : undefined;
      if (option) this.#take(job, option.crew);
      else if (!this.#ongoing.some(({ works }) => works.some((work) => work.job.id === job.id))) skipped.add(job.id);
    }
  }

  /** Crews that are named for a job that their plans lack are planned afresh. Named by job, what is running goes on. */
  #reopenExtended(ids: readonly JobId[]): void {
    const { agent, intents } = this.#request;
    for (let before = Infinity; this.#ongoing.length < before; ) {
      before = this.#ongoing.length;
      const named = intents.filter(
        (intent) => intent.kind === 'assign' && intent.agent === agent && ids.includes(intent.job),
      );
      const isPlanned = (job: JobId, robot: RobotId): boolean =>
        this.#ongoing.some(({ works }) => works.some((work) => work.job.id === job && work.robots.includes(robot)));
      const unplanned = named.filter(({ job, robots = [] }) => !robots.every((robot) => isPlanned(job, robot)));
      this.#ongoing = this.#ongoing.filter(
        (crew) => !unplanned.some(({ robots = [] }) => overlap(robots, crew.robots)),
      );
    }
  }

  /** With `untilStep`, robots that have work already take more, if it ends by then. */
  #takeCheapest(ready: readonly Job[], untilStep?: number): void {
    const schedule = this.#schedule;
    const candidates = new Set<Candidate>();
    for (const job of ready) if (!schedule.work(job.id)) candidates.add({ job, terms: undefined });
    while (schedule.hasRoom) {
      let best: Option | undefined;
      for (const candidate of candidates) {
        const option = this.#optionFor(candidate, untilStep !== undefined);
        if (!option || option.cost > (untilStep ?? Infinity)) continue;
        if (!best || byMerit(option, best) < 0) best = option;
      }
      if (!best) return;
      const { job } = best.candidate;
      this.#take(job, best.crew);
      candidates.delete(best.candidate);
      for (const later of successorsOf(job, this.#request.observation.jobs)) {
        if (later.after.every((id) => schedule.work(id))) candidates.add({ job: later, terms: undefined });
      }
    }
  }

  #take(job: Job, crew: Crew): void {
    const schedule = this.#schedule;
    this.#ongoing = this.#ongoing.filter(({ robots }) => !overlap(robots, crew));
    const robots = schedule.robots.filter(({ id }) => crew.includes(id));
    schedule.add(job, crew, schedule.lastWorkOn(job) ? 0 : backOffSteps(robots, job, this.#request));
  }

  #rankOf(job: Job): number {
    const { agent, causes, focus } = this.#request;
    const strength = this.#claims.of(agent, job)?.strength ?? FREE;
    if (strength === HOLDING) return HOLDING;
    if (focus) return ASSIGNED;
    if (job.background) return strength === ASSIGNED ? BACKGROUND : UNASSIGNED_BACKGROUND;
    if (strength === ASSIGNED) return ASSIGNED;
    // Another team's claim on a job that is still open to this one is a partner's.
    if (this.#claims.isShared(job)) return CLAIMED;
    const hasWaitedInVain = causes.includes('idle') && this.#schedule.robots.some(({ jobs }) => jobs.includes(job.id));
    return job.roles.length > 1 && hasWaitedInVain ? GIVEN_UP : FREE;
  }

  #optionFor(candidate: Candidate, mayTopUp: boolean): Option | undefined {
    const schedule = this.#schedule;
    const { loop, step, focus } = this.#request;
    const { job } = candidate;
    for (const { works } of this.#ongoing) for (const work of works) if (sharesThings(work.job, job)) return undefined;
    candidate.terms ??= { rank: this.#rankOf(job), partners: mapped(job.roles, (role) => this.#partnerFor(job, role)) };
    const { rank, partners } = candidate.terms;
    if (!partners.includes(OWN)) return undefined;
    const choices: Crew[] = [];
    for (const role of job.roles) {
      const partner = partners[choices.length];
      const robots = partner === OWN ? this.#ownRobotsFor(job, role, rank, mayTopUp) : [partner];
      if (robots.length === 0) return undefined;
      choices.push(robots);
    }
    const best = cheapestCrew(schedule.draft, job, choices);
    if (!best || (rank > ASSIGNED && best.crew.includes(null) && !this.#mayFindPartner(job))) return undefined;
    if (rank !== HOLDING && !focus && !isInTime(job, step, best.cost)) return undefined;
    // With timed waits alone, nothing but the order of its own actions keeps a crew behind a predecessor.
    if (loop.waits === 'timed' && !job.after.every((id) => schedule.isLaidOn(id, best.crew))) return undefined;
    return { candidate, rank, crew: best.crew, cost: best.cost };
  }

  #partnerFor(job: Job, role: Role): Terms['partners'][number] {
    const { agent, focus } = this.#request;
    const owner = this.#claims.owner(job, role);
    const isFit = canAnyFill(this.#schedule.robots, role);
    if (!owner || owner.agent === agent) return isFit ? OWN : null;
    if (focus && owner.strength > ASSIGNED && isFit) return OWN;
    return this.#claims.firstFit(owner.robots, role) ?? null;
  }

  /** Whether some other team needs a partner for this job as much as this one does. */
  #mayFindPartner(job: Job): boolean {
    return this.#request.roster.teams.some(({ agent, robots }) => {
      const fitting = job.roles.filter((role) => canAnyFill(robots, role)).length;
      return agent !== this.#request.agent && fitting > 0 && fitting < job.roles.length;
    });
  }

  #ownRobotsFor(job: Job, role: Role, rank: number, mayTopUp: boolean): RobotId[] {
    const schedule = this.#schedule;
    const earlier = schedule.lastWorkOn(job);
    const ids = candidatesFor(role, schedule.robots, earlier?.robots ?? job.heldBy).filter((id) => {
      const queue = schedule.queueOf(id) as RobotQueue;
      return queue.hasRoom && (earlier?.robots.includes(id) || this.#isAvailable(queue, job, rank, mayTopUp));
    });
    return ids.length > 1 ? this.#namedAmong(ids, job) : ids;
  }

  #isAvailable(queue: RobotQueue, job: Job, rank: number, mayTopUp: boolean): boolean {
    // A robot that has work takes on other objects only if no other team could want them.
    if (hasWork(queue) && !mayTopUp && (job.background || rank !== ASSIGNED)) return false;
    if (rank !== HOLDING && keepsFailing(queue.robot, job, this.#request)) return false;
    const busyWith = ongoingOf(queue.robot.id, this.#ongoing)?.works[0]?.job;
    return !busyWith || this.#displaces(rank, busyWith);
  }

  /** It keeps to the robots that were named for the job, so that a partner finds the one it expects. */
  #namedAmong(ids: RobotId[], job: Job): RobotId[] {
    const own = this.#claims.of(this.#request.agent, job);
    const isKeptTo = own && (own.strength === ASSIGNED || job.roles.length > 1) && overlap(ids, own.robots);
    return isKeptTo ? ids.filter((id) => own.robots.includes(id)) : ids;
  }

  #displaces(rank: number, busyWith: Job): boolean {
    if (busyWith.background) return rank < BACKGROUND;
    return rank <= ASSIGNED && this.#rankOf(busyWith) > ASSIGNED;
  }
}

export function chooseWork(request: Request, claims: Claims): Choice {
  return new Chooser(request, claims).choose();
}
