import type { Agent, AgentId, Json, RobotId } from '@teamgraph/core';
import type { Booking, Memory, Work } from './memory.ts';

export function later(a: Work, b: Work | undefined): Work {
  return b && b.seconds > a.seconds ? b : a;
}

/** Takes this account of the agent's own work, if it is the latest. */
export function adoptWork(memory: Memory, work: Work | undefined): void {
  if (!work || later(memory.work, work) === memory.work) return;
  memory.work = work;
  memory.checkStep = work.checkStep;
}

export function unfinished({ observation }: Agent, bookings: readonly Booking[]): Booking[] {
  return bookings.filter(([job]) => observation.job(job));
}

export function queueOf(robot: RobotId, bookings: readonly Booking[]): Booking[] {
  return bookings.filter(([, crew]) => crew.includes(robot));
}

export function agentOf({ roster }: Agent, robot: RobotId): AgentId {
  return roster.teams[roster.robot(robot)?.team ?? -1]?.agent as AgentId;
}

/** A team's work as the shared graph has it, with any renewal of its lease. */
export function readWork(agent: Agent, team: AgentId): Work | undefined {
  const task = agent.graph().byKey(team);
  const work = task?.version.spec.data?.detail as Work | undefined;
  return work && { ...work, untilStep: Math.max(work.untilStep, task?.lease?.expiresAtStep ?? 0) };
}

/** Keeps the work in one task for the team, leased to it. Facts go by message, and only to those who get work. */
export function writeWork(agent: Agent, team: AgentId, work: Work): void {
  const graph = agent.graph();
  const spec = {
    goal: 'Leased work',
    data: { jobs: work.bookings.map(([job]) => job), detail: work as unknown as Json },
  };
  const version = graph.byKey(team)?.version.id;
  graph.apply(version ? { op: 'edit', version, spec, facts: [] } : { op: 'open', key: team, spec, facts: [] });
  const task = graph.byKey(team);
  // The work itself says how long it stands, so a lease that outlasts its jobs is not worth a write to renew.
  const expiresAtStep = task?.lease?.expiresAtStep ?? 0;
  if (!task || work.bookings.every(([, , endStep]) => endStep < expiresAtStep)) return;
  graph.apply({ op: 'lease', task: task.id, steps: work.untilStep - agent.step, holder: team, facts: [] });
}
