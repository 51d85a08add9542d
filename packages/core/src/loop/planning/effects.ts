import type { Plan } from '../../contracts/action.ts';
import type { Decided, DecideOptions } from '../../contracts/agent.ts';
import type { AgentId } from '../../contracts/json.ts';
import type { MessageContent } from '../../contracts/message.ts';
import type { Observation } from '../../contracts/observation.ts';
import type { Decision, Outcome, Request } from '../../contracts/planner.ts';
import { plansOfDecision } from '../../jobs/job-plans.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Agents } from '../agents/agents.ts';
import type { Knowledge } from '../knowledge.ts';
import { pushRecent } from '../recent.ts';
import type { GraphHandle } from '../stores/graph.ts';
import { storeIn } from './request.ts';

export interface EffectParts {
  readonly agents: Agents;
  readonly knowledge: Pick<Knowledge, 'observe'>;
  /** Notifies them within the pattern's links and the budget. */
  readonly notify: (recipients: readonly AgentState[]) => void;
}

function notifiable(
  agents: Agents,
  agent: AgentState,
  options: DecideOptions,
  wanted: readonly AgentId[],
): AgentState[] {
  const ids = new Set(wanted);
  const recipients = agents.named(options.notify, agent).filter(({ id }) => ids.delete(id));
  if (ids.size > 0) agents.refuse(agent, 'NOT_NOTIFIABLE', `${agent.id} may not notify ${[...ids].join(', ')}.`);
  return recipients;
}

/** Those for the robots that the request was about. */
function ownPlans(agents: Agents, agent: AgentState, { roster }: Request, plans: readonly Plan[]): Plan[] {
  return plans.filter(({ robot }) => {
    const isOwn = roster.robot(robot)?.team === agent.index;
    if (!isOwn) agents.refuse(agent, 'NOT_YOUR_ROBOT', `${agent.id} does not plan for ${robot}.`);
    return isOwn;
  });
}

/** Its reports say where the robots are when it is written, which may be later than the request. */
function messageOf(
  message: NonNullable<Decision['message']>,
  robots: Request['robots'],
  now: Observation,
): MessageContent {
  const reports = robots
    .map(({ id, broken }) => (broken ? { id, place: now.robot(id)?.place ?? '', broken } : now.robot(id)))
    .filter((report) => report !== undefined);
  return {
    text: message.text,
    intents: message.intents ?? [],
    reports,
    facts: message.facts,
  };
}

/** Jobs are turned into actions when the call ends, from what the agent knows by then. */
function plansOf(decision: Decision, request: Request, agent: AgentState, { knowledge }: EffectParts): readonly Plan[] {
  if (!decision.jobs) return decision.plans ?? [];
  const isJoint = request.robots.length > agent.robots.length;
  if (isJoint) return plansOfDecision(request, decision);
  return plansOfDecision({ ...request, observation: knowledge.observe(agent), robots: agent.robotStates() }, decision);
}

/** Applies a decision at the end of its call: graph calls and post, then the notification. The plans come last. */
export function applyDecision(
  parts: EffectParts,
  agent: AgentState,
  options: DecideOptions,
  request: Request,
  { decision, invalid }: Outcome,
): Decided {
  const { agents, knowledge, notify } = parts;
  if (invalid) pushRecent(agent.unshown.refusals, `Your last reply was not used: ${invalid.join(' ')}`);
  if (!decision || agent.isSilent) return { plans: [] };
  const { graphCalls, post, message } = decision;
  if (graphCalls?.length) (options.graph as GraphHandle | undefined)?.applyDecided(graphCalls, request.intents);
  if (post) options.board?.post(post.text, post.intents, post.facts);
  storeIn(options)?.facts.share(agent);
  if (decision.notify?.length) notify(notifiable(agents, agent, options, decision.notify));
  return {
    plans: request.wants.plans ? ownPlans(agents, agent, request, plansOf(decision, request, agent, parts)) : [],
    message:
      message && options.message !== undefined
        ? messageOf(message, request.robots.slice(0, agent.robots.length), knowledge.observe(agent))
        : undefined,
  };
}
