import { callsOf, MAX_ATTEMPTS, type Outcome, type PlannerContext, type Request } from '../../contracts/planner.ts';
import { describeRequest } from '../../describe/index.ts';
import type { EpisodeStop } from '../../episode-stop.ts';
import { mapped } from '../../mapped.ts';
import type { AgentState, Turn } from '../agents/agent-state.ts';
import type { Agents } from '../agents/agents.ts';
import type { Turns } from '../agents/turns.ts';
import type { Context } from '../context.ts';
import { DEFAULT_TIMEOUT_SECONDS, isPromise, withTimeout } from '../timeout.ts';
import { AwaitedReplies, type AwaitedReply } from './awaited-replies.ts';
import { Budget } from './budget.ts';
import { type Tariff, tariffs } from './latency.ts';
import type { Asking } from './request.ts';

/** The episode ends early once this many decisions more than there are agents have come, and none was valid. */
const SPARE_INVALID_DECISIONS = 3;

interface Call {
  readonly id: number;
  readonly agent: AgentState;
  readonly asking: Asking;
  readonly attempt: number;
  readonly startMs: number;
  readonly onOutcome: (outcome: Outcome, request: Request) => void;
  /** Set while its reply is a promise. */
  awaited?: AwaitedReply;
  outcome?: Outcome;
  failure?: { readonly error: unknown };
  /** Set when the loop refuses the reply. */
  refusal?: { readonly problems: readonly string[]; readonly askAgain: () => Asking };
  latencyMs: number;
  /** Fixed at the end of the instant in which it was made. */
  terms?: { readonly tariff: Tariff; readonly order: number };
}

function requireOutcome(outcome: unknown): Outcome {
  if (typeof outcome === 'object' && outcome !== null && !('plans' in outcome) && !Array.isArray(outcome))
    return outcome;
  throw new Error(`plan() must return { decision } or { answer }, not ${JSON.stringify(outcome)?.slice(0, 80)}`);
}

/** The outcome with more time on its last call, so that a replay is charged the same. */
function lengthened(outcome: Outcome, extraMs: number): Outcome {
  const last = outcome.calls?.at(-1);
  if (last?.measuredSeconds === undefined) return outcome;
  return {
    ...outcome,
    calls: outcome.calls?.with(-1, { ...last, measuredSeconds: last.measuredSeconds + extraMs / 1000 }),
  };
}

/** Planner calls: their latency on the virtual clock, and asking again after a refused reply. */
export class Calls {
  readonly #context: Context;
  readonly #agents: Agents;
  readonly #turns: Pick<Turns, 'suspend'>;
  readonly #budget: Budget;
  readonly #tariffs: (() => Tariff)[] = [];
  /** Made in this instant, and not yet on the clock. */
  #unscheduled: Call[] = [];
  readonly #underWay = new Set<Call>();
  #made = 0;
  /** The outcomes so far, for as long as every one is invalid. */
  #onlyInvalid: Outcome[] | undefined = [];
  readonly replies = new AwaitedReplies();

  constructor(context: Context, agents: Agents, turns: Pick<Turns, 'suspend'>) {
    this.#context = context;
    this.#agents = agents;
    this.#turns = turns;
    this.#budget = new Budget(context);
  }

  get haveUnscheduled(): boolean {
    return this.#unscheduled.length > 0;
  }

  /** Once the call's latency has passed, `apply` turns its outcome into what the turn gets. */
  make<Value>(agent: AgentState, asking: Asking, apply: (outcome: Outcome, request: Request) => Value): Promise<Value> {
    const { promise, resume } = this.#turns.suspend<Value>(agent);
    const turn = agent.turn as Turn;
    turn.calls++;
    this.#start(agent, asking, 1, (outcome, request) => {
      turn.calls--;
      resume(apply(outcome, request));
    });
    return promise;
  }

  /** Puts this instant's calls on the clock, in the order in which they were made, whichever replies first. */
  schedule(): void {
    const { settings, seed, clock } = this.#context;
    const calls = this.#unscheduled;
    this.#unscheduled = [];
    for (const call of calls) {
      const { agent, awaited, asking, startMs } = call;
      this.#tariffs[agent.index] ??= tariffs(settings, seed, agent.index);
      const tariff = (this.#tariffs[agent.index] as () => Tariff)();
      call.terms = { tariff, order: clock.alarms.reserveOrder() };
      const failsAtMs = (call.failure?.error as Partial<EpisodeStop> | undefined)?.atMs ?? startMs;
      if (failsAtMs > startMs) {
        this.replies.add({ startMs, earliestEndMs: failsAtMs + 1, hasCome: true, settle: () => this.#settle(call) });
      } else if (!awaited) this.#settle(call);
      else {
        if (asking.holdsStill) awaited.earliestEndMs = startMs + Math.round(tariff.atLeastSeconds * 1000);
        this.replies.add(awaited);
      }
    }
    if (!this.replies.isEmpty && this.#budget.isNearlySpent) this.replies.holdAt(clock.timeMs);
  }

  /** Waits for the calls that the episode's end cut short and records them, since they were paid for. */
  async cutOff(): Promise<void> {
    this.schedule();
    if (!this.replies.isEmpty) await this.replies.drain();
    this.#context.episode.signal?.throwIfAborted();
    for (const call of this.#underWay) this.#record(call, true);
    if (this.#onlyInvalid?.length) this.#blameInvalid(this.#onlyInvalid);
  }

  #start(agent: AgentState, asking: Asking, attempt: number, onOutcome: Call['onOutcome']): void {
    const { seed, clock, recorder, episode, settings } = this.#context;
    const { planner, fullTrace = false, signal } = episode;
    const { request } = asking;
    this.#agents.countDecision(agent, 'requests');
    this.#budget.admit(agent);
    const call: Call = {
      id: ++this.#made,
      agent,
      asking,
      attempt,
      startMs: clock.timeMs,
      onOutcome,
      latencyMs: 0,
      awaited: undefined,
      outcome: undefined,
      failure: undefined,
      refusal: undefined,
      terms: undefined,
    };
    const messages = attempt === 1 ? mapped(request.messages, ({ id }) => id) : [];
    const shown = fullTrace ? describeRequest(request) : undefined;
    recorder.emit({ type: 'request', agent: agent.id, id: call.id, messages, shown });
    this.#unscheduled.push(call);
    this.#underWay.add(call);
    const { startMs } = call;
    const awaited: AwaitedReply = { startMs, earliestEndMs: startMs, hasCome: false, settle: () => this.#settle(call) };
    const reportElapsed: PlannerContext['reportElapsed'] = (secondsSoFar) => {
      if (settings.latency === 'measured' && asking.holdsStill) awaited.secondsSoFar = secondsSoFar;
      this.replies.notify();
    };
    try {
      const requestIndex = agent.requests++;
      const reply = planner.plan(request, {
        seed,
        random: agent.plannerRandom,
        requestIndex,
        fullTrace,
        signal,
        reportElapsed,
      });
      if (isPromise(reply)) void this.#awaitReply(call, awaited, reply);
      else call.outcome = reply;
    } catch (error) {
      call.failure = { error };
    }
  }

  async #awaitReply(call: Call, awaited: AwaitedReply, reply: PromiseLike<Outcome>): Promise<void> {
    const { planner, signal } = this.#context.episode;
    call.awaited = awaited;
    try {
      call.outcome = await withTimeout(reply, planner.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, signal);
    } catch (error) {
      call.failure = { error };
    }
    awaited.hasCome = true;
    this.replies.notify(call.outcome);
  }

  /** Checks the reply against the request that it answers, and sets the alarm for the call's end. */
  #settle(call: Call): void {
    const { clock, recorder } = this.#context;
    const { agent, asking, startMs, failure } = call;
    const { tariff, order } = call.terms as NonNullable<Call['terms']>;
    try {
      if (failure) throw failure.error;
      const outcome = requireOutcome(call.outcome);
      const problems = outcome.invalid ? [] : asking.request.check(outcome);
      if (problems.length > 0) call.refusal = { problems, askAgain: asking.again(problems) };
      const modelCalls = callsOf(outcome);
      this.#budget.charge(agent, modelCalls);
      const seconds = modelCalls.reduce((sum, modelCall, index) => sum + tariff.seconds(modelCall, index), 0);
      if (!(seconds >= 0 && seconds < Infinity)) throw new Error(`a call cannot take ${seconds} seconds`);
      const chargedMs = Math.round(seconds * 1000);
      // The clock has passed the call's end only if it ran ahead during an attempt that then failed.
      const hasPassed = clock.timeMs > startMs && clock.timeMs >= startMs + chargedMs;
      call.latencyMs = hasPassed ? clock.timeMs - startMs + 1 : chargedMs;
      if (hasPassed) call.outcome = lengthened(outcome, call.latencyMs - chargedMs);
      clock.alarms.set(startMs + call.latencyMs, () => this.#finish(call), order);
    } catch (error) {
      this.#underWay.delete(call);
      recorder.fail('planner', error, agent.id);
    }
  }

  #finish(call: Call): void {
    const { agent, asking, attempt, refusal, onOutcome } = call;
    const outcome = call.outcome as Outcome;
    this.#underWay.delete(call);
    this.#record(call, undefined);
    this.#watchValidity(outcome);
    try {
      if (refusal && attempt < MAX_ATTEMPTS) this.#start(agent, refusal.askAgain(), attempt + 1, onOutcome);
      else onOutcome(outcome, asking.request);
    } catch (error) {
      this.#context.recorder.fail('planner', error, agent.id);
    }
  }

  #watchValidity(outcome: Outcome): void {
    if (!outcome.invalid) this.#onlyInvalid = undefined;
    const invalid = this.#onlyInvalid;
    if (invalid && invalid.push(outcome) >= this.#agents.all.length + SPARE_INVALID_DECISIONS)
      this.#blameInvalid(invalid);
  }

  /** A model that never gave a usable reply has not played, so the episode is no score. */
  #blameInvalid(outcomes: readonly Outcome[]): void {
    const { recorder } = this.#context;
    const { invalid = [], advice = '' } = outcomes.at(-1) as Outcome;
    const message = `No decision was valid: ${invalid.join('; ').replace(/\.$/, '')}. ${advice}`.trim();
    recorder.failAfterAll({ code: 'NO_VALID_DECISION', message, plugin: recorder.pluginName('planner') });
  }

  #record({ id, agent, latencyMs, refusal, outcome: given }: Call, cutOff: true | undefined): void {
    const { episode, recorder } = this.#context;
    let outcome = given as Outcome;
    if (outcome.calls && !episode.fullTrace) {
      outcome = { ...outcome, calls: mapped(outcome.calls, ({ record: _, ...usage }) => usage) };
    }
    recorder.emit({ type: 'decision', agent: agent.id, id, latencyMs, outcome, problems: refusal?.problems, cutOff });
  }
}
