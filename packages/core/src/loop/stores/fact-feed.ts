import type { Fact } from '../../contracts/fact.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Context } from '../context.ts';
import type { Knowledge } from '../knowledge.ts';
import { createFeed, type Feed } from './feed.ts';
import type { LogTerms } from './replicated-log.ts';
import type { StoreParts } from './store.ts';

/** The facts that a graph or board carries beside its tasks or posts. They travel, and are counted, as its entries. */
export class FactFeed {
  readonly #knowledge: Knowledge;
  readonly #feed: Feed<readonly Fact[]> | undefined;
  /** The store's name among those who are told facts. */
  readonly listener: string;

  constructor(context: Context, { network, knowledge }: StoreParts, terms: Omit<LogTerms<unknown>, 'onEntries'>) {
    this.#knowledge = knowledge;
    this.#feed = knowledge.isLocal ? createFeed<readonly Fact[]>(context, network, terms) : undefined;
    this.listener = `${terms.kind} ${terms.store}`;
  }

  catchUp(agent: AgentState): void {
    for (const facts of this.#feed?.take(agent) ?? []) this.#knowledge.learn(agent, facts, this.listener);
  }

  /** Publishes these facts, or all that the agent has not put in this store yet. */
  share(agent: AgentState, given?: readonly Fact[]): void {
    if (!this.#feed || agent.isSilent) return;
    const facts = given ?? this.#knowledge.tell(agent, [this.listener]);
    if (facts?.length) this.#feed.publish(agent, facts);
  }
}
