import { type Path, type Place, validate } from '@teamgraph/core';
import { z } from 'zod';

export const HOUSEHOLD_LIMITS = {
  /** Nodes in one task, and so also its objects, its furniture and its rooms. */
  items: 50_000,
  /** How far from the origin anything may lie. */
  metres: 10_000,
  /** The longest side of a room. */
  roomMetres: 200,
} as const;

const id = z
  .string()
  .regex(/^[A-Za-z][\w.-]{0,79}$/, 'an id starts with a letter and has up to 80 letters, digits, "_", "-" or "."');
const metres = z.number().min(-HOUSEHOLD_LIMITS.metres).max(HOUSEHOLD_LIMITS.metres);
const pair = z.tuple([metres, metres]).readonly();
const length = z.number().positive().max(HOUSEHOLD_LIMITS.roomMetres);

function byId<Value extends z.ZodType>(value: Value): z.ZodRecord<typeof id, Value> {
  return z
    .record(id, value, { error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined) })
    .refine((record) => Object.keys(record).length <= HOUSEHOLD_LIMITS.items, {
      error: `more than the limit of ${HOUSEHOLD_LIMITS.items} entries`,
    });
}

export const robotTypeSchema = z
  .strictObject({
    name: id,
    idPrefix: id.optional().describe('Robots are PREFIX_0, PREFIX_1 and so on (default: the name in lower case)'),
    radiusMetres: z.number().min(0.05).max(2),
    lifts: z
      .enum(['nothing', 'light', 'heavy'])
      .optional()
      .describe('The heaviest that its hand takes (default: nothing)'),
    carries: z.boolean().optional().describe('Whether others can load it; a robot lifts or carries, not both'),
    flies: z.boolean().optional(),
    movesWhileHolding: z.boolean().optional().describe('If false, it needs a carrier (default: true)'),
    stepsPerMetre: z.number().positive().max(1000).optional().describe('Default: 10'),
  })
  .refine(({ lifts = 'nothing', carries }) => !carries || lifts === 'nothing', {
    error: 'a robot has either a hand (lifts) or a deck (carries), not both',
    path: ['carries'],
  });

const traits = {
  type: id.optional().describe('For BDDL quantifiers (default: object or furniture)'),
  door: z.enum(['open', 'closed']).optional().describe('Gives it a door, in this state'),
  switch: z.enum(['on', 'off']).optional().describe('Gives it a switch, in this state'),
};

export const sceneSchema = z.strictObject({
  rooms: byId(z.strictObject({ x: pair, y: pair }).describe('A rectangle, as [from, to] in metres')),
  furniture: byId(
    z.strictObject({ at: pair.describe('Its centre'), size: z.tuple([length, length]).readonly(), ...traits }),
  ).optional(),
  starts: z
    .array(pair)
    .min(1)
    .max(HOUSEHOLD_LIMITS.items)
    .readonly()
    .describe('The first robot of each type starts at the first point, the second at the second, and so on in turn'),
});

const objectSchema = z.strictObject({
  weight: z.enum(['light', 'heavy']),
  at: pair.optional().describe('A point on a floor. Give exactly one of at, on, inside, nextTo and under'),
  on: id.optional(),
  inside: id.optional(),
  nextTo: id.optional(),
  under: id.optional(),
  hidden: z.boolean().optional().describe('Under local knowledge, it must be searched for'),
  ...traits,
});

const nodeSchema = z.strictObject({
  id,
  goal: z.string().describe('A BDDL condition'),
  after: z.union([z.array(id).readonly(), id]).optional(),
  releaseStep: z.int().min(0).optional().describe('When it arrives'),
  deadlineStep: z.int().min(1).optional().describe('The last step at which it can be credited'),
  announcedTo: z
    .union([z.int().min(0), z.literal('random')])
    .optional()
    .describe('Under local knowledge, the index of the one agent that is told of it'),
});

export const taskSchema = z.strictObject({
  name: z.string().min(1).optional(),
  mission: z.string().min(1).optional().describe('What a model is told'),
  scene: z
    .union([z.string(), sceneSchema])
    .describe('merom, beechwood, the path of a scene file from this file, or a scene'),
  robotTypes: z
    .array(z.union([z.string(), robotTypeSchema]))
    .min(1)
    .max(100)
    .readonly()
    .optional(),
  objects: byId(objectSchema).optional(),
  nodes: z.array(nodeSchema).min(1).max(HOUSEHOLD_LIMITS.items).readonly(),
  defaultRobots: z.int().min(1).optional().describe('Default: one team'),
  maxSteps: z.int().min(1).optional().describe('Default: 6,000 after the last arrival'),
});

export type RobotTypeDefinition = z.infer<typeof robotTypeSchema>;
export type SceneDefinition = z.infer<typeof sceneSchema>;
export type ObjectDefinition = z.infer<typeof objectSchema>;
export type NodeDefinition = z.infer<typeof nodeSchema>;
export type HouseholdTaskDefinition = z.infer<typeof taskSchema>;

/** Where a value stands in the user's file. */
export type PlaceOf = (path: Path) => Place;

/** A household robot type, in the shape of its YAML file. Throws an `InputError` for a bad one. */
export function defineRobotType(definition: RobotTypeDefinition): RobotTypeDefinition {
  return validate(robotTypeSchema, definition);
}

/** A household floor plan, in the shape of its YAML file. Throws an `InputError` for a bad one. */
export function defineScene(definition: SceneDefinition): SceneDefinition {
  return validate(sceneSchema, definition);
}
