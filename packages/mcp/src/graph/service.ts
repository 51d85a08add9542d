import { McpServer } from '@modelcontextprotocol/server';
import { InputError } from '@teamgraph/core';
import { VERSION } from '@teamgraph/episodes';
import { z } from 'zod';
import { type Service, toolResult } from '../service.ts';
import { waitFor, waitSeconds } from '../waiting.ts';
import type { GraphChange, StoredGraph } from './stored-graph.ts';
import { callTools, viewTool } from './tools.ts';

const GRAPH_URI = 'teamgraph://graph';
const MAX_CHANGES = 100;
const AGENT_NAME = /^[\p{L}\p{N}_.@-]{1,64}$/u;

const instructionsFor = (agent: string): string =>
  `You are ${agent}, and share this task graph with other agents. Lease a task before you work on it, and close it ` +
  'when it is done. A step is one second of real time, and a lease that you do not renew lapses.';

const waitSchema = z.object({
  after: z.int().min(0).default(0).describe('The cursor that the last wait gave you'),
  onlyNotifications: z.boolean().default(false).describe('Wake only if you are notified or a lease of yours lapses'),
  waitSeconds,
});

function concerns(agent: string, { op, author, to }: GraphChange, onlyNotifications: boolean): boolean {
  if (op === 'notify') return to?.includes(agent) === true;
  return op === 'expire' ? !onlyNotifications || author === agent : !onlyNotifications && author !== agent;
}

function addNotifications(server: McpServer, stored: StoredGraph, agent: string): void {
  server.registerTool(
    'notify_agents',
    {
      description: 'Tells other agents to look at the graph. It carries only your name, so write to the graph first.',
      inputSchema: z.object({ agents: z.array(z.string()).min(1) }),
    },
    ({ agents }) => {
      stored.notify(agents, agent);
      return toolResult({ ok: true });
    },
  );
  server.registerTool(
    'wait_for_change',
    {
      description: 'Waits until another agent changes the graph or notifies you, or a lease lapses, and says what.',
      inputSchema: waitSchema,
    },
    async ({ after, onlyNotifications, waitSeconds }, { mcpReq }) => {
      const changes: GraphChange[] = [];
      let cursor = after;
      const look = (): true | undefined => {
        for (; cursor < stored.changes.length && changes.length < MAX_CHANGES; cursor++) {
          const change = stored.changes[cursor] as GraphChange;
          if (concerns(agent, change, onlyNotifications)) changes.push(change);
        }
        return changes.length > 0 || undefined;
      };
      stored.current();
      await waitFor(stored, look, waitSeconds, mcpReq.signal);
      return toolResult({ changes, cursor });
    },
  );
}

export function graphService(stored: StoredGraph): Service {
  return {
    resource: { uri: GRAPH_URI, onChange: (listener) => stored.on('change', listener) },
    serverFor(agent) {
      // Two clients with one name would each take the other's lease for their own.
      if (agent === undefined || !AGENT_NAME.test(agent)) {
        throw new InputError('each agent needs a name of its own, of up to 64 letters, digits, and _ . @ or -');
      }
      const server = new McpServer(
        { name: 'teamgraph', version: VERSION },
        { instructions: instructionsFor(agent), capabilities: { resources: { subscribe: true } } },
      );
      server.registerResource('tasks', GRAPH_URI, { mimeType: 'application/json' }, () => ({
        contents: [{ uri: GRAPH_URI, text: JSON.stringify(stored.current().view()) }],
      }));
      server.registerTool(
        viewTool.name,
        { description: viewTool.description, inputSchema: viewTool.schema, annotations: { readOnlyHint: true } },
        () =>
          toolResult(
            stored.current().view({
              include: stored
                .current()
                .leasedBy(agent)
                .map(({ id }) => id),
            }),
          ),
      );
      for (const { name, description, schema, toCall } of Object.values(callTools)) {
        server.registerTool(name, { description, inputSchema: schema }, (input) =>
          toolResult(stored.apply(toCall(input, stored.current()), agent)),
        );
      }
      addNotifications(server, stored, agent);
      return server;
    },
  };
}
