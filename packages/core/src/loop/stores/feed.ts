import type { AgentState } from '../agents/agent-state.ts';
import type { Context } from '../context.ts';
import { bytesOf, type Network } from '../network/network.ts';
import { type LogTerms, ReplicatedLog } from './replicated-log.ts';

/** Values that holders publish, and that each of the others takes when it next looks. */
export interface Feed<Value> {
  publish(author: AgentState, value: Value): void;
  /** What has reached the holder from others since it last took any. */
  take(holder: AgentState): readonly Value[];
}

type FeedTerms<Value> = Omit<LogTerms<Value>, 'onEntries'> & Partial<Pick<LogTerms<Value>, 'onEntries'>>;

/** One list for all, so that publishing costs the same however many hold it. */
function instantFeed<Value>(network: Network, { kind, store, holders }: FeedTerms<Value>): Feed<Value> {
  const published: { readonly author: AgentState; readonly value: Value }[] = [];
  const taken = new Map<AgentState, number>();
  return {
    publish(author, value) {
      published.push({ author, value });
      network.count({ kind, from: author, bytes: bytesOf(value), store }, holders.length - 1);
    },
    take(holder) {
      const news = published.slice(taken.get(holder) ?? 0);
      taken.set(holder, published.length);
      return news.filter(({ author }) => author !== holder).map(({ value }) => value);
    },
  };
}

export function createFeed<Value>(context: Context, network: Network, terms: FeedTerms<Value>): Feed<Value> {
  if (network.conditions.isPerfect) return instantFeed(network, terms);
  const arrived = new Map(terms.holders.map((holder): [AgentState, Value[]] => [holder, []]));
  const log = new ReplicatedLog<Value>(context, network, {
    ...terms,
    onEntries(holder, entries) {
      for (const { value } of entries) arrived.get(holder)?.push(value);
      terms.onEntries?.(holder, entries);
    },
  });
  return {
    publish: (author, value) => log.append(author, value),
    take: (holder) => arrived.get(holder)?.splice(0) ?? [],
  };
}

/** Puts on the trace that these entries are now in the holder's replica. */
export function replicaRecorder({ recorder }: Context, store: string): LogTerms<unknown>['onEntries'] {
  return ({ id }, entries) =>
    recorder.emit({
      type: 'replica',
      store,
      agent: id,
      entries: entries.map(({ author, sequence }) => [author, sequence]),
    });
}
