import { resolve } from 'node:path';
import { type Planner, requireName, validate } from '@teamgraph/core';
import {
  type LlmPlannerOptions,
  llmOptionsSchema,
  llmPlanner,
  promptOptionsSchema,
  ruleOptionsSchema,
  rulePlanner,
  surrogateOptionsSchema,
  surrogatePlanner,
  withTokenCounts,
} from '@teamgraph/planners';
import { z } from 'zod';
import { isPluginFile, loadPlugin } from './plugin-file.ts';

/** How the LLM planner fetches replies. The user's own `cache` setting comes first. */
export type ModelHooks = Pick<
  LlmPlannerOptions,
  'gate' | 'onNotice' | 'cache' | 'needsKey' | 'replies' | 'keepsOutputMode'
>;

/** A planner before its options are known. */
export interface PlannerKind {
  readonly name: string;
  readonly description?: string;
  readonly options?: z.ZodType;
  create(options: unknown, hooks: ModelHooks): Planner;
}

const rulesSchema = z.strictObject({
  ...promptOptionsSchema.shape,
  ...ruleOptionsSchema.shape,
  countTokens: z.boolean().default(false).describe('Report the tokens that a model would have read and written'),
});

export const plannerKinds: readonly PlannerKind[] = [
  {
    name: 'rules',
    description: 'One fixed set of rules for every pattern; needs no key',
    options: rulesSchema,
    create(options) {
      const { mistakeRate, countTokens, ...promptOptions } = validate(rulesSchema, options);
      const planner = rulePlanner({ mistakeRate });
      return countTokens ? withTokenCounts(planner, promptOptions) : planner;
    },
  },
  {
    name: 'surrogate',
    description: 'The rules with a model’s failings, at the rates of a profile; needs no key',
    options: surrogateOptionsSchema,
    create: (options) => surrogatePlanner(validate(surrogateOptionsSchema, options)),
  },
  {
    name: 'llm',
    description: 'Any OpenAI-compatible chat model',
    options: llmOptionsSchema,
    create: (options, hooks) => llmPlanner({ ...hooks, ...validate(llmOptionsSchema, options) }),
  },
];

export async function resolvePlanner(reference: string | Planner, folder: string): Promise<PlannerKind> {
  if (typeof reference === 'string' && !isPluginFile(reference)) {
    const names = plannerKinds.map(({ name }) => name);
    return plannerKinds[names.indexOf(requireName('planner', reference, names))] as PlannerKind;
  }
  const planner = typeof reference === 'string' ? await loadPlugin(resolve(folder, reference), 'planner') : reference;
  return { name: planner.name, options: planner.options, create: (options) => planner.with?.(options) ?? planner };
}
