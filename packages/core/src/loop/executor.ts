import { isDeepStrictEqual } from 'node:util';
import { ACTION_FAILED, actionFailures } from '../action-failures.ts';
import { type Action, type ActionError, JOB_DONE, type Plan, WAIT, WAIT_UNTIL, wait } from '../contracts/action.ts';
import type { StepReport } from '../contracts/environment.ts';
import type { JobId, RobotId } from '../contracts/json.ts';
import { pluginFailure } from '../episode-types.ts';
import { malformed } from './actions.ts';
import type { Runtime } from './runtime.ts';
import { pushRecent, type RobotRun, type RunningAction, type Seat } from './seat.ts';
import { cancel } from './timeline.ts';

const MAX_FAILURES_PER_ROBOT = 4;
const ABORTED: ActionError = { code: 'ABORTED', message: 'Its plan was ended before it finished.' };
const BROKEN: ActionError = { code: 'BROKEN', message: 'The robot has broken down for good.' };

/** Runs released plans, an action at a time: the world's actions in the world, and waits by itself. */
export class Executor {
  readonly #runtime: Runtime;
  /** Robots that may begin an action with the next step. */
  #ready: RobotRun[] = [];
  /** Robots whose plan the last step ended. */
  #finished: RobotRun[] = [];
  readonly #waitingForRobots = new Set<RobotRun>();
  readonly #waitingForJobs = new Map<JobId, Set<RobotRun>>();
  readonly #failsByChance: (robot: RobotId, action: Action) => boolean;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#failsByChance = actionFailures(runtime.seed, runtime.settings.actionFailureRate);
  }

  /** Hands the agent's pending plans to its robots. True if any has actions. */
  release(seat: Seat): boolean {
    const plans: Plan[] = [];
    let hasActions = false;
    for (const run of seat.robots) {
      const plan = run.pending;
      if (!plan) continue;
      run.pending = undefined;
      if (!plan.keepsRunning || !isDeepStrictEqual(plan.actions[0], run.running?.action)) this.#abort(run);
      run.actions = plan.actions;
      run.cursor = 0;
      run.jobs = plan.jobs ?? [];
      run.protocol = plan.protocol;
      this.#ready.push(run);
      plans.push(plan);
      hasActions ||= plan.actions.length > 0;
    }
    if (plans.length === 0) return false;
    const { timeMs, step } = this.#runtime;
    this.#runtime.record({ type: 'plans', agent: seat.id, plans, timeMs, step });
    if (seat.protocols.size > 0) regroupProtocols(seat);
    return hasActions;
  }

  /** Begins the next action of every robot that has none running. */
  startActions(): void {
    const ready = this.#ready;
    if (ready.length === 0) return;
    this.#ready = [];
    for (const run of ready) {
      while (!run.running) {
        const action = run.isBusy ? run.actions[run.cursor] : this.#askProtocol(run);
        if (!action) break;
        this.#begin(run, action);
      }
    }
  }

  /** Ends the actions and waits that the last step brought to an end. */
  afterStep({ ended, jobsDone }: StepReport): void {
    const { robots, stepClock, step } = this.#runtime;
    if (ended) {
      for (const { robot, error } of ended) {
        const run = robots.get(robot);
        if (!run?.running?.isInWorld) throw new Error(`step() reported an action of ${robot}, which had none running`);
        this.#end(run, error);
      }
    }
    if (this.#waitingForJobs.size + this.#waitingForRobots.size > 0) this.#endWaits(jobsDone);
    while (stepClock.nextAt <= step) stepClock.ringNext();
    this.#wakeFinishedTeams();
  }

  #endWaits(jobsDone: StepReport['jobsDone'] = []): void {
    for (const { job, by } of jobsDone) {
      for (const run of this.#waitingForJobs.get(job) ?? []) this.#conditionMet(run, by);
    }
    for (const run of this.#waitingForRobots) {
      const { condition, target } = (run.running as RunningAction).action;
      const cause = this.#runtime.world.holds?.(run.robot.id, condition as string, target as string);
      if (cause !== undefined) this.#conditionMet(run, cause);
    }
  }

  breakDown(run: RobotRun): void {
    const runtime = this.#runtime;
    runtime.emit({ type: 'fault', fault: 'broken', subject: run.robot.id });
    run.isBroken = true;
    run.protocol = undefined;
    if (run.running?.isInWorld) runtime.world.abort(run.robot.id);
    if (run.running) this.#end(run, BROKEN);
    runtime.world.breakDown?.(run.robot.id);
    for (const protocol of run.seat.protocols.values()) {
      protocol.members = protocol.members.filter((id) => id !== run.robot.id);
    }
    runtime.wake(run.seat, 'failure');
  }

  /** Puts the actions that the episode's end cut short on the trace. */
  cutOff(): void {
    for (const { robot, running } of this.#runtime.robots.values()) {
      if (!running) continue;
      const { action, startStep } = running;
      this.#runtime.emit({ type: 'action', robot: robot.id, action, startStep, cutOff: true });
    }
  }

  #askProtocol(run: RobotRun): Action | undefined {
    const protocol = run.protocol === undefined ? undefined : run.seat.protocols.get(run.protocol);
    if (!protocol) return undefined;
    const observation = this.#runtime.observe(run.seat);
    try {
      return (
        protocol.next({ robot: run.robot.id, members: protocol.members, observation, step: this.#runtime.step }) ??
        wait(1)
      );
    } catch (error) {
      throw pluginFailure(`protocol "${run.protocol}"`, error, run.seat.id);
    }
  }

  #begin(run: RobotRun, action: Action): void {
    const { step, actions, world, episode } = this.#runtime;
    run.running = { action, startStep: step, isInWorld: false, alarm: undefined };
    const problem = malformed(action, actions, episode.task.briefing);
    if (run.isBroken) this.#endAfter(run, 1, BROKEN);
    else if (problem) this.#endAfter(run, 1, { code: 'INVALID_ACTION', message: problem });
    else if (action.do === WAIT) this.#endAfter(run, action.steps as number);
    else if (action.do === WAIT_UNTIL) this.#beginWaitUntil(run, action.condition as string, action.target as string);
    else if (this.#failsByChance(run.robot.id, action)) this.#endAfter(run, 1, ACTION_FAILED);
    else {
      run.running.isInWorld = true;
      world.start(run.robot.id, action);
    }
  }

  #beginWaitUntil(run: RobotRun, condition: string, target: string): void {
    const runtime = this.#runtime;
    const isJob = condition === JOB_DONE;
    if (!isJob && !runtime.robots.has(target)) {
      this.#endAfter(run, 1, { code: 'INVALID_TARGET', message: `There is no robot "${target}".` });
      return;
    }
    const holds = isJob
      ? !runtime.observe(run.seat).job(target)
      : runtime.world.holds?.(run.robot.id, condition, target);
    // A plan's last action takes a step even so, or the world might never advance.
    if (holds && run.cursor + 1 < run.actions.length) this.#end(run, undefined);
    else if (holds) this.#endAfter(run, 1);
    else {
      const { idleSteps } = runtime.episode.task.briefing;
      this.#endAfter(run, idleSteps, { code: 'WAIT_EXPIRED', message: `It did not happen in ${idleSteps} steps.` });
      if (isJob) this.#waitingForJobs.set(target, (this.#waitingForJobs.get(target) ?? new Set()).add(run));
      else this.#waitingForRobots.add(run);
    }
  }

  /** A wait that another team's robot ends is a message from that team, and can be late or lost like any other. */
  #conditionMet(run: RobotRun, cause: RobotId | null): void {
    const { robots, mail, episode } = this.#runtime;
    const sender = cause === null ? undefined : robots.get(cause)?.seat;
    const delayMs = sender && sender !== run.seat ? mail.signalProgress(sender, run.seat) : 0;
    this.#stopWaiting(run);
    if (delayMs === 0) this.#end(run, undefined);
    else if (delayMs !== undefined) this.#endAfter(run, Math.ceil(delayMs / 1000 / episode.task.briefing.stepSeconds));
  }

  #stopWaiting(run: RobotRun): void {
    const { action } = run.running as RunningAction;
    if (action.do !== WAIT_UNTIL) return;
    this.#waitingForRobots.delete(run);
    const waiters = this.#waitingForJobs.get(action.target as string);
    if (waiters?.delete(run) && waiters.size === 0) this.#waitingForJobs.delete(action.target as string);
  }

  #endAfter(run: RobotRun, steps: number, error?: ActionError): void {
    const running = run.running as RunningAction;
    cancel(running.alarm);
    running.alarm = this.#runtime.stepClock.set(this.#runtime.step + steps, () => this.#end(run, error));
  }

  #record(run: RobotRun, error: ActionError | undefined): Action {
    const { action, startStep, alarm } = run.running as RunningAction;
    cancel(alarm);
    this.#stopWaiting(run);
    run.running = undefined;
    const { timeMs, step } = this.#runtime;
    this.#runtime.record({ type: 'action', robot: run.robot.id, action, startStep, error, timeMs, step });
    return action;
  }

  #abort(run: RobotRun): void {
    if (!run.running) return;
    if (run.running.isInWorld) this.#runtime.world.abort(run.robot.id);
    this.#record(run, ABORTED);
  }

  #end(run: RobotRun, error: ActionError | undefined): void {
    const action = this.#record(run, error);
    this.#ready.push(run);
    if (!run.isBusy) return;
    if (error) this.#failPlan(run, action, error);
    else run.cursor++;
    if (!run.isBusy) this.#finished.push(run);
  }

  #failPlan(run: RobotRun, action: Action, { code, message }: ActionError): void {
    const runtime = this.#runtime;
    const { seat } = run;
    const failure = { robot: run.robot.id, action, code, message, step: runtime.step, jobs: run.jobs };
    run.cursor = run.actions.length;
    run.failures = [...run.failures.slice(1 - MAX_FAILURES_PER_ROBOT), failure];
    pushRecent(seat.nextNews.failures, failure, seat.robots.length * MAX_FAILURES_PER_ROBOT);
    pushRecent(seat.unshown.failures, failure, seat.robots.length * MAX_FAILURES_PER_ROBOT);
    if (runtime.triggers.failure) runtime.wake(seat, 'failure');
    if (runtime.loop.replan !== 'job') return;
    for (const mate of busyMates(run)) {
      // A mate finishes what it is doing in the world, but waits for nothing more.
      if (!mate.running?.isInWorld) this.#abort(mate);
      mate.actions = mate.actions.slice(0, mate.cursor + (mate.running ? 1 : 0));
    }
  }

  #wakeFinishedTeams(): void {
    if (this.#finished.length === 0) return;
    const isPerJob = this.#runtime.loop.replan === 'job';
    for (const run of this.#finished) {
      if (isPerJob ? busyMates(run).length === 0 : !run.seat.isBusy) this.#runtime.wake(run.seat, 'plans-ended');
    }
    this.#finished = [];
  }
}

function regroupProtocols({ protocols, robots }: Seat): void {
  for (const [name, protocol] of protocols) {
    protocol.members = robots.filter((run) => run.protocol === name).map((run) => run.robot.id);
  }
}

/** The robots of its team that are still at work on a job of its plan. */
function busyMates(run: RobotRun): RobotRun[] {
  return run.seat.robots.filter((mate) => mate.isBusy && mate.jobs.some((job) => run.jobs.includes(job)));
}
