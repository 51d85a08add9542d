import type { Question } from '@teamgraph/core';
import { z } from 'zod';
import { closedObject, isSchema, type JsonSchema, orNull, type ReplySchema } from './json-schema.ts';
import { describeIssues } from './reply-text.ts';

/** A longer list of values is left to the schema. */
const MAX_OUTLINED_VALUES = 12;
const STRICT_KEYWORDS = new Set(
  `type properties required additionalProperties items anyOf enum const $ref $defs pattern minLength maxLength
   minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems`.split(/\s+/),
);

export interface QuestionForm extends ReplySchema {
  /** The form with its descriptions, for the prompt: most local servers never show a model the schema. */
  readonly outline: string;
  /** As zod gives it, with its optional keys still optional. */
  readonly original: JsonSchema;
}

const branchesOf = (schema: JsonSchema): JsonSchema[] | undefined => schema.anyOf ?? schema.oneOf;
const propertiesOf = (schema: JsonSchema): [string, JsonSchema][] =>
  Object.entries(schema.properties ?? {}).filter((entry): entry is [string, JsonSchema] => isSchema(entry[1]));

function toStrict(original: JsonSchema): ReplySchema {
  let strict = original.type === 'object';
  const convert = (node: JsonSchema): JsonSchema => {
    const { $schema, description, title, default: _, examples, format, oneOf, ...schema } = node;
    for (const bound of ['minimum', 'maximum'] as const) {
      if (Math.abs(schema[bound] ?? 0) === Number.MAX_SAFE_INTEGER) delete schema[bound];
    }
    // llama.cpp silently drops a whole schema that has `\d` in a pattern. Replies are checked locally in any case.
    if (/\\[dswb]|\(\?/i.test(schema.pattern ?? '')) delete schema.pattern;
    const branches = branchesOf(node);
    if (branches) schema.anyOf = branches.map(convert);
    if (isSchema(schema.items)) schema.items = convert(schema.items);
    if (schema.$defs) {
      schema.$defs = Object.fromEntries(Object.entries(schema.$defs).map(([name, inner]) => [name, convert(inner)]));
    }
    if (schema.properties) {
      const properties = propertiesOf(node).map(([key, inner]) => {
        const needsNull = !node.required?.includes(key) && !allowsNull(inner, original);
        return [key, needsNull ? orNull(convert(inner)) : convert(inner)];
      });
      Object.assign(schema, closedObject(Object.fromEntries(properties)));
    }
    // Records, tuples and values of any type have no strict form.
    const isTyped = schema.type ?? schema.anyOf ?? schema.$ref;
    const isOpen = isSchema(schema.additionalProperties);
    if (!isTyped || isOpen || Object.keys(schema).some((key) => !STRICT_KEYWORDS.has(key))) strict = false;
    return schema;
  };
  const schema = convert(original);
  return { schema, strict };
}

/** The plain schemas that a union or a reference stands for. */
function alternatives(schema: JsonSchema, root: JsonSchema): JsonSchema[] {
  if (schema.$ref) return alternatives(root.$defs?.[schema.$ref.replace('#/$defs/', '')] ?? root, root);
  return branchesOf(schema)?.flatMap((branch) => alternatives(branch, root)) ?? [schema];
}

function allowsNull(schema: JsonSchema, root: JsonSchema): boolean {
  return alternatives(schema, root).some(({ type }) => type === undefined || [type].flat().includes('null'));
}

/** Strict mode makes a model write `null` for an optional key that it would leave out. */
function withoutFillerNulls(value: unknown, schemas: readonly JsonSchema[], root: JsonSchema): unknown {
  if (!isSchema(value) || schemas.length === 0) return value;
  const plain = schemas.flatMap((schema) => alternatives(schema, root));
  if (Array.isArray(value)) {
    const items = plain.map((schema) => schema.items).filter(isSchema);
    return value.map((item) => withoutFillerNulls(item, items, root));
  }
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const forms = plain.map((schema) => schema.properties?.[key] ?? schema.additionalProperties).filter(isSchema);
    const isFiller = inner === null && !forms.some((form) => allowsNull(form, root));
    return isFiller ? [] : [[key, withoutFillerNulls(inner, forms, root)]];
  });
  return Object.fromEntries(entries);
}

function outlineOf(schema: JsonSchema): string {
  const form = (): string => {
    const values = schema.enum ?? (schema.const === undefined ? undefined : [schema.const]);
    if (values) return values.length > MAX_OUTLINED_VALUES ? 'id' : values.map((v) => JSON.stringify(v)).join('|');
    if (schema.$ref) return schema.$ref.replace('#/$defs/', '').replace('#', 'the whole form');
    if (schema.type === 'array') {
      return `[${[schema.prefixItems, schema.items].flat().filter(isSchema).map(outlineOf).join(', ')}]`;
    }
    if (schema.type !== 'object') return branchesOf(schema)?.map(outlineOf).join('|') ?? String(schema.type ?? 'any');
    const fields = propertiesOf(schema).map(
      ([key, inner]) => `"${key}"${schema.required?.includes(key) ? '' : '?'}: ${outlineOf(inner)}`,
    );
    if (isSchema(schema.additionalProperties)) fields.push(`key: ${outlineOf(schema.additionalProperties)}`);
    return `{${fields.join(', ')}}`;
  };
  const definitions = Object.entries(schema.$defs ?? {}).map(([name, inner]) => `\n${name}: ${outlineOf(inner)}`);
  return form() + (schema.description ? ` (${schema.description})` : '') + definitions.join('');
}

const forms = new WeakMap<z.ZodType, QuestionForm>();

/** A pattern's own schema, made to fit strict mode where that can be done. */
export function questionForm(schema: z.ZodType): QuestionForm {
  let form = forms.get(schema);
  if (!form) {
    const original = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
    form = { ...toStrict(original), original, outline: outlineOf(original) };
    forms.set(schema, form);
  }
  return form;
}

export function decodeAnswer(
  json: unknown,
  question: Question,
): { readonly answer: unknown } | { readonly problems: readonly string[] } {
  const { original } = questionForm(question.schema);
  const answer = withoutFillerNulls(json, [original], original);
  const parsed = question.schema.safeParse(answer);
  // Passed on as it came: the loop parses it, and a transform must apply only once.
  return parsed.success ? { answer } : { problems: describeIssues(parsed.error) };
}
