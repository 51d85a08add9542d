import {
  type Agent,
  crewAmong,
  type Intent,
  JOB_DONE,
  type Job,
  type JobId,
  membersOf,
  type Plan,
  type RobotState,
} from '@teamgraph/core';
import type { Booking, Memory } from './memory.ts';
import type { Options } from './options.ts';
import { agentOf, queueOf, unfinished } from './work.ts';

/** Word of a finished job is given this long to reach a robot that waits for it. */
const WORD_STEPS = 30;

export function isAvailable({ broken, outOfContact }: RobotState): boolean {
  return !broken && !outOfContact;
}

/** A robot that has left the radio's reach in the middle of a plan carries on with it, and is counted on for its lease. */
export function isCountedOn(robot: RobotState, step: number, { work }: Memory): boolean {
  return isAvailable(robot) || (!robot.broken && robot.actions.length > 0 && step < work.untilStep);
}

/** Whether the job's things must first be found: the agent's draft cannot foresee its end, even with a whole crew. */
export function isSearch({ observation, robots, loop }: Agent, job: Job): boolean {
  if (job.after.length > 0 || job.background || job.heldBy?.length) return false;
  const draft = observation.draft({ waits: loop.waits });
  const crew = crewAmong(draft, job, robots)?.crew;
  return crew !== undefined && draft.add(job, crew).length > 0 && draft.cost(job, crew) === Infinity;
}

/** The bookings that can be planned now. Nothing can follow a job that a robot shares with another team. */
export function plannable(agent: Agent, memory: Memory, { jobsPerPlan }: Options): Booking[] {
  const { observation, robots, loop } = agent;
  const { work, declinedSteps } = memory;
  const room = new Map(robots.map((robot) => [robot.id, isCountedOn(robot, agent.step, memory) ? jobsPerPlan : 0]));
  const bookings = unfinished(agent, work.bookings);
  const leftOut = new Set<JobId>();
  const taken = new Set<JobId>();
  return bookings.filter(([id, crew]) => {
    const own = membersOf(crew).filter((robot) => room.has(robot));
    const after = observation.job(id)?.after ?? [];
    const canWait = after.every((earlier) => !leftOut.has(earlier) && (loop.waits === 'until' || taken.has(earlier)));
    const isTaken = canWait && !declinedSteps.has(id) && own.every((robot) => (room.get(robot) as number) > 0);
    const isShared = crew.some((robot) => !room.has(robot));
    for (const robot of own) room.set(robot, isTaken && !isShared ? (room.get(robot) as number) - 1 : 0);
    (isTaken ? taken : leftOut).add(id);
    return isTaken;
  });
}

/** Word that an awaited job is done may never come, although the agent has seen it or heard it from others. */
function waitsInVain(
  { observation, step }: Agent,
  { id, actions: [next] }: RobotState,
  { overWaits }: Memory,
): boolean {
  const job = next?.condition === JOB_DONE ? String(next.target) : undefined;
  if (job === undefined || observation.job(job)) return false;
  if (overWaits.get(id)?.job !== job) overWaits.set(id, { job, step });
  return step >= (overWaits.get(id)?.step ?? step) + WORD_STEPS;
}

/** The robots that a planner call would set going, or whose plans no longer fit their bookings. */
export function robotsToPlan(agent: Agent, bookings: readonly Booking[], memory: Memory): RobotState[] {
  const { observation, loop, network } = agent;
  const mayMissWord = !network.isPerfect || observation.facts !== undefined;
  return agent.robots.filter((robot) => {
    const queue = queueOf(robot.id, bookings);
    const [id, crew] = queue[0] ?? [];
    const job = id === undefined ? undefined : observation.job(id);
    if (!job || !crew || !isAvailable(robot)) return false;
    const [running] = robot.actions;
    if (mayMissWord && waitsInVain(agent, robot, memory)) return true;
    if (running) {
      const asked = memory.asked.get(robot.id)?.filter((earlier) => observation.job(earlier)) ?? [];
      return asked.length === 0 || asked.some((earlier, index) => earlier !== queue[index]?.[0]);
    }
    if (job.after.length > 0) return true;
    const draft = observation.draft({ waits: loop.waits });
    if (draft.cost(job, crew) === Infinity) memory.declinedSteps.set(job.id, agent.step);
    // A robot that has no part in a search, or must see its partner act first, has nothing to be told.
    return draft.add(job, crew).some((action) => action.robot === robot.id);
  });
}

function intentsOf(agent: Agent, [job, crew]: Booking): Intent[] {
  const members = membersOf(crew);
  return [...new Set(members.map((robot) => agentOf(agent, robot)))].map((team) => ({
    kind: 'assign',
    job,
    agent: team,
    robots: members.filter((robot) => agentOf(agent, robot) === team),
  }));
}

/** A sentence for each job that the plans give to a robot outside its crew. */
function slipsIn({ observation }: Agent, plans: readonly Plan[], bookings: readonly Booking[]): string[] {
  return plans.flatMap(({ robot, jobs = [] }) =>
    bookings
      .filter(([job, crew]) => jobs.includes(job) && !crew.includes(robot))
      .filter(([job]) => !observation.job(job)?.heldBy?.includes(robot))
      .map(([job, crew]) => `Your last reply gave ${job} to ${robot}, but it is for ${membersOf(crew).join(' and ')}.`),
  );
}

/** One planner call for the agent's own bookings, and a second if the reply does not keep to their crews. */
export async function plan(
  agent: Agent,
  bookings: readonly Booking[],
  memory: Memory,
  { askAgain }: Options,
): Promise<readonly Plan[]> {
  agent.adopt(bookings.flatMap((booking) => intentsOf(agent, booking)));
  for (const { id } of agent.robots)
    memory.asked.set(
      id,
      queueOf(id, bookings).map(([job]) => job),
    );
  const call = async (instruction?: string): Promise<readonly Plan[]> => {
    const { seconds } = agent;
    const { plans } = await agent.decide({ focus: bookings.map(([job]) => job), instruction });
    memory.callSeconds = Math.max(memory.callSeconds, agent.seconds - seconds);
    return plans;
  };
  const plans = await call();
  const slips = askAgain ? slipsIn(agent, plans, bookings) : [];
  return slips.length > 0 ? call(slips.join(' ')) : plans;
}

/** Stops the robots that are still at work that is no longer theirs, so that it takes no planner call. */
export function stops(agent: Agent, bookings: readonly Booking[]): Plan[] {
  const isAstray = (robot: RobotState): boolean =>
    isAvailable(robot) && robot.actions.length > 0 && robot.jobs.length > 0 && queueOf(robot.id, bookings).length === 0;
  return agent.robots.filter(isAstray).map(({ id }) => ({ robot: id, actions: [] }));
}
