import type { Agent, AgentId } from '@teamgraph/core';
import { gather } from '../blocks/conversation.ts';
import { factsFor, noteJobs } from './facts.ts';
import { type Booking, type Memory, NO_WORK, type Work } from './memory.ts';
import {
  AWARD,
  type Award,
  isReliable,
  PROBE,
  STATUS,
  silentAhead,
  statusOf,
  takeMail,
  tell,
  timeoutSecondsOf,
} from './messages.ts';
import { alarmStepsOf, type Options } from './options.ts';
import { holdRound } from './round.ts';
import { standingBookings, type TeamView, viewTeams } from './teams.ts';
import { later, queueOf, writeWork } from './work.ts';

/** A job is overdue when it has taken this many times as long as expected, and some steps of grace. */
const OVERDUE_FACTOR = 1.1;
/** A team that is out of reach keeps its lease this many times as long as its work should take, and one alarm more. */
const LEASE_FACTOR = 1.3;
const GRACE_PER_ALARM = 1 / 4;

function graceStepsOf(agent: Agent, options: Options): number {
  return Math.ceil(GRACE_PER_ALARM * alarmStepsOf(agent, options));
}

function dueStepOf([, , endStep]: Booking, awardedStep: number): number {
  return Math.ceil(endStep + (OVERDUE_FACTOR - 1) * Math.max(0, endStep - awardedStep));
}

function firstDueStep({ bookings, work }: Pick<TeamView, 'bookings' | 'work'>): number {
  return Math.min(...bookings.map((booking) => dueStepOf(booking, work.step)));
}

function nextCheckStep(agent: Agent, options: Options, dueSteps: readonly number[]): number {
  const dueStep = dueSteps.reduce((a, b) => Math.min(a, b), Infinity);
  return Math.min(
    agent.step + 2 * alarmStepsOf(agent, options),
    Math.max(agent.step, dueStep) + graceStepsOf(agent, options),
  );
}

/** Whether every known job is in some team's hands, so that a check needs no round. Sets the time of the next. */
export function isAllInHand(agent: Agent, memory: Memory, options: Options): boolean {
  const teams = viewTeams(agent, memory);
  memory.checkStep = nextCheckStep(agent, options, teams.map(firstDueStep));
  return standingBookings(agent, teams).size === agent.observation.jobs.length;
}

/** Asks the teams in reach that should have reported by now whether they are still there. */
export function probeOverdue(agent: Agent, memory: Memory, options: Options): void {
  const graceSteps = graceStepsOf(agent, options);
  const overdue = viewTeams(agent, memory).filter((team) => {
    if (team.id === agent.id || !team.isInTouch || agent.step - (team.status?.step ?? 0) < graceSteps) return false;
    return team.work === NO_WORK || firstDueStep(team) + graceSteps / 2 < agent.step;
  });
  const ids = overdue.map(({ id }) => id);
  for (const id of ids) memory.probedSeconds.set(id, agent.seconds);
  tell(agent, ids, PROBE, { silent: silentAhead(agent, memory) }, { facts: [] });
}

/** Takes the teams that have left a probe unanswered for silent. True if there were any. */
export function noteSilence(agent: Agent, memory: Memory): boolean {
  const { probedSeconds, silentSteps } = memory;
  const late = [...probedSeconds].filter(([, seconds]) => agent.seconds - seconds > timeoutSecondsOf(agent, memory));
  for (const [id] of late) {
    probedSeconds.delete(id);
    if (agent.reachable.some((peer) => peer.id === id && !peer.isDeciding)) silentSteps.set(id, agent.step);
  }
  return late.length > 0;
}

/** In a world that does not tell where all robots start, waits for the others to say so. */
export async function awaitPositions(agent: Agent, memory: Memory): Promise<void> {
  const { statuses, silentSteps } = memory;
  const unknown = agent.reachable.filter(
    ({ id, robots }) =>
      !statuses.has(id) && !silentSteps.has(id) && !robots.every(({ id }) => agent.observation.robot(id)),
  );
  const timeoutSeconds = timeoutSecondsOf(agent, memory) / 2;
  takeMail(agent, memory, await gather(agent, unknown, { topic: STATUS, timeoutSeconds }));
}

function isSameWork(agent: Agent, team: AgentId, a: readonly Booking[], b: readonly Booking[]): boolean {
  const textOf = (robot: string, bookings: readonly Booking[]): string =>
    String(queueOf(robot, bookings).map(([job, crew]) => `${job} ${crew}`));
  return agent.roster.team(team)?.robots.every(({ id }) => textOf(id, a) === textOf(id, b)) ?? true;
}

/** Holds a round, records it in the graph, and tells the teams that asked or whose work has changed. */
export function coordinate(agent: Agent, memory: Memory, options: Options): void {
  const { step, seconds, network, observation } = agent;
  memory.statuses.set(agent.id, statusOf(agent, memory));
  noteJobs(agent, memory);
  const teams = viewTeams(agent, memory);
  const { shares, hasSpare } = holdRound(agent, memory, teams, options);
  const changed = teams.flatMap((team) => {
    const bookings = shares.get(team.id);
    const isNew = bookings && (team.work === NO_WORK || !isSameWork(agent, team.id, bookings, team.bookings));
    return isNew ? { ...team, bookings, work: { ...team.work, step }, before: team.work } : [];
  });
  const changedIds = new Set(changed.map(({ id }) => id));
  const now = [...changed, ...teams.filter(({ id }) => !changedIds.has(id))];
  memory.checkStep = nextCheckStep(agent, options, now.map(firstDueStep));
  // The others check later than the coordinator. Where all see what gets done, they look out only for its silence.
  const ownDueSteps = shares.get(agent.id)?.map((booking) => dueStepOf(booking, step)) ?? [];
  const checkStep = observation.facts
    ? memory.checkStep + 2 * graceStepsOf(agent, options)
    : alarmStepsOf(agent, options) + Math.max(step + agent.briefing.idleSteps / 2, ...ownDueSteps);

  const readsGraphNow = network.isPerfect && !observation.facts && agent.news.causes.includes('start');
  const assumed: [AgentId, Work][] = [];
  for (const { id, bookings, before, isInTouch } of changed) {
    const steps = Math.max(0, ...bookings.map(([, , endStep]) => endStep - step));
    const untilStep = step + Math.ceil(LEASE_FACTOR * steps) + alarmStepsOf(agent, options);
    // Two rounds in one instant must still come in order.
    const work = { seconds: Math.max(seconds, before.seconds + 1e-6), step, untilStep, bookings, hasSpare, checkStep };
    memory.awarded.set(id, work);
    if (id === agent.id) memory.work = work;
    if (!isInTouch) assumed.push([id, work]);
    else if (readsGraphNow || before !== NO_WORK || bookings.length > 0) writeWork(agent, id, work);
  }
  const asking = new Set(memory.askers);
  memory.askers.clear();
  for (const { id, work, isInTouch } of teams) {
    const isChanged = changedIds.has(id);
    if (
      id === agent.id ||
      !isInTouch ||
      !(asking.has(id) || (isChanged && !(readsGraphNow && agent.index === 0 && !memory.statuses.has(id))))
    )
      continue;
    const told = memory.statuses.get(id)?.work;
    const isKnown = isReliable(agent) && (!told || later(told, memory.awarded.get(id)).seconds >= work.seconds);
    const award: Award = {
      work: isChanged ? memory.awarded.get(id) : isKnown ? undefined : work,
      callSeconds: memory.callSeconds,
      checkStep,
      silent: silentAhead(agent, memory),
      assumed: assumed.length > 0 ? assumed : undefined,
    };
    tell(agent, id, AWARD, award, { interrupt: isChanged, facts: factsFor(agent, memory, id, award.work ?? work) });
  }
}
