import type { SendOptions } from '../../contracts/agent.ts';
import type { Message, MessageContent } from '../../contracts/message.ts';
import { type AgentState, idsOf } from '../agents/agent-state.ts';
import type { Agents } from '../agents/agents.ts';
import { dated } from '../claims.ts';
import type { Context } from '../context.ts';
import type { Knowledge } from '../knowledge.ts';
import { viewOf } from '../planning/joint.ts';
import type { Delivery } from './delivery.ts';
import type { Inboxes } from './inboxes.ts';
import { bytesOf, type Packet } from './network.ts';

export interface MailParts {
  readonly agents: Agents;
  readonly knowledge: Knowledge;
  readonly delivery: Delivery;
  readonly inboxes: Pick<Inboxes, 'deliver'>;
}

/** Sends what the study counts as messages: those of patterns, notifications, and word that a wait is over. */
export class Mail {
  readonly #context: Context;
  readonly #parts: MailParts;
  /** For each message, the recipients that it has neither reached nor been lost to. */
  readonly #outstanding = new Map<number, Set<AgentState>>();
  #sent = 0;

  constructor(context: Context, parts: MailParts) {
    this.#context = context;
    this.#parts = parts;
  }

  get isAnyUnderWay(): boolean {
    return this.#outstanding.size > 0;
  }

  send(sender: AgentState, recipients: readonly AgentState[], given: MessageContent, options: SendOptions): void {
    if (recipients.length === 0) return;
    const { knowledge } = this.#parts;
    const { text, reports, data, topic } = given;
    let { intents } = given;
    if (intents?.length) {
      intents = dated(intents, sender.claims.standing(knowledge.observe(sender)), this.#context.clock.seconds);
      sender.claims.add(intents);
    }
    const facts = given.facts ?? (knowledge.isLocal ? knowledge.tell(sender, idsOf(recipients)) : undefined);
    this.#dispatch(sender, recipients, 'message', options, { text, intents, reports, facts, data, topic });
  }

  budgetLeft(agent: AgentState): number {
    return this.#context.loop.notifyBudget - agent.usageIn(this.#context.clock.step).notifications;
  }

  notify(sender: AgentState, recipients: readonly AgentState[]): boolean {
    if (recipients.length === 0) return true;
    const { loop, clock } = this.#context;
    if (this.budgetLeft(sender) < 1) {
      const message = `${idsOf(recipients).join(', ')} not notified: the budget of ${loop.notifyBudget} a step is spent.`;
      this.#parts.agents.refuse(sender, 'OVER_BUDGET', message);
      return false;
    }
    sender.usageIn(clock.step).notifications++;
    this.#dispatch(sender, recipients, 'notification', {});
    return true;
  }

  /** Tells the receiver that the sender's robots have brought about what its own are waiting for. */
  sendProgress(sender: AgentState, receiver: AgentState, about: readonly string[], onArrival: () => void): void {
    const id = ++this.#sent;
    const kind = 'progress';
    this.#context.recorder.emit({ type: 'message', id, from: sender.id, to: [receiver.id], kind, interrupts: false });
    const packet: Packet = { kind, from: sender, bytes: bytesOf({ id, from: sender.id, kind, about }), message: id };
    this.#carry(id, packet, [receiver], onArrival);
  }

  /** Records as lost the messages that were still being sent again when the episode ended. */
  cutOff(): void {
    if (this.#context.settings.resendSeconds === undefined) return;
    for (const [id, recipients] of this.#outstanding) {
      for (const to of recipients) this.#context.recorder.emit({ type: 'delivery', id, to: to.id, fate: 'lost' });
    }
  }

  #dispatch(
    sender: AgentState,
    recipients: readonly AgentState[],
    kind: Message['kind'],
    { interrupt: interrupts = true, shown = true, view: hasView }: SendOptions,
    content?: MessageContent,
  ): void {
    const { recorder, clock } = this.#context;
    this.#parts.agents.countSignal(sender);
    const id = ++this.#sent;
    recorder.emit({ type: 'message', id, from: sender.id, to: idsOf(recipients), kind, interrupts, content });
    const message: Message = { id, from: sender.id, kind, interrupts, sentSeconds: clock.seconds, ...content };
    const view = hasView ? viewOf(sender, this.#parts.knowledge.observe(sender)) : undefined;
    const viewBytes = view ? bytesOf([view.robots, view.observation.describe()]) : 0;
    const packet: Packet = { kind, from: sender, bytes: bytesOf(message) + viewBytes, message: id };
    const datedReports = content?.reports?.map((report) => ({ step: clock.step, ...report })) ?? [];
    sender.keepIfOrder(message);
    this.#carry(id, packet, recipients, (to) => {
      if (view) to.views.set(sender.id, view);
      this.#parts.inboxes.deliver(to, message, datedReports, !shown);
    });
  }

  #carry(id: number, packet: Packet, recipients: readonly AgentState[], deliver: (to: AgentState) => void): void {
    const { recorder, clock, settings } = this.#context;
    const sentMs = clock.timeMs;
    const outstanding = new Set(recipients);
    this.#outstanding.set(id, outstanding);
    const settle = (to: AgentState, fate: 'delayed' | 'lost' | undefined): void => {
      outstanding.delete(to);
      if (outstanding.size === 0) this.#outstanding.delete(id);
      if (fate) recorder.emit({ type: 'delivery', id, to: to.id, fate });
    };
    this.#parts.delivery.send(packet, recipients, {
      resendSeconds: settings.resendSeconds,
      onArrival(to) {
        settle(to, clock.timeMs > sentMs ? 'delayed' : undefined);
        deliver(to);
      },
      onLoss: (to) => settle(to, 'lost'),
    });
  }
}
