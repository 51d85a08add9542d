import { type Action, type Plan, wait } from '../../contracts/action.ts';
import type { RobotId } from '../../contracts/json.ts';
import type { Observation } from '../../contracts/observation.ts';
import type { Protocol, ProtocolTurn } from '../../contracts/protocol.ts';
import { pluginFailure } from '../../episode-stop.ts';
import { createRandom } from '../../random.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Context } from '../context.ts';
import type { RobotExecution } from './robot-execution.ts';

interface RunningProtocol {
  readonly next: (turn: ProtocolTurn) => Action | undefined;
  /** Worked out again after any robot of the team has joined or left a protocol. */
  members?: readonly RobotId[];
}

/** The delegation protocols that each agent has started. */
export class Protocols {
  readonly #context: Context;
  readonly #started = new Map<AgentState, Map<string, RunningProtocol>>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Plans for those of the robots that the protocol does not drive already. */
  delegate(agent: AgentState, protocol: Protocol, robots: readonly RobotId[]): Plan[] {
    const { seed, episode } = this.#context;
    const { name } = protocol;
    const started = this.#started.get(agent) ?? new Map<string, RunningProtocol>();
    this.#started.set(agent, started);
    if (!started.has(name)) {
      const random = createRandom(seed, `protocol/${name}/${agent.index}`);
      started.set(name, {
        next: protocol.start({ briefing: episode.task.briefing, robots: agent.team.robots, random }),
      });
    }
    const driven = new Set(agent.robotStates().flatMap((state) => (state.protocol === name ? state.id : [])));
    return robots.filter((robot) => !driven.has(robot)).map((robot) => ({ robot, actions: [], protocol: name }));
  }

  regroup(agent: AgentState): void {
    for (const running of this.#started.get(agent)?.values() ?? []) running.members = undefined;
  }

  nextAction(
    agent: AgentState,
    { robot, protocol }: RobotExecution,
    outOfContact: boolean,
    observe: () => Observation,
  ): Action | undefined {
    const running = protocol === undefined ? undefined : this.#started.get(agent)?.get(protocol);
    if (!running) return undefined;
    running.members ??= agent.robots.filter((mate) => mate.protocol === protocol).map((mate) => mate.robot.id);
    const turn = {
      robot: robot.id,
      members: running.members,
      observation: observe(),
      step: this.#context.clock.step,
      outOfContact,
    };
    try {
      return running.next(turn) ?? wait(1);
    } catch (error) {
      throw pluginFailure(`protocol "${protocol}"`, error, agent.id);
    }
  }
}
