import { InputError, type Json } from '@teamgraph/core';
import type { ChatModel } from './chat.ts';
import { type FullLlmOptions, modelOptionsSchema, withDefaults } from './options.ts';

const OPENAI_URL = 'https://api.openai.com/v1';
const OPENAI_KEY_VARIABLE = 'OPENAI_API_KEY';
/** A shorter key is a placeholder such as `EMPTY`, and blanking it would garble ordinary words. */
const MIN_SECRET_CHARACTERS = 8;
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
  readonly keyVariable?: string;
  readonly key?: string;
  /** All that can change its replies. Never a key. */
  readonly identity: Readonly<Record<string, Json | undefined>>;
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
  const server = (options.baseUrl ?? urlFromEnvironment() ?? OPENAI_URL).replace(/(\/chat\/completions)?\/*$/, '');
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
  const identity = { model: name, baseUrl: server, ...samplingOf(options) };
  return { name, options, server, isOpenAi, keyVariable, key, identity };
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
  return { name, options, server: chatModel, isOpenAi: false, key, identity };
}

/** Servers echo keys in their errors, and what they say goes into traces and results. */
export function withoutKey(text: string, { key }: ResolvedModel): string {
  if (!key || key.length < MIN_SECRET_CHARACTERS) return text;
  // In a JSON reply any character may come escaped, and would be plain again once the reply is parsed.
  const characters = [...key].map((character) => {
    const code = character.charCodeAt(0).toString(16).padStart(4, '0');
    return `(?:\\\\u${code}|\\\\?\\u${code})`;
  });
  return text.replace(new RegExp(characters.join(''), 'gi'), '[key]');
}

/** At the user's prices for a million tokens, or `null` without prices or counts. */
export function costOf(
  usage: {
    readonly inputTokens: number | null;
    readonly cachedTokens?: number | null;
    readonly outputTokens: number | null;
  },
  {
    inputPrice,
    outputPrice,
    cachedInputPrice = inputPrice,
  }: Pick<FullLlmOptions, `${'input' | 'cachedInput' | 'output'}Price`>,
): number | null {
  const { inputTokens, outputTokens } = usage;
  if (inputPrice === undefined || outputPrice === undefined || inputTokens === null || outputTokens === null)
    return null;
  const cached = usage.cachedTokens ?? 0;
  return ((inputTokens - cached) * inputPrice + cached * (cachedInputPrice ?? 0) + outputTokens * outputPrice) / 1e6;
}
