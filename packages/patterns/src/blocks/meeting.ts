import type { Agent, AgentId, Message, MessageContent, Peer, Plan, Section } from '@teamgraph/core';
import { gather } from './conversation.ts';
import { describeProposal, type Proposal, proposalIn, propose } from './proposals.ts';

const REQUEST = 'meeting wanted';
const CALL = 'meeting called';
/** If this many would-be chairs do not answer, the agent calls the meeting itself. */
const CHAIRS_TRIED = 2;
/** The meeting's own messages. A planner sees what was said in `minutes`. */
const QUIETLY = { interrupt: false, shown: false };

export interface MeetingOptions {
  /** How long everybody waits for a speaker. */
  readonly timeoutSeconds: number;
  /** Who gets everybody's view, and so can plan for all with `planFor`. Everybody when left out. */
  readonly viewsTo?: 'chair' | 'everybody';
}

/** One agent's side of a meeting. Every attendee must call `floor` and `poll` in the same order. */
export class Meeting {
  /** The chair first, and this agent among them. */
  readonly attendees: readonly Peer[];
  readonly chair: Peer;
  readonly #agent: Agent;
  readonly #name: string;
  readonly #timeoutSeconds: number;
  readonly #said: { readonly speaker: AgentId; readonly content: MessageContent }[] = [];
  #items = 0;
  /** A speaker was not heard in time. From then on `floor` and `poll` give nothing, at once. */
  hasBrokenUp = false;

  constructor(agent: Agent, name: string, attendees: readonly AgentId[], timeoutSeconds: number) {
    this.#agent = agent;
    this.#name = name;
    this.#timeoutSeconds = timeoutSeconds;
    this.attendees = attendees.flatMap((id) => agent.group.find((peer) => peer.id === id) ?? []);
    this.chair = this.attendees[0] as Peer;
  }

  /** What has been said so far, for `sections`. */
  readonly minutes = (): Section[] => {
    const lines = this.#said.flatMap(({ speaker, content }) => {
      const words = describeProposal(proposalIn(content) ?? content);
      return words ? `${speaker}: ${words}` : [];
    });
    return [{ title: 'Said in this meeting', text: lines.join('\n') }];
  };

  /** The attendees in turn, for this many rounds or until the meeting breaks up. */
  *speakers(rounds: number): Generator<{ speaker: Peer; allHaveSpoken: boolean; isLastWord: boolean }> {
    const count = this.attendees.length;
    for (let turn = 1; turn <= rounds * count && !this.hasBrokenUp; turn++) {
      yield {
        speaker: this.attendees[(turn - 1) % count] as Peer,
        allHaveSpoken: turn >= count,
        isLastWord: turn === rounds * count,
      };
    }
  }

  /** The speaker runs `speak` and tells all the others, who listen. Everybody gets what was said. */
  async floor(
    speaker: Peer,
    speak: () => MessageContent | Promise<MessageContent>,
  ): Promise<MessageContent | undefined> {
    return this.#floor(speaker, speak, this.#timeoutSeconds);
  }

  /** Everybody runs `speak` at once. The chair collects the remarks that come in time, and tells all the others. */
  async poll(speak: () => Promise<readonly string[]>): Promise<readonly string[]> {
    if (this.hasBrokenUp) return [];
    const agent = this.#agent;
    const topic = this.#nextTopic();
    const timeoutSeconds = this.#timeoutSeconds;
    const isChair = agent.id === this.chair.id;
    const [own, replies] = await Promise.all([
      speak(),
      gather(agent, isChair ? this.attendees : [], { topic, timeoutSeconds }),
    ]);
    if (!isChair) agent.send(this.chair, { topic, data: own }, QUIETLY);
    const remarks = [...own, ...replies.flatMap(({ data }) => data as string[])];
    const told = await this.#floor(
      this.chair,
      () => ({ text: remarks.join('\n'), data: remarks.length }),
      2 * timeoutSeconds,
    );
    return told?.data ? (told.text ?? '').split('\n') : [];
  }

  #nextTopic(): string {
    return `${this.#name}, item ${++this.#items}`;
  }

  async #floor(
    speaker: Peer,
    speak: () => MessageContent | Promise<MessageContent>,
    timeoutSeconds: number,
  ): Promise<MessageContent | undefined> {
    if (this.hasBrokenUp) return undefined;
    const agent = this.#agent;
    const topic = this.#nextTopic();
    const isSpeaker = speaker.id === agent.id;
    const content = await (isSpeaker ? speak() : hearInReach(agent, speaker, topic, timeoutSeconds));
    if (isSpeaker)
      agent.send(
        this.attendees.filter(({ id }) => id !== agent.id),
        content,
        { ...QUIETLY, topic },
      );
    if (content) this.#said.push({ speaker: speaker.id, content });
    else this.hasBrokenUp = true;
    return content;
  }
}

/** How long an answer that needs no planner may take on this network, with a few losses. */
function rollCallSeconds({ network }: Agent): number {
  return 0.5 + 10 * network.delaySeconds + 2 * (network.resendSeconds ?? 0);
}

/** Waits for the speaker, but no longer than it stays in reach. */
async function hearInReach(
  agent: Agent,
  speaker: Peer,
  topic: string,
  timeoutSeconds: number,
): Promise<Message | undefined> {
  const untilSeconds = agent.seconds + timeoutSeconds;
  const lookSeconds = agent.network.isPerfect ? timeoutSeconds : rollCallSeconds(agent);
  for (;;) {
    const secondsLeft = untilSeconds - agent.seconds;
    const message = await agent.hear(speaker, {
      topic,
      timeoutSeconds: Math.max(0, Math.min(lookSeconds, secondsLeft)),
    });
    if (message || secondsLeft <= lookSeconds || !agent.reachable.includes(speaker)) return message;
  }
}

function nameOf({ from, sentSeconds }: Pick<Message, 'from' | 'sentSeconds'>): string {
  return `meeting of ${from} at ${sentSeconds} s`;
}

async function attend(
  agent: Agent,
  call: Message,
  { timeoutSeconds, viewsTo }: MeetingOptions,
): Promise<Meeting | undefined> {
  const name = nameOf(call);
  const invited = (call.data as AgentId[]).filter((id) => id !== agent.id);
  agent.send(viewsTo === 'chair' ? call.from : invited, { topic: `${name}, present` }, { ...QUIETLY, view: true });
  const opening = await agent.hear(call.from, { topic: `${name}, open`, timeoutSeconds: 2 * rollCallSeconds(agent) });
  const attendees = (opening?.data ?? []) as AgentId[];
  return attendees.includes(agent.id) ? new Meeting(agent, name, attendees, timeoutSeconds) : undefined;
}

async function convene(
  agent: Agent,
  invited: readonly Peer[],
  { timeoutSeconds, viewsTo }: MeetingOptions,
): Promise<Meeting> {
  const name = nameOf({ from: agent.id, sentSeconds: agent.seconds });
  const call = { topic: CALL, data: [agent.id, ...invited.map(({ id }) => id)] };
  agent.send(invited, call, { shown: false, view: viewsTo !== 'chair' });
  const replies = await gather(agent, invited, { topic: `${name}, present`, timeoutSeconds: rollCallSeconds(agent) });
  const attendees = call.data.filter((id) => id === agent.id || replies.some(({ from }) => from === id));
  agent.send(invited, { topic: `${name}, open`, data: attendees }, QUIETLY);
  agent.read({ from: attendees, topic: REQUEST });
  return new Meeting(agent, name, attendees, timeoutSeconds);
}

/** The meeting that this turn belongs to: one that has been called, or else one that this agent asks for or calls. */
async function join(agent: Agent, options: MeetingOptions): Promise<Meeting | 'alone' | 'nothing to do'> {
  const waitSeconds = rollCallSeconds(agent);
  const fresh = agent
    .read()
    .filter(({ topic, sentSeconds }) => topic === REQUEST || agent.seconds - sentSeconds < waitSeconds);
  const { causes, changes } = agent.news;
  const needsPlans =
    causes.some((cause) => cause !== 'message' && cause !== 'change') || changes.some(({ urgent }) => urgent);
  let call = fresh.findLast(({ topic }) => topic === CALL);
  if (!call && !needsPlans && !fresh.some(({ topic }) => topic === REQUEST)) return 'nothing to do';
  const reachable = agent.neighbours.filter((peer) => agent.reachable.includes(peer));
  const chairs = reachable.filter(({ index }) => index < agent.index).slice(0, CHAIRS_TRIED);
  for (const chair of chairs) {
    if (call) break;
    agent.send(chair, { topic: REQUEST }, { shown: false });
    call = await agent.hear(reachable, { topic: CALL, timeoutSeconds: waitSeconds });
  }
  if (call) return (await attend(agent, call, options)) ?? (needsPlans ? 'alone' : 'nothing to do');
  return convene(agent, reachable, options);
}

/**
 * Takes the turn in a meeting. An agent that needs plans asks the first agent in its reach for one, and that agent calls
 * everybody. All attendees then run `hold`. An agent that is alone, or whose meeting breaks up, plans by itself.
 */
export async function inMeeting(
  agent: Agent,
  options: MeetingOptions,
  hold: (meeting: Meeting) => Promise<readonly Plan[] | undefined>,
): Promise<readonly Plan[]> {
  const meeting = await join(agent, options);
  if (meeting === 'nothing to do') return [];
  if (meeting !== 'alone' && meeting.attendees.length > 1) {
    const plans = await hold(meeting);
    if (plans || !meeting.hasBrokenUp) return plans ?? [];
  }
  return (await agent.decide()).plans;
}

/**
 * The attendees speak in turn, each shown what was said, until one closes with plans for all. That is allowed once
 * everybody has had a turn, and the last speaker must.
 */
export async function discuss(agent: Agent, meeting: Meeting, rounds: number): Promise<Proposal | undefined> {
  for (const { speaker, allHaveSpoken, isLastWord } of meeting.speakers(rounds)) {
    const closing = isLastWord
      ? 'Yours is the last word: close the meeting with plans for all the robots.'
      : 'If you all agree, close the meeting with plans for all the robots. Give no plans to let the next agent speak.';
    const said = await meeting.floor(speaker, async () => {
      const { message, plans } = await agent.decide({
        ...(allHaveSpoken ? { planFor: meeting.attendees, instruction: closing } : { plans: false }),
        message: 'Say what your robots could do next, and answer what the others have said.',
        sections: meeting.minutes,
      });
      return propose({ text: message?.text, plans });
    });
    const proposal = proposalIn(said);
    if (proposal?.plans?.length) return proposal;
  }
  return undefined;
}
