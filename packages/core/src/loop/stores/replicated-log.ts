import type { AgentId } from '../../contracts/json.ts';
import type { TransmissionKind } from '../../contracts/network.ts';
import { createRandom, type Random } from '../../random.ts';
import type { AgentState } from '../agents/agent-state.ts';
import { type Alarm, cancel } from '../clock/timeline.ts';
import type { Context } from '../context.ts';
import { isLossy, repairSeconds } from '../network/conditions.ts';
import { bytesOf, type Network } from '../network/network.ts';
import type { CanReach } from '../network/reach.ts';
import { Digest, type EntryId } from './digest.ts';

/** A holder that has had no news for this many rounds of repair, each twice as long as the last, stops asking. */
const MAX_QUIET_ROUNDS = 12;

export interface Entry<Value> extends EntryId {
  readonly author: AgentId;
  readonly value: Value;
  readonly bytes: number;
}

interface Holder<Value> {
  readonly index: number;
  readonly agent: AgentState;
  readonly digest: Digest<Entry<Value>>;
  readonly random: Random;
  quietRounds: number;
  nextRound?: Alarm;
  /** Until when entries of this log are in its radio's queue. */
  sendingUntilMs: number;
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
  readonly #holders: ReadonlyMap<AgentState, Holder<Value>>;
  readonly #written: Entry<Value>[][];

  constructor(context: Context, network: Network, terms: LogTerms<Value>) {
    this.#context = context;
    this.#network = network;
    this.#terms = terms;
    this.#written = terms.holders.map(() => []);
    const randomFor = ({ id }: AgentState): Random => createRandom(context.seed, `repair/${terms.store}/${id}`);
    this.#holders = new Map(
      terms.holders.map((agent, index) => [
        agent,
        {
          index,
          agent,
          digest: new Digest(this.#written),
          random: randomFor(agent),
          quietRounds: 0,
          sendingUntilMs: 0,
        },
      ]),
    );
    network.reach.onChange((couldReach) => this.#greetNewcomers(couldReach));
  }

  append(agent: AgentState, value: Value, bytes = bytesOf(value)): void {
    const { kind, store, holders } = this.#terms;
    const holder = this.#holderOf(agent);
    const written = this.#written[holder.index] as Entry<Value>[];
    const entry = { author: agent.id, authorIndex: holder.index, sequence: written.length + 1, value, bytes };
    written.push(entry);
    holder.digest.add(entry);
    this.#repairSoon(holder);
    const others = holders.filter((other) => other !== agent);
    this.#network.send({ kind, from: agent, bytes, store }, others, (to, fate) => {
      if (fate === 'arrived') this.#take(this.#holderOf(to), [entry]);
    });
    this.#noteQueue(holder);
  }

  #take(holder: Holder<Value>, entries: readonly Entry<Value>[]): void {
    const news = entries.filter((entry) => !holder.digest.has(entry));
    if (news.length === 0) return;
    for (const entry of news) holder.digest.add(entry);
    this.#repairSoon(holder);
    this.#terms.onEntries(holder.agent, news);
  }

  #repairSoon(holder: Holder<Value>): void {
    if (!isLossy(this.#context.settings) || (holder.nextRound && holder.quietRounds === 0)) return;
    cancel(holder.nextRound);
    holder.quietRounds = 0;
    this.#scheduleRound(holder);
  }

  #scheduleRound(holder: Holder<Value>): void {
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
  #offerDigest(holder: Holder<Value>, fits: (other: AgentState) => boolean): boolean {
    const { agent, random } = holder;
    const { canReach } = this.#network.reach;
    const partners = this.#terms.holders.filter(
      (other) => other !== agent && canReach(agent.id, other.id) && fits(other),
    );
    if (partners.length > 0) this.#sendRepair(holder, this.#holderOf(random.pick(partners)), [], true);
    return partners.length > 0;
  }

  #sendRepair(from: Holder<Value>, to: Holder<Value>, entries: readonly Entry<Value>[], asksForRest: boolean): void {
    // What is still queued would only be sent twice.
    if (from.agent.isSilent || from.sendingUntilMs > this.#context.clock.timeMs) return;
    const digest = asksForRest ? from.digest.copy() : undefined;
    const bytes = entries.reduce((sum, entry) => sum + entry.bytes, digest?.bytes ?? 0);
    this.#network.send({ kind: 'repair', from: from.agent, bytes, store: this.#terms.store }, [to.agent], (_, fate) => {
      if (fate !== 'arrived') return;
      this.#take(to, entries);
      if (!digest) return;
      const lacking = to.digest.missingFrom(digest);
      const wantsAny = digest.missingFrom(to.digest).length > 0;
      if (lacking.length === 0 && !wantsAny) return;
      this.#repairSoon(to);
      this.#sendRepair(to, from, lacking, wantsAny);
    });
    if (entries.length > 0) this.#noteQueue(from);
  }

  #noteQueue(holder: Holder<Value>): void {
    holder.sendingUntilMs = this.#context.clock.timeMs + this.#network.backlogMs(holder.agent);
  }

  #holderOf(agent: AgentState): Holder<Value> {
    return this.#holders.get(agent) as Holder<Value>;
  }
}
