// What the host asks of a program.
import { settingsSchema } from '@teamgraph/core';
import { progressSchema, stepReportSchema } from '@teamgraph/core/schemas';
import { taskDescriptionSchema, viewSchema } from '@teamgraph/core/view';
import { z } from 'zod';
import {
  action,
  content,
  fact,
  graphName,
  handle,
  id,
  ids,
  json,
  jsonSchema,
  options,
  outcome,
  plans,
  requestFacts,
  robot,
  section,
  shape,
} from './shapes.ts';

export const WIRE_VERSION = 1;

const about = z.strictObject({
  wire: z.literal(WIRE_VERSION, `this release speaks version ${WIRE_VERSION} of the wire protocol`),
  name: id,
  description: z.string().optional(),
  version: z.int().min(1).optional(),
  options: z.record(id, jsonSchema).optional().describe('A JSON Schema with a default for each option'),
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  place: z.string().optional().describe('FILE:LINE of the plug-in, named when its reply has the wrong shape'),
});

export const introductions = {
  planner: about,
  pattern: about.extend({
    loop: settingsSchema.optional(),
    teams: z.literal('single').optional(),
    links: z.enum(['all', 'none', 'ask']).default('all').describe('With `ask`, pattern.links decides'),
    linksReadPositions: z.boolean().default(false).describe('Whether pattern.links is given `positionMetres`'),
    baseStations: z.array(z.int()).default([]).describe('The indices of the agents that stay at the start'),
    triggers: z
      .strictObject({ failure: z.boolean(), jobDone: z.boolean(), changes: ids, everySteps: z.int().min(1) })
      .partial()
      .optional(),
  }),
  environment: about.extend({
    tasks: ids.min(1),
    offers: z
      .array(z.enum(['holds', 'scene', 'positionOf', 'boundSteps', 'learn']))
      .default([])
      .describe('The optional world.* methods that it answers'),
  }),
};
export type PluginKind = keyof typeof introductions;

export const showing = z
  .strictObject({ instruction: z.string(), sections: z.array(section), graph: graphName, board: id, focus: ids })
  .partial();
export const decideOptions = showing
  .extend({ plans: z.boolean(), message: z.string(), assign: ids, notify: ids, planFor: ids })
  .partial();

const waitFor = z.discriminatedUnion('for', [
  z.strictObject({ for: z.literal('decide'), agent: handle, options: decideOptions.default({}) }),
  z.strictObject({
    for: z.literal('ask'),
    agent: handle,
    instruction: z.string(),
    schema: jsonSchema,
    hasCheck: z.boolean().default(false),
    showing: showing.default({}),
  }),
  z.strictObject({
    for: z.literal('hear'),
    agent: handle,
    from: ids,
    timeoutSeconds: z.number().min(0).optional(),
    topic: z.string().optional(),
  }),
  z.strictObject({ for: z.literal('pause'), agent: handle, seconds: z.number().min(0) }),
  z.strictObject({ for: z.literal('run'), agent: handle, pattern: id, options: options.optional() }),
]);
export type Wait = z.infer<typeof waitFor>;

const turnProgress = z.strictObject({
  plans: plans.optional().describe('The turn is over'),
  wait: waitFor.optional().describe('The turn goes on with pattern.resume'),
});
const state = z.int().describe('Names what the program keeps for one agent, protocol or world until `release`');
const taskChoice = { task: z.string(), options };
const linkEnd = z.looseObject({ index: z.int() });

function method<Params extends z.ZodRawShape, Result extends z.ZodType>(
  params: Params,
  result: Result,
): { params: z.ZodObject<Params>; result: Result } {
  return { params: z.object(params), result };
}

export const methods = {
  initialize: method(
    { wire: z.literal(WIRE_VERSION), kind: z.enum(['planner', 'pattern', 'environment']) },
    z.union(Object.values(introductions)),
  ),
  release: method({ state }, z.null().describe('It may also come as a notification, which gets no reply')),
  'planner.plan': method(
    { request: handle, facts: requestFacts, options, seed: z.int(), requestIndex: z.int() },
    outcome,
  ),
  'pattern.turn': method({ state, agent: handle, id, index: z.int(), options }, turnProgress),
  'pattern.resume': method(
    { state, value: z.union([z.object({ plans, message: content.optional() }), json]).describe('What the wait gave') },
    turnProgress,
  ),
  'pattern.links': method({ from: linkEnd, to: linkEnd, size: z.int(), options }, z.boolean()),
  'question.rule': method({ state, request: handle, facts: requestFacts, seed: z.int() }, z.object({ answer: json })),
  'question.check': method({ state, answer: json }, z.array(z.string())),
  'protocol.next': method(
    { state, name: id, robot: id, members: ids, observation: handle, step: z.int(), seed: z.int() },
    action.nullable(),
  ),
  'task.load': method(taskChoice, taskDescriptionSchema),
  'world.create': method(
    { state, ...taskChoice, seed: z.int(), robots: z.array(robot), settings: options },
    progressSchema,
  ),
  'world.step': method(
    {
      state,
      maxSteps: z.int(),
      commands: z.array(z.object({ type: z.enum(['start', 'abort', 'break']), robot: id, action: action.optional() })),
    },
    stepReportSchema.extend(progressSchema.shape).strict(),
  ),
  'world.observe': method({ state, team: z.int() }, viewSchema.strict()),
  'world.holds': method({ state, waiter: id, condition: id, target: id }, id.nullable()),
  'world.scene': method({ state, layer: z.enum(['truth', 'belief']) }, z.array(shape)),
  'world.positionOf': method({ state, robot: id }, z.tuple([z.number(), z.number()])),
  'world.boundSteps': method({ state }, z.number().min(0).nullable()),
  'world.learn': method({ state, team: z.int(), facts: z.array(fact) }, z.array(fact)),
};

export type MethodName = keyof typeof methods;
export type ParamsOf<Name extends MethodName> = Record<keyof (typeof methods)[Name]['params']['shape'], unknown>;
export type ResultOf<Name extends MethodName> = z.output<(typeof methods)[Name]['result']>;
