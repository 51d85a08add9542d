import { type Agent, type AgentId, type Job, type RobotId, thingsOf } from '@teamgraph/core';
import { Allocation } from './allocation.ts';
import type { LeaseGraph } from './lease-graph.ts';
import { formRuns } from './runs.ts';

export interface RoundOptions {
  readonly jobsPerPlan: number;
  readonly byCost: boolean;
}

/** An offer that has not come after this many times the network's delay, or a second for each, is not waited for. */
const OFFER_TIMEOUT_DELAYS = 4;

/** Lets the others whose turn it is publish. At the start, waits for the offers of all who are in reach. */
export async function awaitOffers(agent: Agent, graph: LeaseGraph): Promise<void> {
  const { network, news } = agent;
  await agent.pause(0);
  if (network.isPerfect || !news.causes.includes('start')) return;
  const deadlineSeconds = agent.seconds + OFFER_TIMEOUT_DELAYS * Math.max(1, network.delaySeconds);
  while (agent.seconds < deadlineSeconds && agent.reachable.some(({ id }) => !graph.offerOf(id))) {
    await agent.pause(Math.max(0.25, network.delaySeconds / 2));
  }
}

/** One round serves all whose turns came together. Over a radio they cannot see who began it, so the first does. */
export function isToHoldRound(agent: Agent, graph: LeaseGraph, isInStep: boolean): boolean {
  if (agent.network.isPerfect) return graph.lastRound?.seconds !== agent.seconds;
  return !isInStep || !agent.reachable.some(({ id, index }) => index < agent.index && graph.offerOf(id)?.idle.length);
}

/**
 * Leases the open jobs to the robots on offer, with no planner call. It goes by what this agent has seen and the others
 * have published. Gives the agents that got work.
 */
export function holdRound(agent: Agent, graph: LeaseGraph, { jobsPerPlan, byCost }: RoundOptions): Set<AgentId> {
  const { observation, roster, loop, briefing, step } = agent;
  const { jobs } = observation;
  const leases = new Map(
    jobs.flatMap(({ id }) => {
      const lease = graph.leaseOn(id);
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
    const offers = agent.group.flatMap(({ id }) => graph.offerOf(id) ?? []);
    const reports = offers.flatMap(({ idle }) => idle);
    const laden = reports.filter(({ holding }) => holding?.length);
    const holdersOf = (job: Job): readonly RobotId[] =>
      job.heldBy?.length
        ? job.heldBy
        : laden.filter(({ holding }) => thingsOf(job).some((thing) => holding?.includes(thing))).map(({ id }) => id);
    const first = new Allocation({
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
    const allocation = first.balanced();
    allocation.fill(
      jobs.filter(({ id, background }) => background && !leases.has(id)),
      (robot) => !engaged.has(robot),
      briefing.idleSteps,
    );
    for (const award of allocation.awards) for (const holder of graph.award(award)) winners.add(holder);
  }
  graph.recordRound(hasBackground || jobs.length === 0 || jobs.some(({ id }) => !graph.leaseOn(id)));
  return winners;
}
