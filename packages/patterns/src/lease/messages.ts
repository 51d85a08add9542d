import type { Agent, AgentId, Json, Message, Peer } from '@teamgraph/core';
import { type Memory, NO_WORK, type Status, type Work } from './memory.ts';
import { isAvailable, isCountedOn } from './own-work.ts';
import { adoptWork, readWork } from './work.ts';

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

export function statusOf({ observation, robots, step }: Agent, memory: Memory): Status {
  return {
    step,
    reports: robots.flatMap(({ id }) => observation.robot(id) ?? []),
    unavailable: orNone(robots.filter((robot) => !isCountedOn(robot, step, memory)).map(({ id }) => id)),
    declined: orNone([...memory.declinedSteps.keys()]),
    silent: orNone([...memory.silentSteps.keys()]),
  };
}

export function sendStatus(
  agent: Agent,
  memory: Memory,
  to: AgentId,
  wantsRound: boolean,
  interrupt = wantsRound,
): void {
  const work = memory.toldTo === to || memory.work === NO_WORK ? undefined : memory.work;
  const status: Status = { ...statusOf(agent, memory), work, wantsRound: wantsRound || undefined };
  if (isReliable(agent)) memory.toldTo = to;
  agent.send(to, { topic: STATUS, data: status as unknown as Json }, { interrupt });
}

function takeAward(memory: Memory, from: AgentId, { work, callSeconds, checkStep, assumed = [] }: Award): void {
  adoptWork(memory, work);
  if (work?.seconds === memory.work.seconds) memory.toldTo = from;
  memory.callSeconds = Math.max(memory.callSeconds, callSeconds);
  memory.checkStep = checkStep;
  for (const [id, share] of assumed) memory.awarded.set(id, share);
}

function takeStatus(agent: Agent, { statuses, silentSteps }: Memory, from: AgentId, status: Status): void {
  const known = statuses.get(from);
  if (!known || known.step <= status.step) statuses.set(from, { ...status, work: status.work ?? known?.work });
  for (const id of status.silent ?? []) if (id !== agent.id && !silentSteps.has(id)) silentSteps.set(id, agent.step);
}

/** Takes in messages, and answers probes. Gives the agents that have asked for a round. */
export function takeMail(agent: Agent, memory: Memory, messages: readonly Message[]): AgentId[] {
  const askers: AgentId[] = [];
  for (const { from, topic, data } of messages) {
    memory.silentSteps.delete(from);
    memory.probedSeconds.delete(from);
    if (topic === PROBE) sendStatus(agent, memory, from, agent.observation.facts !== undefined, true);
    else if (topic === AWARD) takeAward(memory, from, data as unknown as Award);
    else if (topic === STATUS) {
      const status = data as unknown as Status;
      takeStatus(agent, memory, from, status);
      if (status.wantsRound) askers.push(from);
    }
  }
  return askers;
}

/** Whether the first round needs no word from this agent, since everybody knows how its team starts. */
function isStartKnown({ news, robots, observation }: Agent, coordinator: Peer): boolean {
  const isPlainStart = news.causes.includes('start') && news.changes.length === 0 && robots.every(isAvailable);
  return isPlainStart && coordinator.index === 0 && coordinator.robots.every(({ id }) => observation.robot(id));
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
    const award = await agent.hear(coordinator, { topic: AWARD, timeoutSeconds });
    if (award) takeMail(agent, memory, [award]);
    if (award || hasNewWork()) return true;
    if (isPerfect ? !coordinator.isDeciding : isReliable(agent) || attempt === ATTEMPTS_WITHOUT_RESENDING) break;
    if (!isPerfect) sendStatus(agent, memory, coordinator.id, true);
  }
  memory.silentSteps.set(coordinator.id, agent.step);
  return false;
}
