import { type Exchange, folderStore, type ReplyStore, throughCache } from './cache.ts';
import { type Chat, type ChatRequest, messagesIn } from './chat.ts';
import { type AttemptFailure, classify, describeModel, giveUp, modelStop, oneLine } from './failures.ts';
import { withoutKey } from './keys.ts';
import type { ResolvedModel } from './models.ts';
import { type OutputMode, simplerOutputMode } from './options.ts';
import { ServerError } from './server-error.ts';
import type { Stopwatch } from './stopwatch.ts';
import { type GateReport, type ModelGate, type Traffic, trafficTo } from './traffic.ts';
import { costOf, signOfCutPrompt, type Usage } from './usage.ts';

export interface ClientHooks {
  readonly gate?: ModelGate;
  /** Keeps replies where the option `cache` is not set. */
  readonly replies?: ReplyStore;
  /** Hears of pauses and changes of output mode. They go to standard error when it is left out. */
  readonly onNotice?: (notice: string) => void;
  /** For a sweep, whose episodes must share one mode: end as `OUTPUT_MODE_REFUSED` in place of changing it. */
  readonly keepsOutputMode?: boolean;
}

export interface Asker {
  /** Tells apart calls whose prompts are the same, so that the cache does not make repeats identical. */
  readonly occasion: unknown;
  readonly stopwatch: Stopwatch;
  readonly signal: AbortSignal | undefined;
}

/** One call, over all its attempts. */
interface Call extends Asker {
  readonly request: ChatRequest;
  attempts: number;
  seconds: number;
}

type Answer = Omit<Exchange, 'retrySeconds' | 'retries'>;

/** The pause that a failure calls for before the next attempt, or `undefined` if there is to be none. */
type RetryPolicy = (failure: AttemptFailure) => number | undefined;

const isFailure = (result: Answer | AttemptFailure): result is AttemptFailure => 'kind' in result;

/** Not every server says what it refuses, and some crash on a schema. */
function mayBeAboutFormat({ kind, status }: AttemptFailure): boolean {
  return kind === 'format' || kind === 'refused' || (kind === 'outage' && status === 500);
}

/** Gets replies from one model: the cache, the shared limits, retries, and the fall to a simpler output mode. */
export class ModelClient {
  readonly model: ResolvedModel;
  /** The output mode of the latest reply that was not in the mode first asked for. */
  changedMode: OutputMode | undefined;
  readonly store: ReplyStore | undefined;
  readonly #chat: Chat;
  readonly #hooks: ClientHooks;
  readonly #traffic: Traffic;
  #mode: OutputMode;
  /** How much of an attempt under way is taken for certain: the longest reply so far, until the server has had trouble. */
  #certainSeconds = 0;
  #hasHadTrouble = false;

  constructor(model: ResolvedModel, chat: Chat, hooks: ClientHooks) {
    this.model = model;
    this.store = model.options.cache === undefined ? hooks.replies : folderStore(model.options.cache);
    this.#chat = chat;
    this.#hooks = hooks;
    this.#traffic = trafficTo(model.server, model.concurrency);
    this.#mode = model.options.outputMode;
  }

  async exchange(request: ChatRequest, asker: Asker): Promise<Exchange> {
    const { identity, options } = this.model;
    const { messages, schema, showsSchema } = request;
    const key = [identity, options.repeat, asker.occasion, messages, schema, ...(showsSchema ? ['shown'] : [])];
    const isUsable = (stored: Exchange): boolean =>
      !signOfCutPrompt(messages, stored) && (stored.mode === options.outputMode || !this.#hooks.keepsOutputMode);
    const fetch = (): Promise<Exchange> => this.#fetch({ ...asker, request, attempts: 0, seconds: 0 });
    const exchange = await (this.store ? throughCache(this.store, { key, isUsable, fetch }) : fetch());
    asker.stopwatch.endCall(exchange.measuredSeconds);
    if (exchange.mode !== options.outputMode) this.changedMode = exchange.mode;
    return exchange;
  }

  async #fetch(call: Call): Promise<Exchange> {
    const result = await this.#inWorkingMode(call, this.#mode);
    if (isFailure(result)) throw giveUp(result, this.model, call.attempts);
    const detail = signOfCutPrompt(messagesIn(result.mode, call.request), result);
    if (detail) throw giveUp({ kind: 'too-long', detail }, this.model, call.attempts);
    const retries = call.attempts - 1;
    return {
      ...result,
      retries,
      retrySeconds: Math.max(0, Number((call.seconds - result.measuredSeconds).toFixed(3))),
    };
  }

  /** A mode is given up only if a simpler one works, and the server names the format or then fails in it again. */
  async #inWorkingMode(call: Call, mode: OutputMode): Promise<Answer | AttemptFailure> {
    const failure = await this.#withRetries(call, mode, this.#retryPolicy(call));
    if (!isFailure(failure) || !mayBeAboutFormat(failure)) return failure;
    let simpler: Answer | AttemptFailure = failure;
    let next = simplerOutputMode(mode);
    for (; next && isFailure(simpler) && mayBeAboutFormat(simpler); next = simplerOutputMode(next)) {
      simpler = await this.#withRetries(call, next, this.#retryPolicy(call, { isProbe: true }));
    }
    if (isFailure(simpler)) return mayBeAboutFormat(simpler) ? failure : simpler;
    if (failure.kind !== 'format') {
      const again = await this.#withRetries(call, mode, this.#retryPolicy(call, { isProbe: true }));
      if (!isFailure(again) || !mayBeAboutFormat(again)) return again;
    }
    if (this.#hooks.keepsOutputMode) {
      const words = `refuses the output mode "${mode}": ${failure.detail}. Set outputMode to "${simpler.mode}".`;
      throw modelStop('OUTPUT_MODE_REFUSED', this.model, words);
    }
    if (this.#mode !== simpler.mode) this.#notice(`${failure.detail}. Going on in output mode "${simpler.mode}".`);
    this.#mode = simpler.mode;
    return simpler;
  }

  /** A probe asks whether a mode works at all, so it does not repeat the failure that it is to explain. */
  #retryPolicy(call: Call, { isProbe = false } = {}): RetryPolicy {
    const { retries, backoffSeconds, maxBackoffSeconds, maxRateLimitSeconds } = this.model.options;
    const counts = new Map<string, number>();
    return (failure) => {
      const { kind, retryAfterSeconds } = failure;
      const group = kind === 'timeout' ? 'outage' : kind;
      const earlier = counts.get(group) ?? 0;
      counts.set(group, earlier + 1);
      if (isProbe && mayBeAboutFormat(failure)) return undefined;
      // A refusal costs nothing, so it is repeated before a simpler mode is paid for.
      if (group === 'refused') return earlier < Math.min(1, retries) ? 0 : undefined;
      const isWorthWaiting =
        group === 'rate-limit'
          ? call.seconds + (retryAfterSeconds ?? 0) < maxRateLimitSeconds
          : group === 'outage' && earlier < retries;
      if (!isWorthWaiting) return undefined;
      return Math.min(retryAfterSeconds ?? backoffSeconds * 2 ** earlier, maxBackoffSeconds);
    };
  }

  /** The one retry loop. Each attempt takes a slot of the process and of the gate, and gives it back. */
  async #withRetries(call: Call, mode: OutputMode, policy: RetryPolicy): Promise<Answer | AttemptFailure> {
    for (;;) {
      const { result, pauseSeconds } = await this.#traffic.admit(async (pausedSeconds) => {
        call.seconds += pausedSeconds;
        const release = await this.#hooks.gate?.acquire(call.signal);
        let report: GateReport = {};
        try {
          const { result, usage } = await this.#attempt(call, mode);
          const pauseSeconds = isFailure(result) ? policy(result) : undefined;
          report = {
            ...(usage && { usage: this.#spending(usage) }),
            ...(isFailure(result) && result.kind === 'rate-limit' && pauseSeconds && { backOffSeconds: pauseSeconds }),
          };
          // The pause begins before the slot is given up, or the next call in line would run into the same failure.
          if (isFailure(result) && pauseSeconds) this.#pause(result, pauseSeconds);
          return { result, pauseSeconds };
        } finally {
          await release?.(report);
        }
      }, call.signal);
      if (pauseSeconds === undefined) return result;
    }
  }

  async #attempt(call: Call, mode: OutputMode): Promise<{ result: Answer | AttemptFailure; usage?: Usage }> {
    const { model } = this;
    const { request, signal, stopwatch } = call;
    const { requestTimeoutSeconds } = model.options;
    const timeout = AbortSignal.timeout(Math.ceil(requestTimeoutSeconds * 1000));
    const startMs = performance.now();
    const secondsSoFar = (): number => (performance.now() - startMs) / 1000;
    call.attempts++;
    stopwatch.startAttempt(() => (this.#hasHadTrouble ? 0 : this.#certainSeconds));
    try {
      const sent = { ...request, messages: messagesIn(mode, request) };
      const timed = await this.#chat(sent, mode, signal ? AbortSignal.any([signal, timeout]) : timeout);
      const { workSeconds = Infinity, innerRetries = 0, text, reasoning, refusal, ...reply } = timed;
      const ownSeconds = Number(Math.min(secondsSoFar(), workSeconds).toFixed(3));
      const measuredSeconds = Math.max(ownSeconds, stopwatch.promisedSeconds);
      this.#certainSeconds = Math.max(this.#certainSeconds, ownSeconds);
      // A server that times itself may have a queue, whose time must not be taken for certain either.
      this.#hasHadTrouble ||= workSeconds < Infinity;
      call.attempts += innerRetries;
      call.seconds += innerRetries > 0 ? secondsSoFar() : measuredSeconds;
      const texts = {
        text: withoutKey(text, model),
        reasoning: reasoning && withoutKey(reasoning, model),
        refusal: refusal && oneLine(refusal, model),
      };
      return { result: { ...texts, ...reply, mode, measuredSeconds }, usage: reply };
    } catch (error) {
      signal?.throwIfAborted();
      call.seconds += secondsSoFar();
      this.#hasHadTrouble = true;
      const result = classify(timeout.aborted ? `timed out after ${requestTimeoutSeconds} s` : error, model);
      return { result, usage: error instanceof ServerError ? error.usage : undefined };
    } finally {
      stopwatch.endAttempt();
    }
  }

  #spending(usage: Usage): GateReport['usage'] {
    const { inputTokens, outputTokens } = usage;
    return { inputTokens, outputTokens, cost: costOf(usage, this.model.options) };
  }

  #pause({ detail }: AttemptFailure, seconds: number): void {
    if (this.#traffic.pause(seconds)) this.#notice(`${detail}. Calls to it pause for ${Number(seconds.toFixed(2))} s.`);
  }

  #notice(text: string): void {
    (this.#hooks.onNotice ?? console.warn)(`The ${describeModel(this.model)}: ${text}`);
  }
}
