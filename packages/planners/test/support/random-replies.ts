import { createRandom, type Random } from '@teamgraph/core';
import fc from 'fast-check';
import type { JsonSchema } from '../../src/wire/json-schema.ts';
import { completion, type MockServer, startMockServer } from './mock-server.ts';

/** A value that the schema admits, with each choice and each list's length drawn evenly. */
export function randomValue(schema: JsonSchema, random: Random, root = schema): unknown {
  const draw = (inner: unknown): unknown => randomValue(inner as JsonSchema, random, root);
  const between = (least = 0, most = 3): number => least + random.integer(most - least + 1);
  if (schema.$ref) return draw(root.$defs?.[schema.$ref.replace('#/$defs/', '')]);
  if (schema.anyOf) return draw(random.pick(schema.anyOf));
  if (schema.enum) return random.pick(schema.enum);
  if (schema.const !== undefined) return schema.const;
  if (schema.pattern) {
    return fc.sample(fc.stringMatching(new RegExp(schema.pattern)), { numRuns: 1, seed: random.integer(2 ** 30) })[0];
  }
  switch (random.pick([schema.type].flat())) {
    case 'object':
      return Object.fromEntries(Object.entries(schema.properties ?? {}).map(([key, inner]) => [key, draw(inner)]));
    case 'array':
      return Array.from({ length: between(schema.minItems, schema.maxItems) }, () => draw(schema.items));
    case 'boolean':
      return random.next() < 0.5;
    case 'integer':
    case 'number':
      return between(schema.minimum, schema.maximum);
    case 'string':
      return 'text';
    default:
      return null;
  }
}

/** A server whose "model" reads nothing but the schema. */
export function startRandomServer(seed: number): Promise<MockServer> {
  const random = createRandom(seed, 'replies');
  return startMockServer(({ response_format }) =>
    completion(randomValue(response_format?.json_schema?.schema ?? {}, random)),
  );
}
