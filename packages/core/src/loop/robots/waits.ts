import { JOB_DONE } from '../../contracts/action.ts';
import type { StepReport, World } from '../../contracts/environment.ts';
import { jobFact } from '../../contracts/fact.ts';
import type { JobId, RobotId } from '../../contracts/json.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Agents } from '../agents/agents.ts';
import type { Knowledge } from '../knowledge.ts';
import type { Mail } from '../network/mail.ts';
import type { RobotExecution, RunningAction } from './robot-execution.ts';

export interface WaitParts {
  readonly agents: Agents;
  readonly world: Pick<World, 'holds'>;
  readonly knowledge: Knowledge;
  readonly mail: Pick<Mail, 'sendProgress'>;
}

/** Word that waits are over, with those who have still to hear it. */
interface Word {
  readonly sender: AgentState;
  readonly step: number;
  waiters?: (() => void)[];
}

/** The robots in a `wait_until`. A wait that another team ends is a message from that team, and can be late or lost. */
export class Waits {
  readonly #parts: WaitParts;
  readonly #onMet: (robot: RobotExecution) => void;
  readonly #forRobots = new Set<RobotExecution>();
  readonly #forJobs = new Map<JobId, Set<RobotExecution>>();
  /** Kept only where a team may not know that a job is done. */
  readonly #done = new Map<JobId, { readonly by: RobotId | null; readonly step: number }>();
  /** Robots of one team that wait for another team's robots in one step hear of it in one message. */
  readonly #lastWord = new Map<AgentState, Word>();
  #lateForJobs: JobId[] = [];

  constructor(parts: WaitParts, onMet: (robot: RobotExecution) => void) {
    this.#parts = parts;
    this.#onMet = onMet;
  }

  /** Whether a team waits for a job that was done without its knowing, of which it hears with the next step. */
  get hasLateWaits(): boolean {
    return this.#lateForJobs.length > 0;
  }

  holds(robot: RobotExecution, condition: string, target: string): boolean {
    const { agents, knowledge, world } = this.#parts;
    if (condition === JOB_DONE) return !knowledge.observe(agents.ownerOf(robot)).job(target);
    return Boolean(world.holds?.(robot.robot.id, condition, target));
  }

  add(robot: RobotExecution, condition: string, target: string): void {
    if (condition !== JOB_DONE) this.#forRobots.add(robot);
    else this.#forJobs.set(target, (this.#forJobs.get(target) ?? new Set()).add(robot));
    if (condition === JOB_DONE && this.#done.has(target)) this.#lateForJobs.push(target);
  }

  remove(robot: RobotExecution, target: string): void {
    this.#forRobots.delete(robot);
    const waiters = this.#forJobs.get(target);
    if (waiters?.delete(robot) && waiters.size === 0) this.#forJobs.delete(target);
  }

  afterStep(step: number, jobsDone: NonNullable<StepReport['jobsDone']>): void {
    const { knowledge, world } = this.#parts;
    if (knowledge.isLocal) for (const { job, by } of jobsDone) this.#done.set(job, { by, step });
    if (this.#forJobs.size + this.#forRobots.size + this.#lateForJobs.length === 0) return;
    const late = this.#lateForJobs.splice(0).map((job) => ({ job, by: this.#done.get(job)?.by ?? null }));
    for (const { job, by } of [...jobsDone, ...late]) {
      for (const robot of this.#forJobs.get(job) ?? []) this.#met(robot, by, step);
    }
    for (const robot of this.#forRobots) {
      const { condition, target } = (robot.running as RunningAction).action;
      const cause = world.holds?.(robot.robot.id, condition as string, target as string);
      if (cause !== undefined) this.#met(robot, cause, step);
    }
  }

  #met(robot: RobotExecution, cause: RobotId | null, step: number): void {
    const { agents, knowledge } = this.#parts;
    const running = robot.running as RunningAction;
    const { condition, target } = running.action as unknown as { condition: string; target: string };
    const receiver = agents.ownerOf(robot);
    const causer = cause === null ? undefined : agents.robots.get(cause);
    const sender = causer ? agents.ownerOf(causer) : receiver;
    this.remove(robot, target);
    const hear = (): void => {
      const done = condition === JOB_DONE && this.#done.get(target);
      if (done) knowledge.learn(receiver, [jobFact(target, 'done', done.step)], sender.id);
      if (robot.running === running) this.#onMet(robot);
    };
    if (sender === receiver) hear();
    else this.#sendWord(sender, receiver, step, [condition, target], hear);
  }

  #sendWord(sender: AgentState, receiver: AgentState, step: number, about: string[], hear: () => void): void {
    const last = this.#lastWord.get(receiver);
    if (last?.sender === sender && last.step === step) {
      if (last.waiters) last.waiters.push(hear);
      else hear();
      return;
    }
    const waiters = [hear];
    const word: Word = { sender, step, waiters };
    this.#lastWord.set(receiver, word);
    this.#parts.mail.sendProgress(sender, receiver, about, () => {
      word.waiters = undefined;
      for (const waiter of waiters) waiter();
    });
  }
}
