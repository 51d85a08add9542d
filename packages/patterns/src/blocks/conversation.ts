import type { Agent, DecideOptions, Message, MessageContent, Peer, Plan, Recipients } from '@teamgraph/core';

export interface GatherOptions {
  /** For all the replies together. */
  readonly timeoutSeconds: number;
  readonly topic?: string;
}

/** One message from each peer, in the order of arrival; fewer if the time runs out. */
export async function gather(agent: Agent, peers: readonly Peer[], options: GatherOptions): Promise<Message[]> {
  const deadlineSeconds = agent.seconds + options.timeoutSeconds;
  const replies: Message[] = [];
  const awaited = [...new Set(peers)].filter(({ id }) => id !== agent.id);
  while (awaited.length > 0) {
    const timeoutSeconds = Math.max(0, deadlineSeconds - agent.seconds);
    const reply = await agent.hear(awaited, { timeoutSeconds, topic: options.topic });
    if (!reply) break;
    replies.push(reply);
    const index = awaited.findIndex(({ id }) => id === reply.from);
    awaited.splice(index, 1);
  }
  return replies;
}

/** Interrupts the peers with a message, and gathers their replies. Late replies to an earlier one do not count. */
export async function askAndGather(
  agent: Agent,
  peers: readonly Peer[],
  content: MessageContent | string | undefined,
  options: GatherOptions,
): Promise<Message[]> {
  if (content === undefined) return [];
  agent.read({ from: peers, topic: options.topic });
  agent.send(peers, content);
  return gather(agent, peers, options);
}

/** One planner call that writes a reply and no plans. The reply does not interrupt. */
export async function reply(agent: Agent, to: Recipients, instruction: string): Promise<void> {
  const { message } = await agent.decide({ plans: false, message: instruction });
  agent.send(to, message, { interrupt: false });
}

export interface RelayOptions extends DecideOptions {
  /** Waited for, if it is deciding. */
  readonly from: Peer | undefined;
  readonly to: Recipients;
  readonly message: string;
  readonly timeoutSeconds: number;
}

/** Waits for one peer's word, then makes one call for the plans and a message that interrupts the next agents. */
export async function relay(
  agent: Agent,
  { from, to, timeoutSeconds, ...options }: RelayOptions,
): Promise<readonly Plan[]> {
  if (from?.isDeciding) await agent.hear(from, { timeoutSeconds });
  const hasListeners = Array.isArray(to) ? to.length > 0 : to !== undefined;
  const { plans, message } = await agent.decide(hasListeners ? options : { ...options, message: undefined });
  agent.send(to, message);
  return plans;
}
