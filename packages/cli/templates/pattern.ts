import { definePattern, z } from 'teamgraph';

// A pattern says who is asked what and when, and who hears whom. It runs in any world, under rules or a model.
export default definePattern({
  name: 'announce',
  description: 'Every agent tells all the others what it takes',
  // An experiment can sweep any of these, and `--set interrupt=false` sets one.
  options: z.strictObject({
    interrupt: z.boolean().default(true).describe('Whether an announcement makes the others think again at once'),
  }),
  // One agent's turn. It comes when its robots have finished their plans, or when a message interrupts it.
  async turn(agent, { options }) {
    const { plans, message } = await agent.decide({ message: 'Tell the others which jobs you take or give up.' });
    // If every interruption caused another, the world would never get to step.
    agent.send(agent.others, message, { interrupt: options.interrupt && !agent.interrupted });
    return plans;
  },
});
