import { randomExponential } from 'd3-random';
import type { HearOptions } from '../contracts/agent.ts';
import type { AgentId } from '../contracts/json.ts';
import type { Message, MessageContent } from '../contracts/message.ts';
import { createRandom, type Random } from '../random.ts';
import { dated } from './ledger.ts';
import type { Runtime } from './runtime.ts';
import { type Letter, type Listener, Parked, type Seat } from './seat.ts';
import { idsOf } from './seat-set.ts';
import { cancel } from './timeline.ts';

function matches(
  { message, isHeard }: Letter,
  from: readonly AgentId[] | undefined,
  topic: string | undefined,
): boolean {
  return !isHeard && (!from || from.includes(message.from)) && (topic === undefined || topic === message.topic);
}

function listenerFor(letter: Letter, listeners: readonly Listener[]): Listener | undefined {
  for (const listener of listeners) if (matches(letter, listener.from, listener.topic)) return listener;
  return undefined;
}

/** Messages and notifications: budgets, imperfect links, inboxes and waiting. */
export class Mail {
  readonly #runtime: Runtime;
  readonly #linkRandom: Random;
  readonly #lastProgress = new Map<Seat, { sender: Seat; step: number; delayMs: number | undefined }>();
  #messagesSent = 0;
  /** Delayed messages that are still on their way. */
  inTransit = 0;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#linkRandom = createRandom(runtime.seed, 'links');
  }

  send(sender: Seat, recipients: readonly Seat[], given: MessageContent, interrupts: boolean): void {
    if (recipients.length === 0) return;
    const runtime = this.#runtime;
    let content = given;
    if (given.intents?.length) {
      const intents = dated(given.intents, sender.ledger.standing(runtime.observe(sender)), runtime.seconds);
      sender.ledger.add(intents);
      content = { ...given, intents };
    }
    this.#dispatch(sender, recipients, 'message', interrupts, content);
  }

  budgetLeft(seat: Seat): number {
    return this.#runtime.loop.notifyBudget - seat.spentIn(this.#runtime.step).notifications;
  }

  notify(sender: Seat, recipients: readonly Seat[]): boolean {
    if (recipients.length === 0) return true;
    const runtime = this.#runtime;
    if (this.budgetLeft(sender) < 1) {
      const ids = idsOf(recipients).join(', ');
      runtime.refuse(
        sender,
        'OVER_BUDGET',
        `${ids} not notified: the budget of ${runtime.loop.notifyBudget} a step is spent.`,
      );
      return false;
    }
    sender.spentIn(runtime.step).notifications++;
    this.#dispatch(sender, recipients, 'notification', true, undefined);
    return true;
  }

  /** Records that the sender's robots ended a wait of the receiver's. Gives the delay, or `undefined` if it is lost. */
  signalProgress(sender: Seat, receiver: Seat): number | undefined {
    // Several robots of one team that wait for the same thing hear of it in one message.
    const { step } = this.#runtime;
    const last = this.#lastProgress.get(receiver);
    if (last?.sender === sender && last.step === step) return last.delayMs;
    const id = ++this.#messagesSent;
    this.#runtime.emit({
      type: 'message',
      id,
      from: sender.id,
      to: [receiver.id],
      kind: 'progress',
      interrupts: false,
    });
    const delayMs = this.#crossLink(id, receiver);
    if (delayMs) this.#runtime.emit({ type: 'delivery', id, to: receiver.id, fate: 'delayed' });
    this.#lastProgress.set(receiver, { sender, step, delayMs });
    return delayMs;
  }

  read(seat: Seat, from: readonly AgentId[] | undefined, topic: string | undefined): Message[] {
    const messages: Message[] = [];
    for (const letter of seat.mailbox) {
      if (!matches(letter, from, topic)) continue;
      letter.isHeard = true;
      messages.push(letter.message);
    }
    return messages;
  }

  hear(seat: Seat, from: readonly AgentId[], { timeoutSeconds, topic }: HearOptions): Promise<Message | undefined> {
    const runtime = this.#runtime;
    runtime.turns.countSignal(seat);
    for (const letter of seat.mailbox) {
      if (!matches(letter, from, topic)) continue;
      letter.isHeard = true;
      return Promise.resolve(letter.message);
    }
    if (from.length === 0) return Promise.resolve(undefined);
    const { timeMs, step } = runtime;
    runtime.record({ type: 'listen', agent: seat.id, from, timeMs, step });
    const parked = new Parked<Message | undefined>(seat);
    const listener: Listener = { from, topic, sinceMs: timeMs, timeout: undefined, parked };
    parked.turn.listeners.push(listener);
    if (timeoutSeconds !== undefined && timeoutSeconds !== Infinity) {
      listener.timeout = runtime.after(seat, timeoutSeconds, () => this.#stopListening(seat, listener, undefined));
    }
    return parked.promise;
  }

  #dispatch(
    sender: Seat,
    recipients: readonly Seat[],
    kind: Message['kind'],
    interrupts: boolean,
    content: MessageContent | undefined,
  ): void {
    const runtime = this.#runtime;
    const { links } = runtime.episode.pattern;
    for (const recipient of recipients) {
      if (
        links === undefined ||
        (links !== false && links(sender.peer, recipient.peer, runtime.seats.length, runtime.patternOptions))
      )
        continue;
      runtime.misuse(sender, 'OUTSIDE_LINKS', `it sent to ${recipient.id}, which its links do not allow`);
    }
    runtime.turns.countSignal(sender);
    const id = ++this.#messagesSent;
    const { timeMs, step } = runtime;
    const to = idsOf(recipients);
    runtime.record({ type: 'message', id, from: sender.id, to, kind, interrupts, content, timeMs, step });
    const sentSeconds = runtime.seconds;
    const message: Message = {
      id,
      from: sender.id,
      kind,
      interrupts,
      sentSeconds,
      text: content?.text,
      intents: content?.intents,
      reports: content?.reports,
      topic: content?.topic,
      data: content?.data,
    };
    for (const recipient of recipients) {
      const delayMs = this.#crossLink(id, recipient);
      if (delayMs === 0) this.#deliver(recipient, message);
      else if (delayMs !== undefined) this.#deliverLate(recipient, message, delayMs);
    }
  }

  #crossLink(id: number, receiver: Seat): number | undefined {
    const { messageLoss, messageDelaySeconds } = this.#runtime.settings;
    if (receiver.isSilent || (messageLoss > 0 && this.#linkRandom.next() < messageLoss)) {
      this.#runtime.emit({ type: 'delivery', id, to: receiver.id, fate: 'lost' });
      return undefined;
    }
    if (messageDelaySeconds === 0) return 0;
    return Math.ceil(1000 * randomExponential.source(this.#linkRandom.next)(1 / messageDelaySeconds)());
  }

  #deliverLate(recipient: Seat, message: Message, delayMs: number): void {
    const runtime = this.#runtime;
    this.inTransit++;
    runtime.clock.set(runtime.timeMs + delayMs, () => {
      this.inTransit--;
      runtime.emit({
        type: 'delivery',
        id: message.id,
        to: recipient.id,
        fate: recipient.isSilent ? 'lost' : 'delayed',
      });
      if (!recipient.isSilent) this.#deliver(recipient, message);
    });
  }

  #deliver(seat: Seat, message: Message): void {
    if (message.intents) {
      seat.ledger.add(message.intents);
      seat.heardFrom.add(message.from);
    }
    if (message.reports) for (const report of message.reports) seat.reports.set(report.id, report);
    const letter: Letter = { message, isHeard: false, isShown: false, isOwed: message.interrupts && !!seat.turn };
    seat.mailbox.push(letter);
    const listener = seat.turn && listenerFor(letter, seat.turn.listeners);
    if (listener) {
      letter.isHeard = true;
      this.#stopListening(seat, listener, message);
    } else if (message.interrupts && !seat.isDeciding) this.#runtime.turns.interrupt(seat, message.from);
  }

  #stopListening(seat: Seat, listener: Listener, message: Message | undefined): void {
    const { turn } = seat;
    if (!turn) return;
    const runtime = this.#runtime;
    cancel(listener.timeout);
    const index = turn.listeners.indexOf(listener);
    if (index >= 0) turn.listeners.splice(index, 1);
    const { timeMs, step } = runtime;
    const { from, sinceMs, parked } = listener;
    const waitedMs = timeMs - sinceMs;
    runtime.record({ type: 'heard', agent: seat.id, from, waitedMs, message: message?.id ?? null, timeMs, step });
    // The sender's turn is still running, and finishes its instant first.
    runtime.clock.set(timeMs, () => runtime.turns.resume(parked, message));
  }
}
