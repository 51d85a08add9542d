import {
  type CostedCrew,
  type Crew,
  cheapestCrew,
  type Job,
  type JobId,
  type Plan,
  type Request,
  type RobotId,
  type RobotState,
  type Role,
} from '@teamgraph/core';
import { readyJobs, successorsOf } from './job-order.ts';
import { overlap } from './lists.ts';
import { type Ongoing, ongoingOf, ongoingWork } from './ongoing.ts';
import { hasWork, type Lane, Schedule, type Work } from './schedule.ts';
import { backOffSteps, keepsFailing } from './setbacks.ts';
import { ASSIGNED, CLAIMED, HOLDING, type Stakes, sharesThings } from './stakes.ts';

/** After a stake's strengths, from the most pressing down. Only a job of a lower rank displaces work under way. */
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
  /** All that the agent will be working on, resumed work too. */
  readonly works: readonly Work[];
}

/** Picks the agent's jobs and lays them on its robots. */
class Chooser {
  readonly #request: Request;
  readonly #stakes: Stakes;
  readonly #schedule: Schedule;
  #ongoing: Ongoing[];

  constructor(request: Request, stakes: Stakes) {
    this.#request = request;
    this.#stakes = stakes;
    this.#schedule = new Schedule(request);
    this.#ongoing = ongoingWork(request, stakes);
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
    const plans: Plan[] = [];
    const works: Work[] = [];
    for (const crew of this.#ongoing) for (const work of crew.works) works.push(work);
    schedule.finish(plans, works);
    for (const lane of schedule.lanes) {
      const { id, actions, jobs } = lane.robot;
      const isProvidedFor = hasWork(lane) || ongoingOf(id, this.#ongoing);
      if (!isProvidedFor && (actions.length > 0 || jobs.length > 0)) plans.push({ robot: id, actions: [] });
    }
    return { plans, works };
  }

  #takeInOrder(ids: readonly JobId[]): void {
    const { loop, observation } = this.#request;
    const canWait = loop.waits === 'until';
    const skipped = new Set<string>();
    for (const job of ids.flatMap((id) => observation.job(id) ?? [])) {
      const isReachable = job.after.every((id) => !skipped.has(id) && (canWait || this.#schedule.work(id)));
      const option = isReachable ? this.#optionFor({ job, terms: undefined }, false) : undefined;
      if (option) this.#take(job, option.crew);
      else if (!this.#ongoing.some(({ works }) => works.some((work) => work.job.id === job.id))) skipped.add(job.id);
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
        if (!best || option.rank < best.rank || (option.rank === best.rank && option.cost < best.cost)) best = option;
      }
      if (!best) return;
      const { job } = best.candidate;
      this.#take(job, best.crew);
      candidates.delete(best.candidate);
      for (const later of successorsOf(job, this.#request.observation.jobs)) {
        if (this.#arePredecessorsLaid(later)) candidates.add({ job: later, terms: undefined });
      }
    }
  }

  #arePredecessorsLaid(job: Job): boolean {
    for (const id of job.after) if (!this.#schedule.work(id)) return false;
    return true;
  }

  #take(job: Job, crew: Crew): void {
    const schedule = this.#schedule;
    const undisturbed: Ongoing[] = [];
    for (const ongoing of this.#ongoing) if (!overlap(ongoing.robots, crew)) undisturbed.push(ongoing);
    this.#ongoing = undisturbed;
    const robots: RobotState[] = [];
    for (const { robot } of schedule.lanes) if (crew.includes(robot.id)) robots.push(robot);
    schedule.add(job, crew, schedule.lastWorkOn(job) ? 0 : backOffSteps(robots, job, this.#request));
  }

  #rankOf(job: Job): number {
    const { agent, causes, focus } = this.#request;
    const strength = this.#stakes.of(agent, job)?.strength ?? FREE;
    if (strength === HOLDING) return HOLDING;
    if (focus) return ASSIGNED;
    if (job.background) return strength === ASSIGNED ? BACKGROUND : UNASSIGNED_BACKGROUND;
    if (strength === ASSIGNED) return ASSIGNED;
    // Another team's stake on a job that is still open to this one is a partner's.
    if (this.#stakes.isShared(job)) return CLAIMED;
    if (job.roles.length > 1 && causes.includes('idle')) {
      for (const { robot } of this.#schedule.lanes) if (robot.jobs.includes(job.id)) return GIVEN_UP;
    }
    return FREE;
  }

  #termsOf(job: Job): Terms {
    const partners: Terms['partners'][number][] = [];
    for (const role of job.roles) partners.push(this.#partnerFor(job, role));
    return { rank: this.#rankOf(job), partners };
  }

  #optionFor(candidate: Candidate, mayTopUp: boolean): Option | undefined {
    const schedule = this.#schedule;
    const { job } = candidate;
    for (const { works } of this.#ongoing) for (const work of works) if (sharesThings(work.job, job)) return undefined;
    candidate.terms ??= this.#termsOf(job);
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
    // With timed waits alone, nothing but the order of its own actions keeps a crew behind a predecessor.
    if (this.#request.loop.waits === 'timed') {
      for (const id of job.after) if (!schedule.isLaidOn(id, best.crew)) return undefined;
    }
    return { candidate, rank, crew: best.crew, cost: best.cost };
  }

  #canFill(role: Role): boolean {
    for (const { robot } of this.#schedule.lanes) if (role.robotTypes.includes(robot.type)) return true;
    return false;
  }

  #partnerFor(job: Job, role: Role): Terms['partners'][number] {
    const { agent, focus } = this.#request;
    const owner = this.#stakes.owner(job, role);
    if (!owner || owner.agent === agent) return this.#canFill(role) ? OWN : null;
    if (focus && owner.strength > ASSIGNED && this.#canFill(role)) return OWN;
    return this.#stakes.firstFit(owner.robots, role) ?? null;
  }

  /** Whether some other team needs a partner for this job as much as this one does. */
  #mayFindPartner(job: Job): boolean {
    const { agent, roster } = this.#request;
    for (const team of roster.teams) {
      let fitting = 0;
      for (const role of job.roles) if (this.#stakes.teamFits(team.agent, role)) fitting++;
      if (team.agent !== agent && fitting > 0 && fitting < job.roles.length) return true;
    }
    return false;
  }

  #ownRobotsFor(job: Job, role: Role, rank: number, mayTopUp: boolean): RobotId[] {
    const earlier = this.#schedule.lastWorkOn(job);
    const bound = earlier?.robots ?? job.heldBy;
    let isBound = false;
    let ids: RobotId[] = [];
    for (const lane of this.#schedule.lanes) {
      const { id, type } = lane.robot;
      if (!role.robotTypes.includes(type)) continue;
      // Once a robot that has the job's things is found, no other will do.
      const hasThings = bound?.includes(id) === true;
      if (hasThings && !isBound) ids = [];
      isBound ||= hasThings;
      if (!lane.hasRoom || isBound !== hasThings) continue;
      if ((hasThings && earlier) || this.#isAvailable(lane, job, rank, mayTopUp)) ids.push(id);
    }
    return ids.length > 1 ? this.#namedAmong(ids, job) : ids;
  }

  #isAvailable(lane: Lane, job: Job, rank: number, mayTopUp: boolean): boolean {
    // A robot that has work takes on other objects only if no other team could want them.
    if (hasWork(lane) && !mayTopUp && (job.background || rank !== ASSIGNED)) return false;
    if (rank !== HOLDING && keepsFailing(lane.robot, job, this.#request)) return false;
    const busyWith = ongoingOf(lane.robot.id, this.#ongoing)?.works[0]?.job;
    return !busyWith || this.#displaces(rank, busyWith);
  }

  /** It keeps to the robots that were named for the job, so that a partner finds the one it expects. */
  #namedAmong(ids: RobotId[], job: Job): RobotId[] {
    const own = this.#stakes.of(this.#request.agent, job);
    const isKeptTo = own && (own.strength === ASSIGNED || job.roles.length > 1) && overlap(ids, own.robots);
    return isKeptTo ? ids.filter((id) => own.robots.includes(id)) : ids;
  }

  #displaces(rank: number, busyWith: Job): boolean {
    if (busyWith.background) return rank < BACKGROUND;
    return rank <= ASSIGNED && this.#rankOf(busyWith) > ASSIGNED;
  }
}

export function chooseWork(request: Request, stakes: Stakes): Choice {
  return new Chooser(request, stakes).choose();
}
