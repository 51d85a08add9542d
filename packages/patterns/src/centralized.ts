import { definePattern, type MessageContent } from '@teamgraph/core';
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
  memory: () => ({ words: '' }),
  async turn(agent, { options, memory }) {
    const leader = agent.group[0];
    let assignment: MessageContent | undefined;
    if (agent.index === 0 && agent.others.length > 0) {
      const followers = agent.others;
      const instruction = 'You lead. Assign jobs to every agent, yourself included.';
      const { message } = await agent.decide({ plans: false, assign: followers, message: instruction });
      assignment = message;
      await askAndGather(agent, followers, message, { timeoutSeconds: options.replyTimeoutSeconds });
    } else if (agent.index > 0) {
      const timeoutSeconds = options.assignmentTimeoutSeconds;
      assignment = agent.read({ from: leader }).at(-1);
      // Where agents know only what they see or are told, the leader may not have heard of a job that has arrived.
      const hasNewJobs = agent.news.changes.some(({ kind }) => kind === 'job') && agent.observation.facts !== undefined;
      if (hasNewJobs) agent.send(leader, 'New jobs have arrived.');
      const mayAnswer = hasNewJobs && agent.reachable.some(({ id }) => id === leader?.id);
      if (leader?.isDeciding || mayAnswer) assignment ??= await agent.hear(leader, { timeoutSeconds });
      if (assignment) await reply(agent, leader, 'Tell the leader where your robots are and which jobs you take.');
    }
    // A request shows assignments while they stand, but orders in words alone would be forgotten after one call.
    if (assignment)
      memory.words = assignment.intents?.some(({ kind }) => kind === 'assign') ? '' : (assignment.text ?? '');
    const { plans } = await agent.decide({ sections: [{ title: 'The leader said', text: memory.words }] });
    return plans;
  },
});
