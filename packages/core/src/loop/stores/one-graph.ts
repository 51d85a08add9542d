import { type LogEntry, type Stamp, TaskGraph } from '@teamgraph/task-graph';
import type { GraphOptions } from '../../contracts/agent.ts';
import type { AgentId } from '../../contracts/json.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Context } from '../context.ts';
import { bytesOfWrite, type GraphReplicas, isExecuting, type TeamGraph } from './graph-replicas.ts';
import type { StoreParts } from './store.ts';

/** On a perfect network all replicas are equal, so one object serves, and writes are only counted. */
export function oneGraph(
  { recorder, clock }: Context,
  { agents, network }: StoreParts,
  { name, staleWrites }: GraphOptions & { readonly name: string },
  holders: readonly AgentState[],
): GraphReplicas {
  const count = (write: { readonly call: object; readonly stamp: Stamp }): void => {
    const from = { id: write.stamp.author };
    network.count({ kind: 'graph', from, bytes: bytesOfWrite(write), store: name }, holders.length - 1);
  };
  const countWrites = (entry: LogEntry): void => {
    if (entry.kind === 'expiry') {
      const { step, seconds } = clock;
      for (const { holder, task } of entry.renewed)
        count({ call: { op: 'lease', task }, stamp: { author: holder, step, seconds } });
    } else if (entry.result.ok && !entry.result.existed) count(entry);
  };
  const graph: TeamGraph = new TaskGraph({
    staleWrites,
    keepHistory: false,
    isExecuting: (holder) => isExecuting(agents.get(holder)),
    onEntry(entry) {
      recorder.emit({ type: 'graph', graph: name, entry });
      if (holders.length > 1) countWrites(entry);
    },
  });
  const authors = new Set<AgentId>();
  return {
    of: () => graph,
    authorsKnownTo: () => authors,
    nextLeaseExpiryStep: () => graph.nextLeaseExpiryStep ?? Infinity,
    expireLeases: () => void graph.expireLeases(clock.step),
    settle() {},
  };
}
