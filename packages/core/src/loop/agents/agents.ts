import type { Peer, Recipients } from '../../contracts/agent.ts';
import type { AgentId, RobotId } from '../../contracts/json.ts';
import type { Cause } from '../../contracts/planner.ts';
import { unknownName } from '../../input/names.ts';
import { mapped } from '../../mapped.ts';
import type { Context } from '../context.ts';
import { pushRecent } from '../recent.ts';
import type { RobotExecution } from '../robots/robot-execution.ts';
import { AgentState, idsOf, inOrder } from './agent-state.ts';

/** The episode's agents and robots by name, and who among them has a reason for a turn. */
export class Agents {
  readonly #context: Context;
  readonly #byId: ReadonlyMap<AgentId, AgentState>;
  readonly all: readonly AgentState[];
  readonly robots = new Map<RobotId, RobotExecution>();
  readonly due = new Set<AgentState>();
  /** The operator's latest words, oldest first. */
  readonly operator: string[] = [];

  constructor(context: Context) {
    this.#context = context;
    this.all = mapped(context.roster.teams, (team) => new AgentState(team, context.seed));
    this.#byId = new Map(this.all.map((agent) => [agent.id, agent]));
    for (const { robots } of this.all) for (const robot of robots) this.robots.set(robot.robot.id, robot);
  }

  get(id: AgentId): AgentState | undefined {
    return this.#byId.get(id);
  }

  ownerOf({ robot }: RobotExecution): AgentState {
    return this.all[robot.team] as AgentState;
  }

  /** The other agents that `recipients` names, once each, by index. */
  named(recipients: Recipients, caller: AgentState): AgentState[] {
    if (recipients === undefined) return [];
    const listed: readonly (Peer | AgentId)[] = Array.isArray(recipients) ? recipients : [recipients];
    const agents = mapped(listed, (recipient) => this.require(recipient, caller)).filter((agent) => agent !== caller);
    const isInOrder = agents.every((agent, at) => at === 0 || (agents[at - 1] as AgentState).index < agent.index);
    return isInOrder ? agents : inOrder(new Set(agents));
  }

  require(recipient: Peer | AgentId, caller: AgentState): AgentState {
    const id = typeof recipient === 'string' ? recipient : recipient?.id;
    return (
      this.get(id) ??
      this.#context.recorder.misuse(caller.id, 'UNKNOWN_AGENT', unknownName('agent', String(id), idsOf(this.all)))
    );
  }

  wake(agent: AgentState, cause: Cause): void {
    agent.addCause(cause);
    this.due.add(agent);
  }

  /** Records a refusal, which the agent's next request shows. */
  refuse(agent: AgentState, code: string, message: string): void {
    this.#context.recorder.emit({ type: 'refusal', agent: agent.id, code, message });
    pushRecent(agent.unshown.refusals, `${code}: ${message}`);
  }

  /** Ends the episode if the agent has had too many turns or requests since the world last stepped. */
  countDecision(agent: AgentState, kind: 'turns' | 'requests'): void {
    const { settings, clock } = this.#context;
    if (++agent.usageIn(clock.step)[kind] > settings.maxDecisionsPerStep) this.#storm(agent);
  }

  /** Counts a send, a wait or a pause, so that a turn cannot spin on them for ever either. */
  countSignal(agent: AgentState): void {
    const { settings, clock } = this.#context;
    const cap = settings.maxDecisionsPerStep * (2 * this.all.length + 8);
    if (++agent.usageIn(clock.step).signals > cap) this.#storm(agent);
  }

  #storm(culprit: AgentState): never {
    const { settings, clock, recorder } = this.#context;
    const cap = settings.maxDecisionsPerStep;
    const agents = idsOf(
      this.all.filter((agent) => {
        const { turns, requests, signals } = agent.usageIn(clock.step);
        return agent === culprit || Math.max(turns, requests, signals) > cap / 2;
      }),
    );
    const plugin = recorder.pluginName('pattern');
    const message =
      `message storm in ${plugin}: ${agents.join(', ')} kept deciding at step ${clock.step}, ` +
      `past the cap of ${cap} decisions a step (maxDecisionsPerStep), and the world never stepped.`;
    return recorder.halt('deadlock', { code: 'MESSAGE_STORM', message, plugin, agents });
  }
}
