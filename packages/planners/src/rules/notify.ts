import type { AgentId, Intent, Job, Request } from '@teamgraph/core';
import type { Work } from './schedule.ts';
import { type Stakes, sharesThings } from './stakes.ts';

/** Whether the agent had no standing word on the job's objects before this decision. */
function isNew(job: Job, agent: AgentId, stakes: Stakes): boolean {
  return !job.background && !stakes.on(job).some((stake) => stake.agent === agent && stake.hasNamedRobots);
}

/** Agents with nothing to do, one for each ready job that this agent has left lying. */
function idleAgentsForLeftovers(
  request: Request,
  stakes: Stakes,
  works: readonly Work[],
  candidates: readonly AgentId[],
): AgentId[] {
  const { observation, intents } = request;
  const busy = new Set(intents.filter(({ job }) => !observation.job(job)?.background).map(({ agent }) => agent));
  const woken: AgentId[] = [];
  for (const job of observation.jobs) {
    if (job.background || job.after.length > 0 || works.some((work) => sharesThings(work.job, job))) continue;
    if (stakes.on(job).some(({ agent }) => agent !== request.agent)) continue;
    const idle = candidates.find((agent) => !busy.has(agent) && job.roles.some((role) => stakes.teamFits(agent, role)));
    if (idle === undefined) continue;
    busy.add(idle);
    woken.push(idle);
  }
  return woken;
}

/** Those whose plans are now wrong, whose wait is over or who are needed, and on a new claim those not yet heard from. */
export function whomToNotify(
  request: Request,
  stakes: Stakes,
  works: readonly Work[],
  assigned: readonly Intent[],
): AgentId[] {
  const { agent, wants, causes, observation, focus } = request;
  if (!wants.notify) return [];
  const candidates = wants.notify.map((candidate) => candidate.agent);
  const concerned = new Set<AgentId>();
  let hasNewClaim = assigned.some(({ job, agent: assignee }) => isNew(observation.job(job) as Job, assignee, stakes));
  for (const { job, robots } of works) {
    if (job.background) continue;
    const isNewClaim = isNew(job, agent, stakes);
    hasNewClaim ||= isNewClaim;
    for (const role of job.roles) {
      if (robots.some((robot) => stakes.fits(robot, role))) {
        for (const rival of stakes.on(job)) if (stakes.covers(rival, role)) concerned.add(rival.agent);
      } else if (!stakes.owner(job, role) && (isNewClaim || !causes.includes('message'))) {
        for (const candidate of candidates) if (stakes.teamFits(candidate, role)) concerned.add(candidate);
      }
    }
  }
  if (!focus && !causes.includes('message') && !causes.includes('start')) {
    for (const idle of idleAgentsForLeftovers(request, stakes, works, candidates)) concerned.add(idle);
  }
  return wants.notify
    .filter((candidate) => concerned.has(candidate.agent) || (hasNewClaim && !candidate.intentKnown))
    .map((candidate) => candidate.agent);
}
