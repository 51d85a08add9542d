import { definePlanner, EpisodeStop, type EventOf, type Outcome, type Planner, type TraceEvent } from '@teamgraph/core';

/**
 * Gives each agent the outcomes that a trace recorded for it, in order. They hold their measured latencies and token
 * counts, so under the recorded settings the episode comes out the same. `like` is the planner to pass for.
 */
export function replayPlanner(
  events: Iterable<TraceEvent>,
  like: Partial<Pick<Planner, 'name' | 'version' | 'settings'>> = {},
): Planner {
  const outcomes = new Map<string, Outcome[]>();
  let end: EventOf<'end'> | undefined;
  for (const event of events) {
    if (event.type === 'end') end = event;
    if (event.type !== 'decision') continue;
    if (!outcomes.has(event.agent)) outcomes.set(event.agent, []);
    outcomes.get(event.agent)?.push(event.outcome);
  }
  const { otherAgents, otherPlanner } = like.settings ?? {};
  const plannerOf = (agent: string): unknown =>
    Array.isArray(otherAgents) && otherAgents.includes(agent) ? otherPlanner : like.name;
  return definePlanner({
    name: 'replay',
    ...like,
    plan(request, { requestIndex, random }) {
      const { agent, question } = request;
      const outcome = outcomes.get(agent)?.[requestIndex];
      // A question's rule is the pattern's code, which may draw from `agent.random` or write to its memory.
      if (outcome && ['rules', 'surrogate'].includes(String(plannerOf(agent)))) question?.rule(request, random);
      if (outcome) return outcome;
      // A call with no recorded outcome is one that failed, or that a spending limit refused.
      if (end?.stop && (end.end === 'error' || end.end === 'budget'))
        throw new EpisodeStop(end.end, end.stop, { atMs: end.timeMs });
      const message = `${agent} makes request ${requestIndex + 1}, but the trace holds no decision for it`;
      throw new EpisodeStop('error', { code: 'REPLAY_DIVERGED', message, agents: [agent] });
    },
  });
}
