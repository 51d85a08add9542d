import { isDeepStrictEqual } from 'node:util';
import { ACTION_FAILED, actionFailures } from '../../action-failures.ts';
import { type Action, type ActionError, JOB_DONE, type Plan, WAIT, WAIT_UNTIL } from '../../contracts/action.ts';
import type { StepReport, World } from '../../contracts/environment.ts';
import type { RobotId } from '../../contracts/json.ts';
import type { AgentState } from '../agents/agent-state.ts';
import { cancel } from '../clock/timeline.ts';
import type { Context } from '../context.ts';
import type { RobotLinks } from '../network/robot-links.ts';
import { malformed } from './actions.ts';
import type { Protocols } from './protocols.ts';
import { MAX_FAILURES_PER_ROBOT, type RobotExecution, type RunningAction } from './robot-execution.ts';
import { type WaitParts, Waits } from './waits.ts';

const NONE = [] as const;
const ABORTED: ActionError = { code: 'ABORTED', message: 'Its plan was ended before it finished.' };
const BROKEN: ActionError = { code: 'BROKEN', message: 'The robot has broken down for good.' };

export interface ExecutorParts extends WaitParts {
  readonly world: World;
  readonly links: RobotLinks;
  readonly protocols: Protocols;
}

/** Runs released plans, an action at a time: the world's actions in the world, and waits by itself. */
export class Executor {
  readonly #context: Context;
  readonly #parts: ExecutorParts;
  readonly #waits: Waits;
  readonly #failsByChance: (robot: RobotId, action: Action) => boolean;
  /** Robots that may begin an action with the next step. */
  #ready: RobotExecution[] = [];
  /** Robots whose plan has ended, and that have not said so yet. */
  #finished: RobotExecution[] = [];

  constructor(context: Context, parts: ExecutorParts) {
    this.#context = context;
    this.#parts = parts;
    this.#waits = new Waits(parts, (robot) => this.#end(robot, undefined));
    this.#failsByChance = actionFailures(context.seed, context.settings.actionFailureRate);
  }

  /** Whether something has come up between steps that the next step must deal with. */
  get needsNextStep(): boolean {
    return this.#finished.length > 0 || this.#waits.hasLateWaits || this.#parts.links.isReportDue();
  }

  /** Sends the agent's pending plans to its robots. True if any has actions. */
  release(agent: AgentState): boolean {
    const { agents, links } = this.#parts;
    const plans: Plan[] = [];
    for (const robot of agent.robots) {
      const plan = robot.pending;
      if (!plan) continue;
      robot.pending = undefined;
      if (links.isInContact(robot)) {
        plans.push(plan);
        links.sendPlan(robot, plan, () => this.#beginPlan(robot, plan));
      } else agents.refuse(agent, 'OUT_OF_CONTACT', `${plan.robot} is out of contact, and got no new plan.`);
    }
    if (plans.length > 0) this.#context.recorder.emit({ type: 'plans', agent: agent.id, plans });
    return plans.some(({ actions }) => actions.length > 0);
  }

  /** Begins the next action of every robot that has none running. */
  startActions(): void {
    const ready = this.#ready;
    if (ready.length === 0) return;
    this.#ready = [];
    for (const robot of ready) {
      while (!robot.running) {
        const action = robot.isBusy ? robot.actions[robot.cursor] : this.#askProtocol(robot);
        if (!action) break;
        this.#begin(robot, action);
      }
    }
  }

  /** Ends the actions and waits that the last step brought to an end. */
  afterStep({ ended = NONE, jobsDone = NONE }: StepReport): void {
    const { clock } = this.#context;
    for (const { robot: id, error } of ended) {
      const robot = this.#parts.agents.robots.get(id);
      if (!robot?.running?.isInWorld) throw new Error(`step() reported an action of ${id}, which had none running`);
      this.#end(robot, error);
    }
    this.#waits.afterStep(clock.step, jobsDone);
    clock.stepAlarms.ringUntil(clock.step);
    if (this.#finished.length === 0) return;
    for (const robot of this.#finished) this.#parts.links.report(robot, { kind: 'plan-ended' });
    this.#finished = [];
  }

  breakDown(robot: RobotExecution): void {
    const { agents, world, links, protocols } = this.#parts;
    const { id } = robot.robot;
    this.#context.recorder.emit({ type: 'fault', fault: 'broken', subject: id });
    robot.isBroken = true;
    robot.protocol = undefined;
    if (robot.running?.isInWorld) world.abort(id);
    if (robot.running) this.#end(robot, BROKEN);
    world.breakDown?.(id);
    protocols.regroup(agents.ownerOf(robot));
    links.report(robot, { kind: 'broken' });
  }

  /** Puts the actions that the episode's end cut short on the trace. */
  cutOff(): void {
    for (const { robot, running } of this.#parts.agents.robots.values()) {
      if (!running) continue;
      const { action, startStep } = running;
      this.#context.recorder.emit({ type: 'action', robot: robot.id, action, startStep, cutOff: true });
    }
  }

  #beginPlan(robot: RobotExecution, { actions, jobs = [], protocol, keepsRunning }: Plan): void {
    if (!keepsRunning || !isDeepStrictEqual(actions[0], robot.running?.action)) this.#abort(robot);
    if (protocol !== robot.protocol) this.#parts.protocols.regroup(this.#parts.agents.ownerOf(robot));
    robot.actions = actions;
    robot.cursor = 0;
    robot.jobs = jobs;
    robot.protocol = protocol;
    this.#ready.push(robot);
  }

  #askProtocol(robot: RobotExecution): Action | undefined {
    if (robot.protocol === undefined) return undefined;
    const { agents, protocols, links, world, knowledge } = this.#parts;
    const agent = agents.ownerOf(robot);
    const outOfContact = !links.isInContact(robot);
    return protocols.nextAction(agent, robot, outOfContact, () => {
      const ownView = outOfContact ? world.observeAlone?.(robot.robot.id) : undefined;
      return ownView ?? knowledge.observe(agent);
    });
  }

  #begin(robot: RobotExecution, action: Action): void {
    const { clock, actions, episode } = this.#context;
    robot.running = { action, startStep: clock.step, isInWorld: false, alarm: undefined };
    const problem = malformed(action, actions, episode.task.briefing);
    if (robot.isBroken) this.#endAfter(robot, 1, BROKEN);
    else if (problem) this.#endAfter(robot, 1, { code: 'INVALID_ACTION', message: problem });
    else if (action.do === WAIT) this.#endAfter(robot, action.steps as number);
    else if (action.do === WAIT_UNTIL) this.#beginWaitUntil(robot, action.condition as string, action.target as string);
    else if (this.#failsByChance(robot.robot.id, action)) this.#endAfter(robot, 1, ACTION_FAILED);
    else {
      robot.running.isInWorld = true;
      this.#parts.world.start(robot.robot.id, action);
    }
  }

  #beginWaitUntil(robot: RobotExecution, condition: string, target: string): void {
    if (condition !== JOB_DONE && !this.#parts.agents.robots.has(target)) {
      this.#endAfter(robot, 1, { code: 'INVALID_TARGET', message: `There is no robot "${target}".` });
    } else if (!this.#waits.holds(robot, condition, target)) {
      const { idleSteps } = this.#context.episode.task.briefing;
      this.#endAfter(robot, idleSteps, { code: 'WAIT_EXPIRED', message: `It did not happen in ${idleSteps} steps.` });
      this.#waits.add(robot, condition, target);
    } else if (robot.cursor + 1 < robot.actions.length) this.#end(robot, undefined);
    // A plan's last action takes a step even so, or the world might never advance.
    else this.#endAfter(robot, 1);
  }

  #endAfter(robot: RobotExecution, steps: number, error?: ActionError): void {
    (robot.running as RunningAction).alarm = this.#context.clock.afterSteps(steps, () => this.#end(robot, error));
  }

  #record(robot: RobotExecution, error: ActionError | undefined): Action {
    const { action, startStep, alarm } = robot.running as RunningAction;
    cancel(alarm);
    if (action.do === WAIT_UNTIL) this.#waits.remove(robot, action.target as string);
    robot.running = undefined;
    this.#context.recorder.emit({ type: 'action', robot: robot.robot.id, action, startStep, error });
    return action;
  }

  #abort(robot: RobotExecution): void {
    if (!robot.running) return;
    if (robot.running.isInWorld) this.#parts.world.abort(robot.robot.id);
    this.#record(robot, ABORTED);
  }

  #end(robot: RobotExecution, error: ActionError | undefined): void {
    const action = this.#record(robot, error);
    this.#ready.push(robot);
    this.#parts.links.report(robot);
    if (!robot.isBusy) return;
    if (error) this.#failPlan(robot, action, error);
    else robot.cursor++;
    if (!robot.isBusy) this.#finished.push(robot);
  }

  #failPlan(robot: RobotExecution, action: Action, { code, message }: ActionError): void {
    const { clock, loop } = this.#context;
    const { agents, links } = this.#parts;
    const { jobs } = robot;
    const failure = { robot: robot.robot.id, action, code, message, step: clock.step, jobs };
    robot.actions = robot.actions.slice(0, robot.cursor);
    robot.failures = [...robot.failures.slice(1 - MAX_FAILURES_PER_ROBOT), failure];
    links.report(robot, { kind: 'failure', failure });
    if (loop.replan !== 'job' || !links.isInContact(robot)) return;
    for (const mate of agents.ownerOf(robot).robots) {
      if (!mate.isBusy || !links.isInContact(mate) || !mate.jobs.some((job) => jobs.includes(job))) continue;
      // A mate finishes what it is doing in the world, but waits for nothing more.
      if (!mate.running?.isInWorld) this.#abort(mate);
      mate.actions = mate.actions.slice(0, mate.cursor + (mate.running ? 1 : 0));
      links.report(mate, mate.isBusy || !mate.believed ? undefined : { kind: 'plan-ended' });
    }
  }
}
