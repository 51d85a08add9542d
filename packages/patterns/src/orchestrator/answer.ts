import { z } from 'zod';

export const answerSchema = z.object({
  reasoning: z.string().describe('a few sentences, first'),
  delegations: z.array(z.object({ protocol: z.string(), robots: z.array(z.string()) })),
  subtasks: z.array(z.object({ id: z.string(), task: z.string(), after: z.array(z.string()) })),
  cancel: z.array(z.string()),
});

/** What the orchestrator's planner returns at each call. */
export type OrchestratorAnswer = z.infer<typeof answerSchema>;

export function instructionFor(hasPrimitives: boolean, hasProtocols: boolean): string {
  return [
    'Say what is to be done, not by whom: ready subtasks go to the robots that can finish them soonest, and open ones stay open.',
    `"subtasks": only new ones, each with an id of your own, a task (a job's id${hasPrimitives ? ', or an action as "name(arguments)"' : ''}) and the ids of the subtasks that it comes after.`,
    '"cancel": open subtasks that rest on outdated information.',
    hasProtocols
      ? '"delegations": every robot that is to run a protocol from now on; one left out leaves its protocol.'
      : '"delegations": [].',
  ].join('\n');
}
