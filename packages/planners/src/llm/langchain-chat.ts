import type { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage } from '@langchain/core/messages';
import type { Chat, ChatModel, ChatReply } from './chat.ts';

function replyOf(message: AIMessage): ChatReply {
  const { usage_metadata: usage, response_metadata: metadata, tool_calls: calls } = message;
  const toolText = calls?.[0] ? JSON.stringify(calls[0].args) : message.invalid_tool_calls?.[0]?.args;
  const stopReason = metadata.finish_reason ?? metadata.stop_reason ?? metadata.done_reason ?? metadata.finishReason;
  return {
    text: toolText ?? message.text,
    isCutOff: /^(length|max_tokens)$/i.test(String(stopReason)),
    inputTokens: usage?.input_tokens ?? null,
    cachedTokens: usage?.input_token_details?.cache_read ?? null,
    outputTokens: usage?.output_tokens ?? null,
    reasoningTokens: usage?.output_token_details?.reasoning ?? null,
  };
}

/** The user's own chat model: by its provider's structured output in `schema` mode, and as plain text otherwise. */
export function langChainChat(chatModel: ChatModel): Chat {
  const model = chatModel as unknown as BaseChatModel;
  return async ({ messages: given, schema }, mode, signal) => {
    const messages = given.map((message) => ({ ...message }));
    const options = { signal, maxRetries: 0 };
    if (mode !== 'schema') return replyOf(await model.invoke(messages, options));
    try {
      const output = await model
        .withStructuredOutput(schema, { name: 'reply', includeRaw: true })
        .invoke(messages, options);
      return replyOf((output.raw as AIMessage | undefined) ?? new AIMessage(JSON.stringify(output)));
    } catch (error) {
      // Some clients parse the reply themselves, and throw away one that is cut off or is not JSON.
      const isCutOff = (error as Error).constructor.name === 'LengthFinishReasonError';
      if (isCutOff || error instanceof SyntaxError) return { ...replyOf(new AIMessage('')), isCutOff };
      throw error;
    }
  };
}
