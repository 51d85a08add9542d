import type { AgentState } from '../agents/agent-state.ts';
import type { Agents } from '../agents/agents.ts';
import type { Knowledge } from '../knowledge.ts';
import type { Network } from '../network/network.ts';

export interface StoreParts {
  readonly agents: Agents;
  readonly network: Network;
  readonly knowledge: Knowledge;
}

/** A graph or a board, of which each holder has a replica. */
export interface Store {
  /** Takes in what has reached the agent, and has it learn the facts that came with that. */
  catchUp(agent: AgentState): void;
}
