import type { Change, StepReport } from '../contracts/environment.ts';
import { DEFAULT_TIMEOUT_SECONDS, isPromise, patiently } from './patience.ts';
import type { Runtime } from './runtime.ts';
import { sceneRecorder } from './scenes.ts';
import { pushRecent } from './seat.ts';

/** Steps the world, as far as nothing else needs attention, and hands out what the steps brought. */
export class Stepper {
  readonly #runtime: Runtime;
  readonly #stepMs: number;
  readonly #recordScenes: (() => void) | undefined;
  /** How much of the next step had run when the world was last stopped. */
  #carriedMs = 0;
  #completionRate: number | null | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#stepMs = Math.max(1, Math.round(runtime.episode.task.briefing.stepSeconds * 1000));
    this.#recordScenes = runtime.episode.fullTrace ? sceneRecorder(runtime) : undefined;
  }

  /** Lets the world run until `untilMs` at the latest. Returns a promise only if the world's step does. */
  runUntil(untilMs: number): Promise<void> | undefined {
    const runtime = this.#runtime;
    runtime.executor.startActions();
    const untilStep = Math.min(runtime.stepClock.nextAt, runtime.shared.nextLeaseExpiryStep, runtime.settings.maxSteps);
    const stepsInTime = Math.floor((untilMs - runtime.timeMs + this.#carriedMs) / this.#stepMs);
    if (stepsInTime === 0) {
      this.#carriedMs += untilMs - runtime.timeMs;
      runtime.timeMs = untilMs;
      return undefined;
    }
    const maxSteps = Math.min(stepsInTime, Math.max(1, untilStep - runtime.step));
    const report = runtime.world.step(maxSteps);
    if (isPromise(report)) {
      const late = patiently(report, DEFAULT_TIMEOUT_SECONDS, runtime.episode.signal);
      return late.then((lateReport) => this.#apply(lateReport, maxSteps));
    }
    this.#apply(report, maxSteps);
    return undefined;
  }

  /** Records the world as it is now, and ends the episode if the task is done. */
  survey(): void {
    const runtime = this.#runtime;
    const { completionRate, finished, hasLostJobs } = runtime.world.progress();
    if (completionRate !== this.#completionRate) runtime.emit({ type: 'progress', completionRate });
    this.#completionRate = completionRate;
    this.#recordScenes?.();
    if (finished) runtime.finish(hasLostJobs ? 'jobs-lost' : 'completed');
  }

  #apply(report: StepReport, maxSteps: number): void {
    const runtime = this.#runtime;
    const { steps = 1 } = report;
    if (!Number.isInteger(steps) || steps < 1 || steps > maxSteps) {
      throw new Error(`step(${maxSteps}) must take from 1 to ${maxSteps} steps, but reported ${steps}`);
    }
    runtime.step += steps;
    runtime.timeMs += steps * this.#stepMs - this.#carriedMs;
    this.#carriedMs = 0;
    // Leases first: a holder whose plan ends in this very step has not been idle yet.
    runtime.shared.expireLeases();
    const { events, jobsDone, jobsLost, changes } = report;
    if (events) for (const { name, data } of events) runtime.emit({ type: 'world', name, data });
    if (jobsDone) this.#creditJobs(jobsDone);
    if (jobsLost) for (const job of jobsLost) runtime.emit({ type: 'job-lost', job });
    if (changes) this.#spreadChanges(changes);
    runtime.executor.afterStep(report);
    this.survey();
    if (runtime.step >= runtime.settings.maxSteps) runtime.finish('step-limit');
    if (!runtime.ending) runtime.turns.startDue();
  }

  #creditJobs(jobsDone: NonNullable<StepReport['jobsDone']>): void {
    const runtime = this.#runtime;
    const { triggers } = runtime;
    for (const { job, by, evidence } of jobsDone) {
      runtime.emit({ type: 'job', job, by });
      const seat = by === null ? undefined : runtime.robots.get(by)?.seat;
      if (by === null || !seat || seat.isSilent) continue;
      seat.nextNews.jobsDone.push({ job, by, evidence });
      if (triggers.jobDone) runtime.wake(seat, 'job-done');
    }
  }

  #spreadChanges(changes: readonly Change[]): void {
    const runtime = this.#runtime;
    const { triggers } = runtime;
    for (const change of changes) {
      const isUrgent = triggers.change ? triggers.change(change) : change.urgent;
      for (const team of change.teams) {
        const seat = runtime.seats[team];
        if (!seat) continue;
        pushRecent(seat.nextNews.changes, change);
        pushRecent(seat.unshown.changes, change);
        if (isUrgent || !seat.isBusy) runtime.wake(seat, 'change');
      }
    }
  }
}
