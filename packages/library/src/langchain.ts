import { type StructuredToolInterface, tool } from '@langchain/core/tools';
import { type CallTool, callTools, viewTool } from '@teamgraph/mcp/graph-tools';
import type { GraphOp, TaskGraph, ViewOptions } from '@teamgraph/task-graph';

export interface TaskGraphToolOptions {
  /** The name that the agent's calls bear in the graph. */
  readonly author: string;
  /** The time of a call, on your own clock. Leases count its steps. Both are 0 when left out. */
  readonly now?: () => { readonly step: number; readonly seconds: number };
  /** The calls to offer beside `view_tasks`; all when left out. */
  readonly calls?: readonly GraphOp[];
  /** Bounds on what `view_tasks` returns. */
  readonly view?: ViewOptions;
}

/**
 * A task graph as LangChain tools, in one agent's hands. Each tool returns JSON. A refused call is a result like any
 * other, with its code and reason, so that the model can try again.
 */
export function taskGraphTools<S, T>(
  typedGraph: TaskGraph<S, T>,
  { author, now = () => ({ step: 0, seconds: 0 }), calls, view }: TaskGraphToolOptions,
): StructuredToolInterface[] {
  const graph = typedGraph as TaskGraph;
  const offer = ({ toCall, ...fields }: CallTool): StructuredToolInterface =>
    tool((input) => JSON.stringify(graph.apply(toCall(input, graph), { author, ...now() })), fields);
  const offered = calls?.map((op) => callTools[op]) ?? Object.values(callTools);
  return [tool(() => JSON.stringify(graph.view(view)), { ...viewTool }), ...offered.map(offer)];
}
