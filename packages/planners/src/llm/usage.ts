import type { ChatMessage } from '../prompt/prompter.ts';
import type { FullLlmOptions } from './options.ts';

/** A count that the server left out is `null`. */
export interface Usage {
  /** Includes `cachedTokens`. */
  readonly inputTokens: number | null;
  readonly cachedTokens: number | null;
  /** Includes `reasoningTokens`. */
  readonly outputTokens: number | null;
  readonly reasoningTokens: number | null;
}

export const UNKNOWN_USAGE: Usage = {
  inputTokens: null,
  cachedTokens: null,
  outputTokens: null,
  reasoningTokens: null,
};

/** A server's counts, mended: some leave cached tokens out of the input, or thoughts out of the output. */
export function usageOf(counts: Partial<Usage> & { readonly totalTokens?: number | null }): Usage {
  const { cachedTokens = null, totalTokens } = counts;
  let { inputTokens = null, outputTokens = null, reasoningTokens = null } = counts;
  if (inputTokens !== null && (cachedTokens ?? 0) > inputTokens) inputTokens += cachedTokens ?? 0;
  // No call has an empty prompt, so a zero stands for a server that does not count.
  if (!inputTokens) return { ...UNKNOWN_USAGE, outputTokens: outputTokens || null };
  const excess = (totalTokens ?? 0) - inputTokens - (outputTokens ?? 0);
  if (excess > 0) {
    if (outputTokens !== null) reasoningTokens ||= excess;
    outputTokens = (outputTokens ?? 0) + excess;
  }
  if (outputTokens !== null && (reasoningTokens ?? 0) > outputTokens) outputTokens += reasoningTokens ?? 0;
  return { inputTokens, cachedTokens, outputTokens, reasoningTokens };
}

type Prices = Pick<FullLlmOptions, `${'input' | 'cachedInput' | 'output'}Price`>;

/** At the user's prices for a million tokens, or `null` without prices or counts. */
export function costOf(
  usage: Pick<Usage, 'inputTokens' | 'outputTokens'> & Partial<Usage>,
  { inputPrice, outputPrice, cachedInputPrice }: Prices,
): number | null {
  const { inputTokens, outputTokens } = usage;
  if (inputPrice === undefined || outputPrice === undefined || inputTokens === null || outputTokens === null)
    return null;
  const cached = Math.min(usage.cachedTokens ?? 0, inputTokens);
  const inputCost = (inputTokens - cached) * inputPrice + cached * (cachedInputPrice ?? inputPrice);
  return (inputCost + outputTokens * outputPrice) / 1e6;
}

/** Tokenizers split text into words, numbers and runs of marks first, so each of these is at least about a token. */
const PIECES = /[^\s\p{L}\p{N}]?\p{L}+|\p{N}+|[^\s\p{L}\p{N}]+/gu;
const MIN_TOKENS_PER_PIECE = 0.75;
/** No model has a smaller context, so a lower count is a placeholder and no sign of a cut. */
const MIN_CONTEXT_TOKENS = 128;

/** Says so if the server counted far fewer tokens than were sent, as one does that cuts a prompt to its context. */
export function signOfCutPrompt(messages: readonly ChatMessage[], { inputTokens }: Usage): string | undefined {
  if (inputTokens === null || inputTokens < MIN_CONTEXT_TOKENS) return undefined;
  const pieces = messages.reduce((sum, { content }) => sum + (content.match(PIECES)?.length ?? 0), 0);
  const isCut = inputTokens < pieces * MIN_TOKENS_PER_PIECE;
  return isCut ? `it read ${inputTokens} tokens of about ${pieces} or more that were sent` : undefined;
}
