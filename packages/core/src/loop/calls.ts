import { callsOf, MAX_ATTEMPTS, type ModelCall, type Outcome, type Request } from '../contracts/planner.ts';
import { describeRequest } from '../describe/index.ts';
import type { Settings } from '../settings.ts';
import { latencyModel } from './latency.ts';
import { DEFAULT_TIMEOUT_SECONDS, isPromise, patiently } from './patience.ts';
import type { Runtime } from './runtime.ts';
import { Parked, type Seat } from './seat.ts';

interface Call {
  readonly id: number;
  readonly seat: Seat;
  readonly request: Request;
  readonly attempt: number;
  readonly parked: Parked<unknown>;
  readonly apply: (outcome: Outcome) => unknown;
  outcome: Outcome | undefined;
  failure: { readonly error: unknown } | undefined;
  problems: readonly string[] | undefined;
  latencyMs: number;
}

/** A limit that cannot be kept must not be passed in silence while a model is paid. */
function requireCounts({ model, inputTokens, outputTokens, cost }: ModelCall, { maxTokens, maxCost }: Settings): void {
  if (model === undefined || (maxTokens ?? maxCost) === undefined) return;
  if (inputTokens === null || outputTokens === null) {
    throw new Error(`"${model}" reports no token counts, so maxTokens and maxCost cannot be kept; use maxCalls`);
  }
  if (maxCost !== undefined && typeof cost !== 'number') throw new Error('maxCost needs inputPrice and outputPrice');
}

/** Planner calls: limits, latency on the virtual clock, and asking again after a refused reply. */
export class Calls {
  readonly #runtime: Runtime;
  readonly #latencyModels: ((call: ModelCall) => number)[] = [];
  /** Made in this instant, and not yet on the clock. */
  #unscheduled: Call[] = [];
  #replies: Promise<unknown>[] = [];
  readonly #underWay = new Set<Call>();
  #requests = 0;
  #calls = 0;
  #tokens = 0;
  #cost = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  get haveUnscheduled(): boolean {
    return this.#unscheduled.length > 0;
  }

  /** Once the call's latency has passed, `apply` turns its outcome into what the turn gets. */
  make<Value>(seat: Seat, request: Request, apply: (outcome: Outcome) => Value): Promise<Value> {
    const parked = new Parked<Value>(seat);
    parked.turn.calls++;
    this.#start(request, 1, parked as Parked<unknown>, apply);
    return parked.promise;
  }

  /** The replies that are still to come in real time, if any. They all run at once. */
  awaitReplies(): Promise<unknown> | undefined {
    if (this.#replies.length === 0) return undefined;
    const replies = this.#replies;
    this.#replies = [];
    return Promise.all(replies);
  }

  /** Puts this instant's calls on the clock, in the order in which they were made, whichever replied first. */
  schedule(): void {
    const runtime = this.#runtime;
    const calls = this.#unscheduled;
    this.#unscheduled = [];
    for (const call of calls) {
      try {
        if (call.failure) throw call.failure.error;
        this.#price(call);
        runtime.clock.set(runtime.timeMs + call.latencyMs, () => this.#finish(call));
      } catch (error) {
        this.#underWay.delete(call);
        runtime.fail('planner', error, call.seat);
      }
    }
  }

  /** Records the calls that the episode's end cut short, since they were paid for. */
  cutOff(): void {
    for (const call of this.#underWay) this.#record(call, true);
  }

  #start(request: Request, attempt: number, parked: Call['parked'], apply: Call['apply']): void {
    const runtime = this.#runtime;
    const { seed, timeMs, step } = runtime;
    const { planner, fullTrace = false, signal } = runtime.episode;
    const { seat } = parked;
    this.#checkLimits(seat);
    this.#calls++;
    seat.plannerCalls++;
    const id = ++this.#requests;
    const call: Call = {
      id,
      seat,
      request,
      attempt,
      parked,
      apply,
      outcome: undefined,
      failure: undefined,
      problems: undefined,
      latencyMs: 0,
    };
    const messages: number[] = [];
    if (attempt === 1) for (const message of request.messages) messages.push(message.id);
    const shown = fullTrace ? describeRequest(request) : undefined;
    runtime.record({ type: 'request', agent: seat.id, id, messages, shown, timeMs, step });
    this.#unscheduled.push(call);
    this.#underWay.add(call);
    try {
      const context = { seed, random: seat.plannerRandom, requestIndex: seat.requests++, fullTrace, signal };
      const reply = planner.plan(request, context);
      if (isPromise(reply)) this.#replies.push(this.#awaitReply(call, reply));
      else call.outcome = reply;
    } catch (error) {
      call.failure = { error };
    }
  }

  async #awaitReply(call: Call, reply: PromiseLike<Outcome>): Promise<void> {
    const { planner, signal } = this.#runtime.episode;
    try {
      call.outcome = await patiently(reply, planner.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, signal);
    } catch (error) {
      call.failure = { error };
    }
  }

  #checkLimits(seat: Seat): void {
    const runtime = this.#runtime;
    const { maxDecisionsPerStep, maxCallsPerAgent, maxCalls, maxTokens, maxCost } = runtime.settings;
    if (++seat.spentIn(runtime.step).requests > maxDecisionsPerStep) runtime.turns.storm(seat);
    if (seat.plannerCalls >= maxCallsPerAgent) this.#overLimit(seat, 'maxCallsPerAgent');
    if (maxCalls !== undefined && this.#calls >= maxCalls) this.#overLimit(seat, 'maxCalls');
    if (maxTokens !== undefined && this.#tokens >= maxTokens) this.#overLimit(seat, 'maxTokens');
    if (maxCost !== undefined && this.#cost >= maxCost) this.#overLimit(seat, 'maxCost');
  }

  #overLimit(seat: Seat, limit: keyof Settings): never {
    const runtime = this.#runtime;
    const message = `${seat.id} needed another planner call, but the limit ${limit} of ${runtime.settings[limit]} was reached.`;
    return runtime.halt('budget', { code: 'LIMIT_REACHED', message, agents: [seat.id] });
  }

  /** Checks the reply against the snapshot that it answers, and works out what the call is charged. */
  #price(call: Call): void {
    const { settings, seed } = this.#runtime;
    const { outcome, seat, request } = call;
    if (typeof outcome !== 'object' || outcome === null || 'plans' in outcome || Array.isArray(outcome)) {
      throw new Error(`plan() must return { decision } or { answer }, not ${JSON.stringify(outcome)?.slice(0, 80)}`);
    }
    const problems = outcome.invalid ? undefined : request.check(outcome);
    if (problems?.length) call.problems = problems;
    this.#latencyModels[seat.index] ??= latencyModel(settings, seed, seat.index);
    const charge = this.#latencyModels[seat.index] as (call: ModelCall) => number;
    const modelCalls = callsOf(outcome);
    let seconds = 0;
    for (const modelCall of modelCalls) {
      requireCounts(modelCall, settings);
      seconds += charge(modelCall);
      this.#tokens += (modelCall.inputTokens ?? 0) + (modelCall.outputTokens ?? 0);
      this.#cost += modelCall.cost ?? 0;
    }
    if (!(seconds >= 0 && seconds < Infinity)) throw new Error(`a call cannot take ${seconds} seconds`);
    this.#calls += modelCalls.length - 1;
    seat.plannerCalls += modelCalls.length - 1;
    call.latencyMs = Math.round(seconds * 1000);
  }

  #finish(call: Call): void {
    const { seat, request, attempt, problems, parked, apply } = call;
    this.#underWay.delete(call);
    this.#record(call, undefined);
    try {
      if (problems && attempt < MAX_ATTEMPTS) {
        this.#start({ ...request, feedback: problems }, attempt + 1, parked, apply);
      } else {
        parked.turn.calls--;
        this.#runtime.turns.resume(parked, apply(call.outcome as Outcome));
      }
    } catch (error) {
      this.#runtime.fail('planner', error, seat);
    }
  }

  #record({ id, seat, latencyMs, problems, outcome: given }: Call, cutOff: true | undefined): void {
    const runtime = this.#runtime;
    let outcome = given as Outcome;
    if (outcome.calls && !runtime.episode.fullTrace) {
      outcome = { ...outcome, calls: outcome.calls.map(({ record: _, ...usage }) => usage) };
    }
    const { timeMs, step } = runtime;
    runtime.record({ type: 'decision', agent: seat.id, id, latencyMs, outcome, problems, cutOff, timeMs, step });
  }
}
