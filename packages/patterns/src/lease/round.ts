import { type Agent, type AgentId, type Job, type RobotId, thingsOf } from '@teamgraph/core';
import type { Book } from './book.ts';
import { formRuns } from './runs.ts';
import { ShareOut } from './share-out.ts';

export interface RoundOptions {
  readonly jobsPerPlan: number;
  readonly byCost: boolean;
}

/**
 * Leases the open jobs to the robots on offer, with no planner call. It goes by what this agent has seen and the others
 * have published. Gives the agents that got work.
 */
export function holdRound(agent: Agent, book: Book, { jobsPerPlan, byCost }: RoundOptions): Set<AgentId> {
  const { observation, roster, loop, briefing, step } = agent;
  const { jobs } = observation;
  const leases = new Map(
    jobs.flatMap(({ id }) => {
      const lease = book.leaseOn(id);
      return lease ? [[id, lease] as const] : [];
    }),
  );
  const winners = new Set<AgentId>();
  const hasBackground = jobs.some(({ background }) => background);
  if (leases.size < jobs.length) {
    // An offer may be older than the last round, so the leases have the last word on who is free.
    const engaged = new Map<RobotId, boolean>();
    for (const job of jobs) {
      for (const robot of leases.get(job.id)?.intents.flatMap(({ robots = [] }) => robots) ?? []) {
        engaged.set(robot, engaged.get(robot) || !job.background);
      }
    }
    const offers = agent.group.flatMap(({ id }) => book.offerOf(id) ?? []);
    const reports = offers.flatMap(({ idle }) => idle);
    const laden = reports.filter(({ holding }) => holding?.length);
    const holdersOf = (job: Job): readonly RobotId[] =>
      job.heldBy?.length
        ? job.heldBy
        : laden.filter(({ holding }) => thingsOf(job).some((thing) => holding?.includes(thing))).map(({ id }) => id);
    const first = new ShareOut({
      teams: offers
        .map(({ robots }) => robots.flatMap((id) => (engaged.get(id) ? [] : (roster.robot(id) ?? []))))
        .filter((robots) => robots.length > 0),
      teamOf: (robot) => roster.robot(robot)?.team,
      newDraft: () => observation.draft({ waits: loop.waits, reports }),
      holdersOf,
      leasedEndStep: (job) => Math.max(0, (leases.get(job)?.endStep ?? 0) - step),
      maxJobsPerRobot: jobsPerPlan,
      isChanging: hasBackground,
      byCost,
    });
    const pressing = jobs.filter(({ background }) => !background);
    const runs = formRuns(pressing, (job) => leases.has(job), jobsPerPlan);
    // With timed waits alone, a crew cannot hold for another's work.
    first.place(loop.waits === 'until' ? runs : runs.filter(({ jobs: [head] }) => head.after.length === 0));
    const shareOut = first.balanced();
    shareOut.fill(
      jobs.filter(({ id, background }) => background && !leases.has(id)),
      (robot) => !engaged.has(robot),
      briefing.idleSteps,
    );
    for (const award of shareOut.awards) for (const holder of book.award(award)) winners.add(holder);
  }
  book.recordRound(hasBackground || jobs.length === 0 || jobs.some(({ id }) => !book.leaseOn(id)));
  return winners;
}
