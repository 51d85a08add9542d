import type { Position } from '../../contracts/network.ts';
import type { Pattern } from '../../contracts/pattern.ts';
import type { LinkEnd } from '../../contracts/pattern-over.ts';
import type { AgentState } from '../agents/agent-state.ts';
import type { Reach } from './reach.ts';

/** `too-far` is a link that went by positions, which may have changed since the sender last looked. */
export type LinkVerdict = 'linked' | 'too-far' | 'forbidden';

/** A pattern's `links`, over the group that it runs in. */
export class PatternLinks {
  readonly #reach: Pick<Reach, 'positionOfAgent'>;
  readonly #options: unknown;
  readonly #group: readonly AgentState[];
  readonly #ends = new Map<AgentState, LinkEnd>();
  #positionsRead = 0;
  readonly pattern: Pattern;

  constructor(reach: Pick<Reach, 'positionOfAgent'>, pattern: Pattern, options: unknown, group: readonly AgentState[]) {
    this.#reach = reach;
    this.pattern = pattern;
    this.#options = options;
    this.#group = group;
  }

  judge(from: AgentState, to: AgentState): LinkVerdict {
    const { links } = this.pattern;
    if (links === undefined) return 'linked';
    if (this.#ends.size === 0) this.#makeEnds();
    const [start, end] = [this.#ends.get(from), this.#ends.get(to)];
    const positionsRead = this.#positionsRead;
    if (links && start && end && links(start, end, this.#group.length, this.#options)) return 'linked';
    return this.#positionsRead > positionsRead ? 'too-far' : 'forbidden';
  }

  #makeEnds(): void {
    const locate = (agent: AgentState): Position => {
      this.#positionsRead++;
      return this.#reach.positionOfAgent(agent);
    };
    for (const [index, agent] of this.#group.entries()) this.#ends.set(agent, new End(index, agent, locate));
  }
}

class End implements LinkEnd {
  readonly index: number;
  readonly #agent: AgentState;
  readonly #locate: (agent: AgentState) => Position;

  constructor(index: number, agent: AgentState, locate: (agent: AgentState) => Position) {
    this.index = index;
    this.#agent = agent;
    this.#locate = locate;
  }

  get positionMetres(): Position {
    return this.#locate(this.#agent);
  }
}
