import { z } from 'zod';

const count = z.int().min(1);
const step = z.int().min(0);
const amount = z.number().min(0);

const loopShape = {
  planLevel: z.enum(['actions', 'jobs']).describe('A planner writes each action, or names jobs and crews'),
  planLength: z.union([count, z.literal('unlimited')]).describe('Most actions, or jobs, in one robot’s plan'),
  replan: z.enum(['team', 'job']).describe('A turn comes when all the team’s plans have ended, or those of one job'),
  waits: z.enum(['timed', 'until']).describe('Whether a plan may also wait until a condition holds'),
  precheck: z.boolean().describe('Dry-run a plan against what the agent knows, and ask again if it fails'),
  notifyBudget: step.describe('Notifications that an agent may send in one step'),
};

/** The options that shape an agent's turns. A pattern may have its own defaults for them. */
export type LoopOptions = Readonly<z.infer<z.ZodObject<typeof loopShape>>>;

export const defaultLoopOptions: LoopOptions = {
  planLevel: 'actions',
  planLength: 6,
  replan: 'team',
  waits: 'timed',
  precheck: false,
  notifyBudget: 1,
};

const worldShape = {
  knowledge: z
    .enum(['given', 'local', 'described'])
    .describe('Whether agents are given everything, know only what they see or are told, or get the mission in words'),
  varyLayout: z.boolean().describe('Whether each seed draws its own places for objects and robots'),
  robotMetresPerSecond: z.number().min(0.01).describe('Speed of every robot, in a world with rooms and hands'),
  handActionSeconds: z.number().positive().max(3600).describe('How long a hand action takes in such a world'),
};

/** The settings that a world obeys. Where a speed is left out, the task's own holds. */
export interface WorldSettings {
  /** To a world, `described` is as `local`, except that it may word its mission for that. */
  readonly knowledge: z.infer<typeof worldShape.knowledge>;
  readonly varyLayout: boolean;
  readonly robotMetresPerSecond?: number;
  readonly handActionSeconds?: number;
}

export function worldSettingsOf(settings: Partial<WorldSettings> = {}): WorldSettings {
  const { knowledge = 'given', varyLayout = false, robotMetresPerSecond, handActionSeconds } = settings;
  return { knowledge, varyLayout, robotMetresPerSecond, handActionSeconds };
}

const outageSchema = z
  .strictObject({
    groups: z.union([z.enum(['halves', 'each']), z.array(z.array(z.union([step, z.string()])).min(1)).min(1)]),
    fromStep: step.optional(),
    untilStep: step.optional(),
    fromSeconds: amount.optional(),
    untilSeconds: amount.optional(),
  })
  .refine(
    (outage) =>
      (outage.fromStep ?? outage.untilStep) === undefined || (outage.fromSeconds ?? outage.untilSeconds) === undefined,
    'an outage is timed in steps or in seconds, not in both',
  )
  .refine(
    (outage) => (outage.fromStep ?? outage.fromSeconds ?? 0) < (outage.untilStep ?? outage.untilSeconds ?? Infinity),
    'an outage must end after it begins',
  );

/** A period in which groups of agents cannot reach each other. Without an end it lasts for good. */
export type Outage = z.infer<typeof outageSchema>;

/** Everything that the loop itself can be told. One flat namespace, so that any key can be set or swept. */
export const settingsSchema = z
  .strictObject({
    profile: z.enum(['paper', 'field']).describe('A named set of defaults for the other settings'),
    ...loopShape,
    ...worldShape,
    actionFailureRate: amount.lt(1).describe('Chance that an action fails and must be tried again'),
    teams: z
      .union([z.enum(['mixed', 'by-type', 'per-robot', 'single']), z.array(z.array(z.string()).min(1)).min(1)])
      .describe('How robots are grouped under agents, or the teams as lists of robot types or ids'),
    worldStops: z.boolean().describe('Whether the world stands still while any agent is deciding'),
    latency: z
      .union([z.enum(['measured', 'seeded', 'tokens']), amount])
      .describe('What a planner call is charged, or a fixed number of seconds'),
    latencyMedianSeconds: z.number().positive().describe('Median of the seeded latency'),
    latencySigma: amount.describe('Log-normal spread of the seeded latency'),
    latencyBaseSeconds: amount.describe('Fixed part of the latency modelled from tokens'),
    inputTokensPerSecond: z.number().positive().describe('Reading speed in the latency modelled from tokens'),
    outputTokensPerSecond: z.number().positive().describe('Writing speed in the latency modelled from tokens'),
    messageDelaySeconds: amount.describe('Mean of the seeded delay of each transmission'),
    messageLoss: amount.max(1).describe('Chance that a transmission does not reach a recipient'),
    bytesPerSecond: z.number().positive().describe('How fast each agent or robot can send; the rest queues'),
    radioRangeMetres: z.number().positive().describe('How far a radio carries; robots in range of each other relay'),
    outages: z.array(outageSchema).describe('Periods in which groups of agents cannot reach each other'),
    resendSeconds: z
      .number()
      .min(0.001)
      .describe('How long a message waits to be acknowledged before it is sent again'),
    robotLinks: z.enum(['perfect', 'radio']).describe('Whether plans and robots’ reports cross the network too'),
    brokenRobot: z.string().describe('A robot that breaks down: its id, `random` or `none`'),
    breakStep: step.describe('When it breaks down'),
    silentAgent: z
      .union([step, z.string()])
      .describe(
        'An agent that goes silent: its index or id, `random`, `none`, or `random-team`, which spares a lone agent as often as any one of several',
      ),
    silentStep: step.describe('When it goes silent'),
    operatorMessages: z
      .array(z.strictObject({ step, text: z.string().min(1) }))
      .describe('Words from the operator in mid-mission'),
    maxSteps: count.describe('Step limit'),
    maxSeconds: z.number().positive().describe('Limit on virtual time'),
    maxCalls: count.describe('Limit on planner calls in an episode'),
    maxCallsPerAgent: count.describe('Limit on one agent’s planner calls'),
    maxTokens: count.describe('Limit on input plus output tokens in an episode'),
    maxCost: z.number().positive().describe('Limit on an episode’s cost, at the given prices'),
    maxDecisionsPerStep: count.describe('Limit on one agent’s decisions while the world does not step'),
  })
  .partial();

export type Settings = z.infer<typeof settingsSchema>;

/** The defaults that depend on neither the task nor the pattern. */
export const defaultSettings = {
  ...defaultLoopOptions,
  teams: 'mixed',
  worldStops: true,
  latency: 'measured',
  latencyMedianSeconds: 9,
  latencySigma: 0.35,
  latencyBaseSeconds: 0.5,
  inputTokensPerSecond: 5000,
  outputTokensPerSecond: 50,
  messageDelaySeconds: 0,
  messageLoss: 0,
  brokenRobot: 'none',
  breakStep: 0,
  silentAgent: 'none',
  silentStep: 0,
  maxSteps: 6000,
} satisfies Settings;

/** Settings with every default filled in. Limits that are left out do not apply. */
export type FullSettings = Settings &
  Required<Pick<Settings, keyof typeof defaultSettings | 'maxCallsPerAgent' | 'maxDecisionsPerStep'>>;
