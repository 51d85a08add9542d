import type { Action, Plan } from '../contracts/action.ts';
import type { News, Peer, Stage } from '../contracts/agent.ts';
import type { Change, Robot } from '../contracts/environment.ts';
import type { AgentId, JobId, RobotId } from '../contracts/json.ts';
import type { Message } from '../contracts/message.ts';
import type { Observation, RobotReport } from '../contracts/observation.ts';
import type { Cause, Failure, RobotState, Team } from '../contracts/planner.ts';
import type { ProtocolTurn } from '../contracts/protocol.ts';
import { createRandom, type Random } from '../random.ts';
import { Ledger } from './ledger.ts';
import type { Alarm } from './timeline.ts';

/** Keeps requests and memory bounded when an agent goes long without a turn. */
const MAX_RECENT = 12;

export function pushRecent<Item>(items: Item[], item: Item, limit = MAX_RECENT): void {
  if (items.push(item) > limit) items.shift();
}

export interface RunningAction {
  readonly action: Action;
  readonly startStep: number;
  /** False for what the loop runs itself: a wait, or the one step that a refused action takes. */
  isInWorld: boolean;
  alarm: Alarm | undefined;
}

/** The loop's record of one robot. */
export class RobotRun {
  readonly robot: Robot;
  readonly seat: Seat;
  actions: readonly Action[] = [];
  /** The index of the action that is running or next. */
  cursor = 0;
  jobs: readonly JobId[] = [];
  protocol: string | undefined;
  running: RunningAction | undefined;
  /** Decided, but not yet released. */
  pending: Plan | undefined;
  isBroken = false;
  failures: readonly Failure[] = [];

  constructor(robot: Robot, seat: Seat) {
    this.robot = robot;
    this.seat = seat;
  }

  /** Whether its plan has actions left. A protocol's actions do not count. */
  get isBusy(): boolean {
    return this.cursor < this.actions.length;
  }

  state(): RobotState {
    const { robot, pending } = this;
    return {
      id: robot.id,
      type: robot.type,
      team: robot.team,
      actions: pending ? pending.actions : this.actions.slice(this.cursor),
      jobs: pending ? (pending.jobs ?? []) : this.jobs,
      protocol: pending ? pending.protocol : this.protocol,
      broken: this.isBroken,
      failures: this.failures,
    };
  }
}

export interface Letter {
  readonly message: Message;
  /** The pattern has taken it with `hear` or `read`. */
  isHeard: boolean;
  /** A request has included it. */
  isShown: boolean;
  /** It came during a turn, and calls for another unless it is heard or shown first. */
  isOwed: boolean;
}

export interface Listener {
  readonly from: readonly AgentId[];
  readonly topic: string | undefined;
  readonly sinceMs: number;
  timeout: Alarm | undefined;
  readonly parked: Parked<Message | undefined>;
}

export interface Turn {
  /** How many of the framework's promises it has open. */
  parked: number;
  calls: number;
  readonly listeners: Listener[];
}

/** One of the framework's promises, on which a turn waits. */
export class Parked<Value> {
  readonly seat: Seat;
  readonly turn: Turn;
  readonly promise: Promise<Value>;
  resolve!: (value: Value) => void;

  constructor(seat: Seat) {
    this.seat = seat;
    this.turn = seat.turn as Turn;
    this.turn.parked++;
    this.promise = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }
}

export interface ProtocolRun {
  readonly next: (turn: ProtocolTurn) => Action | undefined;
  members: readonly RobotId[];
}

type NewsDraft = { -readonly [Key in keyof News]: News[Key][number][] };

export function noNews(): NewsDraft {
  return { causes: [], failures: [], changes: [], jobsDone: [] };
}

/** The loop's record of one agent. Patterns get a view of it, never the seat itself. */
export class Seat {
  readonly id: AgentId;
  readonly index: number;
  readonly robots: RobotRun[] = [];
  readonly peer: Peer;
  readonly random: Random;
  readonly plannerRandom: Random;
  stage: Stage = 'R';
  turn: Turn | undefined;
  isSilent = false;
  /** Ends a spell in X with nothing to do. */
  restAlarm: Alarm | undefined;
  sleepSteps: number | undefined;
  /** For the running turn, and gathering for the next. */
  news = noNews();
  nextNews = noNews();
  unshown: { failures: Failure[]; changes: Change[]; refusals: string[] } = { failures: [], changes: [], refusals: [] };
  mailbox: Letter[] = [];
  readonly ledger = new Ledger();
  readonly reports = new Map<RobotId, RobotReport>();
  readonly heardFrom = new Set<AgentId>();
  readonly protocols = new Map<string, ProtocolRun>();
  readonly memories = new Map<unknown, unknown>();
  observation: Observation | undefined;
  observedStep = -1;
  requests = 0;
  plannerCalls = 0;
  #spent = { step: -1, turns: 0, requests: 0, signals: 0, notifications: 0 };

  constructor(team: Team, seed: number) {
    this.id = team.agent;
    this.index = team.index;
    for (const robot of team.robots) this.robots.push(new RobotRun(robot, this));
    this.peer = new SeatPeer(this, team.index, team.robots);
    this.random = createRandom(seed, `pattern/${team.index}`);
    this.plannerRandom = createRandom(seed, `planner/${team.index}`);
  }

  get isDeciding(): boolean {
    return this.stage === 'R' || this.stage === 'I';
  }

  get isBusy(): boolean {
    for (const robot of this.robots) if (robot.isBusy) return true;
    return false;
  }

  robotStates(): RobotState[] {
    const states: RobotState[] = [];
    for (const run of this.robots) states.push(run.state());
    return states;
  }

  /** What it has used of the allowances that start afresh with every step. */
  spentIn(step: number): { turns: number; requests: number; signals: number; notifications: number } {
    if (this.#spent.step !== step) this.#spent = { step, turns: 0, requests: 0, signals: 0, notifications: 0 };
    return this.#spent;
  }

  /** Throws away the letters that a turn has dealt with. Gives the first of the rest that calls for another turn. */
  tidyMailbox(): Letter | undefined {
    if (this.mailbox.length === 0) return undefined;
    const letters = this.mailbox;
    let owed: Letter | undefined;
    this.mailbox = [];
    for (const letter of letters) {
      if (letter.isHeard || letter.isShown) continue;
      if (letter.isOwed) owed ??= letter;
      letter.isOwed = false;
      this.mailbox.push(letter);
    }
    return owed;
  }

  dropCause(cause: Cause): void {
    const index = this.nextNews.causes.indexOf(cause);
    if (index >= 0) this.nextNews.causes.splice(index, 1);
  }

  addCause(cause: Cause): void {
    if (!this.nextNews.causes.includes(cause)) this.nextNews.causes.push(cause);
  }
}

export class SeatPeer implements Peer {
  readonly #seat: Seat;
  readonly id: AgentId;
  readonly index: number;
  readonly robots: readonly Robot[];

  constructor(seat: Seat, index: number, robots: readonly Robot[]) {
    this.#seat = seat;
    this.id = seat.id;
    this.index = index;
    this.robots = robots;
  }

  get isDeciding(): boolean {
    return this.#seat.isDeciding;
  }
}
