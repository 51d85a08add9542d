import { BaseCallbackHandler } from '@langchain/core/callbacks/base';
import { Annotation, END, type LangGraphRunnableConfig, START, StateGraph } from '@langchain/langgraph';
import { MAX_ATTEMPTS, type ModelCall, type Outcome, type PlannerContext, type Request } from '@teamgraph/core';
import { type ChatMessage, type Prompter, recordOf } from '../prompt/prompter.ts';
import type { ModelGraphCall } from '../wire/graph-draft.ts';
import { withoutThoughts } from '../wire/reply-text.ts';
import type { Exchange } from './cache.ts';
import { type ChatRequest, messagesIn } from './chat.ts';
import { type ClientHooks, ModelClient } from './client.ts';
import { langChainChat } from './langchain-chat.ts';
import type { ResolvedModel } from './models.ts';
import { openAiChat } from './openai-chat.ts';
import { readReply } from './review.ts';
import type { Stopwatch } from './stopwatch.ts';
import { costOf } from './usage.ts';

const MAX_SHOWN_PROBLEMS = 8;
const MAX_PROBLEM_CHARACTERS = 400;
/** A runaway reply is not quoted back whole, or the repair would overflow the context. */
const MAX_QUOTED_CHARACTERS = 3000;
const MAX_GRAPH_STEPS = 100;

export interface Asking {
  readonly request: Request;
  readonly context: PlannerContext;
  readonly prompter: Prompter;
  readonly client: ModelClient;
  readonly stopwatch: Stopwatch;
}

const State = Annotation.Root({
  /** What is sent next. */
  chat: Annotation<ChatRequest>,
  exchange: Annotation<Exchange>,
  calls: Annotation<readonly ModelCall[]>,
  refusals: Annotation<number>,
  /** What the rounds of graph calls so far have come to. */
  drafted: Annotation<{ rounds: number; graphCalls: readonly ModelGraphCall[]; madeTasks: number }>,
  /** The last answer that fitted a question's schema. */
  answer: Annotation<unknown>,
  outcome: Annotation<Outcome | undefined>,
});

/** `asking` is not kept in the graph's state, which tracers serialise: it leads to the key. */
type LoopState = typeof State.State & { readonly asking: Asking };

function withAsking(state: typeof State.State, { configurable }: LangGraphRunnableConfig): LoopState {
  return { ...state, asking: configurable?.asking };
}

async function propose({ asking, chat, calls }: LoopState): Promise<Partial<LoopState>> {
  const { request, context, client, stopwatch } = asking;
  const occasion = [context.seed, request.agent, context.requestIndex, calls.length];
  return { exchange: await client.exchange(chat, { occasion, stopwatch, signal: context.signal }) };
}

/** The calls so far, with the one just made. */
function withLastCall({ asking, chat, exchange, calls }: LoopState, verdict: Partial<ModelCall>): ModelCall[] {
  const { text, reasoning, refusal, isCutOff: _, mode, ...measures } = exchange;
  const { name, options } = asking.client.model;
  const sent = { ...chat, messages: messagesIn(mode, chat) };
  const record = asking.context.fullTrace ? { record: recordOf(sent, text || (refusal ?? ''), reasoning) } : {};
  return [
    ...calls,
    { model: name, outputMode: mode, ...measures, cost: costOf(exchange, options), ...verdict, ...record },
  ];
}

function followUp({ chat, exchange }: LoopState, lines: readonly string[]): ChatMessage[] {
  const said = withoutThoughts(exchange.text).slice(0, MAX_QUOTED_CHARACTERS) || '(no answer)';
  return [...chat.messages, { role: 'assistant', content: said }, { role: 'user', content: lines.join('\n') }];
}

/**
 * The agents, each known by its random stream, that have had a reply which broke the schema. Their server may ignore
 * `response_format`. It is kept for one agent and episode, so that no prompt depends on the order of other replies.
 */
const agentsShownSchema = new WeakSet<object>();

/** What the user can do if all decisions end as this one has. */
function adviceOn({ isCutOff, refusal }: Exchange, { store }: ModelClient): string {
  const again = store ? ' These replies are cached: to ask the same again, set another repeat.' : '';
  if (isCutOff) return `Raise maxOutputTokens or the server’s own limit, or lower reasoningEffort.${again}`;
  if (refusal) return `Use another model, or relax its content filter.${again}`;
  return `Use a server that enforces schemas, a more capable model, or planLevel=jobs.${again}`;
}

function review(state: LoopState): Partial<LoopState> {
  const { asking, chat, exchange, drafted } = state;
  const { request, prompter } = asking;
  const reading = readReply(exchange, request, prompter.form(drafted.rounds, drafted.madeTasks), drafted.graphCalls);
  if ('results' in reading) {
    const { graphCalls, madeTasks, results } = reading;
    const rounds = drafted.rounds + 1;
    const messages = followUp(state, ['Your graph calls so far:', ...results, 'Go on, and do not repeat them.']);
    return {
      calls: withLastCall(state, {}),
      drafted: { rounds, graphCalls, madeTasks },
      chat: { ...chat, messages, ...prompter.schema(request, prompter.form(rounds, madeTasks)) },
    };
  }

  const reply = 'reply' in reading ? reading.reply : undefined;
  const found = 'reply' in reading ? request.check(reading.reply) : reading.problems;
  if (found.length === 0) return { outcome: { ...reply, calls: withLastCall(state, {}) } };
  const problems = [...new Set(found)]
    .slice(0, MAX_SHOWN_PROBLEMS)
    .map((text) => text.slice(0, MAX_PROBLEM_CHARACTERS));
  const calls = withLastCall(state, { problems, refusedBy: reply ? 'check' : 'schema' });
  const answer = reply?.answer ?? state.answer;
  const refusals = state.refusals + 1;
  if (!reply && !exchange.isCutOff && !exchange.refusal) agentsShownSchema.add(asking.context.random);
  if (refusals >= MAX_ATTEMPTS) {
    const advice = adviceOn(exchange, asking.client);
    return { outcome: { ...(answer !== undefined && { answer }), calls, invalid: problems, advice } };
  }
  const messages = followUp(state, [
    'That reply was refused, and none of it was done:',
    ...problems,
    'Give it again, whole and mended.',
  ]);
  return {
    calls,
    answer,
    refusals,
    chat: { ...chat, messages, showsSchema: agentsShownSchema.has(asking.context.random) },
  };
}

const loop = new StateGraph(State)
  .addNode('propose', (state, config) => propose(withAsking(state, config)))
  .addNode('review', (state, config) => review(withAsking(state, config)))
  .addEdge(START, 'propose')
  .addEdge('propose', 'review')
  .addConditionalEdges('review', ({ outcome }) => (outcome ? END : 'propose'))
  .compile();

/**
 * A LangSmith variable left in the shell would upload every prompt, and LangChain has no switch against that for one
 * run. It adds its tracer only where no handler has this name.
 */
class SilentTracer extends BaseCallbackHandler {
  readonly name = 'langchain_tracer';

  getRunTreeWithTracingConfig(): object {
    return {};
  }

  updateFromRunTree(): void {}
}

export function connect(model: ResolvedModel, hooks: ClientHooks): ModelClient {
  const { server } = model;
  return new ModelClient(model, typeof server === 'string' ? openAiChat(model, server) : langChainChat(server), hooks);
}

/** Asks the model, checks its reply, and asks again with the reasons or with its graph calls' results. */
export async function decide(asking: Asking): Promise<Outcome> {
  const { messages, schema, strict } = asking.prompter.prompt(asking.request);
  const showsSchema = agentsShownSchema.has(asking.context.random);
  const drafted = { rounds: 0, graphCalls: [], madeTasks: 0 };
  const callbacks = asking.client.model.options.langsmith ? undefined : [new SilentTracer()];
  const { outcome } = await loop.invoke(
    { chat: { messages, schema, strict, showsSchema }, calls: [], refusals: 0, drafted },
    { recursionLimit: MAX_GRAPH_STEPS, callbacks, configurable: { asking } },
  );
  return outcome as Outcome;
}
