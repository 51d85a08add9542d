import { definePattern } from '@teamgraph/core';
import { z } from 'zod';
import { relay } from './blocks/conversation.ts';
import { downstream } from './blocks/topologies.ts';

export const chain = definePattern({
  name: 'chain',
  description: 'Agents decide in order, and each tells all the later ones',
  links: downstream,
  options: z.strictObject({
    relayTimeoutSeconds: z.number().min(0).default(30).describe('How long an agent waits for the one before it'),
  }),
  turn: (agent, { options }) =>
    relay(agent, {
      from: agent.previous,
      to: agent.later,
      timeoutSeconds: options.relayTimeoutSeconds,
      message: 'Tell the later agents which jobs you take and which you give up.',
    }),
});
