import { definePattern } from '@teamgraph/core';
import { z } from 'zod';
import { discuss, inMeeting } from '../blocks/meeting.ts';
import { accept } from '../blocks/proposals.ts';

/** Chen et al., arXiv 2309.15943. */
export const dmas = definePattern({
  name: 'dmas',
  description: 'Agents speak in turn, until one closes the dialogue with a plan for all',
  options: z.strictObject({
    rounds: z.int().min(1).default(4).describe('How often each agent may speak in one dialogue'),
    timeoutSeconds: z.number().positive().default(60).describe('How long the others wait for a speaker'),
  }),
  turn: (agent, { options }) =>
    inMeeting(agent, options, async (meeting) => {
      const proposal = await discuss(agent, meeting, options.rounds);
      return proposal && accept(agent, proposal);
    }),
});
