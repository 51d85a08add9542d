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
    idPrefix: id.optional(),
    radiusMetres: z.number().min(0.05).max(2),
    lifts: z.enum(['nothing', 'light', 'heavy']).optional(),
    carries: z.boolean().optional(),
    flies: z.boolean().optional(),
    movesWhileHolding: z.boolean().optional(),
    stepsPerMetre: z.number().positive().max(1000).optional(),
  })
  .refine(({ lifts = 'nothing', carries }) => !carries || lifts === 'nothing', {
    error: 'a robot has either a hand (lifts) or a deck (carries), not both',
    path: ['carries'],
  });

const traits = {
  /** For BDDL quantifiers. */
  type: id.optional(),
  /** Giving a state makes the thing one that opens, or one that switches. */
  door: z.enum(['open', 'closed']).optional(),
  switch: z.enum(['on', 'off']).optional(),
};

export const sceneSchema = z.strictObject({
  rooms: byId(z.strictObject({ x: pair, y: pair })),
  furniture: byId(z.strictObject({ at: pair, size: z.tuple([length, length]).readonly(), ...traits })).optional(),
  starts: z.array(pair).min(1).max(HOUSEHOLD_LIMITS.items).readonly(),
});

const objectSchema = z.strictObject({
  weight: z.enum(['light', 'heavy']),
  at: pair.optional(),
  on: id.optional(),
  inside: id.optional(),
  nextTo: id.optional(),
  under: id.optional(),
  hidden: z.boolean().optional(),
  ...traits,
});

const nodeSchema = z.strictObject({
  id,
  goal: z.string(),
  after: z.union([z.array(id).readonly(), id]).optional(),
  releaseStep: z.int().min(0).optional(),
  deadlineStep: z.int().min(1).optional(),
  announcedTo: z.union([z.int().min(0), z.literal('random')]).optional(),
});

export const taskSchema = z.strictObject({
  name: z.string().min(1).optional(),
  mission: z.string().min(1).optional(),
  scene: z.union([z.string(), sceneSchema]),
  robotTypes: z
    .array(z.union([z.string(), robotTypeSchema]))
    .min(1)
    .max(100)
    .readonly()
    .optional(),
  objects: byId(objectSchema).optional(),
  nodes: z.array(nodeSchema).min(1).max(HOUSEHOLD_LIMITS.items).readonly(),
  defaultRobots: z.int().min(1).optional(),
  maxSteps: z.int().min(1).optional(),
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
