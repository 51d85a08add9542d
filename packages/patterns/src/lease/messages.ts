import type { Agent, AgentId, Json, Message, MessageContent, Peer, Recipients, SendOptions } from '@teamgraph/core';
import { noteShared } from './facts.ts';
import { type Memory, NO_WORK, type Status, type Work } from './memory.ts';
import { isAvailable, isCountedOn } from './own-work.ts';
import { adoptWork, readWork, unfinished } from './work.ts';

export const STATUS = 'status';
export const AWARD = 'award';
export const PROBE = 'probe';

/** Where a lost message stays lost, an agent asks this often before it takes another for silent. */
const ATTEMPTS_WITHOUT_RESENDING = 3;

/** The coordinator's word to one team. Its work is left out if the team is known to have it. */
export interface Award {
  readonly work?: Work;
  readonly callSeconds: number;
  readonly checkStep: number;
  readonly silent?: Status['silent'];
  /** At the start, the shares of the teams that are out of reach. */
  readonly assumed?: readonly (readonly [AgentId, Work])[];
}

export function isReliable({ network }: Agent): boolean {
  return network.isPerfect || network.resendSeconds !== undefined;
}

/** How long an answer can take: a planner call that is under way, and a few attempts at sending each way. */
export function timeoutSecondsOf({ network }: Agent, { callSeconds }: Memory): number {
  const sendingSeconds = 2.5 * (network.resendSeconds ?? 0) + 8 * network.delaySeconds;
  return network.isPerfect ? 0.001 : 1.5 * callSeconds + Math.max(1, sendingSeconds);
}

/** The first agent in reach that has not fallen silent, which may be this one. */
export function coordinatorOf(agent: Agent, { silentSteps }: Memory): Peer {
  const first = (agent.network.isPerfect ? agent.group : agent.reachable).find(({ id }) => !silentSteps.has(id));
  return first && first.index < agent.index ? first : agent;
}

const orNone = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

/** The silent agents that would else coordinate. No other is named, since a wrong suspicion would go round for ever. */
export function silentAhead(agent: Agent, memory: Memory): AgentId[] | undefined {
  if (memory.silentSteps.size === 0) return undefined;
  const ahead = agent.group.slice(0, coordinatorOf(agent, memory).index);
  return orNone(ahead.map(({ id }) => id).filter((id) => memory.silentSteps.has(id)));
}

export function statusOf(agent: Agent, memory: Memory): Status {
  const { observation, robots, step } = agent;
  return {
    step,
    reports: robots.flatMap(({ id }) => observation.robot(id) ?? []),
    unavailable: orNone(robots.filter((robot) => !isCountedOn(robot, step, memory)).map(({ id }) => id)),
    declined: orNone([...memory.declinedSteps.keys()]),
    silent: silentAhead(agent, memory),
  };
}

/** For the pattern's code alone: a planner call would use up a message that it was shown. */
export function tell(
  agent: Agent,
  to: Recipients,
  topic: string,
  data: object,
  options: SendOptions & Pick<MessageContent, 'facts'>,
): void {
  agent.send(to, { topic, data: data as Json, facts: options.facts }, { interrupt: options.interrupt, shown: false });
}

export function sendStatus(
  agent: Agent,
  memory: Memory,
  to: AgentId,
  wantsRound: boolean,
  interrupt = wantsRound,
): void {
  const { work, toldTo, lastReported } = memory;
  const whole = statusOf(agent, memory);
  const told = new Set(lastReported?.to === to ? lastReported.reports.map((report) => JSON.stringify(report)) : []);
  const status: Status = {
    ...whole,
    reports: whole.reports.filter((report) => !told.has(JSON.stringify(report))),
    work: toldTo === to || work === NO_WORK ? undefined : { ...work, bookings: unfinished(agent, work.bookings) },
    wantsRound: wantsRound || undefined,
  };
  if (isReliable(agent)) {
    memory.toldTo = to;
    memory.lastReported = { to, reports: whole.reports };
  }
  tell(agent, to, STATUS, status, { interrupt });
}

function takeAward(memory: Memory, from: AgentId, { work, callSeconds, checkStep, assumed = [] }: Award): void {
  adoptWork(memory, work);
  if (work?.seconds === memory.work.seconds) memory.toldTo = from;
  memory.callSeconds = Math.max(memory.callSeconds, callSeconds);
  memory.checkStep = checkStep;
  for (const [id, share] of assumed) memory.awarded.set(id, share);
}

/** A status leaves out what an earlier one said, and the two may come in either order. */
function takeStatus({ statuses }: Memory, from: AgentId, status: Status): void {
  const known = statuses.get(from) ?? status;
  const [older, newer] = known.step <= status.step ? [known, status] : [status, known];
  const reports = new Map([...older.reports, ...newer.reports].map((report) => [report.id, report]));
  statuses.set(from, { ...newer, reports: [...reports.values()], work: newer.work ?? older.work });
}

/** Takes in messages, and answers probes. */
export function takeMail(agent: Agent, memory: Memory, messages: readonly Message[]): void {
  for (const { from, topic, data, facts } of messages) {
    if (facts) noteShared(memory, from, facts);
    memory.silentSteps.delete(from);
    memory.probedSeconds.delete(from);
    for (const id of (data as Pick<Status, 'silent'> | undefined)?.silent ?? [])
      if (id !== agent.id && !memory.silentSteps.has(id)) memory.silentSteps.set(id, agent.step);
    if (topic === PROBE) sendStatus(agent, memory, from, agent.observation.facts !== undefined, true);
    else if (topic === AWARD) takeAward(memory, from, data as unknown as Award);
    else if (topic === STATUS) {
      const status = data as unknown as Status;
      takeStatus(memory, from, status);
      if (status.wantsRound) memory.askers.add(from);
    }
  }
}

/** Whether the first round needs no word from this agent, since everybody knows how its team starts. */
function isStartKnown({ news, robots, observation }: Agent, coordinator: Peer): boolean {
  const isPlainStart = news.causes.includes('start') && news.changes.length === 0 && robots.every(isAvailable);
  return isPlainStart && coordinator.index === 0 && coordinator.robots.every(({ id }) => observation.robot(id));
}

/** Waits for the coordinator's answer, and meanwhile answers others, who would else take this agent for silent too. */
async function awaitAward(agent: Agent, memory: Memory, coordinator: Peer, timeoutSeconds: number): Promise<boolean> {
  const endSeconds = agent.seconds + timeoutSeconds;
  const senders = agent.network.isPerfect ? coordinator : agent.others;
  while (!memory.silentSteps.has(coordinator.id)) {
    const message = await agent.hear(senders, { timeoutSeconds: Math.max(0, endSeconds - agent.seconds) });
    if (!message) break;
    takeMail(agent, memory, [message]);
    if (message.from === coordinator.id && message.topic === AWARD) return true;
  }
  return false;
}

/** Calls for a round and, if it may, waits for the answer. False if none comes: the coordinator is then taken for silent. */
export async function askCoordinator(
  agent: Agent,
  memory: Memory,
  coordinator: Peer,
  mayWait: boolean,
): Promise<boolean> {
  const { isPerfect } = agent.network;
  const before = memory.work;
  const hasNewWork = (): boolean => {
    adoptWork(memory, readWork(agent, agent.id));
    return memory.work !== before;
  };
  if (isStartKnown(agent, coordinator)) {
    await agent.pause(0);
    if (hasNewWork() || before !== NO_WORK) return true;
  } else sendStatus(agent, memory, coordinator.id, true);
  if (!mayWait) return true;
  for (let attempt = 1; ; attempt++) {
    const timeoutSeconds = isPerfect && attempt > 1 ? 1 : timeoutSecondsOf(agent, memory);
    if ((await awaitAward(agent, memory, coordinator, timeoutSeconds)) || hasNewWork()) return true;
    if (memory.silentSteps.has(coordinator.id)) return false;
    if (isPerfect ? !coordinator.isDeciding : isReliable(agent) || attempt === ATTEMPTS_WITHOUT_RESENDING) break;
    if (!isPerfect) sendStatus(agent, memory, coordinator.id, true);
  }
  memory.silentSteps.set(coordinator.id, agent.step);
  return false;
}
