import type { Plan } from '../../contracts/action.ts';
import type { World } from '../../contracts/environment.ts';
import type { RobotState } from '../../contracts/planner.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Agents } from '../agents/agents.ts';
import type { Stages } from '../agents/stages.ts';
import type { RobotNews, TeamNews } from '../agents/team-news.ts';
import type { Context } from '../context.ts';
import type { Knowledge } from '../knowledge.ts';
import { type RobotExecution, withPlan } from '../robots/robot-execution.ts';
import { repairSeconds } from './conditions.ts';
import type { Delivery } from './delivery.ts';
import { bytesOf, type Network } from './network.ts';

/** How plans get to robots, and news back to their agents. */
export interface RobotLinks {
  isInContact(robot: RobotExecution): boolean;
  /** `begin` is called when the plan reaches the robot, if ever. */
  sendPlan(robot: RobotExecution, plan: Plan, begin: () => void): void;
  /** Without news, only the robot's state has changed. */
  report(robot: RobotExecution, news?: RobotNews): void;
  /** Sends what the last step gave robots to report. */
  flush(): void;
  /** Whether a robot in contact has come to have a report since the last step. */
  isReportDue(): boolean;
}

export function perfectLinks(teamNews: TeamNews): RobotLinks {
  return {
    isInContact: () => true,
    sendPlan: (_robot, _plan, begin) => begin(),
    report: (robot, news) => news && teamNews.hear(robot, news),
    flush() {},
    isReportDue: () => false,
  };
}

interface Link {
  isInContact: boolean;
  /** Plans and reports are numbered, since they may overtake each other. */
  plansSent: number;
  planRunning: number;
  reportsSent: number;
  reportHeard: number;
  /** The plan that the agent takes the robot to have, though no report has said so yet. */
  assumed?: { readonly number: number; readonly plan: Plan };
  lastHeard: RobotState;
}

export interface RadioParts {
  readonly agents: Agents;
  readonly stages: Pick<Stages, 'startIfDue'>;
  readonly teamNews: TeamNews;
  readonly knowledge: Pick<Knowledge, 'invalidate'>;
  readonly network: Network;
  readonly delivery: Delivery;
  readonly world: Pick<World, 'setContact'>;
}

/** `robotLinks: radio`. The robot that carries an agent needs no radio to talk to it. */
export class RadioLinks implements RobotLinks {
  readonly #context: Context;
  readonly #parts: RadioParts;
  readonly #links = new Map<RobotExecution, Link>();
  readonly #unsent = new Map<RobotExecution, RobotNews[]>();

  constructor(context: Context, parts: RadioParts) {
    this.#context = context;
    this.#parts = parts;
    for (const robot of parts.agents.robots.values()) {
      const counts = { plansSent: 0, planRunning: 0, reportsSent: 0, reportHeard: 0 };
      this.#links.set(robot, { ...counts, isInContact: true, lastHeard: robot.trueState() });
      this.#updateBelief(robot);
    }
    parts.network.reach.onChange(() => this.#updateContacts());
  }

  isInContact(robot: RobotExecution): boolean {
    return this.#linkOf(robot).isInContact;
  }

  sendPlan(robot: RobotExecution, plan: Plan, begin: () => void): void {
    const { agents, delivery, network } = this.#parts;
    const link = this.#linkOf(robot);
    const number = ++link.plansSent;
    const onArrival = (): void => {
      if (number < link.planRunning) return;
      link.planRunning = number;
      begin();
    };
    if (this.#isHost(robot)) {
      onArrival();
      return;
    }
    link.assumed = { number, plan };
    this.#updateBelief(robot);
    delivery.send({ kind: 'plan', from: agents.ownerOf(robot), bytes: bytesOf(plan) }, [robot.robot], {
      resendSeconds: network.conditions.resendSeconds,
      onArrival,
      isOutdated: () => number < link.plansSent,
      onLoss: () => {
        const waitMs = Math.ceil(1000 * repairSeconds(network.conditions));
        this.#context.clock.afterMs(waitMs, () => this.#noticeLoss(robot, number));
      },
    });
  }

  report(robot: RobotExecution, news?: RobotNews): void {
    const unsent = this.#unsent.get(robot) ?? [];
    if (news) unsent.push(news);
    this.#unsent.set(robot, unsent);
    // A breakdown may move the agent to another robot, which then has no need of the radio.
    if (news?.kind === 'broken') for (const mate of this.#parts.agents.ownerOf(robot).robots) this.#updateBelief(mate);
  }

  isReportDue(): boolean {
    return this.#unsent.size > 0 && [...this.#unsent.keys()].some((robot) => this.isInContact(robot));
  }

  flush(): void {
    for (const [robot, news] of this.#unsent) {
      if (!this.isInContact(robot)) continue;
      this.#unsent.delete(robot);
      if (this.#isHost(robot)) for (const item of news) this.#parts.teamNews.hear(robot, item);
      else this.#sendReport(robot, news);
    }
  }

  /** A robot repeats a report until it is heard, or its agent could never learn that it is free. */
  #sendReport(robot: RobotExecution, news: readonly RobotNews[]): void {
    const { agents, delivery, network, teamNews } = this.#parts;
    const link = this.#linkOf(robot);
    const agent = agents.ownerOf(robot);
    const state = robot.trueState();
    const { planRunning: plan } = link;
    const number = ++link.reportsSent;
    const bytes = bytesOf({ robot: state.id, number, plan, actionsLeft: state.actions.length, news });
    const sentMs = this.#context.clock.timeMs;
    delivery.send({ kind: 'report', from: robot.robot, bytes }, [agent], {
      resendSeconds: repairSeconds(network.conditions),
      isOutdated: () => news.length === 0 && number < link.reportsSent,
      onArrival: () => {
        if (number > link.reportHeard) {
          link.reportHeard = number;
          link.lastHeard = state;
          if (link.assumed && link.assumed.number <= plan) link.assumed = undefined;
          this.#updateBelief(robot);
        }
        for (const item of news) teamNews.hear(robot, item);
        if (this.#context.clock.timeMs > sentMs) this.#parts.stages.startIfDue(agent);
      },
    });
  }

  /** No sign has come that the plan has begun, so the agent goes back to what it last heard. */
  #noticeLoss(robot: RobotExecution, number: number): void {
    const { agents } = this.#parts;
    const link = this.#linkOf(robot);
    if (link.assumed?.number !== number) return;
    link.assumed = undefined;
    this.#updateBelief(robot);
    agents.refuse(agents.ownerOf(robot), 'PLAN_LOST', `The last plan for ${robot.robot.id} never reached it.`);
    agents.wake(agents.ownerOf(robot), 'failure');
  }

  #updateContacts(): void {
    const { agents, network, world, knowledge } = this.#parts;
    for (const [robot, link] of this.#links) {
      const agent = agents.ownerOf(robot);
      const { id } = robot.robot;
      const isInContact = network.reach.canReach(agent.id, id);
      if (isInContact === link.isInContact) continue;
      link.isInContact = isInContact;
      this.#updateBelief(robot);
      world.setContact?.(id, isInContact);
      knowledge.invalidate(agent);
      if (isInContact) this.report(robot, robot.isBusy || robot.protocol ? undefined : { kind: 'plan-ended' });
      else this.#wakeIfNobodyIsLeft(agent);
    }
  }

  /** An agent whose only busy robots are out of contact has no report to wait for. */
  #wakeIfNobodyIsLeft(agent: AgentState): void {
    const busy = agent.robots.filter((robot) => robot.isBelievedBusy);
    if (busy.length > 0 && !busy.some((robot) => this.isInContact(robot))) this.#parts.agents.wake(agent, 'change');
  }

  #updateBelief(robot: RobotExecution): void {
    const { lastHeard, assumed, isInContact } = this.#linkOf(robot);
    const state = assumed ? withPlan(lastHeard, assumed.plan) : lastHeard;
    robot.believed = this.#isHost(robot) ? undefined : isInContact ? state : { ...state, outOfContact: true };
  }

  #isHost(robot: RobotExecution): boolean {
    return this.#parts.network.reach.hostOf(this.#parts.agents.ownerOf(robot)) === robot.robot.id;
  }

  #linkOf(robot: RobotExecution): Link {
    return this.#links.get(robot) as Link;
  }
}
