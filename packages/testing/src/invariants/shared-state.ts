import type { Agent, Episode, Pattern, Settings, TraceEvent, TurnResult } from '@teamgraph/core';
import { leadUp, type Recording, record } from '../recording.ts';
import type { Finding, Invariant } from '../types.ts';

/** Enough for several turns of every agent. */
const IDLE_TIMES = 2;

/** All that one turn did that can reach the world. */
interface TakenTurn {
  readonly orders: ((agent: Agent) => void)[];
  /** Left out if the episode ended first. */
  ending?: { readonly seconds: number; readonly plans: TurnResult };
}

/** The agent, noting its calls of `sleep` and `delegate`, also those made through `with`, `within` and `run`. */
function watched(agent: Agent, turn: TakenTurn): Agent {
  const noted = <Value>(order: (agent: Agent) => Value): Value => {
    turn.orders.push(order);
    return order(agent);
  };
  const replaced: Partial<Agent> = {
    sleep: (steps) => noted((it) => it.sleep(steps)),
    delegate: (protocol, robots) => noted((it) => it.delegate(protocol, robots)),
    with: (options) => watched(agent.with(options), turn),
    within: (group) => watched(agent.within(group), turn),
    run: (pattern, options) =>
      agent.run({ ...pattern, turn: (inner, context) => pattern.turn(watched(inner, turn), context) }, options),
  };
  return new Proxy(agent, {
    get(_, key: keyof Agent) {
      const value = replaced[key] ?? agent[key];
      return typeof value === 'function' ? value.bind(agent) : value;
    },
  });
}

function noting(pattern: Pattern, turns: TakenTurn[][]): Pattern {
  return {
    ...pattern,
    async turn(agent, context) {
      const turn: TakenTurn = { orders: [] };
      turns[agent.index] ??= [];
      turns[agent.index]?.push(turn);
      const plans = await pattern.turn(watched(agent, turn), context);
      turn.ending = { seconds: agent.seconds, plans };
      return plans;
    },
  };
}

/** Only `subject` runs the pattern's code. The others repeat what they did, and take as long over it. */
function withStandIns(pattern: Pattern, turns: readonly TakenTurn[][], subject: number): Pattern {
  const left = turns.map((taken) => [...taken]);
  return {
    ...pattern,
    async turn(agent, context) {
      if (agent.index === subject) return pattern.turn(agent, context);
      const { orders = [], ending } = left[agent.index]?.shift() ?? {};
      for (const order of orders) order(agent);
      await agent.pause(Math.max(0, ending ? ending.seconds - agent.seconds : Number.MAX_SAFE_INTEGER / 1e4));
      return ending?.plans;
    },
  };
}

/** What the subject does, and what any robot is told. Ids count everybody's calls and messages, so they are left out. */
function conduct({ events }: Recording, subject: string): { event: TraceEvent; agent: string; line: string }[] {
  return events.flatMap((event) => {
    const agent = event.type === 'message' ? event.from : 'agent' in event ? event.agent : undefined;
    const isTelling = ['stage', 'decision', 'message', 'post'].includes(event.type) && agent === subject;
    if (!agent || !(isTelling || event.type === 'plans') || ('cutOff' in event && event.cutOff)) return [];
    return { event, agent, line: JSON.stringify({ ...event, id: undefined }) };
  });
}

function departure(together: Recording, alone: Recording, subject: string): Finding | undefined {
  const [first, second] = [conduct(together, subject), conduct(alone, subject)];
  const index = first.findIndex(({ line }, at) => line !== second[at]?.line);
  const [expected, found] = [first[index], second[index]];
  // If a stand-in was the first to go otherwise, the two runs say nothing about the subject.
  if (!expected || !found || (expected.agent !== subject && found.agent !== subject)) return undefined;
  const message =
    `With every link cut, ${subject} acts otherwise when the other agents do the same things without running the ` +
    "pattern's code. So it learns of them by a way that is no transmission, such as a variable at the top of the file " +
    'or a change to the options. Keep an agent’s own state in memory(), and share through messages, a graph or a board.';
  return {
    code: 'SHARED_STATE',
    message,
    events: leadUp(together.events.slice(0, together.events.indexOf(expected.event)), [subject]),
    difference: { index, first: JSON.parse(expected.line), second: JSON.parse(found.line) },
  };
}

/** Agents learn of each other only through the world and the network. */
export const sharesOnlyByNetwork: Invariant = async (given) => {
  const maxSteps = Math.min(given.settings?.maxSteps ?? Infinity, IDLE_TIMES * given.task.briefing.idleSteps);
  const cut: Settings = { maxSteps, worldStops: false, outages: [{ groups: 'each' }] };
  const episode: Episode = { ...given, settings: { ...given.settings, ...cut } };
  const turns: TakenTurn[][] = [];
  const together = await record({ ...episode, pattern: noting(given.pattern, turns) });
  if (turns.length < 2) return undefined;
  // Another seed overwrites what the first run left behind, which would otherwise answer for the stand-ins.
  await record({ ...given, seed: (given.seed ?? 1) + 1, settings: { ...given.settings, maxSteps: 1 } });
  for (const subject of [turns.length - 1, 0]) {
    const alone = await record({ ...episode, pattern: withStandIns(given.pattern, turns, subject) });
    const finding = departure(together, alone, `agent_${subject}`);
    if (finding) return finding;
  }
  return undefined;
};
