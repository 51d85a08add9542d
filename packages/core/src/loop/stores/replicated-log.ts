import type { AgentId } from '../../contracts/json.ts';
import type { TransmissionKind } from '../../contracts/network.ts';
import { createRandom, type Random } from '../../random.ts';
import type { AgentState } from '../agents/agent-state.ts';
import { type Alarm, cancel } from '../clock/timeline.ts';
import type { Context } from '../context.ts';
import { isLossy, repairSeconds } from '../network/conditions.ts';
import { bytesOf, type Network } from '../network/network.ts';
import type { CanReach } from '../network/reach.ts';

/** A holder that has had no news for this many rounds of repair, each twice as long as the last, stops asking. */
const MAX_QUIET_ROUNDS = 12;

export interface Entry<Value> {
  readonly author: AgentId;
  /** Counts each author's entries from 1. */
  readonly sequence: number;
  readonly value: Value;
  readonly bytes: number;
}

/** For each author, how many of its entries a holder has without a gap, then any that it has beyond the gap. */
type Digest = Record<AgentId, readonly number[]>;

interface Holder {
  readonly agent: AgentState;
  readonly digest: Digest;
  readonly random: Random;
  quietRounds: number;
  nextRound?: Alarm;
  /** Until when entries of this log are in its radio's queue. */
  sendingUntilMs: number;
}

function holds(digest: Digest, { author, sequence }: Entry<unknown>): boolean {
  const held = digest[author];
  return held !== undefined && (sequence <= (held[0] as number) || held.includes(sequence));
}

function add(digest: Digest, { author, sequence }: Entry<unknown>): void {
  let [gapless = 0, ...beyond] = digest[author] ?? [];
  beyond.push(sequence);
  while (beyond.includes(gapless + 1)) gapless++;
  digest[author] = [gapless, ...beyond.filter((other) => other > gapless)];
}

export interface LogTerms<Value> {
  readonly kind: TransmissionKind;
  readonly store: string;
  readonly holders: readonly AgentState[];
  /** Gets each entry once for every holder but its author, in whatever order they come. */
  readonly onEntries: (holder: AgentState, entries: readonly Entry<Value>[]) => void;
}

/**
 * Spreads entries among holders over an imperfect network. An entry is sent to every holder once. To mend losses, a
 * holder sends its digest to one other that it can reach, and the two exchange what each lacks. It does so on meeting
 * one, soon after any news, and ever more seldom while there is none.
 */
export class ReplicatedLog<Value> {
  readonly #context: Context;
  readonly #network: Network;
  readonly #terms: LogTerms<Value>;
  readonly #holders: ReadonlyMap<AgentState, Holder>;
  /** Every entry, by author. A holder reads only those that its digest lists. */
  readonly #written = new Map<AgentId, Entry<Value>[]>();

  constructor(context: Context, network: Network, terms: LogTerms<Value>) {
    this.#context = context;
    this.#network = network;
    this.#terms = terms;
    const randomFor = ({ id }: AgentState): Random => createRandom(context.seed, `repair/${terms.store}/${id}`);
    this.#holders = new Map(
      terms.holders.map((agent) => [
        agent,
        { agent, digest: {}, random: randomFor(agent), quietRounds: 0, sendingUntilMs: 0 },
      ]),
    );
    network.reach.onChange((couldReach) => this.#greetNewcomers(couldReach));
  }

  append(agent: AgentState, value: Value, bytes = bytesOf(value)): void {
    const { kind, store, holders } = this.#terms;
    const written = this.#written.get(agent.id) ?? [];
    const entry = { author: agent.id, sequence: written.length + 1, value, bytes };
    written.push(entry);
    this.#written.set(agent.id, written);
    const holder = this.#holderOf(agent);
    add(holder.digest, entry);
    this.#repairSoon(holder);
    const others = holders.filter((other) => other !== agent);
    this.#network.send({ kind, from: agent, bytes, store }, others, (to, fate) => {
      if (fate === 'arrived') this.#take(this.#holderOf(to), [entry]);
    });
    this.#noteQueue(holder);
  }

  #take(holder: Holder, entries: readonly Entry<Value>[]): void {
    const news = entries.filter((entry) => !holds(holder.digest, entry));
    if (news.length === 0) return;
    for (const entry of news) add(holder.digest, entry);
    this.#repairSoon(holder);
    this.#terms.onEntries(holder.agent, news);
  }

  #repairSoon(holder: Holder): void {
    if (!isLossy(this.#context.settings) || (holder.nextRound && holder.quietRounds === 0)) return;
    cancel(holder.nextRound);
    holder.quietRounds = 0;
    this.#scheduleRound(holder);
  }

  #scheduleRound(holder: Holder): void {
    const waitMs = Math.ceil(1000 * repairSeconds(this.#network.conditions)) * 2 ** holder.quietRounds;
    holder.nextRound = this.#context.clock.afterMs(this.#network.backlogMs(holder.agent) + waitMs, () => {
      if (++holder.quietRounds < MAX_QUIET_ROUNDS) this.#scheduleRound(holder);
      this.#offerDigest(holder, () => true);
    });
  }

  #greetNewcomers(couldReach: CanReach): void {
    for (const holder of this.#holders.values()) {
      if (this.#offerDigest(holder, ({ id }) => !couldReach(holder.agent.id, id))) this.#repairSoon(holder);
    }
  }

  /** False if it can reach no holder that fits. */
  #offerDigest(holder: Holder, fits: (other: AgentState) => boolean): boolean {
    const { agent, random } = holder;
    const { canReach } = this.#network.reach;
    const partners = this.#terms.holders.filter(
      (other) => other !== agent && canReach(agent.id, other.id) && fits(other),
    );
    if (partners.length > 0) this.#sendRepair(holder, this.#holderOf(random.pick(partners)), [], true);
    return partners.length > 0;
  }

  #sendRepair(from: Holder, to: Holder, entries: readonly Entry<Value>[], asksForRest: boolean): void {
    // What is still queued would only be sent twice.
    if (from.agent.isSilent || from.sendingUntilMs > this.#context.clock.timeMs) return;
    const digest = asksForRest ? { ...from.digest } : undefined;
    const bytes = entries.reduce((sum, entry) => sum + entry.bytes, digest ? bytesOf(digest) : 0);
    this.#network.send({ kind: 'repair', from: from.agent, bytes, store: this.#terms.store }, [to.agent], (_, fate) => {
      if (fate !== 'arrived') return;
      this.#take(to, entries);
      if (!digest) return;
      const lacking = this.#difference(to.digest, digest);
      const wantsAny = this.#difference(digest, to.digest).length > 0;
      if (lacking.length === 0 && !wantsAny) return;
      this.#repairSoon(to);
      this.#sendRepair(to, from, lacking, wantsAny);
    });
    if (entries.length > 0) this.#noteQueue(from);
  }

  #noteQueue(holder: Holder): void {
    holder.sendingUntilMs = this.#context.clock.timeMs + this.#network.backlogMs(holder.agent);
  }

  /** The entries that the first digest lists and the second does not. */
  #difference(has: Digest, lacks: Digest): Entry<Value>[] {
    return Object.entries(has).flatMap(([author, held]) => {
      const candidates = this.#written.get(author)?.slice(lacks[author]?.[0] ?? 0, Math.max(...held)) ?? [];
      return candidates.filter((entry) => holds(has, entry) && !holds(lacks, entry));
    });
  }

  #holderOf(agent: AgentState): Holder {
    return this.#holders.get(agent) as Holder;
  }
}
