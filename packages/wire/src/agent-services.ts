// What a pattern may do with its agent at once. What takes virtual time is a wait, in pattern.ts.
import {
  type Agent,
  type DecideOptions,
  defineProtocol,
  type Peer,
  type Protocol,
  type TeamGraphCall,
  unknownName,
} from '@teamgraph/core';
import { ergodic } from '@teamgraph/patterns';
import { z } from 'zod';
import { decideOptions } from './methods.ts';
import { type Services, type Session, service } from './session.ts';
import { content, graphCall, graphName, handle, id, ids, intent, json, message, plans, post } from './shapes.ts';

/** Enough to seed a generator in any language. */
export const MAX_SEED = 2 ** 31;

const plainPeer = ({ id: name, index, robots }: Peer): object => ({ id: name, index, robots });

/** The properties of `Agent` as plain data. */
const PROPERTIES = {
  group: (agent) => agent.group.map(plainPeer),
  neighbours: (agent) => agent.neighbours.map(plainPeer),
  reachable: (agent) => agent.reachable.map(plainPeer),
  network: (agent) => agent.network,
  robots: (agent) => agent.robots,
  teams: (agent) => agent.roster.teams,
  briefing: (agent) => agent.briefing,
  loop: (agent) => agent.loop,
  intents: (agent) => agent.intents,
  protocols: (agent) => agent.protocols.map(({ name, description }) => ({ name, description })),
  step: (agent) => agent.step,
  seconds: (agent) => agent.seconds,
  interrupted: (agent) => agent.interrupted,
  news: (agent) => agent.news,
  /** A draw from the agent's own stream. */
  seed: (agent) => agent.random.integer(MAX_SEED),
} satisfies Record<string, (agent: Agent) => unknown>;

export function decideOptionsFor(
  agent: Agent,
  { graph, board, ...options }: z.infer<typeof decideOptions>,
): DecideOptions {
  return { ...options, ...(graph && { graph: agent.graph(graph) }), ...(board && { board: agent.board(board) }) };
}

function peerOf(agent: Agent, name: string): Peer {
  const peer = agent.group.find((member) => member.id === name);
  if (!peer)
    throw new Error(
      unknownName(
        'agent',
        name,
        agent.group.map((member) => member.id),
      ),
    );
  return peer;
}

/** A protocol that the program runs itself. */
function protocolIn(session: Session, name: string): Protocol {
  return defineProtocol({
    name,
    description: name,
    start({ robots, random }) {
      const roster = { robot: (wanted: string) => robots.find((robot) => robot.id === wanted) };
      const state = session.newState(roster);
      const seed = random.integer(MAX_SEED);
      return ({ robot, members, observation, step }) => {
        const loan = session.handles.open();
        try {
          const lent = loan.lend('observation', { observation, roster });
          return (
            session.callBlocking('protocol.next', { state, name, robot, members, observation: lent, step, seed }) ??
            undefined
          );
        } finally {
          loan.end();
        }
      };
    },
  });
}

function onAgent<Shape extends z.ZodRawShape>(
  shape: Shape,
  result: z.ZodType,
  run: (agent: Agent, params: z.output<z.ZodObject<Shape>>, session: Session) => unknown,
): Services[string] {
  return service(z.strictObject({ agent: handle }).extend(shape), result, (params, session) => {
    const [agent] = session.handles.get('agent', (params as { agent: number }).agent);
    return run(agent, params as z.output<z.ZodObject<Shape>>, session);
  });
}

const nothing = z.null();
const graph = graphName.default({});
const task = z.looseObject({ id });

export const agentServices: Services = {
  'agent.get': onAgent(
    { name: z.enum(Object.keys(PROPERTIES) as (keyof typeof PROPERTIES)[]) },
    json,
    (agent, { name }) => PROPERTIES[name](agent),
  ),
  'agent.isDeciding': onAgent({ peer: id }, z.boolean(), (agent, { peer }) => peerOf(agent, peer).isDeciding),
  'agent.send': onAgent(
    {
      to: ids,
      content: z.union([z.string(), content]).optional(),
      interrupt: z.boolean().optional(),
      shown: z.boolean().optional(),
      view: z.boolean().optional(),
      topic: z.string().optional(),
    },
    nothing,
    (agent, { to, content: sent, interrupt, topic, shown, view }) =>
      agent.send(to, sent, { interrupt, topic, shown, view }),
  ),
  'agent.dryRun': onAgent({ plans, planFor: ids.optional() }, z.array(z.string()), (agent, params) =>
    agent.dryRun(params.plans, params.planFor),
  ),
  'agent.notify': onAgent({ to: ids }, z.boolean(), (agent, { to }) => agent.notify(to)),
  'agent.read': onAgent(
    { from: ids.optional(), topic: z.string().optional() },
    z.array(message),
    (agent, { from, topic }) => agent.read({ from, topic }),
  ),
  'agent.sleep': onAgent({ steps: z.int().min(1).optional() }, nothing, (agent, { steps }) => agent.sleep(steps)),
  'agent.adopt': onAgent({ intents: z.array(intent) }, nothing, (agent, { intents }) => agent.adopt(intents)),
  'agent.delegate': onAgent(
    {
      protocol: id,
      robots: ids,
      isOwn: z.boolean().default(false).describe('Whether the program answers protocol.next for it'),
    },
    plans,
    (agent, { protocol: name, robots, isOwn }, session) => {
      const offered = [ergodic, ...agent.protocols];
      const protocol = isOwn ? protocolIn(session, name) : offered.find((known) => known.name === name);
      if (!protocol)
        throw new Error(
          unknownName(
            'protocol',
            name,
            offered.map((known) => known.name),
          ),
        );
      return agent.delegate(protocol, robots);
    },
  ),
  'agent.observation': service(z.strictObject({ agent: handle }), handle, (params, { handles }) => {
    const [{ observation, roster }, loan] = handles.get('agent', params.agent);
    return loan.lend('observation', { observation, roster });
  }),
  'agent.within': service(
    z.strictObject({ agent: handle, group: ids }),
    z.object({ agent: handle, index: z.int() }),
    (params, { handles }) => {
      const [agent, loan] = handles.get('agent', params.agent);
      const member = agent.within(params.group.map((name) => peerOf(agent, name)));
      return { agent: loan.lend('agent', member), index: member.index };
    },
  ),
  'agent.with': service(z.strictObject({ agent: handle, options: decideOptions }), handle, (params, { handles }) => {
    const [agent, loan] = handles.get('agent', params.agent);
    return loan.lend('agent', agent.with(decideOptionsFor(agent, params.options)));
  }),

  'graph.apply': onAgent({ graph, call: graphCall }, z.looseObject({ ok: z.boolean() }), (agent, params) =>
    agent.graph(params.graph).apply(params.call as TeamGraphCall),
  ),
  'graph.view': onAgent(
    { graph, maxTasks: z.int().min(0).optional(), maxEvidence: z.int().min(0).optional() },
    z.looseObject({ tasks: z.array(task) }),
    (agent, { graph: name, maxTasks, maxEvidence }) => agent.graph(name).view({ maxTasks, maxEvidence }),
  ),
  'graph.task': onAgent({ graph, task: id }, task.nullable(), (agent, params) =>
    agent.graph(params.graph).task(params.task),
  ),
  'graph.byKey': onAgent({ graph, key: id }, task.nullable(), (agent, params) =>
    agent.graph(params.graph).byKey(params.key),
  ),
  'graph.leased': onAgent({ graph }, z.array(task), (agent, params) => agent.graph(params.graph).leased()),
  'board.posts': onAgent({ board: id }, z.array(post), (agent, { board }) => agent.board(board).posts),
  'board.post': onAgent(
    { board: id, text: z.string(), intents: z.array(intent).optional() },
    nothing,
    (agent, { board, text, intents }) => agent.board(board).post(text, intents),
  ),
};
