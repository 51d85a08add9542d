import type { ChatMessage } from '../prompt/prompter.ts';
import type { ReplySchema } from '../wire/json-schema.ts';
import type { OutputMode } from './options.ts';
import type { Usage } from './usage.ts';

/** Any LangChain chat model. Typed by its shape, so that one from another copy of LangChain fits too. */
export interface ChatModel {
  _llmType(): string;
  invoke(input: never, options?: never): Promise<unknown>;
}

export interface ChatRequest extends ReplySchema {
  readonly messages: readonly ChatMessage[];
  /** The server takes the schema but has not held its model to it, so the model is shown it too. */
  readonly showsSchema?: boolean;
}

export interface ChatReply extends Usage {
  readonly text: string;
  /** What the server gave apart as the model's thoughts. */
  readonly reasoning?: string;
  /** It ended at the limit on output tokens. */
  readonly isCutOff: boolean;
  /** Why the model or a content filter would not answer. */
  readonly refusal?: string;
}

export interface TimedReply extends ChatReply {
  /** The part of the call's real time that went into this reply, where a queue or retries took the rest. */
  readonly workSeconds?: number;
  /** How often the model's own client tried again. */
  readonly innerRetries?: number;
}

/** One attempt. It throws unless the model got to answer. */
export type Chat = (request: ChatRequest, mode: OutputMode, signal: AbortSignal) => Promise<TimedReply>;

const CUT_OFF = /^(length|model_length|max_(output_)?tokens)$/i;
const FILTERED = /filter|refusal|safety|recitation|blocklist|prohibited|guardrail|sensitive/i;
const BROKEN_OFF = /error|insufficient|abort|cancel|time_?out|overload/i;

/** What a finish reason says of a reply. Providers have their own words for the same few endings. */
export function endingOf(finishReason = ''): Pick<ChatReply, 'isCutOff' | 'refusal'> & { isBrokenOff: boolean } {
  return {
    isCutOff: CUT_OFF.test(finishReason),
    refusal: FILTERED.test(finishReason) ? finishReason : undefined,
    isBrokenOff: BROKEN_OFF.test(finishReason),
  };
}

/** What a server is sent. Where it enforces no schema, the model is shown it. */
export function messagesIn(mode: OutputMode, { messages, schema, showsSchema }: ChatRequest): ChatRequest['messages'] {
  const last = messages.at(-1);
  if ((mode === 'schema' && !showsSchema) || !last) return messages;
  const content = `${last.content}\n\nReply with JSON alone, in this schema:\n${JSON.stringify(schema)}`;
  return messages.with(-1, { ...last, content });
}
