import { callsOf, MAX_ATTEMPTS, type ModelCall, type Outcome, type Request } from '../contracts/planner.ts';
import { describeRequest } from '../describe/index.ts';
import type { Settings } from '../settings.ts';
import { latencyModel } from './latency.ts';
import { DEFAULT_TIMEOUT_SECONDS, isPromise, patiently } from './patience.ts';
import type { Runtime } from './runtime.ts';
import type { Seat } from './seat.ts';

interface Call {
  readonly id: number;
  readonly seat: Seat;
  readonly request: Request;
  readonly attempt: number;
  readonly done: (outcome: Outcome) => void;
  outcome?: Outcome;
  failure?: { readonly error: unknown };
  problems?: readonly string[];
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
    return this.#runtime.turns.park<Value>(seat, (resume, turn) => {
      turn.calls++;
      this.#start(seat, request, 1, (outcome) => {
        turn.calls--;
        resume(apply(outcome));
      });
    });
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

  #start(seat: Seat, request: Request, attempt: number, done: Call['done']): void {
    const runtime = this.#runtime;
    const { planner, fullTrace = false, signal } = runtime.episode;
    this.#checkLimits(seat);
    this.#calls++;
    seat.plannerCalls++;
    const call: Call = { id: ++this.#requests, seat, request, attempt, done, latencyMs: 0 };
    const messages = attempt === 1 ? request.messages.map(({ id }) => id) : [];
    const shown = fullTrace ? describeRequest(request) : undefined;
    runtime.emit({ type: 'request', agent: seat.id, id: call.id, messages, shown });
    this.#unscheduled.push(call);
    this.#underWay.add(call);
    const succeed = (outcome: Outcome): void => {
      call.outcome = outcome;
    };
    const fail = (error: unknown): void => {
      call.failure = { error };
    };
    try {
      const context = {
        seed: runtime.seed,
        random: seat.plannerRandom,
        requestIndex: seat.requests++,
        fullTrace,
        signal,
      };
      const reply = planner.plan(request, context);
      if (!isPromise(reply)) succeed(reply);
      else
        this.#replies.push(
          patiently(reply, planner.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, signal).then(succeed, fail),
        );
    } catch (error) {
      fail(error);
    }
  }

  #checkLimits(seat: Seat): void {
    const runtime = this.#runtime;
    const { settings } = runtime;
    if (++seat.spentIn(runtime.step).requests > settings.maxDecisionsPerStep) runtime.turns.storm(seat);
    const check = (limit: 'maxCallsPerAgent' | 'maxCalls' | 'maxTokens' | 'maxCost', used: number): void => {
      if (used < (settings[limit] ?? Infinity)) return;
      const message = `${seat.id} needed another planner call, but the limit ${limit} of ${settings[limit]} was reached.`;
      runtime.halt('budget', { code: 'LIMIT_REACHED', message, agents: [seat.id] });
    };
    check('maxCallsPerAgent', seat.plannerCalls);
    check('maxCalls', this.#calls);
    check('maxTokens', this.#tokens);
    check('maxCost', this.#cost);
  }

  /** Checks the reply against the snapshot that it answers, and works out what the call is charged. */
  #price(call: Call): void {
    const { settings, seed } = this.#runtime;
    const { outcome, seat, request } = call;
    if (typeof outcome !== 'object' || outcome === null || 'plans' in outcome || Array.isArray(outcome)) {
      throw new Error(`plan() must return { decision } or { answer }, not ${JSON.stringify(outcome)?.slice(0, 80)}`);
    }
    const problems = outcome.invalid ? [] : request.check(outcome);
    if (problems.length > 0) call.problems = problems;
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
    const { seat, request, attempt, problems, done } = call;
    this.#underWay.delete(call);
    this.#record(call, undefined);
    try {
      if (problems && attempt < MAX_ATTEMPTS) this.#start(seat, { ...request, feedback: problems }, attempt + 1, done);
      else done(call.outcome as Outcome);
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
    runtime.emit({ type: 'decision', agent: seat.id, id, latencyMs, outcome, problems, cutOff });
  }
}
