import { z } from 'zod';
import { KEY_PLACEHOLDER, pathToKey } from './keys.ts';

const seconds = z.number().positive().max(86_400);
const price = z.number().min(0);

const baseUrl = z
  .url({ protocol: /^https?$/, error: 'expected an http or https URL, such as http://127.0.0.1:8080/v1' })
  .refine((url) => !/^[^/]*\/\/[^/]*@|#|\?(?!api-version=[\w.-]+$)/.test(url), {
    error:
      'a URL is stored with results, so it may hold no password, and no query but api-version; name the key with apiKeyVariable',
  });

const extraBody = z.record(z.string(), z.json()).superRefine((body, context) => {
  const path = pathToKey(body);
  const message = `this is stored with results, so it may hold no key. Write "${KEY_PLACEHOLDER}" here, and name the key with apiKeyVariable`;
  if (path) context.addIssue({ code: 'custom', path: [...path], message });
});

/** What may differ between the models of one episode. */
const modelShape = {
  model: z.string().min(1).describe('The model’s name on its server'),
  baseUrl: baseUrl.describe('An OpenAI-compatible server, such as http://127.0.0.1:8080/v1'),
  apiKeyVariable: z
    .string()
    .regex(/^[A-Z_][A-Z0-9_]*$/, { error: 'expected the name of an environment variable, in capitals, not a key' })
    .describe('The environment variable that holds the key'),
  temperature: z.number().min(0).max(2).describe('Sampling temperature'),
  reasoningEffort: z.enum(['none', 'minimal', 'low', 'medium', 'high', 'xhigh']).describe('For a reasoning model'),
  maxOutputTokens: z.int().min(1).describe('Limit on one reply, reasoning included'),
  outputMode: z.enum(['schema', 'json', 'text']).describe('What the server is asked to enforce at first'),
  extraBody: extraBody.describe('Further fields for the body of every request'),
  inputPrice: price.describe('Price of a million input tokens'),
  cachedInputPrice: price.describe('Price of a million cached input tokens'),
  outputPrice: price.describe('Price of a million output tokens'),
};

export const modelOptionsSchema = z.strictObject(modelShape).partial();

const promptShape = {
  prompt: z.string().min(1).describe('A file that replaces or adds sections of the prompt, or `default`'),
  listIds: z.boolean().describe('Whether the reply schema lists the legal ids, and so changes from call to call'),
  thinkFirst: z.boolean().describe('Whether a decision opens with a few sentences of thought'),
  graphRounds: z.int().min(0).max(10).describe('How often in one decision a model may see its graph calls’ results'),
};

/** The options that shape prompts and replies. They apply to counted tokens too. */
export const promptOptionsSchema = z.strictObject(promptShape).partial();

/** Plain JSON with no key in it, so any of it can be swept and stored. */
export const llmOptionsSchema = z
  .strictObject({
    ...modelShape,
    ...promptShape,
    agentModels: z
      .array(z.union([modelShape.model, modelOptionsSchema]))
      .min(1)
      .describe('Models for the agents in turn: names, or mappings of the options that differ'),
    repeat: z.int().min(1).describe('Another number gets other replies from the cache for the same seed'),
    cache: z.string().min(1).describe('A folder of stored replies'),
    concurrency: z.int().min(1).describe('Most calls under way to one server: 1 for a local one, else 8'),
    requestTimeoutSeconds: seconds.describe('Real time after which one attempt is given up'),
    retries: z.int().min(0).max(100).describe('Further attempts after a timeout, a lost connection or a server error'),
    backoffSeconds: seconds.describe('The first pause after a failed attempt; it doubles each time'),
    maxBackoffSeconds: seconds.describe('The longest pause, whatever the server asks for'),
    maxRateLimitSeconds: seconds.describe('How long one call waits out rate limits before it fails'),
    langsmith: z.boolean().describe('Whether LangSmith’s environment variables may turn its tracing on'),
  })
  .partial();

export type ModelOptions = z.infer<typeof modelOptionsSchema>;
export type LlmOptions = z.infer<typeof llmOptionsSchema>;

/** These change how replies are fetched, never what they are, so they are no part of a result's identity. */
export const llmKeysWithoutEffect: readonly (keyof LlmOptions)[] = [
  'apiKeyVariable',
  'cache',
  'concurrency',
  'requestTimeoutSeconds',
  'retries',
  'backoffSeconds',
  'maxBackoffSeconds',
  'maxRateLimitSeconds',
  'langsmith',
];

/** The keys to leave out when rules stand in for a model. */
export const modelOnlyKeys = Object.keys(llmOptionsSchema.shape).filter((key) => !(key in promptShape));

/** The value of `prompt` that names no file, so that a sweep can set variants beside the built-in prompt. */
export const DEFAULT_PROMPT = 'default';

export const defaultLlmOptions = {
  outputMode: 'schema',
  prompt: DEFAULT_PROMPT,
  listIds: true,
  thinkFirst: false,
  graphRounds: 2,
  repeat: 1,
  requestTimeoutSeconds: 240,
  retries: 3,
  backoffSeconds: 1,
  maxBackoffSeconds: 60,
  maxRateLimitSeconds: 600,
  langsmith: false,
} satisfies LlmOptions;

export type FullLlmOptions = LlmOptions & Required<Pick<LlmOptions, keyof typeof defaultLlmOptions>>;
export type OutputMode = FullLlmOptions['outputMode'];

/** The mode to fall back on when a server refuses this one. */
export function simplerOutputMode(mode: OutputMode): OutputMode | undefined {
  return ({ schema: 'json', json: 'text', text: undefined } as const)[mode];
}

/** A spread in which `undefined` does not hide a default. */
export function withDefaults<Defaults extends object, Given extends object>(
  defaults: Defaults,
  given: Given,
): Omit<Defaults, keyof Given> & Given & Required<Pick<Given, keyof Defaults & keyof Given>> {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  return { ...defaults, ...Object.fromEntries(entries) } as never;
}
