import type { Agent, JobId, RobotId, RobotState } from '@teamgraph/core';
import type { Lease, LeaseGraph, Offer } from './lease-graph.ts';

function ownRobotsOf(agent: Agent, { intents }: Lease): readonly RobotId[] {
  return intents.find((intent) => intent.agent === agent.id)?.robots ?? [];
}

function isBackground(agent: Agent, job: JobId): boolean {
  return agent.observation.job(job)?.background ?? false;
}

function engagedRobots(agent: Agent, leases: readonly Lease[]): Set<RobotId> {
  return new Set(leases.flatMap((lease) => (isBackground(agent, lease.job) ? [] : ownRobotsOf(agent, lease))));
}

/**
 * Closes the leases whose jobs are done, with the simulator's evidence, and gives up those that cannot go on: a robot
 * has broken down, or a predecessor is nobody's any more. True if it gave any up.
 */
export function settleLeases(agent: Agent, graph: LeaseGraph): boolean {
  const { observation, news, robots } = agent;
  let hasReleased = false;
  for (const lease of graph.ownLeases()) {
    const job = observation.job(lease.job);
    if (!job) {
      const done = news.jobsDone.find(({ job: id }) => id === lease.job);
      graph.close(lease, done && (done.evidence ?? `done by ${done.by}`));
      continue;
    }
    const crew = robots.filter(({ id }) => ownRobotsOf(agent, lease).includes(id));
    const isOrphan = job.after.some((id) => !graph.leaseOn(id)) && crew.every(({ actions }) => actions.length === 0);
    const isLapsedPart = !graph.leaseOn(job.id);
    if (!isOrphan && !isLapsedPart && !crew.some(({ broken }) => broken)) continue;
    graph.release(lease);
    hasReleased = true;
  }
  return hasReleased;
}

export function offerOf(agent: Agent, leases: readonly Lease[]): Offer {
  const engaged = engagedRobots(agent, leases);
  const free = agent.robots.filter(({ id, broken, outOfContact }) => !broken && !outOfContact && !engaged.has(id));
  const idle = free.flatMap(({ id, actions }) => (actions.length > 0 ? [] : (agent.observation.robot(id) ?? [])));
  return { robots: free.map(({ id }) => id), idle };
}

/** Whether some leased job has its robots standing by, or busy with background work that it should displace. */
export function needsPlan(agent: Agent, leases: readonly Lease[]): boolean {
  const { robots } = agent;
  const isAtWork = ({ actions, jobs }: RobotState, job: JobId): boolean =>
    actions.length > 0 &&
    jobs.some(
      (id) => id === job || (agent.observation.job(id) && (isBackground(agent, job) || !isBackground(agent, id))),
    );
  return leases.some(
    (lease) => !robots.some((robot) => ownRobotsOf(agent, lease).includes(robot.id) && isAtWork(robot, lease.job)),
  );
}

/** Gives up background jobs that were displaced from their robots' plans. */
export function releaseDisplaced(agent: Agent, graph: LeaseGraph, leases: readonly Lease[]): Lease[] {
  const engaged = engagedRobots(agent, leases);
  const isDisplaced = (lease: Lease): boolean =>
    isBackground(agent, lease.job) && ownRobotsOf(agent, lease).some((robot) => engaged.has(robot));
  for (const lease of leases.filter(isDisplaced)) graph.release(lease);
  return leases.filter((lease) => !isDisplaced(lease));
}
