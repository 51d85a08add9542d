import type { Message, MessageContent } from '../contracts/message.ts';

/** A received message may be passed on, so its envelope is allowed too. */
const MESSAGE_KEYS = new Set<string>([
  'text',
  'intents',
  'reports',
  'facts',
  'topic',
  'data',
  'id',
  'from',
  'kind',
  'interrupts',
  'sentSeconds',
] satisfies (keyof Message)[]);

/** What a pattern gave `send`, as it will travel, or what is wrong with it. */
export function contentOf(
  given: MessageContent | string,
  topic: string | undefined,
): MessageContent | { problem: string } {
  if (typeof given === 'string') return { text: given, topic };
  const stray = Object.keys(given).find((key) => !MESSAGE_KEYS.has(key));
  if (stray !== undefined) {
    return {
      problem: `a message has text, intents, facts, topic and data, but no "${stray}". Put values of your own in data`,
    };
  }
  const { text, intents, reports, facts } = given;
  let { data } = given;
  try {
    if (data !== undefined) JSON.stringify(data);
    // A copy, or the receiver would see the sender's later changes without being told.
    if (typeof data === 'object') data = structuredClone(data);
  } catch (error) {
    return { problem: `a message's data must be plain JSON: ${(error as Error).message.split('\n')[0]}` };
  }
  return { text, intents, reports, facts, data, topic: topic ?? given.topic };
}
