import { McpServer } from '@modelcontextprotocol/server';
import { definePlanner, prepareEpisode, requireName } from '@teamgraph/core';
import { type LoadedEpisode, type PlayOptions, playEpisode, type Result, VERSION } from '@teamgraph/episodes';
import { z } from 'zod';
import { type Service, toolResult } from '../service.ts';
import { waitFor, waitSeconds } from '../waiting.ts';
import { type OpenRequest, OpenRequests } from './open-requests.ts';

const INSTRUCTIONS =
  'You plan for robots in a simulated mission. Call next_request, answer it with submit_reply, and go on until ' +
  'next_request gives the status "ended". The time that you take over a request is charged to your agent.';

const nextSchema = z.object({
  facts: z.boolean().default(false).describe('Also give the request as data'),
  waitSeconds,
});
const replySchema = z.object({
  requestId: z.int(),
  reply: z.union([z.record(z.string(), z.unknown()), z.string()]).describe('JSON that fits the request’s replySchema'),
});

function shown({ id, request, prompt }: OpenRequest, withFacts: boolean): object {
  const [instructions, situation] = prompt.messages.map(({ content }) => content);
  const facts = withFacts ? request : undefined;
  return {
    status: 'request',
    requestId: id,
    agent: request.agent,
    instructions,
    situation,
    replySchema: prompt.schema,
    facts,
  };
}

/** The episode with clients planning for these agents, and its own planner for the others. */
function withClients(
  loaded: LoadedEpisode,
  clientAgents: readonly string[],
  agents: readonly string[],
  open: OpenRequests,
): LoadedEpisode {
  const rest = loaded.episode.planner;
  const others = agents.filter((agent) => !clientAgents.includes(agent));
  const planner = definePlanner({
    name: 'mcp',
    settings: {
      ...(others.length > 0 && { ...rest.settings, otherPlanner: rest.name, otherAgents: others }),
      clientAgents,
    },
    timeoutSeconds: Infinity,
    plan: (request, context) =>
      clientAgents.includes(request.agent) ? open.ask(request, context) : rest.plan(request, context),
  });
  return { ...loaded, episode: { ...loaded.episode, planner }, source: { ...loaded.source, planner: null } };
}

export interface EpisodeService extends Service {
  play(options: PlayOptions): Promise<Result>;
}

/** `chosen` are agents' ids or indices; all of them if there are none. */
export function episodeService(loaded: LoadedEpisode, chosen: readonly string[]): EpisodeService {
  const agents = prepareEpisode(loaded.episode).roster.teams.map(({ agent }) => agent);
  const idOf = (name: string, among: readonly string[]): string =>
    requireName('agent', agents[Number(name)] ?? name, among);
  const clientAgents = chosen.length > 0 ? chosen.map((name) => idOf(name, agents)) : agents;
  const open = new OpenRequests().setMaxListeners(0);
  let ending: object | undefined;
  return {
    async play(options) {
      const result = await playEpisode(withClients(loaded, clientAgents, agents, open), options);
      const { end, stop, metrics } = result;
      ending = { status: 'ended', end, stop, metrics };
      open.emit('change');
      return result;
    },
    serverFor(name) {
      const agent = name === undefined ? undefined : idOf(name, clientAgents);
      const server = new McpServer({ name: 'teamgraph', version: VERSION }, { instructions: INSTRUCTIONS });
      server.registerTool(
        'next_request',
        {
          description:
            'Gives the oldest request that waits for your reply. The status "waiting" means that none has come yet, ' +
            'and "ended" comes with the result.',
          inputSchema: nextSchema,
        },
        async ({ facts, waitSeconds }, { mcpReq }) => {
          const look = (): object | undefined => {
            const request = open.next(agent);
            return ending ?? (request && shown(request, facts));
          };
          return toolResult((await waitFor(open, look, waitSeconds, mcpReq.signal)) ?? { status: 'waiting' });
        },
      );
      server.registerTool(
        'submit_reply',
        {
          description:
            'Answers a request. A refused reply comes back with its reasons, and can be mended and sent again.',
          inputSchema: replySchema,
        },
        ({ requestId, reply }) => {
          const verdict = open.submit(requestId, typeof reply === 'string' ? reply : JSON.stringify(reply), agent);
          return toolResult(verdict, !verdict.accepted);
        },
      );
      return server;
    },
  };
}
