import type { AgentId, Intent, Job, Notifiable, Request } from '@teamgraph/core';
import { readyJobs } from './job-order.ts';
import type { Work } from './schedule.ts';
import { type Stakes, sharesThings } from './stakes.ts';

/** What a decision has settled. */
export interface Resolve {
  readonly works: readonly Work[];
  readonly assignments: readonly Intent[] | undefined;
  /** All that the agent knows of, with its new assignments in place of the old. */
  readonly intents: readonly Intent[];
}

/** Whether the agent had no standing word on the job's objects before this decision. */
function isNew(job: Job, agent: AgentId, stakes: Stakes): boolean {
  return !job.background && !stakes.of(agent, job)?.hasNamedRobots;
}

function isLeftLying(job: Job, stakes: Stakes, works: readonly Work[]): boolean {
  for (const work of works) if (sharesThings(work.job, job)) return false;
  return !stakes.isShared(job);
}

function canHelp(agent: AgentId, job: Job, stakes: Stakes): boolean {
  for (const role of job.roles) if (stakes.teamFits(agent, role)) return true;
  return false;
}

/** Adds agents with nothing to do, one for each ready job that this agent has left lying. */
function wakeForLeftovers(
  { observation }: Request,
  candidates: readonly Notifiable[],
  stakes: Stakes,
  { works, intents }: Resolve,
  concerned: Set<AgentId>,
): void {
  const busy = new Set<AgentId>();
  for (const { job, agent } of intents) if (!observation.job(job)?.background) busy.add(agent);
  for (const job of readyJobs(observation.jobs, false)) {
    if (!isLeftLying(job, stakes, works)) continue;
    for (const { agent } of candidates) {
      if (busy.has(agent) || !canHelp(agent, job, stakes)) continue;
      busy.add(agent);
      concerned.add(agent);
      break;
    }
  }
}

/** Those whose plans are now wrong, whose wait is over or who are needed, and on a new claim those not yet heard from. */
export function whomToNotify(
  request: Request,
  candidates: readonly Notifiable[],
  stakes: Stakes,
  resolve: Resolve,
): AgentId[] | undefined {
  const { causes, observation, focus } = request;
  const concerned = new Set<AgentId>();
  let hasNewClaim = resolve.assignments?.some(({ job, agent }) => isNew(observation.job(job) as Job, agent, stakes));
  for (const { job, robots } of resolve.works) {
    if (job.background) continue;
    const isNewClaim = isNew(job, request.agent, stakes);
    hasNewClaim ||= isNewClaim;
    for (const role of job.roles) {
      if (stakes.firstFit(robots, role) !== undefined) {
        for (const rival of stakes.on(job)) if (stakes.covers(rival, role)) concerned.add(rival.agent);
      } else if (!stakes.owner(job, role) && (isNewClaim || !causes.includes('message'))) {
        for (const { agent } of candidates) if (stakes.teamFits(agent, role)) concerned.add(agent);
      }
    }
  }
  if (!focus && !causes.includes('message') && !causes.includes('start')) {
    wakeForLeftovers(request, candidates, stakes, resolve, concerned);
  }
  const notified: AgentId[] = [];
  for (const { agent, intentKnown } of candidates) {
    if (concerned.has(agent) || (hasNewClaim && !intentKnown)) notified.push(agent);
  }
  return notified.length > 0 ? notified : undefined;
}
