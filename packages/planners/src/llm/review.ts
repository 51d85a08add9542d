import type { Reply, Request } from '@teamgraph/core';
import type { ReplyForm } from '../wire/decision-schema.ts';
import { decodeDecision } from '../wire/decode.ts';
import { draftGraphCalls, type ModelGraphCall } from '../wire/graph-draft.ts';
import { decodeAnswer } from '../wire/question.ts';
import { readAnswer } from '../wire/reply-text.ts';
import type { ChatReply } from './chat.ts';

/** What a reply comes to, before the request's own check. */
export type Reading =
  | { readonly problems: readonly string[] }
  | { readonly reply: Reply }
  /** The model made graph calls, and is to be shown their results. `graphCalls` includes those of earlier rounds. */
  | { readonly graphCalls: readonly ModelGraphCall[]; readonly results: readonly string[]; readonly madeTasks: number };

export function readReply(
  chatReply: ChatReply,
  request: Request,
  form: ReplyForm,
  earlierCalls: readonly ModelGraphCall[],
): Reading {
  const { isCutOff, refusal } = chatReply;
  // What parses in a cut-off reply may be a draft from the model's thoughts.
  if (isCutOff) return { problems: ['the reply was cut off at the limit on output tokens: be briefer'] };
  if (refusal) return { problems: [`the model or its server would not answer: ${refusal}`] };
  const read = readAnswer(chatReply);
  if ('problems' in read) return read;
  if (request.question) {
    const decoded = decodeAnswer(read.json, request.question);
    return 'problems' in decoded ? decoded : { reply: decoded };
  }
  const decoded = decodeDecision(read.json, request, form);
  if ('problems' in decoded) return decoded;
  const { decision, continues } = decoded;
  if (!request.graph) return { reply: { decision } };
  const graphCalls = [...earlierCalls, ...decoded.graphCalls];
  const { calls, results, madeTasks } = draftGraphCalls(request.graph, graphCalls, request);
  return continues ? { graphCalls, results, madeTasks } : { reply: { decision: { ...decision, graphCalls: calls } } };
}
