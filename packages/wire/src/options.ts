import { z } from 'zod';

export type Options = Record<string, unknown>;

/** The schema of the options that a program declares. */
export function optionsSchemaOf(declared: Readonly<Record<string, Options>> = {}): z.ZodType<Options> {
  const entries = Object.entries(declared).map(([key, { default: fallback, description, ...rest }]) => {
    const schema = z.fromJSONSchema(rest);
    if (fallback === undefined || !schema.safeParse(fallback).success) {
      throw new Error(`the option "${key}" needs a default that fits its schema`);
    }
    const withDefault = schema.default(fallback);
    return [key, typeof description === 'string' ? withDefault.describe(description) : withDefault];
  });
  return z.strictObject(Object.fromEntries(entries));
}
