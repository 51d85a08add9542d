import {
  type AgentId,
  type Intent,
  type Job,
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
export interface Stake {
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

const NO_STAKES: readonly Stake[] = [];

function byRight(a: Stake, b: Stake): number {
  if (a.strength !== b.strength) return a.strength - b.strength;
  return a.sinceSeconds === b.sinceSeconds ? a.index - b.index : a.sinceSeconds - b.sinceSeconds;
}

/** Adds a right to the team's stake, which is made if it has none yet. */
function addRight(stakes: Stake[], { agent, index }: Team, strength: number, sinceSeconds: number): Stake {
  for (const stake of stakes) {
    if (stake.index !== index) continue;
    if (strength < stake.strength || (strength === stake.strength && sinceSeconds < stake.sinceSeconds)) {
      stake.strength = strength;
      stake.sinceSeconds = sinceSeconds;
    }
    return stake;
  }
  const stake = { agent, index, strength, sinceSeconds, robots: [], hasNamedRobots: false };
  stakes.push(stake);
  return stake;
}

/** Who has a right to which job, from the intents in a request and what its robots have seen. */
export class Stakes {
  readonly #request: Request;
  readonly #intents: readonly Intent[];
  #intentsByThing: Map<string, Intent[]> | undefined;
  #byJob: Map<Job, Stake[]> | undefined;

  constructor(request: Request, intents: readonly Intent[]) {
    this.#request = request;
    this.#intents = intents;
  }

  /** The strongest first. */
  on(job: Job): readonly Stake[] {
    if (this.#intents.length === 0 && !job.heldBy) return NO_STAKES;
    this.#byJob ??= new Map();
    let stakes = this.#byJob.get(job);
    if (!stakes) {
      stakes = this.#gather(job);
      if (stakes.length > 1) stakes.sort(byRight);
      this.#byJob.set(job, stakes);
    }
    return stakes;
  }

  of(agent: AgentId, job: Job): Stake | undefined {
    for (const stake of this.on(job)) if (stake.agent === agent) return stake;
    return undefined;
  }

  /** Whether any agent but the planning one has a stake. */
  isShared(job: Job): boolean {
    for (const { agent } of this.on(job)) if (agent !== this.#request.agent) return true;
    return false;
  }

  /** The first of the robots that can fill the role. */
  firstFit(robots: readonly RobotId[], role: Role): RobotId | undefined {
    for (const id of robots) if (role.robotTypes.includes(this.#request.roster.robot(id)?.type ?? '')) return id;
    return undefined;
  }

  teamFits(agent: AgentId, role: Role): boolean {
    const team = this.#request.roster.team(agent);
    if (team) for (const { type } of team.robots) if (role.robotTypes.includes(type)) return true;
    return false;
  }

  /** The strongest stake that would fill the role. */
  owner(job: Job, role: Role): Stake | undefined {
    for (const stake of this.on(job)) if (this.covers(stake, role)) return stake;
    return undefined;
  }

  covers(stake: Stake, role: Role): boolean {
    return stake.hasNamedRobots ? this.firstFit(stake.robots, role) !== undefined : this.teamFits(stake.agent, role);
  }

  #indexIntents(): Map<string, Intent[]> {
    const { observation } = this.#request;
    const byThing = new Map<string, Intent[]>();
    for (const intent of this.#intents) {
      const job = observation.job(intent.job);
      if (!job) continue;
      for (const thing of thingsOf(job)) {
        const known = byThing.get(thing);
        if (known) known.push(intent);
        else byThing.set(thing, [intent]);
      }
    }
    return byThing;
  }

  #gather(job: Job): Stake[] {
    const { roster } = this.#request;
    const stakes: Stake[] = [];
    if (job.heldBy) {
      for (const robot of job.heldBy) {
        const team = roster.teams[roster.robot(robot)?.team ?? -1];
        if (team) addNew(addRight(stakes, team, HOLDING, 0).robots, [robot]);
      }
    }
    this.#intentsByThing ??= this.#indexIntents();
    for (const thing of thingsOf(job)) {
      const intents = this.#intentsByThing.get(thing);
      if (intents) for (const intent of intents) this.#addIntent(stakes, intent, thing);
    }
    return stakes;
  }

  #addIntent(stakes: Stake[], { kind, agent, robots, sinceSeconds = 0 }: Intent, thing: string): void {
    const team = this.#request.roster.team(agent);
    if (!team) return;
    // An old report of holding counts only while the claim that came with it stands.
    const isHolding = kind === 'claim' && robots !== undefined && this.#wasReportedHeld(thing, robots);
    const stake = addRight(stakes, team, isHolding ? HOLDING : kind === 'assign' ? ASSIGNED : CLAIMED, sinceSeconds);
    if (!robots?.length) return;
    stake.hasNamedRobots = true;
    addNew(stake.robots, robots);
  }

  #wasReportedHeld(thing: string, robots: readonly RobotId[]): boolean {
    for (const { id, holding } of this.#request.reports)
      if (holding?.includes(thing) && robots.includes(id)) return true;
    return false;
  }
}
