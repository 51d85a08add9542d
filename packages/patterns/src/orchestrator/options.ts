import { z } from 'zod';

/** One name, several with commas between them, or a list. */
const names = z.union([z.string(), z.array(z.string())]);

export interface OrchestratorOptions {
  readonly history: 'summary' | 'full';
  readonly protocols: string | readonly string[];
  readonly triggers: 'all' | 'task' | 'event' | 'cadence';
  readonly staleness: boolean;
  readonly cadenceSteps: number;
  readonly changes: string | readonly string[];
  readonly switchPenaltySteps: number;
  readonly recall: boolean;
  readonly baseStation: boolean;
}

export const NO_PROTOCOLS = 'none';
export const URGENT_CHANGES = 'urgent';
/** The paper's cadence ablation. */
const DEFAULT_CADENCE_STEPS = 50;

/** The paper's method. */
export const paperOptions: OrchestratorOptions = {
  history: 'summary',
  protocols: 'ergodic',
  triggers: 'all',
  staleness: true,
  cadenceSteps: 0,
  changes: URGENT_CHANGES,
  switchPenaltySteps: 3,
  recall: false,
  baseStation: true,
};

export function optionsSchema(defaults: OrchestratorOptions): z.ZodType<OrchestratorOptions> {
  return z.strictObject({
    history: z
      .enum(['summary', 'full'])
      .default(defaults.history)
      .describe('Whether a request also holds every earlier one and its answer'),
    protocols: names
      .default(listOf(defaults.protocols).join())
      .describe('The protocols that robots may be delegated to, or `none`'),
    triggers: z
      .enum(['all', 'task', 'event', 'cadence'])
      .default(defaults.triggers)
      .describe('What prompts a planner call'),
    staleness: z.boolean().default(defaults.staleness).describe('Whether a request shows how old the observations are'),
    cadenceSteps: z
      .int()
      .min(0)
      .default(defaults.cadenceSteps)
      .describe('Also call this often; 0 is never, or every 50 steps with `triggers: cadence`'),
    changes: names
      .default(listOf(defaults.changes).join())
      .describe('The kinds of change that prompt a call, or `urgent` for those the environment marks'),
    switchPenaltySteps: z
      .number()
      .min(0)
      .default(defaults.switchPenaltySteps)
      .describe('What a reassignment must save'),
    recall: z
      .boolean()
      .default(defaults.recall)
      .describe('Whether delegated robots also take subtasks, and return afterwards'),
    baseStation: z
      .boolean()
      .default(defaults.baseStation)
      .describe('Whether its radio stays at the start, or rides on its first robot'),
  });
}

export function listOf(value: string | readonly string[]): readonly string[] {
  return typeof value === 'string' ? value.split(',').map((name) => name.trim()) : value;
}

export function cadenceOf({ cadenceSteps, triggers }: OrchestratorOptions): number | undefined {
  return cadenceSteps || (triggers === 'cadence' ? DEFAULT_CADENCE_STEPS : undefined);
}
