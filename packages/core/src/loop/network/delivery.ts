import type { Clock } from '../clock/clock.ts';
import { type Alarm, cancel } from '../clock/timeline.ts';
import { bytesOf, type Network, type Packet, type Station } from './network.ts';

/** After this many attempts the wait doubles each time, and after twice as many the sender gives up. */
const STEADY_ATTEMPTS = 16;

export interface DeliveryTerms<To> {
  /** Without it, each recipient gets one attempt. */
  readonly resendSeconds: number | undefined;
  /** At most once for each recipient. */
  readonly onArrival: (to: To) => void;
  /** Nothing more will be tried, and no copy has arrived or is under way. */
  readonly onLoss?: (to: To) => void;
  /** Whether something newer has made further attempts pointless. */
  readonly isOutdated?: () => boolean;
}

interface Attempts<To> {
  readonly packet: Packet;
  readonly to: To;
  readonly terms: DeliveryTerms<To>;
  count: number;
  copiesUnderWay: number;
  hasArrived: boolean;
  /** Acknowledged, outdated or given up. */
  isOver: boolean;
  timeout: Alarm | undefined;
}

function firstAttempt<To>(packet: Packet, to: To, terms: DeliveryTerms<To>): Attempts<To> {
  return { packet, to, terms, count: 1, copiesUnderWay: 1, hasArrived: false, isOver: false, timeout: undefined };
}

/** Delivers a packet at most once, and sends it again until it is acknowledged if the terms say so. */
export class Delivery {
  readonly #clock: Readonly<Clock>;
  readonly #network: Network;
  /** A sender that knows its recipient to be out of reach keeps quiet until that changes. */
  #awaitingContact: (() => void)[] = [];

  constructor(clock: Readonly<Clock>, network: Network) {
    this.#clock = clock;
    this.#network = network;
    network.reach.onChange(() => {
      // Not at once: a plan must not reach its robot before the step that brought contact has been dealt with.
      for (const retry of this.#awaitingContact.splice(0)) clock.afterMs(0, retry);
    });
  }

  send<To extends Station>(packet: Packet, recipients: readonly To[], terms: DeliveryTerms<To>): void {
    if (terms.resendSeconds === undefined) {
      this.#network.send(packet, recipients, (to, fate) =>
        fate === 'arrived' ? terms.onArrival(to) : terms.onLoss?.(to),
      );
      return;
    }
    const all = new Map(recipients.map((to) => [to, firstAttempt(packet, to, terms)]));
    this.#network.send(packet, recipients, (to, fate) => this.#landed(all.get(to) as Attempts<To>, fate === 'arrived'));
    for (const attempts of all.values()) this.#awaitAcknowledgement(attempts);
  }

  #landed<To extends Station>(attempts: Attempts<To>, hasArrived: boolean): void {
    const { packet, to, terms } = attempts;
    attempts.copiesUnderWay--;
    if (!hasArrived) {
      this.#reportIfLost(attempts);
      return;
    }
    const acknowledgement: Packet = { kind: 'repair', from: to, bytes: bytesOf({ received: packet.message ?? 0 }) };
    this.#network.send(acknowledgement, [packet.from], (_, fate) => {
      if (fate !== 'arrived') return;
      attempts.isOver = true;
      cancel(attempts.timeout);
    });
    if (attempts.hasArrived) return;
    attempts.hasArrived = true;
    terms.onArrival(to);
  }

  #awaitAcknowledgement<To extends Station>(attempts: Attempts<To>): void {
    const { packet, terms, count, isOver } = attempts;
    if (isOver) return;
    const seconds = (terms.resendSeconds as number) * 2 ** Math.max(0, count - STEADY_ATTEMPTS);
    const waitMs = this.#network.backlogMs(packet.from) + Math.ceil(1000 * seconds);
    attempts.timeout = this.#clock.afterMs(waitMs, () => this.#resend(attempts));
  }

  #resend<To extends Station>(attempts: Attempts<To>): void {
    const { packet, to, terms } = attempts;
    if (attempts.isOver) return;
    if (attempts.count >= 2 * STEADY_ATTEMPTS || packet.from.isSilent || terms.isOutdated?.()) {
      attempts.isOver = true;
      this.#reportIfLost(attempts);
    } else if (this.#network.reach.canReach(packet.from.id, to.id)) {
      attempts.count++;
      attempts.copiesUnderWay++;
      this.#network.send({ ...packet, kind: 'repair' }, [to], (_, fate) => this.#landed(attempts, fate === 'arrived'));
      this.#awaitAcknowledgement(attempts);
    } else this.#awaitingContact.push(() => this.#resend(attempts));
  }

  #reportIfLost<To>({ isOver, hasArrived, copiesUnderWay, terms, to }: Attempts<To>): void {
    if (isOver && !hasArrived && copiesUnderWay === 0) terms.onLoss?.(to);
  }
}
