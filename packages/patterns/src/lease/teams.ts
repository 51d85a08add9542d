import type { Agent, AgentId, JobId } from '@teamgraph/core';
import { type Booking, type Memory, NO_WORK, type Status, type Work } from './memory.ts';
import { agentOf, later, readWork, unfinished } from './work.ts';

/** What the coordinator knows of one team. */
export interface TeamView {
  readonly id: AgentId;
  readonly status: Status | undefined;
  readonly work: Work;
  /** Its unfinished bookings, unless it is silent or its lease has lapsed out of reach. */
  readonly bookings: readonly Booking[];
  /** Whether it can be told of a change. */
  readonly isInTouch: boolean;
}

export function viewTeams(agent: Agent, memory: Memory): TeamView[] {
  const inReach = new Set([agent.id, ...agent.reachable.map(({ id }) => id)]);
  return agent.group.map(({ id }) => {
    const status = memory.statuses.get(id);
    const written = readWork(agent, id);
    const told = later(later(NO_WORK, id === agent.id ? memory.work : status?.work), memory.awarded.get(id));
    const work = written && written.seconds >= told.seconds ? written : told;
    const isSilent = memory.silentSteps.has(id);
    const isInTouch = inReach.has(id) && !isSilent && !memory.probedSeconds.has(id);
    const stands = !isSilent && (inReach.has(id) || agent.step < work.untilStep);
    return { id, status, work, isInTouch, bookings: stands ? unfinished(agent, work.bookings) : [] };
  });
}

/** One booking a job, the soonest first. Of teams that were apart and both have a job, the one nearest its end keeps it. */
export function standingBookings(agent: Agent, teams: readonly TeamView[]): Map<JobId, Booking> {
  const listed = new Set(teams.flatMap(({ id, bookings }) => bookings.map(([job, crew]) => `${id} ${job} ${crew}`)));
  const isAgreed = ([job, crew]: Booking): boolean =>
    crew.every((robot) => listed.has(`${agentOf(agent, robot)} ${job} ${crew}`));
  const all = teams
    .flatMap(({ bookings }) => bookings)
    .filter(isAgreed)
    .sort((a, b) => a[2] - b[2]);
  const standing = new Map<JobId, Booking>();
  for (const booking of all) if (!standing.has(booking[0])) standing.set(booking[0], booking);
  return standing;
}
