import type { AgentId, EventOf } from '@teamgraph/core';
import { GraphHistory } from './graph-history.ts';
import type { NetworkHistory } from './network-history.ts';
import { countUntil } from './timed.ts';

const entryKey = (author: string, sequence: number | undefined): string => `${sequence} ${author}`;

/** One task graph: the merger of all writes and, on an imperfect network, each agent's replica. */
export class GraphStore {
  readonly merged: GraphHistory;
  readonly #name: string;
  readonly #network: NetworkHistory;
  readonly #writes = new Map<string, EventOf<'graph'>>();
  /** Only the last one that was asked for is kept, since each may be as large as the whole graph. */
  #replica?: { readonly agent: AgentId; readonly sources: number; readonly history: GraphHistory };

  constructor(name: string, network: NetworkHistory, isReplicated: boolean) {
    this.#name = name;
    this.#network = network;
    this.merged = new GraphHistory(isReplicated);
  }

  add(event: EventOf<'graph'>): void {
    const { entry } = event;
    this.merged.events.push(event);
    if (entry.kind === 'call' && entry.header)
      this.#writes.set(entryKey(entry.header.replica, entry.header.sequence), event);
  }

  /** The agent's own writes, and those of others from when they reached it. All writes when no agent is named. */
  heldBy(agent: AgentId | undefined): GraphHistory {
    if (agent === undefined) return this.merged;
    const arrivals = this.#network.arrivals(this.#name, agent);
    const sources = this.#writes.size + arrivals.length;
    if (this.#replica?.agent === agent && this.#replica.sources === sources) return this.#replica.history;
    const own = [...this.#writes.values()].filter(
      ({ entry }) => entry.kind === 'call' && entry.header?.replica === agent,
    );
    const heard = arrivals.flatMap(({ entries, timeMs, step }) =>
      entries.flatMap(([author, sequence]) => {
        const write = this.#writes.get(entryKey(author, sequence));
        return write ? [{ entry: write.entry, timeMs, step }] : [];
      }),
    );
    const history = new GraphHistory(true);
    for (const event of [...own, ...heard].sort((a, b) => a.timeMs - b.timeMs)) history.events.push(event);
    this.#replica = { agent, sources, history };
    return history;
  }
}

/** The posts on a board up to a moment; with an agent, those that it wrote or that had reached it. */
export function postsAt(
  posts: readonly EventOf<'post'>[],
  network: NetworkHistory,
  timeMs: number,
  agent: AgentId | undefined,
): EventOf<'post'>[] {
  const written = posts.slice(0, countUntil(posts, timeMs));
  if (agent === undefined) return written;
  const arrivals = network.arrivals(posts[0]?.board ?? '', agent);
  const heard = new Set(
    arrivals
      .slice(0, countUntil(arrivals, timeMs))
      .flatMap(({ entries }) => entries.map((entry) => entryKey(...entry))),
  );
  return written.filter((post) => post.agent === agent || heard.has(entryKey(post.agent, post.sequence)));
}
