import type { Agent } from '@teamgraph/core';
import { z } from 'zod';

const ALARMS_PER_IDLE_TIME = 4;

export const optionsSchema = z.strictObject({
  jobsPerPlan: z.int().min(1).default(12).describe('Jobs that one crew plans at a time'),
  byCost: z.boolean().default(true).describe('Share the jobs out by cost, not in order'),
  effort: z.number().min(0).max(1000).default(1).describe('A factor on the moves of each search; 0 makes none'),
  commonStart: z.boolean().default(true).describe('Teams out of reach at the start are counted on for their share'),
  searchFirst: z.boolean().default(true).describe('Things that must be found are looked for before other work begins'),
  probe: z.boolean().default(true).describe('Ask a team that is overdue whether it is still there'),
  askAgain: z.boolean().default(true).describe('A reply that gives a job to the wrong robot is asked for once more'),
  sleep: z.boolean().default(true).describe('An agent with nothing to plan makes no planner call'),
  checkSteps: z.int().min(1).default(100).describe('Steps between an agent’s looks at the clock while its robots work'),
  alarmSteps: z.int().min(1).optional().describe('Steps of grace on a lease; a quarter of the idle time by default'),
});

export type Options = z.infer<typeof optionsSchema>;

export function alarmStepsOf({ briefing }: Agent, { alarmSteps }: Options): number {
  return alarmSteps ?? Math.ceil(briefing.idleSteps / ALARMS_PER_IDLE_TIME);
}
