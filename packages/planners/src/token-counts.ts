import { boundedMemo, type ModelCall, type Outcome, type Planner } from '@teamgraph/core';
import { type Prompt, Prompter, type PromptOptions, recordOf } from './prompt/prompter.ts';
import { encodeDecision } from './wire/encode.ts';

export type TokenCounter = (text: string) => number;

/** What the chat format adds around each message, and before the reply. */
const TOKENS_PER_MESSAGE = 4;
const TOKENS_BEFORE_REPLY = 3;
const MAX_REMEMBERED_TEXTS = 5000;
/** No token spans these places, so the parts' counts add up to the text's. */
const LINE_STARTS = /(?<=\n)(?=[^\s/])/;
const PHRASE_ENDS = /(?<=[a-z\d])(?=[",;:])/;

function summedOver(boundaries: RegExp, count: TokenCounter): TokenCounter {
  return (text) => text.split(boundaries).reduce((sum, part) => sum + count(part), 0);
}

function remembering(count: TokenCounter): TokenCounter {
  const countOf = boundedMemo<number>(MAX_REMEMBERED_TEXTS);
  return (text) => countOf(text, count);
}

let loading: Promise<TokenCounter> | undefined;
let loaded: TokenCounter | undefined;

/** Counts in `o200k_base`, the encoding of OpenAI's models since GPT-4o. */
export function loadTokenCounter(): Promise<TokenCounter> {
  loading ??= import('gpt-tokenizer/encoding/o200k_base').then(({ countTokens }) => {
    const asPlainText = { disallowedSpecial: new Set<string>() };
    const countPhrase = remembering((phrase) => countTokens(phrase, asPlainText));
    // Most lines of a prompt were in the last one too, and so were most phrases of the others.
    loaded = summedOver(LINE_STARTS, remembering(summedOver(PHRASE_ENDS, countPhrase)));
    return loaded;
  });
  return loading;
}

/** The messages and the reply schema together. */
export function promptTokens({ messages, schema }: Prompt, count: TokenCounter): number {
  const schemaTokens = count(JSON.stringify(schema));
  return messages.reduce(
    (sum, { content }) => sum + TOKENS_PER_MESSAGE + count(content),
    TOKENS_BEFORE_REPLY + schemaTokens,
  );
}

/** The same planner, reporting what each of its calls would have cost a model. Its decisions do not change. */
export function withTokenCounts(planner: Planner, options?: PromptOptions): Planner {
  const prompter = new Prompter(options);
  const plan: Planner['plan'] = (request, context) => {
    const given = planner.plan(request, context);
    // Before any wait, since a planner that reads at once gets no snapshot.
    const prompt = prompter.prompt(request);
    const counted = (outcome: Outcome, count: TokenCounter): Outcome => {
      const { decision = {}, answer = {} } = outcome;
      const reply = JSON.stringify(
        request.question ? answer : encodeDecision(decision, request, prompter.form().mayContinue),
      );
      const call: ModelCall = {
        inputTokens: promptTokens(prompt, count),
        outputTokens: count(reply),
        ...(context.fullTrace && { record: recordOf(prompt, reply) }),
      };
      return { ...outcome, calls: [call] };
    };
    if (loaded && !(given instanceof Promise)) return counted(given, loaded);
    return Promise.all([given, loadTokenCounter()]).then(([outcome, count]) => counted(outcome, count));
  };
  return { ...planner, settings: { ...planner.settings, countTokens: true, ...prompter.settings }, plan };
}
