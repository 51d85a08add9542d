import { type Crew, canFill, type Job, type Random, type Robot } from '@teamgraph/core';

/** A crew as indices into the fleet, each robot once. Unless roles are shared, they are in the order of the roles. */
export type Members = readonly number[];

/** Which robots of a fleet can make up a crew for one job. */
export class Staffing {
  /** For each role, the robots that can fill it. */
  readonly candidates: readonly Members[];
  readonly #job: Job;
  readonly #fleet: readonly Robot[];
  /** For each robot, a bit for each role that it can fill. */
  readonly #roles: readonly number[];

  /** `isAble` narrows what the robots' types allow, unless that would leave a role to nobody. */
  constructor(job: Job, fleet: readonly Robot[], isAble: (robot: Robot, role: number) => boolean = () => true) {
    this.#job = job;
    this.#fleet = fleet;
    this.candidates = job.roles.map((role, at) => {
      const fitting = [...fleet.keys()].filter((robot) => canFill(fleet[robot] as Robot, role));
      const able = fitting.filter((robot) => isAble(fleet[robot] as Robot, at));
      return able.length > 0 ? able : fitting;
    });
    const roles = fleet.map(() => 0);
    for (const [role, robots] of this.candidates.entries())
      for (const robot of robots) roles[robot] = (roles[robot] as number) | (1 << role);
    this.#roles = roles;
  }

  canHelp(robot: number): boolean {
    return this.#roles[robot] !== 0;
  }

  /** A crew that takes the preferred robots in order, and for a role that they leave open any other, or a drawn one. */
  from(preferred: Members, random?: Random): Members | undefined {
    const isShared = this.#job.sharedRoles;
    const members: number[] = [];
    let filled = 0;
    for (const robot of isShared ? preferred : []) {
      if (((this.#roles[robot] as number) & ~filled) === 0) continue;
      members.push(robot);
      filled |= this.#roles[robot] as number;
    }
    for (let role = 0; role < this.candidates.length; role++) {
      if ((filled >> role) & 1) continue;
      const candidates = this.candidates[role] as Members;
      const isFree = (robot: number | undefined): boolean =>
        robot !== undefined && this.#fills(robot, role) && !members.includes(robot);
      const drawn = random?.pick(candidates);
      const robot = preferred.find(isFree) ?? (isFree(drawn) ? drawn : candidates.find(isFree));
      if (robot === undefined) return undefined;
      members.push(robot);
      if (isShared) filled |= this.#roles[robot] as number;
    }
    return isShared && members.length > 1 ? this.#withoutSpares(members) : members;
  }

  /** Some crew that has this robot, even if the others could do without it. */
  around(robot: number): Members {
    const members = this.from([robot]) ?? (this.from([]) as Members);
    return this.#job.sharedRoles && !members.includes(robot) ? [robot, ...members] : members;
  }

  /** The crew in the contract's form. */
  crewOf(members: Members): Crew {
    return this.candidates.map((_, role) => {
      const robot = this.#job.sharedRoles ? members.find((member) => this.#fills(member, role)) : members[role];
      return this.#fleet[robot ?? -1]?.id ?? null;
    });
  }

  /** A crew of which only this robot is known. Its cost tells when this one could be there. */
  alone(robot: number): Crew {
    const own = this.candidates.findIndex((_, role) => this.#fills(robot, role));
    return this.candidates.map((_, role) => (role === own ? (this.#fleet[robot] as Robot).id : null));
  }

  #fills(robot: number, role: number): boolean {
    return (((this.#roles[robot] as number) >> role) & 1) === 1;
  }

  /** A job would start without a robot whose skills the others have too, and that robot would come in vain. */
  #withoutSpares(members: number[]): Members {
    for (let index = members.length - 1; index >= 0; index--) {
      let others = 0;
      for (const [at, robot] of members.entries()) if (at !== index) others |= this.#roles[robot] as number;
      if (((this.#roles[members[index] as number] as number) & ~others) === 0) members.splice(index, 1);
    }
    return members;
  }
}
