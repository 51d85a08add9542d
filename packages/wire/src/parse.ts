import { validate } from '@teamgraph/core';
import type { z } from 'zod';

/** Here `null` is a value, or what stands beneath is the program's own. */
const VERBATIM = new Set([
  'by',
  'completionRate',
  'seenStep',
  'inputTokens',
  'outputTokens',
  'answer',
  'data',
  'detail',
  'value',
  'options',
  'schema',
  'record',
]);

/** Many languages write a missing value as `null`. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) =>
      VERBATIM.has(key) ? [[key, inner]] : inner === null ? [] : [[key, withoutNulls(inner)]],
    ),
  );
}

/** What a program sent, or an error that begins with `complaint`. That is the program's fault, not bad input. */
export function parseSent<Value>(schema: z.ZodType<Value>, sent: unknown, complaint: string): Value {
  const value = withoutNulls(sent);
  try {
    return schema.safeParse(value).data ?? validate(schema, value);
  } catch (error) {
    throw new Error(`${complaint}: ${(error as Error).message}`);
  }
}
