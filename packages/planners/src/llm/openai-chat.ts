import { ChatOpenAICompletions } from '@langchain/openai';
import { z } from 'zod';
import { type Chat, type ChatRequest, endingOf, type TimedReply } from './chat.ts';
import { KEY_PLACEHOLDER, withKeyFilledIn } from './keys.ts';
import type { ResolvedModel } from './models.ts';
import type { OutputMode } from './options.ts';
import { parsedOrText, ServerError } from './server-error.ts';
import { usageOf } from './usage.ts';

/** Servers differ in what they leave out, and in what they put in its place. */
const lenient = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
  schema.optional().catch(undefined);
const count = lenient(z.int().min(0));
const text = lenient(z.string());
const contentParts = z.array(z.object({ text })).transform((parts) => parts.map((part) => part.text ?? '').join(''));

const responseSchema = z.object({
  error: z.unknown().optional(),
  choices: lenient(
    z.array(
      z.object({
        finish_reason: text,
        error: z.unknown().optional(),
        message: lenient(
          z.object({
            content: lenient(z.union([z.string(), contentParts])),
            reasoning: text,
            reasoning_content: text,
            refusal: text,
          }),
        ),
      }),
    ),
  ),
  usage: lenient(
    z.object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: count,
      prompt_cache_hit_tokens: count,
      prompt_tokens_details: lenient(z.object({ cached_tokens: count })),
      completion_tokens_details: lenient(z.object({ reasoning_tokens: count })),
    }),
  ),
  timings: lenient(z.object({ prompt_ms: z.number().min(0), predicted_ms: z.number().min(0) })),
});

function replyIn(body: unknown, response: Response): TimedReply {
  if (!response.ok) throw new ServerError(body, { response });
  const { error, choices, usage: counts, timings } = responseSchema.safeParse([body].flat()[0]).data ?? {};
  const usage = usageOf({
    inputTokens: counts?.prompt_tokens,
    cachedTokens: counts?.prompt_tokens_details?.cached_tokens ?? counts?.prompt_cache_hit_tokens,
    outputTokens: counts?.completion_tokens,
    reasoningTokens: counts?.completion_tokens_details?.reasoning_tokens,
    totalTokens: counts?.total_tokens,
  });
  const failure = (reason: unknown): ServerError =>
    new ServerError(reason, { response, usage: usage.inputTokens === null ? undefined : usage });
  const [choice] = choices ?? [];
  // Gateways answer 200 once their provider has begun, and put a later failure in the body or on the choice.
  if (error || choice?.error) throw failure(error || choice?.error);
  if (!choice) throw failure('the response is not a chat completion: it has no choices');
  const { isBrokenOff, isCutOff, refusal } = endingOf(choice.finish_reason);
  if (isBrokenOff) throw failure(`the reply broke off with "${choice.finish_reason}"`);
  const { message } = choice;
  const reply = {
    text: message?.content ?? '',
    reasoning: message?.reasoning_content || message?.reasoning || undefined,
    refusal: message?.refusal || refusal,
    isCutOff,
  };
  if (!Object.values(reply).some(Boolean) && !usage.outputTokens) throw failure('the reply is empty');
  return { ...reply, ...usage, workSeconds: timings && (timings.prompt_ms + timings.predicted_ms) / 1000 };
}

function responseFormat(mode: OutputMode, { schema, strict }: ChatRequest): object | undefined {
  if (mode === 'schema') return { type: 'json_schema', json_schema: { name: 'reply', strict, schema } };
  return mode === 'json' ? { type: 'json_object' } : undefined;
}

/** Sends its `modelKwargs` as they are. The stock class drops or renames some of them by the model's name. */
class LiteralChatOpenAI extends ChatOpenAICompletions {
  override invocationParams(): ReturnType<ChatOpenAICompletions['invocationParams']> {
    return { ...super.invocationParams(), ...this.modelKwargs };
  }
}

/** The two names of the limit on output tokens. Some servers know only the old one, and some refuse it. */
type LimitName = 'max_tokens' | 'max_completion_tokens';

export function openAiChat(model: ResolvedModel, url: string): Chat {
  const { name, options, key, isOpenAi } = model;
  const { temperature, reasoningEffort, maxOutputTokens, extraBody, requestTimeoutSeconds } = options;
  const [baseURL, query] = url.split('?');
  const configuration = {
    baseURL,
    ...(!isOpenAi && { organization: null, project: null }),
    // A versioned address, as Azure has, takes its key in a header of its own.
    ...(query && { defaultQuery: Object.fromEntries(new URLSearchParams(query)), defaultHeaders: { 'api-key': key } }),
  };

  // A redirect to another host drops the Authorization header, but would take along a key that is sent in another way.
  const redirect = key && (query || JSON.stringify(extraBody ?? {}).includes(KEY_PLACEHOLDER)) ? 'error' : 'follow';

  const send = async (limitName: LimitName, ...[request, mode, signal]: Parameters<Chat>): Promise<TimedReply> => {
    let received: [body: unknown, response: Response] | undefined;
    const keepingResponse: typeof fetch = async (address, init) => {
      const response = await fetch(address, { ...init, redirect });
      received = [parsedOrText(await response.clone().text()), response];
      return response;
    };
    const client = new LiteralChatOpenAI({
      model: name,
      // Left empty, it would be filled from OPENAI_API_KEY.
      apiKey: key ?? 'none',
      configuration: { ...configuration, fetch: keepingResponse },
      maxRetries: 0,
      timeout: Math.ceil(requestTimeoutSeconds * 1000),
      streaming: false,
      modelKwargs: {
        temperature,
        reasoning_effort: reasoningEffort,
        [limitName]: maxOutputTokens,
        response_format: responseFormat(mode, request),
        ...withKeyFilledIn(extraBody, key),
      },
    });
    const messages = request.messages.map((message) => ({ ...message }));
    // The client throws away a reply that is cut off or is no JSON, with its counts, and most reasons for a failure.
    await client.invoke(messages, { signal }).catch((error) => {
      if (!received) throw error;
    });
    return replyIn(...(received as NonNullable<typeof received>));
  };

  let limitName: LimitName = isOpenAi ? 'max_completion_tokens' : 'max_tokens';
  return async (...call) => {
    const tried = limitName;
    try {
      return await send(tried, ...call);
    } catch (error) {
      const wantsNewName = error instanceof ServerError && error.message.includes('max_completion_tokens');
      if (!wantsNewName || tried !== 'max_tokens' || maxOutputTokens === undefined) throw error;
      const startMs = performance.now();
      const reply = await send('max_completion_tokens', ...call);
      limitName = 'max_completion_tokens';
      return { ...reply, workSeconds: reply.workSeconds ?? (performance.now() - startMs) / 1000, innerRetries: 1 };
    }
  };
}
