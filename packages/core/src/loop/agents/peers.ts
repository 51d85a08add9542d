import type { Peer } from '../../contracts/agent.ts';
import type { Robot } from '../../contracts/briefing.ts';
import type { AgentId } from '../../contracts/json.ts';
import type { AgentState } from './agent-state.ts';

/**
 * Whether the agent is deciding, as far as `listener` has heard. All know that all begin by deciding, and nobody
 * announces a later turn. With no listener, as on a perfect network, it is the truth.
 */
export function seemsDeciding(agent: AgentState, listener: AgentState | undefined): boolean {
  if (!listener || listener === agent) return agent.isDeciding;
  return listener.isInFirstTurn && !listener.heardFrom.has(agent.id);
}

/** Another agent as a pattern sees it, at its place in a group. */
export class PeerView implements Peer {
  readonly #agent: AgentState;
  readonly #listener: AgentState | undefined;
  readonly id: AgentId;
  readonly index: number;
  readonly robots: readonly Robot[];

  constructor(agent: AgentState, index: number, listener?: AgentState) {
    this.#agent = agent;
    this.#listener = listener;
    this.id = agent.id;
    this.index = index;
    this.robots = agent.team.robots;
  }

  get isDeciding(): boolean {
    return seemsDeciding(this.#agent, this.#listener);
  }
}
