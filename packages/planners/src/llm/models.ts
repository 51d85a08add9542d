import { InputError, type Json } from '@teamgraph/core';
import type { ChatModel } from './chat.ts';
import { isSecret, KEY_PLACEHOLDER } from './keys.ts';
import { type FullLlmOptions, modelOptionsSchema, withDefaults } from './options.ts';

const OPENAI_URL = 'https://api.openai.com/v1';
const OPENAI_KEY_VARIABLE = 'OPENAI_API_KEY';
const SAMPLING_KEYS = ['temperature', 'reasoningEffort', 'maxOutputTokens', 'outputMode', 'extraBody'] as const;
/** What tells one chat model from another of its class. Its other fields may hold keys. */
const CHAT_MODEL_FIELDS = ['temperature', 'topP', 'topK', 'maxTokens', 'maxOutputTokens', 'reasoning', 'thinking'];

/** One model, with all that is needed to call it. */
export interface ResolvedModel {
  readonly name: string;
  readonly options: FullLlmOptions;
  /** Whom limits and pauses are shared with: a server's URL, or the user's own chat model. */
  readonly server: string | ChatModel;
  readonly isOpenAi: boolean;
  /** Most calls under way to its server. */
  readonly concurrency: number;
  readonly keyVariable?: string;
  readonly key?: string;
  /** All that can change its replies. Never a key. */
  readonly identity: Readonly<Record<string, Json | undefined>>;
}

const HOSTED_CONCURRENCY = 8;
const PRIVATE_HOST =
  /^(localhost|\[(::1|f[cd].*)\]|(127|10|192\.168|172\.(1[6-9]|2\d|3[01]))\.[\d.]+|.*\.(local|localhost|internal))$/;

/**
 * A server of one's own, known by plain HTTP or a private address, is called one at a time. It may have a single slot,
 * and the time in its queue would pass for the pattern's overhead.
 */
export function defaultConcurrency(baseUrl: string | undefined = urlFromEnvironment()): number {
  if (baseUrl === undefined || !URL.canParse(baseUrl)) return HOSTED_CONCURRENCY;
  const { protocol, hostname } = new URL(baseUrl);
  return protocol === 'http:' || PRIVATE_HOST.test(hostname) ? 1 : HOSTED_CONCURRENCY;
}

function samplingOf(options: FullLlmOptions): ResolvedModel['identity'] {
  return Object.fromEntries(SAMPLING_KEYS.flatMap((key) => (options[key] === undefined ? [] : [[key, options[key]]])));
}

function requirePrices({ inputPrice, cachedInputPrice, outputPrice }: FullLlmOptions): void {
  const hasAny = (inputPrice ?? cachedInputPrice ?? outputPrice) !== undefined;
  if (hasAny && (inputPrice === undefined || outputPrice === undefined)) {
    throw new InputError('to work out costs, give both inputPrice and outputPrice');
  }
}

function urlFromEnvironment(): string | undefined {
  const url = process.env.OPENAI_BASE_URL?.trim() || undefined;
  const problem = modelOptionsSchema.shape.baseUrl.safeParse(url).error?.issues[0]?.message;
  if (problem) throw new InputError(`OPENAI_BASE_URL: ${problem}`);
  return url;
}

export function resolveServedModel(options: FullLlmOptions, needsKey: boolean): ResolvedModel {
  const { model: name } = options;
  if (name === undefined)
    throw new InputError('the LLM planner needs a model: give --model NAME, or the option "model"');
  requirePrices(options);
  const url = options.baseUrl ?? urlFromEnvironment() ?? OPENAI_URL;
  const server = url.replace(/(\/chat\/completions)?\/*(?=\?|$)/, '');
  const isOpenAi = new URL(server).origin === new URL(OPENAI_URL).origin;
  // The key for OpenAI never goes to another server unasked.
  const usesOpenAiKey = isOpenAi || options.baseUrl === undefined;
  const keyVariable = options.apiKeyVariable ?? (usesOpenAiKey ? OPENAI_KEY_VARIABLE : undefined);
  const key = (keyVariable && process.env[keyVariable]?.trim()) || undefined;
  if (needsKey && !key && (isOpenAi || options.apiKeyVariable)) {
    const otherwise = isOpenAi ? ', or give --base-url for a local server' : '';
    throw new InputError(`no key for ${server}: set the environment variable ${keyVariable}${otherwise}`);
  }
  if (key && /[^\x21-\x7e]/.test(key)) throw new InputError(`${keyVariable} holds a character that no key has`);
  if (isSecret(key) && JSON.stringify(options.extraBody ?? {}).includes(key)) {
    throw new InputError(`extraBody is stored with results: write ${KEY_PLACEHOLDER} in place of the key`);
  }
  const concurrency = options.concurrency ?? defaultConcurrency(server);
  const identity = { model: name, baseUrl: server, ...samplingOf(options) };
  return { name, options, server, isOpenAi, concurrency, keyVariable, key, identity };
}

export function resolveChatModel(chatModel: ChatModel, options: FullLlmOptions): ResolvedModel {
  const ignored = (['baseUrl', 'apiKeyVariable', ...SAMPLING_KEYS] as const).find(
    (key) => key !== 'outputMode' && options[key] !== undefined,
  );
  if (ignored)
    throw new InputError(`${ignored} cannot be applied to a LangChain chat model: set it on the model itself`);
  requirePrices(options);
  const fields = chatModel as unknown as Record<string, Json | undefined>;
  const name = String(fields.model ?? fields.modelName ?? chatModel._llmType());
  const sampling = Object.fromEntries(CHAT_MODEL_FIELDS.map((field) => [field, fields[field]]));
  const identity = withDefaults({ model: name, provider: chatModel._llmType(), ...samplingOf(options) }, sampling);
  const key = typeof fields.apiKey === 'string' ? fields.apiKey : undefined;
  const { baseUrl, clientConfig } = chatModel as { baseUrl?: string; clientConfig?: { baseURL?: string } };
  const concurrency = options.concurrency ?? defaultConcurrency(baseUrl ?? clientConfig?.baseURL ?? OPENAI_URL);
  return { name, options, server: chatModel, isOpenAi: false, concurrency, key, identity };
}
