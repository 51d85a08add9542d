import type { HearOptions } from '../../contracts/agent.ts';
import type { AgentId } from '../../contracts/json.ts';
import type { Message } from '../../contracts/message.ts';
import type { RobotReport } from '../../contracts/observation.ts';
import type { AgentState, InboxItem, Listener } from '../agents/agent-state.ts';
import type { Stages } from '../agents/stages.ts';
import type { Turns } from '../agents/turns.ts';
import { cancel } from '../clock/timeline.ts';
import type { Context } from '../context.ts';
import type { Knowledge } from '../knowledge.ts';

interface Filter {
  readonly from: readonly AgentId[] | undefined;
  readonly topic: string | undefined;
}

function matches({ message, isHeard }: InboxItem, { from, topic }: Filter): boolean {
  return !isHeard && (!from || from.includes(message.from)) && (topic === undefined || topic === message.topic);
}

function take(item: InboxItem): Message {
  item.isHeard = true;
  return item.message;
}

/** What becomes of a message that has arrived: it ends a wait, interrupts, or is kept for the next turn. */
export class Inboxes {
  readonly #context: Context;
  readonly #stages: Pick<Stages, 'interrupt'>;
  readonly #turns: Pick<Turns, 'suspend' | 'after'>;
  readonly #knowledge: Pick<Knowledge, 'learn'>;

  constructor(
    context: Context,
    stages: Pick<Stages, 'interrupt'>,
    turns: Pick<Turns, 'suspend' | 'after'>,
    knowledge: Pick<Knowledge, 'learn'>,
  ) {
    this.#context = context;
    this.#stages = stages;
    this.#turns = turns;
    this.#knowledge = knowledge;
  }

  deliver(agent: AgentState, message: Message, datedReports: readonly RobotReport[], isHidden = false): void {
    const { from, intents, facts, interrupts } = message;
    this.#knowledge.learn(agent, facts, from);
    if (agent.isInFirstTurn) agent.heardFrom.add(from);
    if (intents) {
      agent.claims.add(intents);
      agent.heardIntentsFrom.add(from);
    }
    for (const report of datedReports) agent.reports.set(report.id, report);
    agent.keepIfOrder(message);
    const item: InboxItem = {
      message,
      isHidden,
      isHeard: false,
      isShown: false,
      callsForTurn: interrupts && !!agent.turn,
    };
    agent.inbox.push(item);
    const listener = agent.turn?.listeners.find((filter) => matches(item, filter));
    if (listener) this.#stopListening(agent, listener, take(item));
    else if (interrupts && !agent.isDeciding) this.#stages.interrupt(agent, from);
  }

  read(agent: AgentState, filter: Filter): Message[] {
    return agent.inbox.filter((item) => matches(item, filter)).map(take);
  }

  hear(
    agent: AgentState,
    from: readonly AgentId[],
    { timeoutSeconds, topic }: HearOptions,
  ): Promise<Message | undefined> {
    const { clock, recorder } = this.#context;
    const waiting = agent.inbox.find((item) => matches(item, { from, topic }));
    if (waiting || from.length === 0) return Promise.resolve(waiting && take(waiting));
    recorder.emit({ type: 'listen', agent: agent.id, from });
    const { promise, resume } = this.#turns.suspend<Message | undefined>(agent);
    const listener: Listener = { from, topic, sinceMs: clock.timeMs, resume };
    if (agent.turn) agent.turn.listeners = [...agent.turn.listeners, listener];
    if (timeoutSeconds !== undefined && timeoutSeconds !== Infinity) {
      listener.timeout = this.#turns.after(agent, timeoutSeconds, () =>
        this.#stopListening(agent, listener, undefined),
      );
    }
    return promise;
  }

  #stopListening(agent: AgentState, listener: Listener, message: Message | undefined): void {
    const { clock, recorder } = this.#context;
    const { from, sinceMs, timeout, resume } = listener;
    cancel(timeout);
    if (agent.turn) agent.turn.listeners = agent.turn.listeners.filter((other) => other !== listener);
    const waitedMs = clock.timeMs - sinceMs;
    recorder.emit({ type: 'heard', agent: agent.id, from, waitedMs, message: message?.id ?? null });
    // The sender's turn is still running, and finishes its instant first.
    clock.afterMs(0, () => resume(message));
  }
}
