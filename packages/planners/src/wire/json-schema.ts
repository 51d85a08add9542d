import { wordPattern } from '@teamgraph/core';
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

export const isSchema = (value: unknown): value is JsonSchema => typeof value === 'object' && value !== null;

/** A copy in which `change` has been applied to each schema directly inside this one. */
function withChildren(schema: JsonSchema, change: (child: JsonSchema) => JsonSchema): JsonSchema {
  const copy = { ...schema };
  if (isSchema(schema.items)) copy.items = change(schema.items);
  if (schema.anyOf) copy.anyOf = schema.anyOf.map(change);
  for (const key of ['properties', '$defs'] as const) {
    const entries = Object.entries(schema[key] ?? {}).map(([name, inner]) => [name, change(inner as JsonSchema)]);
    if (schema[key]) copy[key] = Object.fromEntries(entries);
  }
  return copy;
}

/** OpenAI takes 1,000 enum values in all, and limits their length once one enum has more than 250. */
const MAX_ENUM_VALUES = 250;
/** Half of what OpenAI takes in names and values alone. */
export const MAX_SCHEMA_CHARACTERS = 60_000;

/** The same schema, in which enums past a server's limit are written as patterns. */
export function withFewEnums(root: JsonSchema): JsonSchema {
  let values = 0;
  const convert = (schema: JsonSchema): JsonSchema => {
    const { enum: choices, ...rest } = schema;
    if (!choices) return withChildren(schema, convert);
    if (values + choices.length <= MAX_ENUM_VALUES) {
      values += choices.length;
      return schema;
    }
    return rest.type === 'string' ? { ...rest, pattern: `^${wordPattern(choices.map(String))}$` } : rest;
  };
  return convert(root);
}

const PORTABLE_KEYWORDS = new Set(
  'type properties required items anyOf enum pattern minLength maxLength minimum maximum minItems maxItems'.split(' '),
);
const MAX_INLINED_DEPTH = 4;

/**
 * The same schema in the OpenAPI subset that every provider takes: no references, constants or null type. A property
 * that may be null may also be left out.
 */
export function portableSchema(root: JsonSchema): JsonSchema {
  const convert = (node: JsonSchema, depth: number): JsonSchema => {
    if (node.$ref) {
      const target = root.$defs?.[node.$ref.replace('#/$defs/', '')] ?? root;
      return depth < MAX_INLINED_DEPTH ? convert(target, depth + 1) : { type: 'object' };
    }
    const branches = node.anyOf ?? (Array.isArray(node.type) ? node.type.map((type) => ({ ...node, type })) : []);
    const others = branches.filter(({ type }) => type !== 'null');
    if (branches.length > 0) {
      const converted = others.map((branch) => convert(branch, depth));
      return {
        ...(converted.length === 1 ? converted[0] : { anyOf: converted }),
        ...(others.length < branches.length && { nullable: true }),
      };
    }
    const kept = Object.fromEntries(Object.entries(node).filter(([key]) => PORTABLE_KEYWORDS.has(key)));
    const schema = withChildren(kept, (child) => convert(child, depth));
    if (typeof node.const === 'string') schema.enum = [node.const];
    if (schema.type !== 'string') delete schema.enum;
    const isNullable = (name: string): boolean => Boolean((schema.properties?.[name] as JsonSchema)?.nullable);
    if (schema.required) schema.required = schema.required.filter((name) => !isNullable(name));
    return schema;
  };
  return convert(root, 0);
}
