import type { Agent, GraphOptions } from '@teamgraph/core';

/** The agent, with every decision shown its group's task graph and free to write to it and notify its neighbours. */
export function withSharedGraph(agent: Agent, options?: GraphOptions): Agent {
  return agent.with({ graph: agent.graph(options), notify: agent.neighbours });
}

/** As `withSharedGraph`, with an append-only board of posts. */
export function withSharedBoard(agent: Agent, name?: string): Agent {
  return agent.with({ board: agent.board(name), notify: agent.neighbours });
}
