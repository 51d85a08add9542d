import { definePattern } from '@teamgraph/core';
import { z } from 'zod';
import { LeaseGraph } from './lease-graph.ts';
import { needsPlan, offerOf, releaseDisplaced, settleLeases } from './own-work.ts';
import { awaitOffers, holdRound, isToHoldRound } from './round.ts';

const ALARMS_PER_IDLE_TIME = 4;

export const lease = definePattern({
  name: 'lease',
  description: 'Jobs are leased by cost through a shared graph, and an agent calls its planner only for its own',
  loop: { planLength: 'unlimited', replan: 'job', waits: 'until', precheck: true },
  options: z.strictObject({
    jobsPerPlan: z.int().min(1).default(12).describe('Jobs that one crew is given, and plans, at a time'),
    byCost: z.boolean().default(true).describe('Share the jobs out by cost, not in order'),
    sleep: z.boolean().default(true).describe('An agent with nothing to plan makes no planner call'),
    alarmSteps: z.int().min(1).optional().describe('Steps between an idle agent’s checks; a lease lasts two of them'),
  }),
  triggers: () => ({ jobDone: true }),
  async turn(agent, { options }) {
    const { causes, changes } = agent.news;
    const alarmSteps = options.alarmSteps ?? Math.ceil(agent.briefing.idleSteps / ALARMS_PER_IDLE_TIME);
    const graph = new LeaseGraph(agent, alarmSteps);
    agent.read();
    const hasReleased = settleLeases(agent, graph);
    graph.publish(offerOf(agent, graph.ownLeases()));

    const mayFindWork = graph.lastRound?.leftWork !== false && causes.includes('plans-ended');
    const isCalledFor = causes.includes('start') || causes.includes('idle') || changes.some(({ urgent }) => urgent);
    if (hasReleased || mayFindWork || isCalledFor) {
      const isInStep = causes.includes('start') || causes.includes('idle');
      await awaitOffers(agent, graph);
      if (hasReleased || isToHoldRound(agent, graph, isInStep)) {
        const winners = holdRound(agent, graph, options);
        // Over a radio, the lease itself wakes its holder when it arrives.
        const sleepers = agent.others.filter(({ id, isDeciding }) => winners.has(id) && !isDeciding);
        if (agent.network.isPerfect) agent.send(sleepers, 'The task graph has leased you work.');
      }
    }
    await agent.pause(0);

    const leases = releaseDisplaced(agent, graph, graph.ownLeases());
    // A crew that holds for a partner from another team is not executing, but must keep its job.
    for (const own of leases) if (own.intents.length > 1) graph.renew(own);
    // Idle agents' alarms ring together, so that one round serves them all.
    agent.sleep(alarmSteps - (agent.step % alarmSteps));
    const isRoutine = causes.every((cause) => cause === 'job-done' || cause === 'idle');
    if (!needsPlan(agent, leases) && (options.sleep || isRoutine)) return [];
    agent.adopt(leases.flatMap(({ intents }) => intents));
    const { plans } = await agent.decide({ focus: leases.map(({ job }) => job) });
    return plans;
  },
});
