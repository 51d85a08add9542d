import type { Plan } from '../../contracts/action.ts';
import type { TurnResult } from '../../contracts/pattern-over.ts';
import { type Alarm, cancel } from '../clock/timeline.ts';
import type { Context } from '../context.ts';
import { cutToLength } from '../robots/actions.ts';
import type { AgentState, Turn } from './agent-state.ts';
import type { Agents } from './agents.ts';
import type { Stages } from './stages.ts';

/** One of the framework's promises, on which a turn waits. */
export interface Suspension<Value> {
  readonly promise: Promise<Value>;
  /** Gives control back to the turn, unless it has ended without waiting for this. */
  readonly resume: (value: Value) => void;
}

/** Runs a pattern's turns, which are async functions, on the virtual clock. */
export class Turns {
  readonly #context: Context;
  readonly #agents: Agents;
  readonly #stages: Pick<Stages, 'decided'>;
  #resumed: AgentState[] = [];

  constructor(context: Context, agents: Agents, stages: Pick<Stages, 'decided'>) {
    this.#context = context;
    this.#agents = agents;
    this.#stages = stages;
  }

  /** Whether any turn has been given control since `takeSuspended`. */
  get haveResumed(): boolean {
    return this.#resumed.length > 0;
  }

  async run(agent: AgentState, turn: () => TurnResult | Promise<TurnResult>): Promise<void> {
    agent.turn = { suspensions: 0, calls: 0, listeners: [] };
    this.#resumed.push(agent);
    try {
      this.#agents.countDecision(agent, 'turns');
      this.#end(agent, await turn());
    } catch (error) {
      this.#context.recorder.fail('pattern', error, agent.id);
    }
  }

  suspend<Value>(agent: AgentState): Suspension<Value> {
    const turn = agent.turn as Turn;
    turn.suspensions++;
    let resolve: (value: Value) => void;
    const promise = new Promise<Value>((given) => {
      resolve = given;
    });
    const resume = (value: Value): void => {
      if (agent.turn !== turn) return;
      turn.suspensions--;
      this.#resumed.push(agent);
      resolve(value);
    };
    return { promise, resume };
  }

  /** Sets an alarm for a span of virtual time that the pattern asked for. */
  after(agent: AgentState, seconds: number, ring: () => void): Alarm {
    const { clock, recorder } = this.#context;
    if (!Number.isFinite(seconds) || seconds < 0)
      recorder.misuse(agent.id, 'BAD_TIME', `it cannot wait ${seconds} seconds`);
    return clock.afterMs(Math.round(seconds * 1000), ring);
  }

  /**
   * The agents whose turns had control and have not ended. Call when no microtask is left: by then each of them must be
   * waiting on a promise of the framework's.
   */
  takeSuspended(): AgentState[] {
    const suspended = this.#resumed.filter(({ turn }) => turn);
    this.#resumed = [];
    const astray = suspended.find(({ turn }) => turn?.suspensions === 0);
    if (!astray) return suspended;
    const problem =
      'it awaited something other than agent.decide, ask, hear, pause or run, or never returned. ' +
      'Time is virtual, so a turn cannot wait for timers, files or the network';
    return this.#context.recorder.misuse(astray.id, 'FOREIGN_AWAIT', problem);
  }

  #end(agent: AgentState, plans: TurnResult): void {
    const { recorder } = this.#context;
    const turn = agent.turn as Turn;
    if (recorder.ending) return;
    if (turn.calls > 0) {
      recorder.misuse(agent.id, 'CALL_NOT_AWAITED', 'it returned without awaiting agent.decide or agent.ask');
    }
    if (plans !== undefined && !Array.isArray(plans)) {
      const problem = 'it must return a list of plans, such as the `plans` of agent.decide(), or nothing';
      recorder.misuse(agent.id, 'BAD_PLANS', problem);
    }
    if (plans && !agent.isSilent) for (const plan of plans) this.#keepUntilRelease(agent, plan);
    for (const listener of turn.listeners) cancel(listener.timeout);
    agent.turn = undefined;
    this.#stages.decided(agent);
  }

  #keepUntilRelease(agent: AgentState, plan: Plan): void {
    const robot = this.#agents.robots.get(plan?.robot);
    if (robot?.robot.team === agent.index && Array.isArray(plan.actions)) {
      robot.pending = cutToLength(plan, this.#context.loop);
      return;
    }
    const own = agent.team.robots.map(({ id }) => id).join(', ');
    const problem = `a plan is { robot, actions } for one of ${own}, not ${JSON.stringify(plan)?.slice(0, 120)}`;
    this.#context.recorder.misuse(agent.id, 'BAD_PLANS', problem);
  }
}
