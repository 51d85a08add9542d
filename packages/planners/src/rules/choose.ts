import {
  type CostedCrew,
  cheapestCrew,
  type Job,
  type Plan,
  type Request,
  type RobotId,
  type RobotState,
  type Role,
} from '@teamgraph/core';
import { successorsOf } from './job-order.ts';
import { type Ongoing, ongoingWork } from './ongoing.ts';
import { Schedule, type Work } from './schedule.ts';
import { backOffSteps, keepsFailing } from './setbacks.ts';
import { ASSIGNED, CLAIMED, HOLDING, type Stakes, sharesThings } from './stakes.ts';

/** After a stake's strengths, from the most pressing down. Only a job of a lower rank displaces work under way. */
const FREE = CLAIMED + 1;
const GIVEN_UP = FREE + 1;
const BACKGROUND = GIVEN_UP + 1;
const UNASSIGNED_BACKGROUND = BACKGROUND + 1;

interface Option extends CostedCrew {
  readonly job: Job;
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
  readonly #usable: readonly RobotState[];
  readonly #usableByRole = new Map<Role, readonly RobotState[]>();
  #ongoing: Ongoing[];

  constructor(request: Request, stakes: Stakes) {
    this.#request = request;
    this.#stakes = stakes;
    this.#schedule = new Schedule(request);
    this.#usable = request.robots.filter(({ broken, protocol }) => !broken && protocol === undefined);
    this.#ongoing = ongoingWork(request, stakes);
  }

  choose(): Choice {
    const { focus, observation, briefing } = this.#request;
    if (focus) this.#takeInOrder(focus.flatMap((id) => observation.job(id) ?? []));
    else {
      const ready = observation.jobs.filter(({ after }) => after.length === 0);
      const background = ready.filter((job) => job.background);
      this.#takeCheapest(ready.filter((job) => !job.background));
      if (background.length > 0) {
        this.#takeCheapest(background);
        // Robots that would be done early look around some more, but must not delay the team's next turn.
        this.#takeCheapest(background, Math.max(this.#schedule.endStep, briefing.idleSteps));
      }
    }
    const { plans, works } = this.#schedule.finish();
    for (const { id, actions, jobs } of this.#usable) {
      const isProvidedFor = this.#schedule.hasWork(id) || this.#ongoingOf(id);
      if (!isProvidedFor && (actions.length > 0 || jobs.length > 0)) plans.push({ robot: id, actions: [] });
    }
    for (const crew of this.#ongoing.toReversed()) works.unshift(...crew.works);
    return { plans, works };
  }

  #takeInOrder(jobs: readonly Job[]): void {
    const canWait = this.#request.loop.waits === 'until';
    const skipped = new Set<string>();
    for (const job of jobs) {
      const isReachable = job.after.every((id) => !skipped.has(id) && (canWait || this.#schedule.work(id)));
      const option = isReachable ? this.#optionFor(job) : undefined;
      if (option) this.#take(option);
      else if (!this.#ongoing.some(({ works }) => works.some((work) => work.job.id === job.id))) skipped.add(job.id);
    }
  }

  /** With `untilStep`, robots that have work already take more, if it ends by then. */
  #takeCheapest(ready: readonly Job[], untilStep?: number): void {
    const schedule = this.#schedule;
    const candidates = new Set(ready.filter((job) => !schedule.work(job.id)));
    while (candidates.size > 0 && this.#usable.some(({ id }) => schedule.hasRoom(id))) {
      let best: Option | undefined;
      for (const job of candidates) {
        const option = this.#optionFor(job, untilStep !== undefined);
        if (!option || option.cost > (untilStep ?? Infinity)) continue;
        if (!best || option.rank < best.rank || (option.rank === best.rank && option.cost < best.cost)) best = option;
      }
      if (!best) return;
      this.#take(best);
      candidates.delete(best.job);
      for (const later of successorsOf(best.job, this.#request.observation.jobs)) {
        if (later.after.every((id) => schedule.work(id))) candidates.add(later);
      }
    }
  }

  #take({ job, crew }: Option): void {
    this.#ongoing = this.#ongoing.filter(({ robots }) => !robots.some((id) => crew.includes(id)));
    const robots = this.#usable.filter(({ id }) => crew.includes(id));
    this.#schedule.add(job, crew, this.#schedule.lastWorkOn(job) ? 0 : backOffSteps(robots, job, this.#request));
  }

  #usableFor(role: Role): readonly RobotState[] {
    let robots = this.#usableByRole.get(role);
    if (!robots) {
      robots = this.#usable.filter(({ type }) => role.robotTypes.includes(type));
      this.#usableByRole.set(role, robots);
    }
    return robots;
  }

  #ongoingOf(robot: RobotId): Ongoing | undefined {
    return this.#ongoing.find(({ robots }) => robots.includes(robot));
  }

  #rankOf(job: Job): number {
    const { agent, causes, focus } = this.#request;
    const stakes = this.#stakes.on(job);
    const strength = stakes.find((stake) => stake.agent === agent)?.strength;
    if (strength === HOLDING) return HOLDING;
    if (focus) return ASSIGNED;
    if (job.background) return strength === ASSIGNED ? BACKGROUND : UNASSIGNED_BACKGROUND;
    if (strength === ASSIGNED) return ASSIGNED;
    // Another team's stake on a job that is still open to this one is a partner's.
    if (stakes.some((stake) => stake.agent !== agent)) return CLAIMED;
    const wasOurs = this.#usable.some(({ jobs }) => jobs.includes(job.id));
    if (wasOurs && causes.includes('idle') && job.roles.length > 1) return GIVEN_UP;
    return FREE;
  }

  #optionFor(job: Job, mayTopUp = false): Option | undefined {
    const schedule = this.#schedule;
    if (this.#ongoing.some(({ works }) => works.some((work) => sharesThings(work.job, job)))) return undefined;
    const rank = this.#rankOf(job);
    const earlier = schedule.lastWorkOn(job);
    const candidates: (readonly (RobotId | null)[])[] = [];
    let hasOwnRobot = false;
    for (const role of job.roles) {
      const partner = this.#partnerFor(job, role);
      const robots = partner === undefined ? this.#ownRobotsFor(job, role, rank, earlier, mayTopUp) : [partner];
      if (robots.length === 0) return undefined;
      hasOwnRobot ||= partner === undefined;
      candidates.push(robots);
    }
    const best = hasOwnRobot ? cheapestCrew(schedule.draft, job, candidates) : undefined;
    if (!best || (best.crew.includes(null) && rank > ASSIGNED && !this.#mayFindPartner(job))) return undefined;
    // With timed waits alone, nothing but the order of its own actions keeps a crew behind a predecessor.
    const follows = (id: string): boolean =>
      schedule.work(id)?.robots.every((robot) => best.crew.includes(robot)) ?? false;
    if (this.#request.loop.waits === 'timed' && !job.after.every(follows)) return undefined;
    return { job, rank, crew: best.crew, cost: best.cost };
  }

  /** Another team's robot for the role, `null` if it is not known which, or `undefined` if the role is this team's. */
  #partnerFor(job: Job, role: Role): RobotId | null | undefined {
    const { agent, focus } = this.#request;
    const owner = this.#stakes.owner(job, role);
    const canFill = this.#usableFor(role).length > 0;
    if (!owner || owner.agent === agent || (focus && canFill && owner.strength > ASSIGNED))
      return canFill ? undefined : null;
    return owner.robots.find((robot) => this.#stakes.fits(robot, role)) ?? null;
  }

  /** Whether some other team needs a partner for this job as much as this one does. */
  #mayFindPartner(job: Job): boolean {
    const { agent, roster } = this.#request;
    return roster.teams.some((team) => {
      const fitting = job.roles.filter((role) => this.#stakes.teamFits(team.agent, role)).length;
      return team.agent !== agent && fitting > 0 && fitting < job.roles.length;
    });
  }

  #ownRobotsFor(job: Job, role: Role, rank: number, earlier: Work | undefined, mayTopUp: boolean): RobotId[] {
    const request = this.#request;
    const schedule = this.#schedule;
    // A robot that has work takes on other objects only if no other team could want them.
    const mayTakeMore = mayTopUp || (!job.background && rank === ASSIGNED);
    const fitting = this.#usableFor(role);
    const bound = earlier?.robots ?? job.heldBy ?? [];
    const isBound = fitting.some(({ id }) => bound.includes(id));
    const robots = fitting.filter((robot) => {
      if (!schedule.hasRoom(robot.id) || (isBound && !bound.includes(robot.id))) return false;
      if (earlier?.robots.includes(robot.id)) return true;
      if (schedule.hasWork(robot.id) && !mayTakeMore) return false;
      if (rank !== HOLDING && keepsFailing(robot, job, request)) return false;
      const busyWith = this.#ongoingOf(robot.id)?.works[0]?.job;
      return !busyWith || this.#displaces(rank, busyWith);
    });
    if (robots.length < 2) return robots.map(({ id }) => id);
    // It keeps to the robots that were named for the job, so that a partner finds the one it expects.
    const own = this.#stakes.on(job).find(({ agent }) => agent === request.agent);
    const named = own && (own.strength === ASSIGNED || job.roles.length > 1) ? own.robots : [];
    const ids = robots.map(({ id }) => id);
    return ids.some((id) => named.includes(id)) ? ids.filter((id) => named.includes(id)) : ids;
  }

  #displaces(rank: number, busyWith: Job): boolean {
    if (busyWith.background) return rank < BACKGROUND;
    return rank <= ASSIGNED && this.#rankOf(busyWith) > ASSIGNED;
  }
}

export function chooseWork(request: Request, stakes: Stakes): Choice {
  return new Chooser(request, stakes).choose();
}
