import { isDeepStrictEqual } from 'node:util';
import type { World } from '../contracts/environment.ts';
import { type Fact, factKey } from '../contracts/fact.ts';
import type { Observation } from '../contracts/observation.ts';
import type { AgentState } from './agents/agent-state.ts';
import type { Context } from './context.ts';

interface KnownFact {
  readonly fact: Fact;
  /** Counts up as the agent comes to know things. */
  readonly serial: number;
  /** The agent or store that it came from, which need not be told it again. */
  readonly source?: string;
}

/** What one agent knows beyond the start, and how much of it each listener has been told. */
class KnownFacts {
  readonly #known = new Map<string, KnownFact>();
  readonly #toldSerials = new Map<string, number>();
  #serial = 0;
  #readFrom: Observation | undefined;

  /** Seeing the same thing again is no news. */
  add(facts: readonly Fact[], source?: string): void {
    for (const fact of facts) {
      const old = this.#known.get(factKey(fact))?.fact;
      if (old === fact || (old && isDeepStrictEqual(old.value, fact.value))) continue;
      this.#known.set(factKey(fact), { fact, serial: ++this.#serial, source });
    }
  }

  read(observation: Observation): void {
    if (observation !== this.#readFrom) this.add(observation.facts ?? []);
    this.#readFrom = observation;
  }

  untold(listeners: readonly string[]): Fact[] {
    const told = listeners.map((listener) => ({ listener, serial: this.#toldSerials.get(listener) ?? 0 }));
    if (told.every(({ serial }) => serial === this.#serial)) return [];
    return [...this.#known.values()]
      .filter(({ serial, source }) => told.some((it) => it.serial < serial && it.listener !== source))
      .map(({ fact }) => fact);
  }

  markTold(listeners: readonly string[]): void {
    for (const listener of listeners) this.#toldSerials.set(listener, this.#serial);
  }
}

/** What each agent knows of the world: its observation, and the facts that it has still to pass on. */
export class Knowledge {
  readonly #context: Context;
  readonly #world: World;
  readonly #observed: ({ readonly step: number; readonly observation: Observation } | undefined)[] = [];
  readonly #facts = new Map<AgentState, KnownFacts>();
  /** Whether agents know only what they see or are told, so that facts travel. */
  readonly isLocal: boolean;

  constructor(context: Context, world: World) {
    this.#context = context;
    this.#world = world;
    this.isLocal = (context.settings.knowledge ?? 'given') !== 'given';
  }

  observe(agent: AgentState): Observation {
    const { clock, recorder } = this.#context;
    const observed = this.#observed[agent.index];
    if (observed?.step === clock.step) return observed.observation;
    const observation = recorder.blaming('environment', () => this.#world.observe(agent.index));
    this.#observed[agent.index] = { step: clock.step, observation };
    return observation;
  }

  /** Whether `observe` would give this observation again. */
  isCurrent(agent: AgentState, observation: Observation): boolean {
    const observed = this.#observed[agent.index];
    return observed?.observation === observation && observed.step === this.#context.clock.step;
  }

  /** The world has told the agent something between two steps. */
  invalidate(agent: AgentState): void {
    this.#observed[agent.index] = undefined;
  }

  learn(agent: AgentState, facts: readonly Fact[] | undefined, source: string): void {
    if (!facts?.length || !this.isLocal) return;
    const news = this.#context.recorder.blaming('environment', () => this.#world.learn?.(agent.index, facts));
    if (!news?.length) return;
    this.#factsOf(agent).add(news, source);
    this.invalidate(agent);
  }

  /** What the agent knows and has not told to all of these agents or stores. */
  untold(agent: AgentState, listeners: readonly string[]): Fact[] {
    const known = this.#factsOf(agent);
    known.read(this.observe(agent));
    return known.untold(listeners);
  }

  /** As `untold`, for facts that are now on their way. */
  tell(agent: AgentState, listeners: readonly string[]): Fact[] | undefined {
    if (!this.isLocal) return undefined;
    const facts = this.untold(agent, listeners);
    this.#factsOf(agent).markTold(listeners);
    return facts.length > 0 ? facts : undefined;
  }

  #factsOf(agent: AgentState): KnownFacts {
    const known = this.#facts.get(agent) ?? new KnownFacts();
    this.#facts.set(agent, known);
    return known;
  }
}
