import { ACTION_FAILED, type Agent, type Failure, type Job, type RobotState, WAIT_UNTIL } from '@teamgraph/core';
import type { Memory } from './memory.ts';
import { coordinatorOf } from './messages.ts';
import { isAvailable, isSearch } from './own-work.ts';
import { queueOf, unfinished } from './work.ts';

const FAILURES_BEFORE_DECLINING = 4;

/** A job at which a robot keeps failing in one way is left to other teams, unless the robot holds its things. */
function declineIfHopeless({ robots, observation, step }: Agent, memory: Memory, { robot, code, jobs }: Failure): void {
  const job = jobs.map((id) => observation.job(id)).find(Boolean);
  const alike =
    robots
      .find(({ id }) => id === robot)
      ?.failures.filter((other) => other.code === code && other.jobs.includes(job?.id ?? '')) ?? [];
  const isHopeless = code !== ACTION_FAILED.code && alike.length >= FAILURES_BEFORE_DECLINING;
  if (job && isHopeless && !job.heldBy?.length) memory.declinedSteps.set(job.id, step);
}

/** Whether an agent has come into reach since the last turn. The two may have leased the same jobs meanwhile. */
function hasMet(agent: Agent, memory: Memory): boolean {
  if (agent.network.isPerfect) return false;
  const before = memory.inReach;
  memory.inReach = new Set(agent.reachable.map(({ id }) => id));
  return before !== undefined && [...memory.inReach].some((id) => !before.has(id));
}

/** Whether the agent has news that could change who does what. */
export function callsForRound(agent: Agent, memory: Memory): boolean {
  const { news, robots, observation, step } = agent;
  const { causes, changes, failures } = news;
  if (hasMet(agent, memory) || changes.some(({ urgent }) => urgent)) return true;
  for (const failure of failures) declineIfHopeless(agent, memory, failure);
  // A failure shows that the coordinator's picture was wrong, which it can learn only from this agent's facts.
  if (observation.facts && failures.some(({ code }) => code !== ACTION_FAILED.code)) return true;
  if ([...memory.declinedSteps.values()].includes(step)) return true;
  const bookings = unfinished(agent, memory.work.bookings);
  if (robots.some(({ id, broken }) => broken && (causes.includes('failure') || queueOf(id, bookings).length > 0)))
    return true;
  if (!causes.includes('plans-ended') && !causes.includes('job-done')) return false;
  if (observation.facts && bookings.some(([job]) => isSearch(agent, observation.job(job) as Job))) return true;
  const hasRunOut = (robot: RobotState): boolean =>
    isAvailable(robot) && Boolean(memory.asked.get(robot.id)?.length) && queueOf(robot.id, bookings).length === 0;
  const runOut = robots.filter(hasRunOut);
  for (const { id } of runOut) memory.asked.delete(id);
  return runOut.length > 0 && (memory.work.hasSpare || observation.facts !== undefined);
}

/** Whether it is time to see that the others are getting on: for the coordinator, and for a team that is held up. */
export function isCheckDue(agent: Agent, memory: Memory): boolean {
  if (agent.step < memory.checkStep) return false;
  const isHeldUp = (robot: RobotState): boolean =>
    isAvailable(robot) && (robot.actions[0]?.do ?? WAIT_UNTIL) === WAIT_UNTIL;
  return (
    (agent.robots.some(isHeldUp) || coordinatorOf(agent, memory).id === agent.id) && agent.observation.jobs.length > 0
  );
}
