import type { JobId, RobotId } from '../contracts/json.ts';
import type { Crew, Draft, Job, ScheduledAction } from '../contracts/observation.ts';
import type { Request } from '../contracts/planner.ts';
import { cheapestCrew, membersOf } from '../crews.ts';
import { isDescribed } from '../describe/described.ts';
import { scopeOf } from '../describe/scope.ts';
import { candidatesFor, canFill, isInTime } from '../eligibility.ts';
import { canTakePlan, isInOtherHands, partnersOn } from './job-plans.ts';

/** A job that the agent could take in this turn. */
export interface Offer {
  readonly job: Job;
  /** For each role, the agent's robots that can fill it, and `null` if a partner from another team may. */
  readonly candidates: readonly Crew[];
  /** For a job that is ready: its quickest crew, and what that crew would do if it began now. */
  readonly quickest?: { readonly crew: Crew; readonly actions: readonly ScheduledAction[] };
}

/** Whether the request is for a decision whose plans name jobs and crews. */
export function isAtJobLevel(request: Request): boolean {
  const { loop, question } = request;
  return loop.planLevel === 'jobs' && !question && !isDescribed(request);
}

/** A partner is offered for a role that the team cannot fill, or that another team has filled without the rest. */
function candidatesByType(request: Request, job: Job, holders: readonly RobotId[]): Crew[] | undefined {
  const { robots, roster } = request;
  const working = robots.filter(canTakePlan);
  const partners = partnersOn(request, job).flatMap((id) => roster.robot(id) ?? []);
  const isFilled = job.roles.map((role) => partners.some((robot) => canFill(robot, role)));
  const own = job.roles.map((role) => candidatesFor(role, working, holders));
  const ownRole = own.findIndex((ids, index) => ids.length > 0 && (!isFilled[index] || isFilled.every(Boolean)));
  if (ownRole < 0) return undefined;
  const others = roster.teams.filter(({ agent }) => agent !== request.agent);
  const candidates = job.roles.map((role, index): Crew => {
    const ids = own[index] ?? [];
    const isShort =
      !job.sharedRoles && own.slice(0, index).filter((rival) => rival.join() === ids.join()).length >= ids.length;
    const isWanted = ids.length === 0 || isShort || (isFilled[index] && !isFilled.every(Boolean));
    const exists = (): boolean => others.some((team) => team.robots.some((robot) => canFill(robot, role)));
    return index !== ownRole && isWanted && exists() ? [...ids, null] : ids;
  });
  return candidates.every((ids) => ids.length > 0) ? candidates : undefined;
}

function draftedOffer(request: Request, job: Job, draft: Draft): Offer | undefined {
  const byType = candidatesByType(request, job, job.heldBy ?? []);
  const best = byType && cheapestCrew(draft, job, byType);
  if (!best || !isInTime(job, request.step, 0)) return undefined;
  const { crew } = best;
  // A robot that cannot join the cheapest crew may still work with others, such as its own team's in a joint plan.
  const canJoin = (id: RobotId | null, role: number): boolean =>
    draft.cost(job, crew.with(role, id)) < Infinity || cheapestCrew(draft, job, byType.with(role, [id])) !== undefined;
  const candidates = byType.map((ids, role) =>
    ids.filter((id) => (id !== null && crew.includes(id)) || canJoin(id, role)),
  );
  return { job, candidates, quickest: job.after.length === 0 ? { crew, actions: draft.add(job, crew) } : undefined };
}

const offersByRequest = new WeakMap<Request, readonly Offer[]>();

/** Of the jobs that a request lists, those that its robots can do now, or after others that will be done. */
export function offersOf(request: Request): readonly Offer[] {
  const known = offersByRequest.get(request);
  if (known) return known;
  const { observation, loop, reports, focus } = request;
  const newDraft = (): Draft => observation.draft({ waits: loop.waits, reports });
  const canWait = loop.waits === 'until' || newDraft().waitsForPredecessors === true;
  const offers = new Map<JobId, Offer>();
  const isElsewhere = (id: JobId): boolean => {
    const job = observation.job(id);
    return !job || (focus ? !focus.includes(id) : isInOtherHands(request, job));
  };
  const willBeDone = (id: JobId): boolean => {
    if (isElsewhere(id)) return canWait;
    // Nothing can be laid after a job that stops for a partner.
    return offers.get(id)?.candidates.every((ids) => ids.some((robot) => robot !== null)) ?? false;
  };
  for (const job of scopeOf(request).jobs) {
    if (!job.after.every(willBeDone)) continue;
    // A draft can judge a job only from the state that its own earlier jobs leave, so those are judged by type.
    const followsOwn = job.after.some((id) => offers.has(id) && !isElsewhere(id));
    const earlierCrews = canWait ? [] : membersOf(job.after.flatMap((id) => offers.get(id)?.candidates.flat() ?? []));
    const candidates = followsOwn ? candidatesByType(request, job, earlierCrews) : undefined;
    const offer = followsOwn ? candidates && { job, candidates } : draftedOffer(request, job, newDraft());
    if (offer) offers.set(job.id, offer);
  }
  const all = [...offers.values()];
  offersByRequest.set(request, all);
  return all;
}
