import { definePlanner, type Planner, type Random } from '@teamgraph/core';
import fc from 'fast-check';
import { Prompter } from '../../src/index.ts';
import { readReply } from '../../src/llm/review.ts';
import { UNKNOWN_USAGE } from '../../src/llm/usage.ts';
import type { JsonSchema } from '../../src/wire/json-schema.ts';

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

/** Reads nothing but the reply schema, and throws if a reply that the schema admits is refused. */
export function randomPlanner(): Planner {
  const prompter = new Prompter({ graphRounds: 0 });
  return definePlanner({
    name: 'random',
    plan(request, { random }) {
      const form = prompter.form();
      const text = JSON.stringify(randomValue(prompter.schema(request, form).schema, random));
      const reading = readReply({ ...UNKNOWN_USAGE, text, isCutOff: false }, request, form, []);
      if (!('reply' in reading)) throw new Error(`${text} was refused: ${JSON.stringify(reading)}`);
      return reading.reply;
    },
  });
}
