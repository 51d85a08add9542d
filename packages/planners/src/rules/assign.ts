import {
  type AgentId,
  type CostedCrew,
  cheapestCrew,
  type Intent,
  type Job,
  type Request,
  type Robot,
  type RobotId,
  thingsOf,
} from '@teamgraph/core';
import { threadFrom } from './job-order.ts';
import type { Stakes } from './stakes.ts';

/** A leader's share-out: work stays with whoever has it, and free robots get the cheapest of the rest. */
export function assignJobs(request: Request, stakes: Stakes, followers: readonly AgentId[]): Intent[] {
  const { observation, roster, reports, loop } = request;
  const teams = [request.agent, ...followers].flatMap((agent) => roster.team(agent) ?? []);
  const draft = observation.draft({ waits: loop.waits, reports });
  const takenRobots = new Set([...request.robots, ...reports].filter(({ broken }) => broken).map(({ id }) => id));
  const takenThings = new Set<string>();
  const intents: Intent[] = [];

  const assign = (job: Job, crew: CostedCrew['crew']): void => {
    const isFree = (robot: RobotId | null): boolean => robot === null || !takenRobots.has(robot);
    if (thingsOf(job).some((thing) => takenThings.has(thing)) || !crew.every(isFree)) return;
    for (const thing of thingsOf(job)) takenThings.add(thing);
    const members = crew.flatMap((robot) => (robot === null ? [] : (roster.robot(robot) ?? [])));
    for (const { id } of members) takenRobots.add(id);
    for (const team of new Set(members.map((robot) => robot.team))) {
      const agent = roster.teams[team]?.agent as AgentId;
      const robots = members.filter((robot) => robot.team === team).map(({ id }) => id);
      for (const { id } of threadFrom(job, observation.jobs)) intents.push({ kind: 'assign', job: id, agent, robots });
    }
  };

  /** The cheapest crew out of the pool, in which a role that somebody owns stays that agent's. */
  const crewFrom = (job: Job, pool: readonly Robot[]): CostedCrew | undefined => {
    const candidates = job.roles.map((role) => {
      const owner = stakes.owner(job, role);
      const robots = owner ? (teams.find(({ agent }) => agent === owner.agent)?.robots ?? []) : pool;
      const free = robots
        .filter(({ id, type }) => role.robotTypes.includes(type) && !takenRobots.has(id))
        .map(({ id }) => id);
      const named = free.filter((id) => owner?.robots.includes(id));
      return named.length > 0 ? named : free;
    });
    return cheapestCrew(draft, job, candidates);
  };

  /** Each team that can do the job alone, and the robots of all the others together. */
  const poolsFor = (job: Job): (readonly Robot[])[] => {
    const isWhole = ({ agent }: { agent: AgentId }): boolean => job.roles.every((role) => stakes.teamFits(agent, role));
    return [
      ...teams.filter(isWhole).map(({ robots }) => robots),
      teams.flatMap((team) => (isWhole(team) ? [] : team.robots)),
    ];
  };

  const shareOut = (jobs: readonly Job[]): void => {
    for (let before = -1; before < intents.length; ) {
      before = intents.length;
      const open = jobs.filter((job) => !thingsOf(job).some((thing) => takenThings.has(thing)));
      const offers = open.flatMap((job) => {
        const strength = stakes.on(job)[0]?.strength ?? Infinity;
        const isOwned = job.roles.every((role) => stakes.owner(job, role));
        return (isOwned ? [[]] : poolsFor(job)).flatMap((pool) => {
          const found = crewFrom(job, pool);
          return found ? { job, strength, ...found } : [];
        });
      });
      offers.sort((a, b) => (a.strength === b.strength ? a.cost - b.cost : a.strength - b.strength));
      for (const { job, crew } of offers) assign(job, crew);
    }
  };

  const ready = observation.jobs.filter(({ after }) => after.length === 0);
  shareOut(ready.filter((job) => !job.background));
  shareOut(ready.filter((job) => job.background));
  return intents;
}
