import type { TaskGraph } from '@teamgraph/task-graph';
import type { AgentId } from '../../contracts/json.ts';
import type { TaskSpecData, TaskStateData } from '../../contracts/message.ts';
import type { AgentState } from '../agents/agent-state.ts';
import { bytesOf } from '../network/network.ts';

export type TeamGraph = TaskGraph<TaskSpecData, TaskStateData>;

/** The copies of one task graph that its holders have. */
export interface GraphReplicas {
  /** With all that has reached the agent. */
  of(agent: AgentState): TeamGraph;
  /** Those whom the agent knows to have written. */
  authorsKnownTo(agent: AgentState): Set<AgentId>;
  nextLeaseExpiryStep(): number;
  /** Renews or ends the leases that are due. */
  expireLeases(): void;
  /** Brings to light the conflicts that no agent has looked at yet. */
  settle(): void;
}

/** A lease is renewed while this holds for its holder. */
export function isExecuting(agent: AgentState | undefined): boolean {
  return agent !== undefined && (agent.isBusy || agent.stage !== 'X');
}

export function bytesOfWrite({ call, stamp }: { readonly call: object; readonly stamp: object }): number {
  return bytesOf({ call, stamp });
}
