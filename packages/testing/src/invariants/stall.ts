import { crewAmong, type TraceEvent, WAIT, WAIT_UNTIL, type World, type WorldContext } from '@teamgraph/core';
import { leadUp, plainRecording, record, withWorld } from '../recording.ts';
import type { Invariant } from '../types.ts';

/** Every agent has had a few turns in this long. */
const STALL_IDLE_TIMES = 3;

function isWork(event: TraceEvent): boolean {
  return event.type === 'action' && event.action.do !== WAIT && event.action.do !== WAIT_UNTIL;
}

/** A ready job that some team's own draft says it could do, with that team's agent. */
function findDoable(world: World, context: WorldContext, events: readonly TraceEvent[]): [string, string] | undefined {
  const agents = events.flatMap((event) => (event.type === 'start' ? event.teams.map(({ agent }) => agent) : []));
  const faulty = new Set(events.flatMap((event) => (event.type === 'fault' ? event.subject : [])));
  for (const [index, agent] of agents.entries()) {
    if (faulty.has(agent)) continue;
    const observation = world.observe(index);
    const draft = observation.draft({ waits: 'timed' });
    const robots = (context.teams[index] ?? []).filter(({ id }) => !faulty.has(id));
    const job = observation.jobs.find(
      (job) => job.after.length === 0 && !job.background && crewAmong(draft, job, robots),
    );
    if (job) return [agent, job.id];
  }
  return undefined;
}

/** An episode does not run out its limit with every robot standing beside work that could be done. */
export const neverStalls: Invariant = async (episode) => {
  const { result, events } = await plainRecording(episode);
  const sinceStep = events.findLast(isWork)?.step ?? 0;
  const stalledSteps = result.metrics.steps - sinceStep;
  if (result.end === 'completed' || stalledSteps < STALL_IDLE_TIMES * episode.task.briefing.idleSteps) return undefined;
  let doable: ReturnType<typeof findDoable>;
  // The world is asked as it stands at the end, before it is closed.
  await record(
    withWorld(episode, (world, context) => ({
      close() {
        if (context.robots.every(({ id }) => context.isIdle(id))) doable = findDoable(world, context, events);
        return world.close?.();
      },
    })),
  );
  if (!doable) return undefined;
  const message =
    `No robot has acted since step ${sinceStep}, although ${doable[0]} could do "${doable[1]}". A claim or assignment ` +
    'may be keeping it away: an agent that cannot do its assignment must give it up, as releaseUndoable() does.';
  return { code: 'STALLED', message, events: leadUp(events) };
};
