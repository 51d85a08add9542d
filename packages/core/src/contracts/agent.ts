import type { GraphResult, TaskId } from '@teamgraph/task-graph';
import type { Random } from '../random.ts';
import type { LoopOptions } from '../settings.ts';
import type { ActionDefinition, Plan } from './action.ts';
import type { Briefing, Change, Robot } from './briefing.ts';
import type { Fact } from './fact.ts';
import type { AgentId, JobId, RobotId, Section } from './json.ts';
import type {
  Intent,
  Message,
  MessageContent,
  Post,
  TaskSpecData,
  TaskStateData,
  TeamGraphCall,
  TeamGraphView,
  TeamTask,
} from './message.ts';
import type { NetworkConditions } from './network.ts';
import type { Observation } from './observation.ts';
import type { PatternOver, TurnResult } from './pattern-over.ts';
import type { Cause, Failure, Question, Request, RobotState, Roster } from './planner.ts';
import type { Protocol } from './protocol.ts';

/** Planning, ready and waiting, executing, interrupted. */
export type Stage = 'R' | 'W' | 'X' | 'I';

/** Another agent, as a pattern sees it. */
export interface Peer {
  readonly id: AgentId;
  /** Its place in the group that the pattern runs over, from 0. */
  readonly index: number;
  readonly robots: readonly Robot[];
  /** In R or I. On an imperfect network only the first turn is known of, until the peer is heard from. */
  readonly isDeciding: boolean;
}

/** One agent, several, or nobody. */
export type Recipients = Peer | AgentId | readonly (Peer | AgentId)[] | undefined;

export interface GraphOptions {
  /** Agents that give the same name share the graph. `tasks` when left out. */
  readonly name?: string;
  /** What becomes of a write to a version that is no longer current. Fixed by the first agent to ask for the graph. */
  readonly staleWrites?: 'refuse' | 'fork';
}

/** A shared task graph, in one agent's hands: its calls bear that agent's name and the time. */
export interface SharedGraph {
  readonly name: string;
  apply(call: TeamGraphCall): GraphResult<TaskSpecData, TaskStateData>;
  /** Bounded, and always with the tasks that this agent has leased. */
  view(options?: { readonly maxTasks?: number; readonly maxEvidence?: number }): TeamGraphView;
  /** An open task. */
  task(id: TaskId): TeamTask | undefined;
  byKey(key: string): TeamTask | undefined;
  /** The tasks that this agent has leased. */
  leased(): readonly TeamTask[];
}

/** An append-only board of posts, in one agent's hands. */
export interface SharedBoard {
  readonly name: string;
  readonly posts: readonly Post[];
  post(text: string, intents?: readonly Intent[], facts?: readonly Fact[]): void;
}

/** What the planner is shown, beyond what its robots see and the messages that came. */
export interface Showing {
  readonly instruction?: string;
  /** A function saves the work when nobody reads the text, as with the rule-based planner. */
  readonly sections?: readonly Section[] | (() => readonly Section[]);
  /** In a decision, the planner may also write to the graph or post to the board. */
  readonly graph?: SharedGraph;
  readonly board?: SharedBoard;
  /** The agent's jobs, in order. It plans these and no others. */
  readonly focus?: readonly JobId[];
  /** For a question: the actions that it may name, in place of all that there are. */
  readonly actions?: readonly ActionDefinition[];
  /** Gets the request as it is made, for a pattern that keeps a history. `describeRequest` gives its text. */
  readonly onRequest?: (request: Request) => void;
}

export interface DecideOptions extends Showing {
  /** False asks for no plans, as for a call that only writes a message. */
  readonly plans?: boolean;
  /** Asks for a message, and says what it should tell. The pattern sends it. */
  readonly message?: string;
  /** Lets the message, post or graph calls assign jobs to these agents. */
  readonly assign?: Recipients;
  /** Lets the planner notify any of these agents, within the budget. */
  readonly notify?: Recipients;
  /**
   * Asks for a joint plan: for its own robots and for those of these agents, by the view that each last sent it. One
   * that has sent none is left out. The plans for others' robots bind nobody, and the pattern must pass them on.
   */
  readonly planFor?: Recipients;
}

export interface Decided {
  readonly plans: readonly Plan[];
  /** Left out if none was asked for, or the planner gave no valid reply. */
  readonly message?: MessageContent;
}

export interface SendOptions {
  /** True when left out. A message that does not interrupt waits for the receiver's next turn. */
  readonly interrupt?: boolean;
  /** False keeps it out of the receiver's requests, as for a message that only the pattern's code reads. */
  readonly shown?: boolean;
  /** Adds all that the sender knows of its robots and their surroundings, for `planFor`. It counts in `bytes`. */
  readonly view?: boolean;
  readonly topic?: string;
}

export interface HearOptions {
  /** With none, it waits for ever, and a circle of such waits is a deadlock. */
  readonly timeoutSeconds?: number;
  readonly topic?: string;
}

/** What has happened to the agent's own robots since its last turn. */
export interface News {
  readonly causes: readonly Cause[];
  readonly failures: readonly Failure[];
  readonly changes: readonly Change[];
  readonly jobsDone: readonly { readonly job: JobId; readonly by: RobotId; readonly evidence?: string }[];
  /** Its writes to a graph that came out otherwise once other agents' writes had arrived. */
  readonly overruled: readonly { readonly graph: string; readonly call: TeamGraphCall; readonly message: string }[];
}

/** All that a pattern can see and do during one agent's turn. A turn may await only the promises made here. */
export interface Agent extends Peer {
  /** The whole group in order, this agent included. */
  readonly group: readonly Peer[];
  readonly others: readonly Peer[];
  readonly previous: Peer | undefined;
  readonly later: readonly Peer[];
  /** The other agents that the pattern's `links` let it send to. */
  readonly neighbours: readonly Peer[];
  /** The other agents that its radio can reach now, directly or through relays. */
  readonly reachable: readonly Peer[];
  readonly network: NetworkConditions;
  readonly robots: readonly RobotState[];
  readonly roster: Roster;
  readonly briefing: Briefing;
  readonly loop: LoopOptions;
  readonly observation: Observation;
  /** The standing claims and assignments that it has made or heard in messages. */
  readonly intents: readonly Intent[];
  /** The delegation protocols that the environment offers. */
  readonly protocols: readonly Protocol[];
  readonly step: number;
  readonly seconds: number;
  /** Whether a message started this turn (I), not its own robots (R). */
  readonly interrupted: boolean;
  readonly news: News;
  readonly random: Random;

  /** One planner call. Its graph calls, post and notification apply, in that order, when it ends. */
  decide(options?: DecideOptions): Promise<Decided>;
  /** One planner call for the pattern's own question. `undefined` if no attempt fitted the schema. */
  ask<Answer>(question: Question<Answer>, showing?: Showing): Promise<Answer | undefined>;
  /** Why the plans would fail, by what it knows and by the views of these agents. It calls no planner. */
  dryRun(plans: readonly Plan[], planFor?: Recipients): readonly string[];
  /** Sending `undefined` sends nothing. */
  send(to: Recipients, content: MessageContent | string | undefined, options?: SendOptions): void;
  /** Interrupts any set of agents for one unit of budget. False if the budget is spent. */
  notify(to: Recipients): boolean;
  /** The first unread message from one of these agents, now or when it comes. `undefined` on timeout or from nobody. */
  hear(from: Recipients, options?: HearOptions): Promise<Message | undefined>;
  /** The unread messages that have come, with no waiting. */
  read(filter?: { readonly from?: Recipients; readonly topic?: string }): readonly Message[];
  /** Lets virtual time pass. 0 lets every other turn of this instant run first. */
  pause(seconds: number): Promise<void>;
  /** If this turn leaves it nothing to do, it rests this long, or until woken, not for the environment's idle time. */
  sleep(steps?: number): void;
  graph(options?: GraphOptions): SharedGraph;
  board(name?: string): SharedBoard;
  /** Plans that hand the robots to a protocol until they get another plan. */
  delegate(protocol: Protocol, robots: readonly RobotId[]): readonly Plan[];
  /** Takes on claims or assignments that the pattern has worked out itself, as if heard in a message. */
  adopt(intents: readonly Intent[]): void;

  /** This agent as one of a smaller group, with indices, graph and board of that group's own. */
  within(group: readonly Peer[]): Agent;
  /** This agent, with these options added to every `decide`. */
  with(options: DecideOptions): Agent;
  /** Takes this turn by another pattern, over this agent's group. */
  run<Options, Memory>(pattern: PatternOver<Agent, Options, Memory>, options?: Partial<Options>): Promise<TurnResult>;
}
