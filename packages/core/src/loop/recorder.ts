import type { AgentId } from '../contracts/json.ts';
import { EpisodeStop, pluginFailure } from '../episode-stop.ts';
import type { Episode } from '../episode-types.ts';
import type { EpisodeEnd, EventBody, JobDiagnosis, Stop } from '../trace/events.ts';
import { MetricFolds, type Metrics } from '../trace/metrics.ts';
import type { Clock } from './clock/clock.ts';

export type PluginKind = 'pattern' | 'planner' | 'environment';

export interface Ending {
  readonly end: EpisodeEnd;
  readonly stop?: Stop;
  readonly stack?: string;
  readonly diagnosis?: readonly JobDiagnosis[];
}

/** Writes the trace, folds it into metrics, and records how the episode ends. The first ending is the one that counts. */
export class Recorder {
  readonly #episode: Episode;
  readonly #clock: Readonly<Clock>;
  readonly #metrics: MetricFolds;
  #ending: Ending | undefined;
  /** What the caller's own listener threw, such as a full disk. It is no plug-in's fault. */
  #listenerFailure: { readonly error: unknown } | undefined;

  constructor(episode: Episode, clock: Readonly<Clock>) {
    this.#episode = episode;
    this.#clock = clock;
    this.#metrics = new MetricFolds([...(episode.environment.metrics ?? []), ...(episode.metrics ?? [])]);
  }

  get ending(): Ending | undefined {
    return this.#ending;
  }

  /** Stamps the event with the time, in place. */
  emit(body: EventBody): void {
    const event = body as EventBody & { timeMs: number; step: number };
    event.timeMs = this.#clock.timeMs;
    event.step = this.#clock.step;
    try {
      this.#metrics.add(event);
    } catch (error) {
      // A metric that fails on the last events must not pass for one that does not apply.
      if (this.#ending?.end !== 'error') this.#ending = undefined;
      this.fail('pattern', error);
    }
    if (this.#listenerFailure) return;
    try {
      this.#episode.onEvent?.(event);
    } catch (error) {
      this.#listenerFailure = { error };
      this.finish('error');
    }
  }

  finish(end: EpisodeEnd, stop?: Stop): void {
    this.#ending ??= { end, stop };
  }

  /** Replaces an ending that would pass for a score by the error that caused it. */
  failAfterAll(stop: Stop): void {
    if (this.#ending?.end !== 'error' && this.#ending?.end !== 'completed') this.#ending = { end: 'error', stop };
  }

  /** Adds why jobs were left, unless none was, or an error is the whole cause. */
  explain(diagnose: () => readonly JobDiagnosis[]): void {
    const ending = this.#ending;
    if (!ending || ending.end === 'completed' || ending.end === 'error') return;
    try {
      this.#ending = { ...ending, diagnosis: diagnose() };
    } catch (error) {
      this.#ending = undefined;
      this.fail('environment', error);
    }
  }

  pluginName(kind: PluginKind): string {
    return `${kind} "${this.#episode[kind].name}"`;
  }

  /** Ends the episode for something that a plug-in threw. */
  fail(kind: PluginKind, error: unknown, agent?: AgentId): void {
    const isStop = error instanceof Error && error.name === 'EpisodeStop';
    const { end, stop, cause } = isStop ? (error as EpisodeStop) : pluginFailure(this.pluginName(kind), error, agent);
    this.#ending ??= { end, stop, stack: cause instanceof Error ? cause.stack : undefined };
  }

  /** Runs a plug-in's code in the middle of another's, so that the right one is named if it throws. */
  blaming<Value>(kind: PluginKind, run: () => Value, agent?: AgentId): Value {
    try {
      return run();
    } catch (error) {
      this.fail(kind, error, agent);
      throw error;
    }
  }

  /** Ends the episode and unwinds the running turn, which cannot undo that by catching it. */
  halt(end: EpisodeStop['end'], stop: Stop): never {
    const error = new EpisodeStop(end, stop);
    this.#ending ??= { end, stop, stack: end === 'error' ? error.stack : undefined };
    throw error;
  }

  /** Ends the episode for a call that the pattern should not have made. */
  misuse(agent: AgentId, code: string, problem: string): never {
    const plugin = this.pluginName('pattern');
    this.halt('error', { code, message: `${plugin}, in a turn of ${agent}: ${problem}`, plugin, agents: [agent] });
  }

  /** Writes the last event. Throws what the caller's listener threw, if anything. */
  close(): Ending & { readonly metrics: Metrics } {
    this.emit({
      type: 'end',
      end: this.#ending?.end ?? 'error',
      stop: this.#ending?.stop,
      diagnosis: this.#ending?.diagnosis,
    });
    if (this.#listenerFailure) throw this.#listenerFailure.error;
    const metrics = this.#finalMetrics();
    return { metrics, ...(this.#ending as Ending) };
  }

  #finalMetrics(): Metrics {
    try {
      return this.#metrics.result();
    } catch (error) {
      this.#ending = undefined;
      this.fail('pattern', error);
      return this.#finalMetrics();
    }
  }
}
