import type { AgentId, Intent, Job, Notifiable, Request } from '@teamgraph/core';
import { type Claims, sharesThings } from './claims.ts';
import { readyJobs } from './job-order.ts';
import type { Work } from './schedule.ts';

/** What a decision has settled. */
export interface Settled {
  readonly works: readonly Work[];
  readonly assignments: readonly Intent[] | undefined;
  /** All that the agent knows of, with its new assignments in place of the old. */
  readonly intents: readonly Intent[];
}

/** Whether the agent had no standing word on the job's objects before this decision. */
function isNew(job: Job, agent: AgentId, claims: Claims): boolean {
  return !job.background && !claims.of(agent, job)?.hasNamedRobots;
}

function isLeftLying(job: Job, claims: Claims, works: readonly Work[]): boolean {
  return !works.some((work) => sharesThings(work.job, job)) && !claims.isShared(job);
}

/** Adds agents with nothing to do, one for each ready job that this agent has left lying. */
function wakeForLeftovers(
  { observation }: Request,
  candidates: readonly Notifiable[],
  claims: Claims,
  { works, intents }: Settled,
  concerned: Set<AgentId>,
): void {
  const busy = new Set(intents.filter(({ job }) => !observation.job(job)?.background).map(({ agent }) => agent));
  for (const job of readyJobs(observation.jobs, false)) {
    if (!isLeftLying(job, claims, works)) continue;
    const helper = candidates.find(
      ({ agent }) => !busy.has(agent) && job.roles.some((role) => claims.teamFits(agent, role)),
    );
    if (!helper) continue;
    busy.add(helper.agent);
    concerned.add(helper.agent);
  }
}

/** Those whose plans are now wrong, whose wait is over or who are needed, and on a new claim those not yet heard from. */
export function whomToNotify(
  request: Request,
  candidates: readonly Notifiable[],
  claims: Claims,
  settled: Settled,
): AgentId[] | undefined {
  const { causes, observation, focus } = request;
  const concerned = new Set<AgentId>();
  let hasNewClaim = settled.assignments?.some(({ job, agent }) => isNew(observation.job(job) as Job, agent, claims));
  for (const { job, robots } of settled.works) {
    if (job.background) continue;
    const isNewClaim = isNew(job, request.agent, claims);
    hasNewClaim ||= isNewClaim;
    for (const role of job.roles) {
      if (claims.firstFit(robots, role) !== undefined) {
        for (const rival of claims.on(job)) if (claims.covers(rival, role)) concerned.add(rival.agent);
      } else if (!claims.owner(job, role) && (isNewClaim || !causes.includes('message'))) {
        for (const { agent } of candidates) if (claims.teamFits(agent, role)) concerned.add(agent);
      }
    }
  }
  if (!focus && !causes.includes('message') && !causes.includes('start')) {
    wakeForLeftovers(request, candidates, claims, settled, concerned);
  }
  const notified = candidates.filter(({ agent, intentKnown }) => concerned.has(agent) || (hasNewClaim && !intentKnown));
  return notified.length > 0 ? notified.map(({ agent }) => agent) : undefined;
}
