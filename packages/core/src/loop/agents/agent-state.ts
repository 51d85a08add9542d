import type { News, Stage } from '../../contracts/agent.ts';
import type { Change } from '../../contracts/briefing.ts';
import type { AgentId, RobotId } from '../../contracts/json.ts';
import type { Message } from '../../contracts/message.ts';
import type { RobotReport } from '../../contracts/observation.ts';
import type { Cause, Failure, RobotState, Team } from '../../contracts/planner.ts';
import { mapped } from '../../mapped.ts';
import { createRandom, type Random } from '../../random.ts';
import { Claims } from '../claims.ts';
import type { Alarm } from '../clock/timeline.ts';
import type { SharedView } from '../planning/joint.ts';
import { RobotExecution } from '../robots/robot-execution.ts';

export interface InboxItem {
  readonly message: Message;
  /** The pattern has taken it with `hear` or `read`. */
  isHeard: boolean;
  /** It is for the pattern's code, and no request includes it. */
  readonly isHidden: boolean;
  /** A request has included it. */
  isShown: boolean;
  /** It came during a turn, and calls for another unless it is heard or shown first. */
  callsForTurn: boolean;
}

export interface Listener {
  readonly from: readonly AgentId[];
  readonly topic: string | undefined;
  readonly sinceMs: number;
  timeout?: Alarm;
  readonly resume: (message: Message | undefined) => void;
}

export interface Turn {
  /** How many of the framework's promises it has open. */
  suspensions: number;
  calls: number;
  listeners: readonly Listener[];
}

/** What an agent has used of the allowances that start afresh with every step. */
export interface StepUsage {
  readonly step: number;
  turns: number;
  requests: number;
  signals: number;
  notifications: number;
}

type GatheredNews = { -readonly [Key in keyof News]: News[Key][number][] };

export function noNews(): GatheredNews {
  return { causes: [], failures: [], changes: [], jobsDone: [], overruled: [] };
}

/** The loop's record of one agent. Patterns get a view of it, never the record itself. */
export class AgentState {
  readonly id: AgentId;
  readonly index: number;
  readonly team: Team;
  readonly robots: readonly RobotExecution[];
  readonly random: Random;
  readonly plannerRandom: Random;
  stage: Stage = 'R';
  turn: Turn | undefined;
  isInFirstTurn = true;
  isSilent = false;
  /** Ends a spell in X with nothing to do. */
  restAlarm: Alarm | undefined;
  sleepSteps: number | undefined;
  /** For the running turn, and gathering for the next. */
  news = noNews();
  nextNews = noNews();
  unshown: { failures: Failure[]; changes: Change[]; refusals: string[] } = { failures: [], changes: [], refusals: [] };
  inbox: InboxItem[] = [];
  readonly claims = new Claims();
  /** The latest view that each other agent has sent it. */
  readonly views = new Map<AgentId, SharedView>();
  readonly reports = new Map<RobotId, RobotReport>();
  /** The latest message with assignments from each sender, itself included. */
  readonly orders = new Map<AgentId, Message>();
  /** Who has sent it a message, and who one with intents. */
  readonly heardFrom = new Set<AgentId>();
  readonly heardIntentsFrom = new Set<AgentId>();
  readonly memories = new Map<string, unknown>();
  requests = 0;
  plannerCalls = 0;
  #usage: StepUsage | undefined;

  constructor(team: Team, seed: number) {
    this.id = team.agent;
    this.index = team.index;
    this.team = team;
    this.robots = mapped(team.robots, (robot) => new RobotExecution(robot));
    this.random = createRandom(seed, `pattern/${team.index}`);
    this.plannerRandom = createRandom(seed, `planner/${team.index}`);
  }

  get isDeciding(): boolean {
    return this.stage === 'R' || this.stage === 'I';
  }

  /** As far as it knows. A robot out of contact does not count, since its report may never come. */
  get isBusy(): boolean {
    return this.robots.some((robot) => robot.isBelievedBusy && !robot.believed?.outOfContact);
  }

  robotStates(): RobotState[] {
    return mapped(this.robots, (robot) => robot.knownState());
  }

  usageIn(step: number): StepUsage {
    if (this.#usage?.step !== step) this.#usage = { step, turns: 0, requests: 0, signals: 0, notifications: 0 };
    return this.#usage;
  }

  /** Throws away the messages that a turn has dealt with. Gives the first of the rest that calls for another turn. */
  tidyInbox(): Message | undefined {
    if (this.inbox.length === 0) return undefined;
    this.inbox = this.inbox.filter(({ isHeard, isShown }) => !isHeard && !isShown);
    const urgent = this.inbox.find(({ callsForTurn }) => callsForTurn);
    for (const item of this.inbox) item.callsForTurn = false;
    return urgent?.message;
  }

  keepIfOrder(message: Message): void {
    if (message.intents?.some(({ kind }) => kind === 'assign')) this.orders.set(message.from, message);
  }

  dropCause(cause: Cause): void {
    this.nextNews.causes = this.nextNews.causes.filter((other) => other !== cause);
  }

  addCause(cause: Cause): void {
    if (!this.nextNews.causes.includes(cause)) this.nextNews.causes.push(cause);
  }
}

export function idsOf(agents: readonly { readonly id: AgentId }[]): AgentId[] {
  return mapped(agents, ({ id }) => id);
}

export function inOrder(agents: Iterable<AgentState>): AgentState[] {
  const listed = [...agents];
  const isInOrder = listed.every((agent, at) => at === 0 || (listed[at - 1] as AgentState).index <= agent.index);
  return isInOrder ? listed : listed.sort((a, b) => a.index - b.index);
}
