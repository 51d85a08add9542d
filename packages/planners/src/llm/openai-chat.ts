import { ChatOpenAICompletions, type OpenAIClient } from '@langchain/openai';
import { z } from 'zod';
import type { Chat, ChatRequest } from './chat.ts';
import type { ResolvedModel } from './models.ts';
import type { OutputMode } from './options.ts';

const count = z.int().min(0).nullable().catch(null);
const optionalText = z.string().optional().catch(undefined);

/** What is read of a response beside its text. Servers differ in what they leave out. */
const responseSchema = z.object({
  choices: z
    .array(
      z.object({
        finish_reason: optionalText,
        message: z.object({ reasoning: optionalText, reasoning_content: optionalText, refusal: optionalText }),
      }),
    )
    .min(1),
  usage: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      prompt_tokens_details: z.object({ cached_tokens: count }).optional().catch(undefined),
      completion_tokens_details: z.object({ reasoning_tokens: count }).optional().catch(undefined),
    })
    .optional()
    .catch(undefined),
});

/** Some gateways answer 200 and put the upstream failure in the body. */
function errorInBody(body: unknown): Error {
  const { error } = (body ?? {}) as { error?: { message?: string; code?: unknown; status?: unknown } | string };
  if (!error) return new Error('the response is not a chat completion: it has no choices');
  const { message = JSON.stringify(error), code, status } = typeof error === 'string' ? { message: error } : error;
  return Object.assign(new Error(message), { code, status: Number(code) || Number(status) || undefined });
}

/** The client drops a failure's JSON unless it has an `error`, but some servers give a bare `message` or `detail`. */
async function fetchKeepingCause(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request);
  if (response.status < 400) return response;
  const text = await response.text();
  const isRead = text === '' || /"error"\s*:/.test(text);
  return new Response(isRead ? text : JSON.stringify({ error: { message: text } }), response);
}

/**
 * ChatOpenAI on the Chat Completions API, whatever the model's name. Given a schema, the stock class parses the reply
 * itself and throws on a cut-off or fenced one, which loses the text and its token counts.
 */
class RawChatOpenAI extends ChatOpenAICompletions {
  override async completionWithRetry(request: unknown, options?: OpenAIClient.RequestOptions): Promise<never> {
    this._getClientOptions(undefined);
    const body = await this.client.chat.completions.create(request as OpenAIClient.ChatCompletionCreateParams, {
      signal: options?.signal,
    });
    if (!responseSchema.safeParse(body).success) throw errorInBody(body);
    for (const choice of (body as OpenAIClient.ChatCompletion).choices) choice.message.role = 'assistant';
    return body as never;
  }
}

function responseFormat(
  mode: OutputMode,
  { schema, strict }: ChatRequest,
): RawChatOpenAI['ParsedCallOptions']['response_format'] {
  if (mode === 'schema') return { type: 'json_schema', json_schema: { name: 'reply', strict, schema } };
  return mode === 'json' ? { type: 'json_object' } : undefined;
}

export function openAiChat({ name, options, key, isOpenAi }: ResolvedModel, baseURL: string): Chat {
  const { temperature, reasoningEffort, maxOutputTokens, extraBody, requestTimeoutSeconds } = options;
  const client = new RawChatOpenAI({
    model: name,
    // Left empty, it would be filled from OPENAI_API_KEY.
    apiKey: key ?? 'none',
    configuration: { baseURL, fetch: fetchKeepingCause, ...(!isOpenAi && { organization: null, project: null }) },
    temperature,
    maxRetries: 0,
    timeout: Math.ceil(requestTimeoutSeconds * 1000),
    streaming: false,
    __includeRawResponse: true,
    // The client drops or renames these two by the model's name, and so gets them wrong for names that it does not know.
    maxTokens: isOpenAi ? undefined : maxOutputTokens,
    modelKwargs: {
      reasoning_effort: reasoningEffort,
      max_completion_tokens: isOpenAi ? maxOutputTokens : undefined,
      ...extraBody,
    },
  });
  return async (request, mode, signal) => {
    const messages = request.messages.map((message) => ({ ...message }));
    const reply = await client.invoke(messages, { signal, response_format: responseFormat(mode, request) });
    const { choices, usage } = responseSchema.parse(reply.additional_kwargs.__raw_response);
    const { message, finish_reason } = choices[0] ?? {};
    return {
      text: reply.text || (message?.refusal ?? ''),
      reasoning: message?.reasoning_content ?? message?.reasoning,
      isCutOff: finish_reason === 'length',
      inputTokens: usage?.prompt_tokens ?? null,
      cachedTokens: usage?.prompt_tokens_details?.cached_tokens ?? null,
      outputTokens: usage?.completion_tokens ?? null,
      reasoningTokens: usage?.completion_tokens_details?.reasoning_tokens ?? null,
    };
  };
}
