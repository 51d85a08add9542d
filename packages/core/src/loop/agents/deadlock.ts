import type { AgentId } from '../../contracts/json.ts';
import type { Stop } from '../../trace/events.ts';
import { type AgentState, idsOf } from './agent-state.ts';
import type { Agents } from './agents.ts';

/** The agents that this one waits for, if a message is all that can move its turn on. */
function awaitedBy(agents: Agents, { turn }: AgentState): AgentState[] {
  if (!turn || turn.suspensions > turn.listeners.length) return [];
  const { listeners } = turn;
  if (listeners.some(({ timeout }) => timeout)) return [];
  return listeners.flatMap(({ from }) => from.flatMap((id) => agents.get(id) ?? []));
}

function deadlock(plugin: string, waits: string, agents: readonly AgentId[]): Stop {
  const message = `deadlock in ${plugin}: ${waits}. Send before waiting, or give the wait a timeoutSeconds.`;
  return { code: 'DEADLOCK', message, plugin, agents };
}

/** A circle of waits through `start` that nobody outside it can break. */
export function circleFrom(agents: Agents, start: AgentState, plugin: string): Stop | undefined {
  const reached = new Set([start]);
  for (const agent of reached) {
    const awaited = awaitedBy(agents, agent);
    if (awaited.length === 0) return undefined;
    for (const other of awaited) reached.add(other);
  }
  const path: AgentState[] = [];
  let agent = start;
  for (; !path.includes(agent); agent = awaitedBy(agents, agent)[0] as AgentState) path.push(agent);
  const circle = idsOf(path.slice(path.indexOf(agent)));
  return deadlock(plugin, `${circle.join(' waits for ')} waits for ${agent.id}`, circle);
}

/** Why nothing is left to happen: agents wait for others that have no turn coming while the world stands still. */
export function standstill(agents: Agents, plugin: string): Stop {
  const waiting = agents.all.filter((agent) => agent.isDeciding);
  const waits = waiting.map((agent) => {
    const awaited = awaitedBy(agents, agent).map(({ id, stage }) => `${id} (in ${stage})`);
    return `${agent.id} waits for ${awaited.join(' or ')}`;
  });
  return deadlock(plugin, waits.join('; '), idsOf(waiting));
}
