import * as tg from 'teamgraph';

const { askAndGather, assignmentOf, definePattern, openJobs, pairByCost, releaseUndoable, star, stepsToDo, z } = tg;

const offerSchema = z.object({ bids: z.array(z.object({ job: z.string(), steps: z.number() })) });

/** A model answers the instruction. The rule answers for the rule-based planner. */
const bidding: tg.Question<tg.z.infer<typeof offerSchema>> = {
  instruction: 'Bid for each unassigned job that your idle robots can do, with the steps that it would take them.',
  schema: offerSchema,
  rule(request) {
    const bids = openJobs(request).map((job) => ({ job: job.id, steps: stepsToDo(request, job) }));
    return { bids: bids.filter(({ steps }) => steps < Infinity) };
  },
};

/** Calls for bids, makes its own, and awards each bidder one job at most, at the lowest total cost. */
async function holdAuction(agent: tg.Agent, timeoutSeconds: number): Promise<void> {
  const [own, replies] = await Promise.all([
    agent.ask(bidding),
    askAndGather(agent, agent.others, { topic: 'call', text: 'Bids are open.' }, { topic: 'bid', timeoutSeconds }),
  ]);
  const offers = [{ from: agent.id, data: own }, ...replies].map(({ from, data }) => ({
    from,
    bids: offerSchema.safeParse(data).data?.bids ?? [],
  }));
  const awards = pairByCost(offers, openJobs(agent), ({ bids }, { id }) => bids.find(({ job }) => job === id)?.steps);
  const intents = awards.flatMap(([{ from }, job]) => assignmentOf(agent, job, from));
  agent.adopt(intents);
  agent.send(agent.others, { topic: 'award', text: 'The auction is over.', intents });
}

export default definePattern({
  name: 'auction',
  description: 'A contract net: agent 0 announces the open jobs, everybody bids, and the cheapest bids win',
  links: star,
  options: z.strictObject({ timeoutSeconds: z.number().positive().default(60).describe('How long bids stay open') }),
  async turn(agent, { options: { timeoutSeconds } }) {
    const [manager] = agent.group;
    releaseUndoable(agent, agent.neighbours);
    const hasOpenJobs = openJobs(agent).length > 0;
    if (agent.index === 0) {
      agent.read();
      if (hasOpenJobs) await holdAuction(agent, timeoutSeconds);
    } else {
      let call = agent.read({ topic: 'call' }).at(-1);
      if (!call && hasOpenJobs && !agent.interrupted) {
        if (!manager?.isDeciding) agent.send(manager, 'My robots are free, and there are open jobs.');
        call = await agent.hear(manager, { topic: 'call', timeoutSeconds });
      }
      if (call) {
        agent.send(manager, { topic: 'bid', data: await agent.ask(bidding) }, { interrupt: false });
        await agent.hear(manager, { topic: 'award', timeoutSeconds });
      }
    }
    return (await agent.decide()).plans;
  },
});
