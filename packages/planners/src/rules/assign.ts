import {
  type AgentId,
  type CostedCrew,
  type Crew,
  canAnyFill,
  candidatesFor,
  cheapestCrew,
  type Draft,
  type Intent,
  isInTime,
  type Job,
  mapped,
  membersOf,
  type Request,
  type Robot,
  type RobotId,
  type Role,
  type Team,
  thingsOf,
} from '@teamgraph/core';
import { CLAIMED, type Claims } from './claims.ts';
import { byDeadline, readyJobs, threadFrom } from './job-order.ts';

/** Weaker than any claim. */
const UNCLAIMED = CLAIMED + 1;

interface Offer extends CostedCrew {
  readonly job: Job;
  readonly strength: number;
}

function byMerit(a: Offer, b: Offer): number {
  return a.strength - b.strength || byDeadline(a.job, b.job) || a.cost - b.cost;
}

/** A leader's allocation: work stays with whoever has it, and free robots get the cheapest of the rest. */
class Assigner {
  readonly intents: Intent[] = [];
  readonly #request: Request;
  readonly #claims: Claims;
  readonly #teams = new Map<AgentId, Team>();
  readonly #draft: Draft;
  readonly #takenRobots = new Set<RobotId>();
  readonly #takenThings = new Set<string>();

  constructor(request: Request, claims: Claims, followers: readonly AgentId[]) {
    const { agent, observation, roster, robots, reports, loop } = request;
    this.#request = request;
    this.#claims = claims;
    this.#draft = observation.draft({ waits: loop.waits, reports });
    for (const member of [agent, ...followers]) {
      const team = roster.team(member);
      if (team) this.#teams.set(member, team);
    }
    for (const { id, broken, outOfContact } of robots) if (broken || outOfContact) this.#takenRobots.add(id);
    for (const { id, broken } of reports) if (broken) this.#takenRobots.add(id);
  }

  add(jobs: readonly Job[]): void {
    for (let before = -1; before < this.intents.length; ) {
      before = this.intents.length;
      const offers: Offer[] = [];
      for (const job of jobs) if (this.#isOpen(job)) offers.push(...this.#offersFor(job));
      for (const { job, crew } of offers.sort(byMerit)) if (this.#isOpen(job)) this.#assign(job, crew);
    }
  }

  #isOpen(job: Job): boolean {
    return !thingsOf(job).some((thing) => this.#takenThings.has(thing));
  }

  /** From each team that can do the job alone, and from the robots of all the others together. */
  #offersFor(job: Job): Offer[] {
    const isOwned = job.roles.every((role) => this.#claims.owner(job, role));
    const teams = isOwned ? [] : [...this.#teams.values()].map(({ robots }) => robots);
    const isWhole = (robots: readonly Robot[]): boolean => job.roles.every((role) => canAnyFill(robots, role));
    const others = ([] as Robot[]).concat(...teams.filter((robots) => !isWhole(robots)));
    const offers = [...teams.filter(isWhole), others].map((pool) => this.#offerFrom(job, pool));
    return offers.filter((offer) => offer !== undefined);
  }

  #offerFrom(job: Job, pool: readonly Robot[]): Offer | undefined {
    const found = cheapestCrew(
      this.#draft,
      job,
      mapped(job.roles, (role) => this.#freeFor(job, role, pool)),
    );
    const strength = this.#claims.on(job)[0]?.strength ?? UNCLAIMED;
    if (!found || (strength === UNCLAIMED && !isInTime(job, this.#request.step, found.cost))) return undefined;
    return { job, strength, crew: found.crew, cost: found.cost };
  }

  /** A role that somebody owns stays that agent's, and with the robots that it named if they are free. */
  #freeFor(job: Job, role: Role, pool: readonly Robot[]): RobotId[] {
    const owner = this.#claims.owner(job, role);
    const robots = owner ? (this.#teams.get(owner.agent)?.robots ?? []) : pool;
    return candidatesFor(
      role,
      robots.filter(({ id }) => !this.#takenRobots.has(id)),
      owner?.robots,
    );
  }

  #assign(job: Job, crew: Crew): void {
    const { roster, observation } = this.#request;
    const members = membersOf(crew);
    if (members.some((id) => this.#takenRobots.has(id))) return;
    for (const thing of thingsOf(job)) this.#takenThings.add(thing);
    for (const id of members) this.#takenRobots.add(id);
    const teamOf = (id: RobotId): Team => roster.teams[(roster.robot(id) as Robot).team] as Team;
    for (const team of new Set(members.map(teamOf))) {
      const robots = members.filter((id) => teamOf(id) === team);
      for (const { id } of threadFrom(job, observation.jobs)) {
        this.intents.push({ kind: 'assign', job: id, agent: team.agent, robots });
      }
    }
  }
}

export function assignJobs(request: Request, claims: Claims, followers: readonly AgentId[]): Intent[] {
  const assigner = new Assigner(request, claims, followers);
  assigner.add(readyJobs(request.observation.jobs, false));
  assigner.add(readyJobs(request.observation.jobs, true));
  return assigner.intents;
}
