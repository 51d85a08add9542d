import { definePattern, type Message } from '@teamgraph/core';
import { z } from 'zod';
import { askAndGather, reply } from './blocks/conversation.ts';
import { star } from './blocks/topologies.ts';

export const centralized = definePattern({
  name: 'centralized',
  description: 'A leader assigns the work, and hears every follower before it plans',
  links: star,
  options: z.strictObject({
    replyTimeoutSeconds: z.number().min(0).default(30).describe('How long the leader waits for replies'),
    assignmentTimeoutSeconds: z.number().min(0).default(90).describe('How long a follower waits for its assignment'),
  }),
  async turn(agent, { options }) {
    const leader = agent.group[0];
    let assignment: Message | undefined;
    if (agent.index === 0 && agent.others.length > 0) {
      const followers = agent.others;
      const instruction = 'You lead. Assign jobs to every agent, yourself included.';
      const { message } = await agent.decide({ plans: false, assign: followers, message: instruction });
      await askAndGather(agent, followers, message, { timeoutSeconds: options.replyTimeoutSeconds });
    } else if (agent.index > 0) {
      const timeoutSeconds = options.assignmentTimeoutSeconds;
      assignment = agent.read({ from: leader }).at(-1);
      if (leader?.isDeciding) assignment ??= await agent.hear(leader, { timeoutSeconds });
      if (assignment) await reply(agent, leader, 'Tell the leader where your robots are and which jobs you take.');
    }
    // A model remembers nothing of the call in which it replied.
    const { plans } = await agent.decide({ sections: [{ title: 'The leader said', text: assignment?.text ?? '' }] });
    return plans;
  },
});
