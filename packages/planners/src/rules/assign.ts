import {
  type AgentId,
  type CostedCrew,
  type Crew,
  cheapestCrew,
  type Draft,
  type Intent,
  type Job,
  type Request,
  type Robot,
  type RobotId,
  type Role,
  type Team,
  thingsOf,
} from '@teamgraph/core';
import { readyJobs, threadFrom } from './job-order.ts';
import { CLAIMED, type Stake, type Stakes } from './stakes.ts';

/** Weaker than any stake. */
const UNSTAKED = CLAIMED + 1;

interface Offer extends CostedCrew {
  readonly job: Job;
  readonly strength: number;
}

function byMerit(a: Offer, b: Offer): number {
  return a.strength === b.strength ? a.cost - b.cost : a.strength - b.strength;
}

/** A leader's share-out: work stays with whoever has it, and free robots get the cheapest of the rest. */
class ShareOut {
  readonly intents: Intent[] = [];
  readonly #request: Request;
  readonly #stakes: Stakes;
  readonly #teams = new Map<AgentId, Team>();
  readonly #draft: Draft;
  readonly #takenRobots = new Set<RobotId | null>();
  readonly #takenThings = new Set<string>();

  constructor(request: Request, stakes: Stakes, followers: readonly AgentId[]) {
    const { agent, observation, roster, robots, reports, loop } = request;
    this.#request = request;
    this.#stakes = stakes;
    this.#draft = observation.draft({ waits: loop.waits, reports });
    for (const member of [agent].concat(followers)) {
      const team = roster.team(member);
      if (team) this.#teams.set(member, team);
    }
    for (const { id, broken } of robots) if (broken) this.#takenRobots.add(id);
    for (const { id, broken } of reports) if (broken) this.#takenRobots.add(id);
  }

  add(jobs: readonly Job[]): void {
    for (let before = -1; before < this.intents.length; ) {
      before = this.intents.length;
      const offers: Offer[] = [];
      for (const job of jobs) if (this.#isOpen(job)) this.#collectOffers(job, offers);
      for (const { job, crew } of offers.sort(byMerit)) if (this.#isOpen(job)) this.#assign(job, crew);
    }
  }

  #isOpen(job: Job): boolean {
    for (const thing of thingsOf(job)) if (this.#takenThings.has(thing)) return false;
    return true;
  }

  /** From each team that can do the job alone, and from the robots of all the others together. */
  #collectOffers(job: Job, offers: Offer[]): void {
    const stakes = this.#stakes;
    let isOwned = true;
    for (const role of job.roles) isOwned &&= stakes.owner(job, role) !== undefined;
    const others: Robot[] = [];
    if (!isOwned) {
      for (const { agent, robots } of this.#teams.values()) {
        let isWhole = true;
        for (const role of job.roles) isWhole &&= stakes.teamFits(agent, role);
        if (isWhole) this.#offer(job, robots, offers);
        else for (const robot of robots) others.push(robot);
      }
    }
    this.#offer(job, others, offers);
  }

  #offer(job: Job, pool: readonly Robot[], offers: Offer[]): void {
    const choices: RobotId[][] = [];
    for (const role of job.roles) {
      const robots = this.#freeFor(job, role, pool);
      if (robots.length === 0) return;
      choices.push(robots);
    }
    const found = cheapestCrew(this.#draft, job, choices);
    if (!found) return;
    const stakes = this.#stakes.on(job);
    const strength = stakes.length > 0 ? (stakes[0] as Stake).strength : UNSTAKED;
    offers.push({ job, strength, crew: found.crew, cost: found.cost });
  }

  /** A role that somebody owns stays that agent's, and with the robots that it named if they are free. */
  #freeFor(job: Job, role: Role, pool: readonly Robot[]): RobotId[] {
    const owner = this.#stakes.owner(job, role);
    const robots = owner ? this.#teams.get(owner.agent)?.robots : pool;
    const free: RobotId[] = [];
    const named: RobotId[] = [];
    if (!robots) return free;
    for (const { id, type } of robots) {
      if (!role.robotTypes.includes(type) || this.#takenRobots.has(id)) continue;
      free.push(id);
      if (owner?.robots.includes(id)) named.push(id);
    }
    return named.length > 0 ? named : free;
  }

  #assign(job: Job, crew: Crew): void {
    const { roster, observation } = this.#request;
    for (const id of crew) if (this.#takenRobots.has(id)) return;
    for (const thing of thingsOf(job)) this.#takenThings.add(thing);
    const robotsByTeam = new Map<number, RobotId[]>();
    for (const member of crew) {
      const { id, team } = roster.robot(member as RobotId) as Robot;
      this.#takenRobots.add(id);
      const robots = robotsByTeam.get(team);
      if (robots) robots.push(id);
      else robotsByTeam.set(team, [id]);
    }
    for (const [team, robots] of robotsByTeam) {
      const { agent } = roster.teams[team] as Team;
      for (const { id } of threadFrom(job, observation.jobs))
        this.intents.push({ kind: 'assign', job: id, agent, robots });
    }
  }
}

export function assignJobs(request: Request, stakes: Stakes, followers: readonly AgentId[]): Intent[] {
  const shareOut = new ShareOut(request, stakes, followers);
  shareOut.add(readyJobs(request.observation.jobs, false));
  shareOut.add(readyJobs(request.observation.jobs, true));
  return shareOut.intents;
}
