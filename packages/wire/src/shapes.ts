// The data that passes in both directions. What a program writes is strict, so that a misspelt key is an error.
import { briefingSchema, jobSchema, robotReportSchema } from '@teamgraph/core/schemas';
import { factSchema } from '@teamgraph/core/view';
import { z } from 'zod';

export const id = z.string().min(1);
export const ids = z.array(id);
export const handle = z.int().describe('Names an object of the host until the call that it came with is answered');
export const json = z.json();
export const options = z.record(z.string(), z.unknown());
export const jsonSchema = z.record(z.string(), z.unknown()).describe('A JSON Schema');

export const action = z.object({ do: id }).catchall(z.union([z.string(), z.number(), ids]));
export const section = z.strictObject({ title: z.string(), text: z.string() });
export const fact = factSchema;
export const robot = z.looseObject({ id, type: id, team: z.int() });
export const peer = z.object({ id, index: z.int(), robots: z.array(robot) });
export const crew = z.array(id.nullable());
export const scheduled = z.array(z.object({ robot: id, action, startStep: z.number(), endStep: z.number() }));
export const report = robotReportSchema.extend({ broken: z.boolean().optional(), step: z.int().optional() });

export const plan = z.strictObject({
  robot: id,
  actions: z.array(action),
  jobs: ids.optional(),
  protocol: id.optional(),
  keepsRunning: z.boolean().optional(),
});
export const plans = z.array(plan);

export const intent = z.strictObject({
  kind: z.enum(['claim', 'assign', 'release']),
  job: id,
  agent: id,
  robots: ids.optional(),
  sinceSeconds: z.number().optional(),
});
const statement = z.strictObject({
  text: z.string(),
  intents: z.array(intent).optional(),
  facts: z.array(fact).optional(),
});
export const content = statement.extend({ reports: z.array(report), topic: z.string(), data: json }).partial();
export const message = content
  .extend({
    id: z.int(),
    from: id,
    kind: z.enum(['message', 'notification']),
    interrupts: z.boolean(),
    sentSeconds: z.number(),
  })
  .loose();
export const post = statement.extend({ author: id, step: z.int() }).loose();

/** The graph itself judges the rest, and refuses with a code. */
export const graphCall = z.looseObject({
  op: z.enum(['open', 'edit', 'update', 'split', 'join', 'close', 'attach', 'depend', 'lease', 'release']),
});
export const graphName = z.strictObject({ name: id.optional(), staleWrites: z.enum(['refuse', 'fork']).optional() });

const decision = z
  .strictObject({
    plans,
    jobs: z.array(z.strictObject({ job: id, crew, delaySteps: z.int().min(0).optional() })),
    standingOrders: z.array(action),
    message: statement,
    graphCalls: z.array(graphCall),
    post: statement,
    notify: ids,
  })
  .partial();
export const reply = z.strictObject({ decision: decision.optional(), answer: json.optional() });

const tokens = z.int().min(0);
const modelCall = z.strictObject({
  model: z.string().optional(),
  inputTokens: tokens.nullable().default(null),
  outputTokens: tokens.nullable().default(null),
  cachedTokens: tokens.optional(),
  reasoningTokens: tokens.optional(),
  cost: z.number().min(0).optional(),
  measuredSeconds: z.number().min(0).optional(),
  record: json.optional(),
});
export const outcome = reply
  .extend({ calls: z.array(modelCall).optional(), invalid: z.array(z.string()).optional() })
  .refine((it) => it.decision || it.answer !== undefined || it.invalid, 'it needs a "decision" or an "answer"');

export const requestFacts = z.looseObject({
  format: z.literal(1),
  agent: id,
  step: z.int(),
  seconds: z.number(),
  causes: ids,
  briefing: briefingSchema.loose(),
  robots: z.array(robot.extend({ actions: z.array(action), jobs: ids, broken: z.boolean() })),
  observation: z.looseObject({ jobs: z.array(jobSchema.loose()) }),
  focus: ids.optional(),
  messages: z.array(message),
  operator: z.array(z.string()),
  intents: z.array(intent.loose()),
  reports: z.array(report.loose()),
  posts: z.array(post).optional(),
  instruction: z.string().optional(),
  wants: z.looseObject({ plans: z.boolean(), message: z.string().optional(), assign: ids.optional() }),
  question: z.looseObject({ instruction: z.string() }).optional(),
  feedback: z.array(z.string()),
});

export const shape = z.intersection(
  z.object({
    id,
    role: z.enum(['area', 'blocked', 'path', 'fixture', 'goal', 'hazard', 'slow', 'item', 'person', 'robot']),
    label: z.string().optional(),
    done: z.boolean().optional(),
    seenStep: z.int().nullish(),
  }),
  z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('rect'), x: z.number(), y: z.number(), width: z.number(), height: z.number() }),
    z.object({ kind: z.literal('circle'), x: z.number(), y: z.number(), radius: z.number() }),
    z.object({ kind: z.literal('line'), points: z.array(z.tuple([z.number(), z.number()])) }),
  ]),
);
