import type { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The form of a reply, as a server is given it. */
export interface ReplySchema {
  readonly schema: JsonSchema;
  /** Whether it keeps to the subset that OpenAI's strict mode accepts. */
  readonly strict: boolean;
}

/** Strict mode wants every key required and no other allowed. */
export function closedObject(properties: Record<string, JsonSchema>): JsonSchema {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

export function orNull(schema: JsonSchema): JsonSchema {
  return schema.type === 'object' ? { ...schema, type: ['object', 'null'] } : { anyOf: [schema, { type: 'null' }] };
}
