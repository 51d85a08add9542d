import {
  type AgentId,
  canAnyFill,
  canFill,
  type Intent,
  type Job,
  partOfCrewAmong,
  type Request,
  type RobotId,
  type Role,
  type Team,
  thingsOf,
} from '@teamgraph/core';
import { addNew, overlap } from './lists.ts';

/** In a conflict the lowest wins. */
export const HOLDING = 0;
export const ASSIGNED = 1;
export const CLAIMED = 2;

/** One agent's strongest right to a job, as far as the planning agent knows. */
export interface Claim {
  readonly agent: AgentId;
  readonly index: number;
  strength: number;
  sinceSeconds: number;
  /** The robots that the agent has named for it, or that were seen holding what it uses. */
  robots: RobotId[];
  /** Whether it has named any. If not, any robot of its team may be meant. */
  hasNamedRobots: boolean;
}

export function sharesThings(a: Job, b: Job): boolean {
  return overlap(thingsOf(a), thingsOf(b));
}

const NO_CLAIMS: readonly Claim[] = [];

function byRight(a: Pick<Claim, 'strength' | 'sinceSeconds' | 'index'>, b: Claim): number {
  return a.strength - b.strength || a.sinceSeconds - b.sinceSeconds || a.index - b.index;
}

/** Adds a right to the team's claim, which is made if it has none yet. */
function addRight(claims: Claim[], { agent, index }: Team, strength: number, sinceSeconds: number): Claim {
  const known = claims.find((claim) => claim.index === index);
  if (known)
    return byRight({ strength, sinceSeconds, index }, known) < 0
      ? Object.assign(known, { strength, sinceSeconds })
      : known;
  const claim = { agent, index, strength, sinceSeconds, robots: [], hasNamedRobots: false };
  claims.push(claim);
  return claim;
}

/** Who has a right to which job, from the intents in a request and what its robots have seen. */
export class Claims {
  readonly #request: Request;
  readonly #intents: readonly Intent[];
  #intentsByThing: Map<string, Intent[]> | undefined;
  readonly #byJob = new Map<Job, Claim[]>();

  constructor(request: Request, intents: readonly Intent[]) {
    this.#request = request;
    this.#intents = intents;
  }

  /** The strongest first. */
  on(job: Job): readonly Claim[] {
    if (this.#intents.length === 0 && !job.heldBy) return NO_CLAIMS;
    let claims = this.#byJob.get(job);
    if (!claims) {
      claims = this.#withoutStalls(job, this.#gather(job));
      if (claims.length > 1) claims.sort(byRight);
      this.#byJob.set(job, claims);
    }
    return claims;
  }

  of(agent: AgentId, job: Job): Claim | undefined {
    return this.on(job).find((claim) => claim.agent === agent);
  }

  /** Whether any agent but the planning one has a claim. */
  isShared(job: Job): boolean {
    return this.on(job).some(({ agent }) => agent !== this.#request.agent);
  }

  /** The first of the robots that can fill the role. */
  firstFit(robots: readonly RobotId[], role: Role): RobotId | undefined {
    return robots.find((id) => canFill(this.#request.roster.robot(id) ?? { type: '' }, role));
  }

  teamFits(agent: AgentId, role: Role): boolean {
    return canAnyFill(this.#request.roster.team(agent)?.robots ?? [], role);
  }

  /** The strongest claim that would fill the role. */
  owner(job: Job, role: Role): Claim | undefined {
    return this.on(job).find((claim) => this.covers(claim, role));
  }

  covers(claim: Claim, role: Role): boolean {
    return claim.hasNamedRobots ? this.firstFit(claim.robots, role) !== undefined : this.teamFits(claim.agent, role);
  }

  #indexIntents(): Map<string, Intent[]> {
    const { observation } = this.#request;
    const byThing = new Map<string, Intent[]>();
    for (const intent of this.#intents) {
      const job = observation.job(intent.job);
      if (!job) continue;
      for (const thing of thingsOf(job)) byThing.get(thing)?.push(intent) ?? byThing.set(thing, [intent]);
    }
    return byThing;
  }

  #gather(job: Job): Claim[] {
    const { roster } = this.#request;
    const claims: Claim[] = [];
    for (const robot of job.heldBy ?? []) {
      const team = roster.teams[roster.robot(robot)?.team ?? -1];
      if (team) addNew(addRight(claims, team, HOLDING, 0).robots, [robot]);
    }
    this.#intentsByThing ??= this.#indexIntents();
    for (const thing of thingsOf(job)) {
      for (const intent of this.#intentsByThing.get(thing) ?? []) this.#addIntent(claims, intent, thing);
    }
    return claims;
  }

  /** An agent that has stood idle no longer keeps away from a ready job for the sake of a holder who cannot do it. */
  #withoutStalls(job: Job, claims: Claim[]): Claim[] {
    const { causes, observation, loop, reports, roster } = this.#request;
    if (!causes.includes('idle') || job.after.length > 0) return claims;
    const isAble = (agent: AgentId): unknown =>
      partOfCrewAmong(observation.draft({ waits: loop.waits, reports }), job, roster.team(agent)?.robots ?? []);
    return claims.filter(({ strength, agent }) => strength !== ASSIGNED || isAble(agent));
  }

  #addIntent(claims: Claim[], { kind, agent, robots, sinceSeconds = 0 }: Intent, thing: string): void {
    const team = this.#request.roster.team(agent);
    if (!team) return;
    // An old report of holding counts only while the claim that came with it stands.
    const isHolding = kind === 'claim' && robots !== undefined && this.#wasReportedHeld(thing, robots);
    const claim = addRight(claims, team, isHolding ? HOLDING : kind === 'assign' ? ASSIGNED : CLAIMED, sinceSeconds);
    if (!robots?.length) return;
    claim.hasNamedRobots = true;
    addNew(claim.robots, robots);
  }

  #wasReportedHeld(thing: string, robots: readonly RobotId[]): boolean {
    return this.#request.reports.some(({ id, holding }) => holding?.includes(thing) && robots.includes(id));
  }
}
