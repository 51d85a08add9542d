import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage } from '@langchain/core/messages';
import { portableSchema } from '../wire/json-schema.ts';
import { type Chat, type ChatModel, endingOf, type TimedReply } from './chat.ts';
import { withInnerRetriesApart } from './inner-retries.ts';
import { ServerError } from './server-error.ts';
import { usageOf } from './usage.ts';

const FINISH_REASON_KEYS = ['finish_reason', 'finishReason', 'stop_reason', 'stopReason', 'done_reason'];

function replyOf(message: AIMessage): TimedReply {
  const { usage_metadata: counts, tool_calls: calls } = message;
  const metadata: Record<string, unknown> = { ...message.additional_kwargs, ...message.response_metadata };
  const textAt = (key: string): string | undefined => (typeof metadata[key] === 'string' && metadata[key]) || undefined;
  const usage = usageOf({
    inputTokens: counts?.input_tokens,
    cachedTokens: counts?.input_token_details?.cache_read,
    outputTokens: counts?.output_tokens,
    reasoningTokens: counts?.output_token_details?.reasoning,
    totalTokens: counts?.total_tokens,
  });
  const finishReason = FINISH_REASON_KEYS.map(textAt).find(Boolean);
  const { isBrokenOff, isCutOff, refusal } = endingOf(finishReason);
  if (isBrokenOff) throw new ServerError(`the reply broke off with "${finishReason}"`, { usage });
  const toolText = calls?.[0] ? JSON.stringify(calls[0].args) : message.invalid_tool_calls?.[0]?.args;
  return {
    text: toolText ?? message.text,
    reasoning: textAt('reasoning_content'),
    refusal: textAt('refusal') ?? refusal,
    isCutOff,
    ...usage,
  };
}

/** The user's own chat model: by its provider's structured output in `schema` mode, and as plain text otherwise. */
export function langChainChat(chatModel: ChatModel): Chat {
  const model = chatModel as unknown as BaseChatModel;
  const chat: Chat = async ({ messages: given, schema }, mode, signal) => {
    const messages = given.map((message) => ({ ...message }));
    const options = { signal, maxRetries: 0 };
    if (mode !== 'schema') return replyOf(await model.invoke(messages, options));
    try {
      const output = await model
        .withStructuredOutput(portableSchema(schema), { name: 'reply', includeRaw: true })
        .invoke(messages, options);
      return replyOf((output.raw as AIMessage | undefined) ?? new AIMessage(JSON.stringify(output)));
    } catch (error) {
      // Some clients parse the reply themselves, and throw away one that is cut off, filtered or not JSON.
      const kind = (error as Error).constructor.name;
      const isCutOff = kind === 'LengthFinishReasonError';
      const refusal = kind === 'ContentFilterFinishReasonError' ? 'content_filter' : undefined;
      if (!isCutOff && !refusal && !(error instanceof SyntaxError)) throw error;
      return { ...replyOf(new AIMessage('')), isCutOff, refusal };
    }
  };
  return (...call) => withInnerRetriesApart(() => chat(...call));
}
