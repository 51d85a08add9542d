import { definePattern } from '@teamgraph/core';
import { z } from 'zod';
import { discuss, inMeeting } from '../blocks/meeting.ts';
import { accept } from '../blocks/proposals.ts';

/** Mandi et al., arXiv 2307.04738. */
export const roco = definePattern({
  name: 'roco',
  description: 'A dialogue ends in a joint plan, which is validated. The reasons for a refusal start a new dialogue',
  options: z.strictObject({
    rounds: z.int().min(1).default(3).describe('How often each agent may speak in one dialogue'),
    dialogues: z
      .int()
      .min(1)
      .default(5)
      .describe('How many dialogues may be held, before the last plan is carried out as it is'),
    timeoutSeconds: z.number().positive().default(60).describe('How long the others wait for a speaker'),
  }),
  turn: (agent, { options }) =>
    inMeeting(agent, options, async (meeting) => {
      for (let dialogue = 1; ; dialogue++) {
        const proposal = await discuss(agent, meeting, options.rounds);
        if (!proposal) return undefined;
        const refusal = await meeting.floor(meeting.chair, () => {
          const reasons = agent.dryRun(proposal.plans ?? [], meeting.attendees);
          return { text: reasons.map((reason) => `The plan was refused. ${reason}`).join('\n') };
        });
        if (!refusal?.text || dialogue === options.dialogues) return accept(agent, proposal);
      }
    }),
});
