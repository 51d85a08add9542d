import type { Robot } from './contracts/briefing.ts';
import type { AgentId } from './contracts/json.ts';
import type { Intent } from './contracts/message.ts';
import type { Draft, Job } from './contracts/observation.ts';
import type { Request } from './contracts/planner.ts';
import { partOfCrewAmong, thingsOf } from './crews.ts';

/**
 * How many of the jobs, in order, the robots could do, as they are laid on the draft. A draft cannot see past a job
 * that needs a partner, so all that follow one are counted.
 */
export function countDoable(draft: Draft, jobs: readonly Job[], robots: readonly Robot[]): number {
  for (const [index, job] of jobs.entries()) {
    const crew = partOfCrewAmong(draft, job, robots)?.crew;
    if (!crew) return index;
    if (crew.includes(null)) break;
    draft.add(job, crew);
  }
  return jobs.length;
}

/** The agent's own assignments on objects whose next job its working robots can take no part in. */
export function undoableAssignments(
  { observation, intents, robots, loop }: Pick<Request, 'observation' | 'intents' | 'robots' | 'loop'>,
  agent: AgentId,
): Intent[] {
  const own = intents.filter((intent) => intent.kind === 'assign' && intent.agent === agent);
  if (own.length === 0) return [];
  const covers = ({ job }: Intent, things: readonly string[]): boolean => {
    const assigned = observation.job(job);
    return assigned !== undefined && thingsOf(assigned).some((thing) => things.includes(thing));
  };
  const draft = observation.draft({ waits: loop.waits });
  const working = robots.filter(({ broken }) => !broken);
  const ready = observation.jobs.filter(
    (job) => job.after.length === 0 && own.some((intent) => covers(intent, thingsOf(job))),
  );
  const doable = ready.filter((job) => partOfCrewAmong(draft, job, working)).flatMap(thingsOf);
  const blocked = ready.flatMap(thingsOf).filter((thing) => !doable.includes(thing));
  return own.filter((intent) => covers(intent, blocked));
}
