import { randomExponential } from 'd3-random';
import type { NetworkConditions, TransmissionKind } from '../../contracts/network.ts';
import { createRandom, type Random } from '../../random.ts';
import type { Fate } from '../../trace/events.ts';
import type { Context } from '../context.ts';
import { conditionsOf } from './conditions.ts';
import type { Reach } from './reach.ts';

/** An agent or a robot. */
export interface Station {
  readonly id: string;
  /** It hears nothing and sends nothing. */
  readonly isSilent?: boolean;
}

export interface Packet {
  readonly kind: TransmissionKind;
  readonly from: Station;
  readonly bytes: number;
  /** The graph or board that it is about. */
  readonly store?: string;
  /** The id of the message that it carries. */
  readonly message?: number;
}

/** The size of a payload on the air: that of its JSON, in UTF-8. */
export function bytesOf(payload: unknown): number {
  return Buffer.byteLength(JSON.stringify(payload));
}

interface Copy<To extends Station> {
  readonly id: number;
  readonly packet: Packet;
  readonly to: To;
  readonly onFate: (to: To, fate: Fate) => void;
}

/** Carries everything that passes between agents and robots, and puts it to the same loss, delay, rate and reach. */
export class Network {
  readonly #context: Context;
  /** One stream for each sender and kind, so that no other traffic shifts its draws. */
  readonly #streams = new Map<string, Random>();
  readonly #busyUntilMs = new Map<Station, number>();
  readonly #underWay = new Set<{ readonly id: number; readonly to: Station }>();
  #sent = 0;
  readonly conditions: NetworkConditions;
  readonly reach: Reach;

  constructor(context: Context, reach: Reach) {
    this.#context = context;
    this.reach = reach;
    this.conditions = conditionsOf(context.settings);
  }

  /** Sends a copy to each recipient, once. `onFate` is called when a copy arrives or is lost, which may be at once. */
  send<To extends Station>(packet: Packet, recipients: readonly To[], onFate: (to: To, fate: Fate) => void): void {
    const isAsAddressed = this.conditions.isPerfect && packet.kind !== 'repair' && packet.message !== undefined;
    const id = this.count(packet, recipients.length, isAsAddressed ? undefined : recipients);
    for (const to of recipients) {
      if (this.conditions.isPerfect) onFate(to, to.isSilent ? 'lost' : 'arrived');
      else this.#queue({ id, packet, to, onFate });
    }
  }

  /** Records a packet that needs no carrying, as when all share one object on a perfect network. */
  count({ kind, from, bytes, store, message }: Packet, recipients: number, listed?: readonly Station[]): number {
    if (recipients === 0) return 0;
    const id = ++this.#sent;
    const to = listed?.map((station) => station.id);
    this.#context.recorder.emit({
      type: 'transmission',
      id,
      kind,
      from: from.id,
      to,
      recipients,
      bytes,
      store,
      message,
    });
    return id;
  }

  /** How long until all that the sender has queued is on the air. */
  backlogMs(sender: Station): number {
    return Math.max(0, Math.ceil((this.#busyUntilMs.get(sender) ?? 0) - this.#context.clock.timeMs));
  }

  /** Accounts for the copies that the episode's end caught under way. */
  cutOff(): void {
    for (const { id, to } of this.#underWay) {
      this.#context.recorder.emit({ type: 'reception', id, to: to.id, fate: 'cut-off' });
    }
  }

  #queue<To extends Station>(copy: Copy<To>): void {
    const { settings, clock } = this.#context;
    const { from, bytes } = copy.packet;
    if (settings.bytesPerSecond !== undefined) {
      const startMs = Math.max(clock.timeMs, this.#busyUntilMs.get(from) ?? 0);
      this.#busyUntilMs.set(from, startMs + (1000 * bytes) / settings.bytesPerSecond);
    }
    this.#after(this.backlogMs(from), copy, () => this.#depart(copy));
  }

  #depart<To extends Station>(copy: Copy<To>): void {
    const { messageLoss, messageDelaySeconds } = this.#context.settings;
    const { packet, to } = copy;
    const { next } = this.#streamOf(packet);
    if (!this.reach.canReach(packet.from.id, to.id)) this.#end(copy, 'unreachable');
    else if (messageLoss > 0 && next() < messageLoss) this.#end(copy, 'lost');
    else {
      const seconds = messageDelaySeconds > 0 ? randomExponential.source(next)(1 / messageDelaySeconds)() : 0;
      this.#after(Math.ceil(1000 * seconds), copy, () => this.#end(copy, to.isSilent ? 'lost' : 'arrived'));
    }
  }

  #after<To extends Station>(delayMs: number, copy: Copy<To>, goOn: () => void): void {
    if (delayMs === 0) goOn();
    else {
      this.#underWay.add(copy);
      this.#context.clock.afterMs(delayMs, goOn);
    }
  }

  #end<To extends Station>(copy: Copy<To>, fate: Fate): void {
    this.#underWay.delete(copy);
    this.#context.recorder.emit({ type: 'reception', id: copy.id, to: copy.to.id, fate });
    copy.onFate(copy.to, fate);
  }

  #streamOf({ from, kind }: Packet): Random {
    const concern = `network/${kind}/${from.id}`;
    const stream = this.#streams.get(concern) ?? createRandom(this.#context.seed, concern);
    this.#streams.set(concern, stream);
    return stream;
  }
}
