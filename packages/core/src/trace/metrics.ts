import { WAIT, WAIT_UNTIL } from '../contracts/action.ts';
import type { AgentId, Json } from '../contracts/json.ts';
import type { Metric } from '../contracts/metric.ts';
import { callsOf } from '../contracts/planner.ts';
import { pluginFailure } from '../episode-stop.ts';
import { InputError } from '../input/input-error.ts';
import { addChange, type CompletionCurve, completionCurveOf } from './completion-curve.ts';
import type { EventOf, TraceEvent } from './events.ts';
import { StageClock } from './stage-clock.ts';
import { TrafficCount, type TrafficMetrics } from './traffic.ts';

/** A measure that does not apply, or is unknown, is `null`. Times are virtual, and summed over agents. */
export interface StandardMetrics extends TrafficMetrics {
  readonly completionRate: number | null;
  readonly steps: number;
  readonly waitingSeconds: number | null;
  readonly interruptionSeconds: number | null;
  readonly messages: number | null;
  readonly frozenSeconds: number;
  readonly missionSeconds: number;
  /** A proven lower bound on the steps that this fleet needs for this task. */
  readonly boundSteps: number | null;
  /** The completion rate times the bound's share of the mission's time, from 0 to 1. */
  readonly efficiency: number | null;
  readonly plannerCalls: number;
  readonly inputTokens: number | null;
  readonly outputTokens: number | null;
  readonly cachedTokens: number | null;
  readonly reasoningTokens: number | null;
  readonly cost: number | null;
  /** 1 if a step or time limit ended it, so that its mean is the timeout rate. */
  readonly timedOut: number;
  /** Waiting, interruption and frozen time together. */
  readonly overheadSeconds: number;
  readonly planningSeconds: number;
  readonly executingSeconds: number;
  /** Inside R or I, waiting for a message. */
  readonly listeningSeconds: number;
  readonly expiredListens: number;
  readonly decisions: number;
  readonly invalidDecisions: number;
  readonly refusedReplies: number;
  readonly retries: number;
  /** Real time, never charged to the episode. */
  readonly retrySeconds: number;
  readonly graphCalls: number;
  readonly refusedGraphCalls: number;
  readonly posts: number;
  readonly lostMessages: number;
  readonly refusedNotifications: number;
  readonly robotIdleShare: number | null;
  readonly failedActions: Readonly<Record<string, number>>;
  /** For each agent, the seconds that it kept others in W or listening. Time with several causes is shared evenly. */
  readonly waitingCausedSeconds: Readonly<Record<AgentId, number>>;
  readonly completionCurve: CompletionCurve;
}

/** The standard measures, then the environment's and the user's own. */
export type Metrics = StandardMetrics & { readonly [name: string]: unknown };

type Usage = Record<'inputTokens' | 'outputTokens' | 'cachedTokens' | 'reasoningTokens' | 'cost', number | null>;

/** One unknown part makes a sum unknown. */
function sumOrUnknown(sum: number | null, part: number | null | undefined): number | null {
  return sum === null || part === null || part === undefined ? null : sum + part;
}

function efficiencyOf(
  start: EventOf<'start'> | undefined,
  completionRate: number | null,
  seconds: number,
): number | null {
  if (start?.boundSteps === undefined || completionRate === null) return null;
  const boundSeconds = start.boundSteps * start.stepSeconds;
  return seconds > boundSeconds ? (completionRate * boundSeconds) / seconds : completionRate;
}

interface CustomFold {
  readonly metric: Metric;
  state: unknown;
  hasFailed: boolean;
}

/** Runs a user's metric code. A metric that has thrown is `null` from then on. */
function attempt<Value>(custom: CustomFold, run: () => Value): Value {
  try {
    return run();
  } catch (error) {
    custom.hasFailed = true;
    throw pluginFailure(`metric "${custom.metric.name}"`, error);
  }
}

let standardNames: readonly string[] | undefined;

/** A metric under a name that is taken would silently replace the other's value. */
function requireOwnNames(custom: readonly Metric[]): void {
  standardNames ??= Object.keys(new MetricFolds().result());
  for (const metric of custom) {
    const { name } = metric;
    if (standardNames.includes(name) || custom.some((other) => other.name === name && other !== metric)) {
      throw new InputError(`there is already a metric "${name}"; give yours another name`);
    }
  }
}

/** Computes every metric from the events alone, as they come. */
export class MetricFolds {
  readonly #custom: readonly CustomFold[];
  readonly #stages = new StageClock();
  readonly #traffic = new TrafficCount();
  readonly #usage: Usage = { inputTokens: 0, outputTokens: 0, cachedTokens: 0, reasoningTokens: 0, cost: 0 };
  readonly #failedActions: Record<string, number> = {};
  readonly #counts = {
    expiredListens: 0,
    decisions: 0,
    invalidDecisions: 0,
    refusedReplies: 0,
    retries: 0,
    retrySeconds: 0,
    graphCalls: 0,
    refusedGraphCalls: 0,
    posts: 0,
    lostMessages: 0,
    refusedNotifications: 0,
  };
  readonly #progress: EventOf<'progress'>[] = [];
  #start: EventOf<'start'> | undefined;
  #last: TraceEvent | undefined;
  #completionRate: number | null = null;
  #messages = 0;
  #plannerCalls = 0;
  #busyRobotSteps = 0;

  constructor(custom: readonly Metric[] = []) {
    if (custom.length > 0) requireOwnNames(custom);
    this.#custom = custom.map((metric) => ({ metric, state: metric.start(), hasFailed: false }));
  }

  add(event: TraceEvent): void {
    this.#last = event;
    const counts = this.#counts;
    switch (event.type) {
      case 'start':
        this.#start = event;
        this.#stages.add(event);
        break;
      case 'heard':
        if (event.message === null) counts.expiredListens++;
        this.#stages.add(event);
        break;
      case 'stage':
      case 'listen':
        this.#stages.add(event);
        break;
      case 'action':
        this.#addAction(event);
        break;
      case 'decision':
        this.#addDecision(event);
        break;
      case 'message':
        this.#messages += event.to.length;
        break;
      case 'delivery':
        if (event.fate === 'lost') counts.lostMessages++;
        this.#traffic.add(event, this.#start?.network?.isPerfect ?? true);
        break;
      case 'transmission':
      case 'reception':
      case 'overruled':
      case 'duplicate':
        this.#traffic.add(event, false);
        break;
      case 'refusal':
        if (event.code === 'OVER_BUDGET') counts.refusedNotifications++;
        break;
      case 'graph':
        if (event.entry.kind !== 'call') break;
        counts.graphCalls++;
        if (!event.entry.result.ok) counts.refusedGraphCalls++;
        break;
      case 'post':
        counts.posts++;
        break;
      case 'progress':
        this.#completionRate = event.completionRate;
        addChange(this.#progress, event);
        break;
    }
    if (this.#custom.length > 0) this.#addToCustom(event);
  }

  #addToCustom(event: TraceEvent): void {
    for (const custom of this.#custom) {
      if (!custom.hasFailed) custom.state = attempt(custom, () => custom.metric.fold(custom.state, event));
    }
  }

  #addAction({ action, error, step, startStep }: EventOf<'action'>): void {
    if (action.do !== WAIT && action.do !== WAIT_UNTIL) this.#busyRobotSteps += step - startStep;
    if (error) this.#failedActions[error.code] = (this.#failedActions[error.code] ?? 0) + 1;
  }

  #addDecision({ outcome, problems }: EventOf<'decision'>): void {
    const counts = this.#counts;
    const usage = this.#usage;
    counts.decisions++;
    if (outcome.invalid) counts.invalidDecisions++;
    if (problems) counts.refusedReplies++;
    for (const call of callsOf(outcome)) {
      this.#plannerCalls++;
      if (call.problems?.length) counts.refusedReplies++;
      counts.retries += call.retries ?? 0;
      counts.retrySeconds += call.retrySeconds ?? 0;
      usage.inputTokens = sumOrUnknown(usage.inputTokens, call.inputTokens);
      usage.outputTokens = sumOrUnknown(usage.outputTokens, call.outputTokens);
      usage.cachedTokens = sumOrUnknown(usage.cachedTokens, call.cachedTokens);
      usage.reasoningTokens = sumOrUnknown(usage.reasoningTokens, call.reasoningTokens);
      usage.cost = sumOrUnknown(usage.cost, call.cost);
    }
  }

  /** The metrics up to the last event, so that a cut-off trace has them too. */
  result(): Metrics {
    const { timeMs = 0, step: steps = 0 } = this.#last ?? {};
    const teams = this.#start?.teams ?? [];
    const robotSteps = steps * teams.reduce((sum, team) => sum + team.robots.length, 0);
    const hasPeers = teams.length > 1;
    const isLinked = hasPeers && this.#start?.linked;
    const times = this.#stages.totals(timeMs);
    const end = this.#last?.type === 'end' ? this.#last.end : undefined;
    const usage = (field: keyof Usage): number | null => (this.#plannerCalls > 0 ? this.#usage[field] : null);
    const metrics: Record<string, Json> & StandardMetrics = {
      completionRate: this.#completionRate,
      steps,
      waitingSeconds: hasPeers ? times.stageMs.W / 1000 : null,
      interruptionSeconds: isLinked ? times.stageMs.I / 1000 : null,
      messages: isLinked || this.#messages > 0 ? this.#messages : null,
      ...this.#traffic.totals(this.#start?.network !== undefined),
      frozenSeconds: times.frozenMs / 1000,
      missionSeconds: timeMs / 1000,
      boundSteps: this.#start?.boundSteps ?? null,
      efficiency: efficiencyOf(this.#start, this.#completionRate, timeMs / 1000),
      plannerCalls: this.#plannerCalls,
      inputTokens: usage('inputTokens'),
      outputTokens: usage('outputTokens'),
      cachedTokens: usage('cachedTokens'),
      reasoningTokens: usage('reasoningTokens'),
      cost: usage('cost'),
      timedOut: end === 'step-limit' || end === 'time-limit' ? 1 : 0,
      overheadSeconds: (times.stageMs.W + times.stageMs.I + times.frozenMs) / 1000,
      planningSeconds: times.stageMs.R / 1000,
      executingSeconds: times.stageMs.X / 1000,
      listeningSeconds: times.listeningMs / 1000,
      ...this.#counts,
      robotIdleShare: robotSteps > 0 ? 1 - this.#busyRobotSteps / robotSteps : null,
      failedActions: { ...this.#failedActions },
      waitingCausedSeconds: times.causedSeconds,
      completionCurve: completionCurveOf(this.#progress, timeMs),
    };
    for (const custom of this.#custom) {
      const { metric, state } = custom;
      const result = (): Json => (metric.result ? metric.result(state) : (state as Json));
      metrics[metric.name] = custom.hasFailed ? null : attempt(custom, result);
    }
    return metrics;
  }
}

/** The metrics of a recorded trace. */
export function computeMetrics(events: Iterable<TraceEvent>, custom?: readonly Metric[]): Metrics {
  const folds = new MetricFolds(custom);
  for (const event of events) folds.add(event);
  return folds.result();
}
