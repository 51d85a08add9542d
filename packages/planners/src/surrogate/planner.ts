import {
  createRandom,
  definePlanner,
  type Json,
  MAX_ATTEMPTS,
  type ModelCall,
  type Outcome,
  type Planner,
  type Random,
  validate,
} from '@teamgraph/core';
import { randomLogNormal } from 'd3-random';
import { z } from 'zod';
import { promptOptionsSchema } from '../llm/options.ts';
import { withTokenCounts } from '../token-counts.ts';
import { chanceOver, type FullProfile, type LatencyModel, readProfile, surrogateProfileSchema } from './profile.ts';
import { answerWithSlips, decideWithSlips } from './slips.ts';

/** The rates that `slipScale` multiplies. */
const SLIPS = ['overlook', 'misassign', 'falseClaim', 'wrongAction', 'padWait', 'cutWait', 'invalidReply'] as const;
const NOT_JSON = ['the reply is not valid JSON'];

export const surrogateOptionsSchema = z.strictObject({
  ...promptOptionsSchema.shape,
  surrogate: z
    .union([z.string().min(1), surrogateProfileSchema])
    .default('shape-study')
    .describe('The profile of failings: a built-in name, a file, or its keys'),
  slipScale: z.number().min(0).max(1000).default(1).describe('A factor on the rate of every slip'),
  countTokens: z.boolean().default(false).describe('Report the tokens that a model would have read and written'),
});

export type SurrogateOptions = z.input<typeof surrogateOptionsSchema>;

export function thousandsOfTokens({ inputTokens, outputTokens }: ModelCall): number {
  return ((inputTokens ?? 0) + (outputTokens ?? 0)) / 1000;
}

export function meanSeconds(latency: LatencyModel, { inputTokens, outputTokens }: ModelCall): number {
  const reading = (latency.secondsPerThousandInputTokens * (inputTokens ?? 0)) / 1000;
  return latency.baseSeconds + reading + (latency.secondsPerThousandOutputTokens * (outputTokens ?? 0)) / 1000;
}

/** The outcome as a model would have come to it: in time, and perhaps after replies that could not be used. */
function asModelCalls(outcome: Outcome, { latency, invalidReply }: FullProfile, random: Random): Outcome {
  const counted = outcome.calls?.[0] as ModelCall;
  const timed = (call: ModelCall): ModelCall => {
    if (!latency) return call;
    const noise = randomLogNormal.source(random.next)(-(latency.sigma ** 2) / 2, latency.sigma)();
    return { ...call, measuredSeconds: Number((meanSeconds(latency, call) * noise).toFixed(3)) };
  };
  const calls: ModelCall[] = [];
  while (invalidReply > 0 && random.next() < chanceOver(thousandsOfTokens(counted), invalidReply)) {
    calls.push(timed({ ...counted, record: undefined, problems: NOT_JSON, refusedBy: 'schema' }));
    if (calls.length === MAX_ATTEMPTS) return { calls, invalid: NOT_JSON, advice: 'Lower invalidReply or slipScale.' };
  }
  return { ...outcome, calls: [...calls, timed(counted)] };
}

/** The rule-based planner with a model's failings, each at a seeded rate. It too never learns the pattern's name. */
export function surrogatePlanner(options: SurrogateOptions = {}): Planner {
  const { surrogate, slipScale, countTokens, ...promptOptions } = validate(surrogateOptionsSchema, options);
  const given =
    typeof surrogate === 'string' ? readProfile(surrogate) : { ...surrogate, name: surrogate.name ?? 'unnamed' };
  const profile = {
    ...given,
    ...Object.fromEntries(SLIPS.map((slip) => [slip, Math.min(1, slipScale * given[slip])])),
  };
  const { name, description: _, ...rates } = given;
  const slipping = definePlanner({
    name: 'surrogate',
    version: 1,
    readsAtOnce: true,
    cannotRead: true,
    settings: { surrogate: name, slipScale, rates: rates as Json },
    plan: (request, { random }) =>
      request.question
        ? { answer: answerWithSlips(request, profile, random) }
        : { decision: decideWithSlips(request, profile, random) },
  });
  if (!countTokens && !given.latency && given.invalidReply === 0) return slipping;
  const counting = withTokenCounts(slipping, promptOptions);
  const plan: Planner['plan'] = (request, context) => {
    const outcome = counting.plan(request, context);
    // A stream of its own, so that it makes no difference whether the reply has to wait for the tokenizer.
    const random = createRandom(context.seed, `surrogate/${request.agent}/${context.requestIndex}`);
    const finish = (counted: Outcome): Outcome => asModelCalls(counted, profile, random);
    return outcome instanceof Promise ? outcome.then(finish) : finish(outcome);
  };
  return { ...counting, plan };
}
