import type { SharedBoard } from '../../contracts/agent.ts';
import type { Fact } from '../../contracts/fact.ts';
import type { AgentId } from '../../contracts/json.ts';
import type { Intent, Post } from '../../contracts/message.ts';
import type { Observation } from '../../contracts/observation.ts';
import type { AgentState } from '../agents/agent-state.ts';
import { Claims, dated } from '../claims.ts';
import type { Context } from '../context.ts';
import { FactFeed } from './fact-feed.ts';
import { createFeed, type Feed, replicaRecorder } from './feed.ts';
import type { Store, StoreParts } from './store.ts';

/** Posts are ordered by time, then author, then the author's own count. */
type Order = readonly [timeMs: number, authorIndex: number, sequence: number];

interface BoardEntry {
  readonly order: Order;
  readonly post: Post;
}

function comesAfter([time, author, sequence]: Order, other: Order): boolean {
  return (time - other[0] || author - other[1] || sequence - other[2]) > 0;
}

class BoardReplica {
  readonly #orders: Order[] = [];
  #claims: Claims | undefined = new Claims();
  readonly posts: Post[] = [];
  readonly authors = new Set<AgentId>();

  append(post: Post): void {
    this.posts.push(post);
    this.authors.add(post.author);
    if (post.intents) this.#claims?.add(post.intents);
  }

  insert({ order, post }: BoardEntry): void {
    const at = this.#orders.findLastIndex((other) => comesAfter(order, other)) + 1;
    this.#orders.splice(at, 0, order);
    if (at === this.posts.length) this.append(post);
    else {
      this.posts.splice(at, 0, post);
      this.authors.add(post.author);
      this.#claims = undefined;
    }
  }

  standing(observation: Observation): Intent[] {
    if (!this.#claims) {
      this.#claims = new Claims();
      for (const { intents } of this.posts) if (intents) this.#claims.add(intents);
    }
    return this.#claims.standing(observation);
  }
}

/** An append-only board of posts. */
export class Board implements Store {
  readonly #context: Context;
  readonly #parts: StoreParts;
  readonly #feed: Feed<BoardEntry>;
  readonly #replicas = new Map<AgentState, BoardReplica>();
  /** One object serves all where every replica, and what has lapsed in it, would be the same. */
  readonly #shared: BoardReplica | undefined;
  readonly #postCounts = new Map<AgentState, number>();
  readonly name: string;
  readonly facts: FactFeed;

  constructor(context: Context, parts: StoreParts, name: string, holders: readonly AgentState[]) {
    this.#context = context;
    this.#parts = parts;
    this.name = name;
    const terms = { kind: 'post', store: name, holders } as const;
    this.#feed = createFeed<BoardEntry>(context, parts.network, {
      ...terms,
      onEntries: replicaRecorder(context, name),
    });
    this.facts = new FactFeed(context, parts, terms);
    this.#shared = parts.network.conditions.isPerfect && !parts.knowledge.isLocal ? new BoardReplica() : undefined;
  }

  replicaOf(agent: AgentState): BoardReplica {
    if (this.#shared) return this.#shared;
    const replica = this.#replicas.get(agent) ?? new BoardReplica();
    this.#replicas.set(agent, replica);
    for (const entry of this.#feed.take(agent)) {
      this.#parts.knowledge.learn(agent, entry.post.facts, this.facts.listener);
      replica.insert(entry);
    }
    return replica;
  }

  catchUp(agent: AgentState): void {
    this.facts.catchUp(agent);
    this.replicaOf(agent);
  }

  post(agent: AgentState, text: string, given?: readonly Intent[], givenFacts?: readonly Fact[]): void {
    if (agent.isSilent) return;
    const { clock, recorder } = this.#context;
    const { knowledge } = this.#parts;
    const replica = this.replicaOf(agent);
    const intents = given && dated(given, replica.standing(knowledge.observe(agent)), clock.seconds);
    const facts = givenFacts ?? knowledge.tell(agent, [this.facts.listener]);
    const sequence = (this.#postCounts.get(agent) ?? 0) + 1;
    this.#postCounts.set(agent, sequence);
    const post: Post = { author: agent.id, step: clock.step, text, intents, facts };
    const entry: BoardEntry = { order: [clock.timeMs, agent.index, sequence], post };
    if (this.#shared) replica.append(post);
    else replica.insert(entry);
    recorder.emit({ type: 'post', board: this.name, agent: agent.id, sequence, text, intents, facts });
    this.#feed.publish(agent, entry);
  }
}

/** A board in one agent's hands. */
export class BoardHandle implements SharedBoard {
  readonly #board: Board;
  readonly #agent: AgentState;
  readonly name: string;

  constructor(board: Board, agent: AgentState) {
    this.#board = board;
    this.#agent = agent;
    this.name = board.name;
  }

  get posts(): readonly Post[] {
    return this.#board.replicaOf(this.#agent).posts;
  }

  get authors(): ReadonlySet<AgentId> {
    return this.#board.replicaOf(this.#agent).authors;
  }

  get facts(): FactFeed {
    return this.#board.facts;
  }

  standing(observation: Observation): Intent[] {
    return this.#board.replicaOf(this.#agent).standing(observation);
  }

  post(text: string, intents?: readonly Intent[], facts?: readonly Fact[]): void {
    this.#board.post(this.#agent, text, intents, facts);
  }
}
