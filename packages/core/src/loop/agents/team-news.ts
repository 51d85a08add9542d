import type { News } from '../../contracts/agent.ts';
import type { Change } from '../../contracts/briefing.ts';
import type { Triggers } from '../../contracts/pattern-over.ts';
import type { Failure } from '../../contracts/planner.ts';
import type { LoopOptions } from '../../settings.ts';
import { pushRecent } from '../recent.ts';
import { MAX_FAILURES_PER_ROBOT, type RobotExecution } from '../robots/robot-execution.ts';
import type { AgentState } from './agent-state.ts';
import type { Agents } from './agents.ts';

/** One thing that a robot has to tell its agent. */
export type RobotNews =
  | { readonly kind: 'failure'; readonly failure: Failure }
  | { readonly kind: 'job-done'; readonly done: News['jobsDone'][number] }
  | { readonly kind: 'change'; readonly change: Change }
  | { readonly kind: 'plan-ended' | 'broken' };

/** Gathers what an agent hears from its robots, and decides whether that is a reason for a turn. */
export class TeamNews {
  readonly #agents: Agents;
  readonly #triggers: Triggers;
  readonly #replan: LoopOptions['replan'];

  constructor(agents: Agents, triggers: Triggers, { replan }: LoopOptions) {
    this.#agents = agents;
    this.#triggers = triggers;
    this.#replan = replan;
  }

  hear(robot: RobotExecution, news: RobotNews): void {
    const agents = this.#agents;
    const agent = agents.ownerOf(robot);
    if (news.kind === 'failure') {
      const limit = agent.robots.length * MAX_FAILURES_PER_ROBOT;
      pushRecent(agent.nextNews.failures, news.failure, limit);
      pushRecent(agent.unshown.failures, news.failure, limit);
      if (this.#triggers.failure) agents.wake(agent, 'failure');
    } else if (news.kind === 'job-done') {
      if (agent.isSilent) return;
      agent.nextNews.jobsDone.push(news.done);
      if (this.#triggers.jobDone) agents.wake(agent, 'job-done');
    } else if (news.kind === 'change') this.see(agent, news.change);
    else if (news.kind === 'broken') agents.wake(agent, 'failure');
    else if (!this.#hasBusyMates(agent, robot)) agents.wake(agent, 'plans-ended');
  }

  see(agent: AgentState, change: Change): void {
    pushRecent(agent.nextNews.changes, change);
    pushRecent(agent.unshown.changes, change);
    const isUrgent = this.#triggers.change ? this.#triggers.change(change) : change.urgent;
    if (isUrgent || !agent.isBusy) this.#agents.wake(agent, 'change');
  }

  /** Nobody waits for a robot that is out of contact, which may never be heard from again. */
  #hasBusyMates(agent: AgentState, robot: RobotExecution): boolean {
    const { jobs } = robot.believed ?? robot;
    return agent.robots.some((mate) => {
      if (!mate.isBelievedBusy || mate.believed?.outOfContact) return false;
      return this.#replan === 'team' || (mate.believed ?? mate).jobs.some((job) => jobs.includes(job));
    });
  }
}
