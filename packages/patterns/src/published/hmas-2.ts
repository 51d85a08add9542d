import { definePattern } from '@teamgraph/core';
import { z } from 'zod';
import { inMeeting } from '../blocks/meeting.ts';
import { accept, proposalIn, propose, review } from '../blocks/proposals.ts';

const CENTRAL =
  'You are the central planner. Plan for all the robots, and mend whatever the other agents have objected to.';

/** Chen et al., arXiv 2309.15943. */
export const hmas2 = definePattern({
  name: 'hmas-2',
  description: 'A central agent proposes a plan for all, and revises it until every agent agrees with its part',
  options: z.strictObject({
    check: z
      .boolean()
      .default(true)
      .describe('Whether agents check their parts. Without it the first plan is carried out'),
    revisions: z
      .int()
      .min(1)
      .default(3)
      .describe('How often the plan may be revised, before it is carried out as it is'),
    timeoutSeconds: z.number().positive().default(60).describe('How long agents wait for a plan or a check'),
  }),
  turn: (agent, { options: { check, revisions, timeoutSeconds } }) =>
    inMeeting(agent, { timeoutSeconds, viewsTo: 'chair' }, async (meeting) => {
      const plan = async () =>
        propose(await agent.decide({ planFor: meeting.attendees, instruction: CENTRAL, sections: meeting.minutes }));
      for (let revision = 0; ; revision++) {
        const proposal = proposalIn(await meeting.floor(meeting.chair, plan));
        if (!proposal) return undefined;
        const objections = check && revision < revisions ? await meeting.poll(() => review(agent, proposal)) : [];
        if (objections.length === 0) return accept(agent, proposal);
      }
    }),
});
