import { MAX_ATTEMPTS, type ModelCall } from '../../contracts/planner.ts';
import type { Settings } from '../../settings.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Context } from '../context.ts';

/** A request under way with all its repairs, and the next one. */
const RESERVED_CALLS_PER_AGENT = 2 * MAX_ATTEMPTS;

/** A limit that cannot be kept must not be passed in silence while a model is paid. */
function requireCounts({ model, inputTokens, outputTokens, cost }: ModelCall, { maxTokens, maxCost }: Settings): void {
  if (model === undefined || (maxTokens ?? maxCost) === undefined) return;
  if (inputTokens === null || outputTokens === null) {
    throw new Error(`"${model}" reports no token counts, so maxTokens and maxCost cannot be kept; use maxCalls`);
  }
  if (maxCost !== undefined && typeof cost !== 'number') throw new Error('maxCost needs inputPrice and outputPrice');
}

/** An episode's limits on planner calls, tokens and cost. */
export class Budget {
  readonly #context: Context;
  #calls = 0;
  #tokens = 0;
  #cost = 0;
  /** The most that one call has used. */
  #largest: { tokens: number; cost: number } | undefined;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Whether the replies still to come could decide if a further call may be made. */
  get isNearlySpent(): boolean {
    const { maxCalls = Infinity, maxTokens = Infinity, maxCost = Infinity } = this.#context.settings;
    const reserve = RESERVED_CALLS_PER_AGENT * this.#context.roster.teams.length;
    if (this.#calls + reserve >= maxCalls) return true;
    if (!this.#largest) return maxTokens < Infinity || maxCost < Infinity;
    const { tokens, cost } = this.#largest;
    return this.#tokens + reserve * tokens >= maxTokens || this.#cost + reserve * cost >= maxCost;
  }

  /** Counts one more call, or ends the episode if a limit has been reached. */
  admit(agent: AgentState): void {
    const { maxCallsPerAgent, maxCalls = Infinity, maxTokens = Infinity, maxCost = Infinity } = this.#context.settings;
    if (agent.plannerCalls >= maxCallsPerAgent) this.#halt(agent, 'maxCallsPerAgent');
    if (this.#calls >= maxCalls) this.#halt(agent, 'maxCalls');
    if (this.#tokens >= maxTokens) this.#halt(agent, 'maxTokens');
    if (this.#cost >= maxCost) this.#halt(agent, 'maxCost');
    this.#calls++;
    agent.plannerCalls++;
  }

  /** Counts what an admitted call turned out to use. */
  charge(agent: AgentState, calls: readonly ModelCall[]): void {
    for (const call of calls) {
      requireCounts(call, this.#context.settings);
      const tokens = (call.inputTokens ?? 0) + (call.outputTokens ?? 0);
      const cost = call.cost ?? 0;
      this.#tokens += tokens;
      this.#cost += cost;
      this.#largest ??= { tokens, cost };
      this.#largest.tokens = Math.max(this.#largest.tokens, tokens);
      this.#largest.cost = Math.max(this.#largest.cost, cost);
    }
    this.#calls += calls.length - 1;
    agent.plannerCalls += calls.length - 1;
  }

  #halt({ id }: AgentState, limit: keyof Settings): never {
    const { settings, recorder } = this.#context;
    const message = `${id} needed another planner call, but the limit ${limit} of ${settings[limit]} was reached.`;
    return recorder.halt('budget', { code: 'LIMIT_REACHED', message, agents: [id] });
  }
}
