import type { StepReport, World } from '../../contracts/environment.ts';
import type { JobId } from '../../contracts/json.ts';
import type { Agents } from '../agents/agents.ts';
import type { Stages } from '../agents/stages.ts';
import type { TeamNews } from '../agents/team-news.ts';
import type { Clock } from '../clock/clock.ts';
import type { Context } from '../context.ts';
import type { Network } from '../network/network.ts';
import type { RobotLinks } from '../network/robot-links.ts';
import type { Stores } from '../stores/stores.ts';
import { DEFAULT_TIMEOUT_SECONDS, isPromise, withTimeout } from '../timeout.ts';
import type { Executor } from './executor.ts';
import { sceneRecorder } from './scenes.ts';

/** With a radio range, robots' positions are read at least this often. */
const REACH_UPDATE_MS = 1000;

export interface StepperParts {
  readonly clock: Clock;
  readonly world: World;
  readonly agents: Agents;
  readonly stages: Pick<Stages, 'startDue'>;
  readonly teamNews: TeamNews;
  readonly executor: Executor;
  readonly network: Network;
  readonly links: RobotLinks;
  readonly stores: Pick<Stores, 'nextLeaseExpiryStep' | 'expireLeases'>;
  readonly sendUpdates: (updates: NonNullable<StepReport['updates']>) => void;
}

function isUneventful({ steps: _, ...news }: StepReport): boolean {
  return Object.values(news).every((items) => !Array.isArray(items) || items.length === 0);
}

/** Steps the world, as far as nothing else needs attention, and hands out what the steps brought. */
export class Stepper {
  readonly #context: Context;
  readonly #parts: StepperParts;
  readonly #recordScenes: (() => void) | undefined;
  /** Whether an agent's turn must not depend on when the world next stops for another team. */
  readonly #keepsTeamsApart: boolean;
  /** How much of the next step had run when the world was last stopped. */
  #carriedMs = 0;
  #completionRate: number | null | undefined;
  /** Steps were taken only to run ahead of a reply, and nobody has looked at the world since. */
  #isAhead = false;
  readonly stepMs: number;
  /** When each lost job was lost. */
  readonly lostSteps = new Map<JobId, number>();

  constructor(context: Context, parts: StepperParts) {
    const { episode, recorder, settings } = context;
    this.#context = context;
    this.#parts = parts;
    this.stepMs = Math.max(1, Math.round(episode.task.briefing.stepSeconds * 1000));
    this.#recordScenes = episode.fullTrace ? sceneRecorder(parts.world, recorder) : undefined;
    this.#keepsTeamsApart = !parts.network.conditions.isPerfect || (settings.knowledge ?? 'given') !== 'given';
  }

  /** How many whole steps fit between now and that time. */
  stepsUntil(untilMs: number): number {
    return Math.floor((untilMs - this.#parts.clock.timeMs + this.#carriedMs) / this.stepMs);
  }

  /**
   * Lets the world run until `untilMs` at the latest. Returns a promise only if the world's step does. `isAhead` says
   * that nothing need happen at that time, so stopping there must leave no mark on the trace.
   */
  runUntil(untilMs: number, isAhead = false): Promise<void> | undefined {
    const { clock, world, executor } = this.#parts;
    const stepsInTime = this.stepsUntil(untilMs);
    if (stepsInTime === 0 && this.#isAhead) {
      this.#attend();
      return undefined;
    }
    executor.startActions();
    if (stepsInTime === 0) {
      this.#carriedMs += untilMs - clock.timeMs;
      clock.timeMs = untilMs;
      return undefined;
    }
    const stepsToNextStop = Math.max(1, this.#nextStopStep() - clock.step);
    const maxSteps = Math.min(stepsInTime, stepsToNextStop);
    const mayGoUnseen = isAhead && maxSteps < stepsToNextStop;
    const report = world.step(maxSteps);
    if (!isPromise(report)) return void this.#apply(report, maxSteps, mayGoUnseen);
    const late = withTimeout(report, DEFAULT_TIMEOUT_SECONDS, this.#context.episode.signal);
    return late.then((lateReport) => this.#apply(lateReport, maxSteps, mayGoUnseen));
  }

  /** Records the world as it is now, and ends the episode if the task is done. */
  survey(): void {
    const { recorder } = this.#context;
    const { completionRate, finished, hasLostJobs } = this.#parts.world.progress();
    if (completionRate !== this.#completionRate) recorder.emit({ type: 'progress', completionRate });
    this.#completionRate = completionRate;
    this.#recordScenes?.();
    if (finished) recorder.finish(hasLostJobs ? 'jobs-lost' : 'completed');
  }

  #nextStopStep(): number {
    const { clock, stores, executor, agents } = this.#parts;
    const { maxSteps, radioRangeMetres } = this.#context.settings;
    const isTurnDue = this.#keepsTeamsApart && [...agents.due].some(({ stage }) => stage === 'X');
    if (isTurnDue || executor.needsNextStep) return clock.step + 1;
    const everySteps =
      radioRangeMetres === undefined ? maxSteps : Math.max(1, Math.floor(REACH_UPDATE_MS / this.stepMs));
    const nextReachStep = (Math.floor(clock.step / everySteps) + 1) * everySteps;
    return Math.min(clock.stepAlarms.nextAt, stores.nextLeaseExpiryStep(), nextReachStep, maxSteps);
  }

  #apply(report: StepReport, maxSteps: number, mayGoUnseen: boolean): void {
    const { clock, stores, executor, network, links, sendUpdates } = this.#parts;
    const { steps = 1 } = report;
    if (!Number.isInteger(steps) || steps < 1 || steps > maxSteps) {
      throw new Error(`step(${maxSteps}) must take from 1 to ${maxSteps} steps, but reported ${steps}`);
    }
    clock.step += steps;
    clock.timeMs += steps * this.stepMs - this.#carriedMs;
    this.#carriedMs = 0;
    this.#isAhead = mayGoUnseen && steps === maxSteps && isUneventful(report);
    if (this.#isAhead) return;
    network.reach.update();
    // Leases first: a holder whose plan ends in this very step has not been idle yet.
    stores.expireLeases();
    this.#handOut(report);
    if (report.updates) sendUpdates(report.updates);
    executor.afterStep(report);
    links.flush();
    this.#attend();
  }

  #handOut({ events, jobsDone, jobsLost, changes }: StepReport): void {
    const { recorder } = this.#context;
    const { agents, links, teamNews } = this.#parts;
    if (events) for (const { name, data } of events) recorder.emit({ type: 'world', name, data });
    if (jobsDone)
      for (const { job, by, evidence } of jobsDone) {
        recorder.emit({ type: 'job', job, by });
        const robot = by === null ? undefined : agents.robots.get(by);
        if (robot) links.report(robot, { kind: 'job-done', done: { job, by: robot.robot.id, evidence } });
      }
    if (jobsLost)
      for (const job of jobsLost) {
        this.lostSteps.set(job, this.#context.clock.step);
        recorder.emit({ type: 'job-lost', job });
      }
    if (changes)
      for (const change of changes) {
        const robot = change.by === undefined ? undefined : agents.robots.get(change.by);
        for (const team of change.teams) {
          const agent = agents.all[team];
          if (robot?.robot.team === team) links.report(robot, { kind: 'change', change });
          else if (agent) teamNews.see(agent, change);
        }
      }
  }

  #attend(): void {
    const { recorder, settings, clock } = this.#context;
    this.#isAhead = false;
    this.survey();
    if (clock.step >= settings.maxSteps) recorder.finish('step-limit');
    if (!recorder.ending) this.#parts.stages.startDue();
  }
}
