import { type Exchange, throughCache } from './cache.ts';
import type { Chat, ChatReply, ChatRequest } from './chat.ts';
import { type AttemptFailure, classify, describeModel, giveUp } from './failures.ts';
import { costOf, type ResolvedModel, withoutKey } from './models.ts';
import type { OutputMode } from './options.ts';
import { type GateReport, type ModelGate, type Traffic, trafficTo } from './traffic.ts';

export interface ClientHooks {
  readonly gate?: ModelGate;
  /** Hears of pauses and changes of output mode. They go to standard error when it is left out. */
  readonly onNotice?: (notice: string) => void;
}

type Attempt = { readonly seconds: number; readonly pausedSeconds: number } & (
  | { readonly reply: ChatReply }
  | { readonly failure: AttemptFailure }
);

const SIMPLER_MODE: Partial<Record<OutputMode, OutputMode>> = { schema: 'json', json: 'text' };

/** What a server is sent. Where it enforces no schema, the model is shown it. */
export function messagesIn(mode: OutputMode, { messages, schema }: ChatRequest): ChatRequest['messages'] {
  const last = messages.at(-1);
  if (mode === 'schema' || !last) return messages;
  const content = `${last.content}\n\nReply with JSON alone, in this schema:\n${JSON.stringify(schema)}`;
  return messages.with(-1, { ...last, content });
}

/** Gets replies from one model: the cache, the shared limits, retries, and the fall to a simpler output mode. */
export class ModelClient {
  readonly model: ResolvedModel;
  readonly #chat: Chat;
  readonly #hooks: ClientHooks;
  readonly #traffic: Traffic;
  #mode: OutputMode;

  constructor(model: ResolvedModel, chat: Chat, hooks: ClientHooks) {
    this.model = model;
    this.#chat = chat;
    this.#hooks = hooks;
    this.#traffic = trafficTo(model.server, model.options.concurrency);
    this.#mode = model.options.outputMode;
  }

  /** `occasion` tells apart calls whose prompts are the same, so that the cache does not make repeats identical. */
  exchange(request: ChatRequest, occasion: unknown, signal?: AbortSignal): Promise<Exchange> {
    const { identity, options } = this.model;
    const fetch = (): Promise<Exchange> => this.#fetch(request, signal);
    if (options.cache === undefined) return fetch();
    return throughCache(options.cache, [identity, options.repeat, occasion, request.messages, request.schema], fetch);
  }

  async #fetch(request: ChatRequest, signal?: AbortSignal): Promise<Exchange> {
    const { options } = this.model;
    const counts = { rateLimits: 0, outages: 0 };
    let mode = this.#mode;
    let retrySeconds = 0;
    let firstRefusal: AttemptFailure | undefined;
    for (let retries = 0; ; retries++) {
      const attempt = await this.#attempt(request, mode, counts, signal);
      retrySeconds += attempt.pausedSeconds;
      if ('reply' in attempt) {
        if (firstRefusal) this.#keepMode(mode, firstRefusal);
        return { ...attempt.reply, mode, measuredSeconds: attempt.seconds, retrySeconds, retries };
      }
      retrySeconds += attempt.seconds;
      const { failure } = attempt;
      const { kind, status } = failure;
      if (kind === 'rate-limit' && retrySeconds < options.maxRateLimitSeconds) continue;
      if ((kind === 'outage' || kind === 'timeout') && counts.outages <= options.retries) continue;
      // Not every server says what it refuses, so a simpler mode is worth one try. It is kept only if it works.
      const mayBeFormat = kind === 'format' || status === 500 || (kind === 'refused' && status !== 404);
      const simpler = mayBeFormat && SIMPLER_MODE[mode];
      if (!simpler) throw giveUp(failure, this.model, retries + 1);
      firstRefusal ??= failure;
      mode = simpler;
    }
  }

  #attempt(
    request: ChatRequest,
    mode: OutputMode,
    counts: { rateLimits: number; outages: number },
    signal?: AbortSignal,
  ): Promise<Attempt> {
    const { model } = this;
    const { requestTimeoutSeconds, retries } = model.options;
    return this.#traffic.admit(async (pausedSeconds) => {
      const release = await this.#hooks.gate?.acquire(signal);
      const timeout = AbortSignal.timeout(Math.ceil(requestTimeoutSeconds * 1000));
      const startMs = performance.now();
      const timing = (): Pick<Attempt, 'seconds' | 'pausedSeconds'> => ({
        seconds: Math.round(performance.now() - startMs) / 1000,
        pausedSeconds,
      });
      let report: GateReport = {};
      try {
        const sent = { ...request, messages: messagesIn(mode, request) };
        const reply = await this.#chat(sent, mode, signal ? AbortSignal.any([signal, timeout]) : timeout);
        const { inputTokens, outputTokens, text, reasoning } = reply;
        report = { usage: { inputTokens, outputTokens, cost: costOf(reply, model.options) } };
        const safe = { text: withoutKey(text, model), reasoning: reasoning && withoutKey(reasoning, model) };
        return { ...timing(), reply: { ...reply, ...safe } };
      } catch (error) {
        signal?.throwIfAborted();
        const failure = classify(timeout.aborted ? `timed out after ${requestTimeoutSeconds} s` : error, model);
        // The pause begins before the slot is given up, or the next call in line would run into the same failure.
        if (failure.kind === 'rate-limit') report = { backOffSeconds: this.#backOff(failure, counts.rateLimits++) };
        const isOutage = failure.kind === 'outage' || failure.kind === 'timeout';
        if (isOutage && ++counts.outages <= retries) this.#backOff(failure, counts.outages - 1);
        return { ...timing(), failure };
      } finally {
        await release?.(report);
      }
    }, signal);
  }

  #backOff({ detail, retryAfterSeconds }: AttemptFailure, earlierFailures: number): number {
    const { backoffSeconds, maxBackoffSeconds } = this.model.options;
    const seconds = Math.min(retryAfterSeconds ?? backoffSeconds * 2 ** earlierFailures, maxBackoffSeconds);
    if (this.#traffic.pause(seconds)) this.#notice(`${detail}. Calls to it pause for ${Number(seconds.toFixed(2))} s.`);
    return seconds;
  }

  #keepMode(mode: OutputMode, { detail }: AttemptFailure): void {
    if (this.#mode !== mode) this.#notice(`${detail}. Going on in output mode "${mode}".`);
    this.#mode = mode;
  }

  #notice(text: string): void {
    (this.#hooks.onNotice ?? console.warn)(`The ${describeModel(this.model)}: ${text}`);
  }
}
