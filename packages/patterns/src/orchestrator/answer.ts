import { z } from 'zod';

/** In `by`, for a subtask that any robot may take. */
export const ANY_ROBOT = 'any';
export const MAX_PRIORITY = 3;

export const answerSchema = z.object({
  reasoning: z.string().describe('a few sentences, first'),
  delegations: z.array(z.object({ protocol: z.string(), robots: z.array(z.string()) })),
  subtasks: z.array(
    z.object({
      id: z.string(),
      task: z.string(),
      after: z.array(z.string()),
      by: z.string().optional(),
      priority: z.int().optional(),
    }),
  ),
  cancel: z.array(z.string()),
});

/** What the orchestrator's planner returns at each call. */
export type OrchestratorAnswer = z.infer<typeof answerSchema>;

export function instructionFor(hasPrimitives: boolean, hasProtocols: boolean): string {
  return [
    'Subtasks are assigned to robots for you, and stay open until done.',
    `"subtasks": new ones only. A task is a job's id${hasPrimitives ? ', or an action as "name(arguments)"' : ''}; "after" lists subtask ids.`,
    `"by": "${ANY_ROBOT}", a robot type, or one robot${hasProtocols ? ', which then leaves its protocol until it is done' : ''}. "priority": 0 to ${MAX_PRIORITY}; higher ones get robots first. Repeat an open subtask to change these.`,
    '"cancel": open subtasks that are out of date.',
    hasProtocols ? '"delegations": all robots that are to run a protocol from now on.' : '"delegations": [].',
  ].join('\n');
}
