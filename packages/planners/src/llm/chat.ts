import type { ChatMessage } from '../prompt/prompter.ts';
import type { ReplySchema } from '../wire/json-schema.ts';
import type { OutputMode } from './options.ts';

/** Any LangChain chat model. Typed by its shape, so that one from another copy of LangChain fits too. */
export interface ChatModel {
  _llmType(): string;
  invoke(input: never, options?: never): Promise<unknown>;
}

export interface ChatRequest extends ReplySchema {
  readonly messages: readonly ChatMessage[];
}

/** A count that the server left out is `null`. */
export interface ChatReply {
  readonly text: string;
  /** What the server gave apart as the model's thoughts. */
  readonly reasoning?: string;
  /** It ended at the limit on output tokens. */
  readonly isCutOff: boolean;
  readonly inputTokens: number | null;
  readonly cachedTokens: number | null;
  readonly outputTokens: number | null;
  readonly reasoningTokens: number | null;
}

/** One attempt, with no retry. */
export type Chat = (request: ChatRequest, mode: OutputMode, signal: AbortSignal) => Promise<ChatReply>;
