import { type AgentId, type Intent, type Job, type Request, type RobotId, type Role, thingsOf } from '@teamgraph/core';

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
  const things = thingsOf(b);
  return thingsOf(a).some((thing) => things.includes(thing));
}

const NO_STAKES: readonly Stake[] = [];

function byRight(a: Stake, b: Stake): number {
  if (a.strength !== b.strength) return a.strength - b.strength;
  return a.sinceSeconds === b.sinceSeconds ? a.index - b.index : a.sinceSeconds - b.sinceSeconds;
}

/** Who has a right to which job, from the intents in a request and what its robots have seen. */
export class Stakes {
  readonly #request: Request;
  readonly #intentsByThing = new Map<string, Intent[]>();
  readonly #byJob = new Map<Job, Stake[]>();

  constructor(request: Request) {
    this.#request = request;
    for (const intent of request.intents) {
      const job = request.observation.job(intent.job);
      if (!job) continue;
      for (const thing of thingsOf(job)) {
        const intents = this.#intentsByThing.get(thing);
        if (intents) intents.push(intent);
        else this.#intentsByThing.set(thing, [intent]);
      }
    }
  }

  /** The strongest first. */
  on(job: Job): readonly Stake[] {
    if (this.#intentsByThing.size === 0 && !job.heldBy) return NO_STAKES;
    let stakes = this.#byJob.get(job);
    if (!stakes) {
      stakes = this.#gather(job).sort(byRight);
      this.#byJob.set(job, stakes);
    }
    return stakes;
  }

  fits(robot: RobotId, role: Role): boolean {
    return role.robotTypes.includes(this.#request.roster.robot(robot)?.type ?? '');
  }

  teamFits(agent: AgentId, role: Role): boolean {
    return this.#request.roster.team(agent)?.robots.some(({ type }) => role.robotTypes.includes(type)) ?? false;
  }

  /** The strongest stake that would fill the role. */
  owner(job: Job, role: Role): Stake | undefined {
    return this.on(job).find((stake) => this.covers(stake, role));
  }

  covers(stake: Stake, role: Role): boolean {
    return stake.hasNamedRobots
      ? stake.robots.some((robot) => this.fits(robot, role))
      : this.teamFits(stake.agent, role);
  }

  #gather(job: Job): Stake[] {
    const { roster, reports } = this.#request;
    const stakes: Stake[] = [];
    const add = (
      index: number | undefined,
      strength: number,
      sinceSeconds: number,
      robots: readonly RobotId[],
    ): Stake | undefined => {
      const agent = roster.teams[index ?? -1]?.agent;
      if (index === undefined || !agent) return undefined;
      let stake = stakes.find((other) => other.index === index);
      if (!stake) {
        stake = { agent, index, strength, sinceSeconds, robots: [], hasNamedRobots: false };
        stakes.push(stake);
      }
      if (strength < stake.strength) stake.sinceSeconds = sinceSeconds;
      stake.strength = Math.min(stake.strength, strength);
      if (strength === stake.strength) stake.sinceSeconds = Math.min(stake.sinceSeconds, sinceSeconds);
      for (const robot of robots) if (!stake.robots.includes(robot)) stake.robots.push(robot);
      return stake;
    };
    for (const robot of job.heldBy ?? []) add(roster.robot(robot)?.team, HOLDING, 0, [robot]);
    for (const thing of thingsOf(job)) {
      for (const { kind, agent, robots = [], sinceSeconds = 0 } of this.#intentsByThing.get(thing) ?? []) {
        // An old report of holding counts only while the claim that came with it stands.
        const isHolding =
          kind === 'claim' && reports.some(({ id, holding }) => holding?.includes(thing) && robots.includes(id));
        const strength = isHolding ? HOLDING : kind === 'assign' ? ASSIGNED : CLAIMED;
        const stake = add(roster.team(agent)?.index, strength, sinceSeconds, robots);
        if (stake && robots.length > 0) stake.hasNamedRobots = true;
      }
    }
    return stakes;
  }
}
