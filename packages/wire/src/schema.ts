import { z } from 'zod';
import { ERROR_CODES, errorSchema } from './connection.ts';
import { methods, WIRE_VERSION } from './methods.ts';
import { services } from './program.ts';

/** The JSON Schema of what may be written, before any default is filled in. */
export function jsonSchemaOf(schema: z.ZodType): object {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
}

function describe(table: Readonly<Record<string, { params: z.ZodType; result: z.ZodType }>>): object {
  return Object.fromEntries(
    Object.entries(table).map(([name, { params, result }]) => [
      name,
      { params: jsonSchemaOf(params), result: jsonSchemaOf(result) },
    ]),
  );
}

/** The whole protocol: the methods that a program answers, and those that it may call. */
export function wireSchema(): object {
  return {
    version: WIRE_VERSION,
    program: describe(methods),
    host: describe(services),
    error: jsonSchemaOf(errorSchema),
    errorCodes: ERROR_CODES,
  };
}
