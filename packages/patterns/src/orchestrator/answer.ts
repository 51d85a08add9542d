import { z } from 'zod';

/** In `by`, for a subtask that any robot may take. */
export const ANY_ROBOT = 'any';
/** In `area`, for a protocol that may go anywhere. */
export const WHOLE_MAP = 'all';
export const MAX_PRIORITY = 3;

export const answerSchema = z.object({
  reasoning: z.string().describe('a few sentences, first'),
  delegations: z.array(z.object({ protocol: z.string(), robots: z.array(z.string()), area: z.string().optional() })),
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
  hold: z.array(z.string()).optional(),
  avoid: z.array(z.string()).optional(),
});

/** What the orchestrator's planner returns at each call. A `hold` or `avoid` that is left out stays as it was. */
export type OrchestratorAnswer = z.infer<typeof answerSchema>;

export function instructionFor(offers: Readonly<Record<'primitives' | 'protocols' | 'areas', boolean>>): string {
  const area = offers.areas ? `, each within an "area" or "${WHOLE_MAP}"` : '';
  return [
    'Subtasks are assigned to robots for you, and stay open until done.',
    `"subtasks": new ones, and open ones whose "by" or "priority" is to change. A task is a job's id${offers.primitives ? ', or an action as "name(arguments)"' : ''}; "after" lists subtask ids.`,
    `"by": "${ANY_ROBOT}", a robot type, or one robot. "priority": 0 to ${MAX_PRIORITY}; a higher one takes robots from a lower one.`,
    '"cancel": open subtasks that are out of date.',
    offers.protocols
      ? `"delegations": all robots that are to run a protocol from now on${area}.`
      : '"delegations": [].',
    '"hold": all robots that are to stay where they are from now on, except for subtasks that name them.',
    ...(offers.areas
      ? [
          '"avoid": all areas that no robot may enter from now on. An area is a rectangle, written "corner:opposite corner".',
        ]
      : []),
  ].join('\n');
}
