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
    'Subtasks are assigned to robots for you, and stay open until done.',
    `"subtasks": new ones only. A task is a job's id${hasPrimitives ? ', or an action as "name(arguments)"' : ''}; "after" lists subtask ids.`,
    '"cancel": open subtasks that are out of date.',
    hasProtocols ? '"delegations": all robots that are to run a protocol from now on.' : '"delegations": [].',
  ].join('\n');
}
